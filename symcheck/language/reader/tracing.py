"""A call of a definition that stands for PyTorch code, with its arguments taken apart."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Builder, Value, at, field, literal
from symcheck.language.ops.convert import convert
from symcheck.language.ops.inference import Instance
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import List, Tensor, Tuple, Type
from symcheck.language.reader import calls, declarations, expressions, signatures, wrappers
from symcheck.language.reader.scope import Scope
from symcheck.language.reader.things import Def, Thing, Unusable, Wrapped

LONGEST_OPEN_LIST = 4  # a list whose length the reader cannot tell is traced up to this length
_LONGEST_LIST = 256
_MOST_GUESSES = 10_000
_LEFT_OUT = Unusable("")


def call(
    scope: Scope,
    node: ast.expr,
    callee: Def | Wrapped,
    args: Sequence[Thing],
    keywords: calls.Keywords,
) -> Value:
    function, around = (callee, core.Wrappers()) if isinstance(callee, Def) else callee
    declared = declarations.read(function)
    given, defaulted = _arranged(scope, function, declared, args, keywords)
    params = {name: declared.signature.params[name] for name in given}
    for name in params.keys() - declared.state.keys():
        params[name] = _on_ranks(params[name], around.ranks, is_argument=True)
    signature = declared.signature._replace(params=params)
    gives = wrappers.gives(declared, around)
    left_out = [declared.signature.params[name] for name in declared.state if name not in given]
    needed = signature._replace(result=Tuple((declared.result, gives, *left_out))).shaping()
    needed |= set(declared.building)
    shapes = [pair for name in given for pair in _shapes(params[name], given[name])]

    def fallback(name: str) -> Poly | None:
        return _solution(name, shapes) or scope.size(name) if name in needed else None

    instance = calls.instance_for(scope, node, signature, list(given.values()), fallback)
    passing = _Passing(scope.b, function, around, instance, defaulted)
    values = dict(zip(given, instance.args, strict=True))
    result = instance.of(_on_ranks(gives, around.ranks, is_argument=False))
    expr = passing.call(values, given)
    if around.asks:
        return Value(expr, types.BOOL)
    what = f"the result of `{function.name}`"
    return convert(scope.b, Value(expr, _unchecked(result)), result, what)


def _arranged(
    scope: Scope,
    function: Def,
    declared: declarations.Declared,
    args: Sequence[Thing],
    keywords: calls.Keywords,
) -> tuple[dict[str, Thing], set[str]]:
    """The arguments that are passed, and which of them are written defaults."""
    defaulted = set()

    def default(name: str) -> Thing | None:
        if name not in declared.written:
            return _LEFT_OUT if name in declared.optional else None
        defaulted.add(name)
        return expressions.thing(Scope(scope.frame, function.home), declared.written[name])

    layout = signatures.layout(function.node)
    things = signatures.arrange(function.name, layout, args, keywords, default)
    pairs = zip(layout.names, things, strict=True)
    return {name: thing for name, thing in pairs if thing is not _LEFT_OUT}, defaulted


def _pin(type: Type) -> str:
    if isinstance(type, Tensor):
        return type.item.dtype if isinstance(type.item, types.Float) else ""
    return type.dtype if isinstance(type, types.Float) else getattr(type, "pin", "")


def _is_tensor(type: Type) -> bool:
    return isinstance(type, Tensor) or _pin(type) not in ("", "number")


def _mapped(type: Type, leaf: Callable[[Type], Type]) -> Type:
    if isinstance(type, Tuple):
        return Tuple(tuple(_mapped(item, leaf) for item in type.items), type.record)
    if isinstance(type, List):
        return type._replace(item=_mapped(type.item, leaf))
    return type if type in (types.NONE, types.OBJECT) else leaf(type)


def _on_ranks(type: Type, ranks: int, is_argument: bool) -> Type:
    def lifted(leaf: Type) -> Type:
        if not ranks or (is_argument and not _is_tensor(leaf)):
            return leaf
        item, extents = leaf if isinstance(leaf, Tensor) else (leaf, ())
        return Tensor(item, (sizes.constant(ranks), *extents))

    return _mapped(type, lifted)


def _unchecked(type: Type) -> Type:
    """What the code is known to return: its integers may be any."""

    def leaf(type: Type) -> Type:
        if isinstance(type, Tensor):
            return Tensor(leaf(type.item), type.shape)
        return types.INT if types.is_integer(type) and type != types.BOOL else type

    return _mapped(type, leaf)


def _pairs(declared: Type, given: Type, name: str) -> Iterator[tuple[str, Type, Type]]:
    """The leaves of two types that are built alike. The items of a list go by its own name."""
    if isinstance(declared, List) and isinstance(given, List):
        yield from _pairs(declared.item, given.item, name)
    elif isinstance(declared, Tuple) and isinstance(given, Tuple):
        for (key, item), other in zip(declarations.members(declared).items(), given.items):
            yield from _pairs(item, other, declarations.joined(name, key))
    else:
        yield name, declared, given


def _shapes(declared: Type, given: Thing) -> Iterator[tuple[Poly, Poly]]:
    for _, ours, theirs in _pairs(declared, given.type, "") if isinstance(given, Value) else ():
        if isinstance(ours, Tensor) and isinstance(theirs, Tensor):
            yield from ((a, b) for a, b in zip(ours.shape, theirs.shape) if a and b)


def _solution(name: str, shapes: list[tuple[Poly, Poly]]) -> Poly | None:
    """A size that occurs only in formulas such as `g * g` or `h * w`. The caller checks it."""
    equations = [(a, b) for a, b in shapes if name in a.sizes()]
    unknown = sorted({each for a, _ in equations for each in a.sizes()})
    present = sorted({each for _, b in equations for each in b.sizes()})

    def guesses(size: str) -> list[Poly]:
        bases = [size] if size in present and len(unknown) > 1 else present
        lines = [sizes.size(s) * m + k for s in bases for m in (1, 2, 3, 4) for k in range(5)]
        return lines + [sizes.constant(k) for k in range(257 if len(unknown) == 1 else 0)]

    options = list(map(guesses, unknown))
    for choice in (
        product(*options) if equations and prod(map(len, options)) < _MOST_GUESSES else ()
    ):
        values = dict(zip(unknown, choice, strict=True))
        if all(a.substitute(values) == b for a, b in equations):
            return values[name]
    if equations:
        formula, given = equations[0]
        raise Misuse(f"the size `{name}` cannot be told from {formula} = {given}")
    return None


class _OpenList(Exception):
    def __init__(self, length: Poly) -> None:
        self.length = length


class _Passing:
    """Makes the `Traced` node of one call."""

    def __init__(
        self,
        b: Builder,
        function: Def,
        around: core.Wrappers,
        instance: Instance,
        defaulted: set[str],
    ) -> None:
        self.b = b
        self.function = function
        self.declared = declarations.read(function)
        self.around = around
        self.defaulted = defaulted
        self.sizes = {name: size for name, size in instance.sizes.items() if size is not None}
        self.own = {name: sizes.size(name) for name in self.sizes}  # the types share these nodes
        self.lengths: dict[Poly, int] = {}  # of the lists whose length only a run can tell
        self.leaves: dict[str, tuple[Type, core.Expr]] = {}

    def call(self, values: Mapping[str, Value], given: Mapping[str, Thing]) -> core.Expr:
        nested = {name for name, value in values.items() if isinstance(value.type, List | Tuple)}
        shared = {name: self.b.share(v) if name in nested else v for name, v in values.items()}
        return self._by_lengths(shared, given)

    def _by_lengths(self, values: Mapping[str, Value], given: Mapping[str, Thing]) -> core.Expr:
        try:
            return self._traced(values, given)
        except _OpenList as open_list:
            length = open_list.length
        if len(self.lengths) >= 2:
            raise Misuse("the lengths of these lists must be known; write them out, as in `[a, b]`")
        cases = []
        for count in range(LONGEST_OPEN_LIST + 1):
            self.lengths[length] = count
            cases.append(self._by_lengths(values, given))
        del self.lengths[length]
        result = cases.pop()
        for count, case in reversed(list(enumerate(cases))):
            result = core.If(core.Prim("eq", (length.expr(), core.Const(count))), case, result)
        is_short = core.Prim("le", (length.expr(), core.Const(LONGEST_OPEN_LIST)))
        reason = f"a list of open length is traced up to {LONGEST_OPEN_LIST} items; write it out"
        return core.Block((core.Modelled(is_short, reason, self.b.place),), result)

    def _part(self, name: str, type: Type, value: Value) -> core.Part:
        if type == types.NONE:
            return core.Part("None", name)
        if isinstance(type, Tuple):
            members = declarations.members(type)
            parts = tuple(
                self._part(
                    declarations.joined(name, key),
                    members[key],
                    field(value, [*members].index(key)),
                )
                for key in (type.record.written if type.record else members)
            )
            return declarations.part_of(type, name)._replace(parts=parts)
        if isinstance(type, List):
            items = enumerate(self._items(value))
            parts = tuple(
                self._part(declarations.joined(name, k), type.item, item) for k, item in items
            )
            return core.Part("list", name, parts)
        self.leaves[name] = type, value.expr
        return core.Part("leaf", name)

    def _items(self, xs: Value) -> list[Value]:
        assert isinstance(xs.type, List)
        length = xs.type.length or sizes.of_atom(sizes.Atom(repr(xs), core.Size(xs.expr), True))
        count = self.lengths.get(length, length.constant)
        if count is None:
            raise _OpenList(length)
        if count > _LONGEST_LIST:
            raise Misuse(f"a list for traced code has at most {_LONGEST_LIST} items")
        return [at(xs, [literal(k)]) for k in range(count)]

    def _lowered(self, type: Type) -> core.Type:
        return types.lower(types.substitute(type, self.own, {}), {})

    def _traced(self, values: Mapping[str, Value], given: Mapping[str, Thing]) -> core.Expr:
        function, declared, around = self.function, self.declared, self.around
        taken, layout = declared.signature.params, signatures.layout(function.node)
        self.leaves = {}
        parts = {name: self._part(name, taken[name], value) for name, value in values.items()}
        params = {name: core.Param(name, self._lowered(t)) for name, (t, _) in self.leaves.items()}
        result = gives = self._lowered(declared.result)
        for reading in around.readings:
            name = reading.part.name
            if reading.part.kind == "leaf" and name not in (*params, *declared.state):
                if self.lengths:
                    return self._undefined(f"this call of `{function.name}` passes no `{name}`")
                raise Misuse(f"this call of `{function.name}` passes no `{name}`")
            gives = params[name].type if name in params else self._gives()
        defaults = {
            name: (declarations.written_default(function, node),)
            for name, node in declared.written.items()
        }
        arguments = tuple(
            core.Argument(parts.get(name), name, k >= layout.positional, defaults.get(name, ()))
            for k, name in enumerate(layout.names)
            if name not in (*declared.state, *(reading.along for reading in around.readings))
        )
        left_out = (name for name in declared.state if name not in params)
        tensors = [name for name, (type, _) in self.leaves.items() if _is_tensor(type)]
        return core.Traced(
            function.name,
            declared.path,
            declared.keywords,
            tuple(self.sizes),
            tuple(params.values()),
            result,
            gives,
            (*[size.expr() for size in self.sizes.values()], *[e for _, e in self.leaves.values()]),
            function.home.source.whole(function.node),
            arguments,
            returns=declarations.part_of(declared.result, ""),
            wrappers=around,
            state=tuple(declared.state.items()),
            unknowns=tuple(core.Param(name, self._lowered(taken[name])) for name in left_out),
            pins=tuple((name, pin) for name, pin in self._pins(given).items() if pin),
            ranked=tuple(name for name in tensors if around.ranks and name not in declared.state),
        )

    def _gives(self) -> core.Type:
        return self._lowered(wrappers.gives(self.declared, self.around))

    def _undefined(self, reason: str) -> core.Expr:
        step = core.Require(core.Const(False), reason, self.b.place)
        return core.Block((step,), core.At(core.ListOf(()), (core.Const(0),), self.b.place))

    def _pins(self, given: Mapping[str, Thing]) -> dict[str, str]:
        """A default is a Python number. Under `floating`, a value keeps its own float type."""
        pins = {name: _pin(type) for name, (type, _) in self.leaves.items()}
        for name in self.defaulted & pins.keys():
            pins[name] = pins[name] or ("" if _is_tensor(self.leaves[name][0]) else "number")
        for name, value in given.items() if self.around.floating else ():
            declared = self.declared.signature.params[name]
            for path, _, type in _pairs(declared, getattr(value, "type", declared), name):
                for leaf in pins:
                    is_meant = leaf == path or leaf.rstrip("0123456789") == f"{path}."
                    if is_meant and pins[leaf] in ("", "tensor") and _pin(type).count("float"):
                        pins[leaf] = _pin(type)
        return pins
