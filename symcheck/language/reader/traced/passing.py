"""Making the `core.Traced` node of one call, with its arguments taken apart into leaves."""

from __future__ import annotations

from collections.abc import Mapping

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Builder, Typed, at, field, literal
from symcheck.language.ops.inference import Instance
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import List, Tuple, Type
from symcheck.language.reader.names.meanings import Def, Meaning
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.traced import declarations, leaves

LONGEST_OPEN_LIST = 4  # a list whose length the reader cannot tell is traced up to this length
_LONGEST_LIST = 256


class _OpenList(Exception):
    def __init__(self, length: Poly) -> None:
        self.length = length


class Passing:
    def __init__(
        self,
        b: Builder,
        function: Def,
        declared: declarations.Declared,
        around: core.Wrappers,
        instance: Instance,
        defaults: Mapping[str, object],
        defaulted: set[str],
    ) -> None:
        self.b = b
        self.function = function
        self.declared = declared
        self.around = around
        self.defaults = {name: (value,) for name, value in defaults.items()}  # the written ones
        self.defaulted = defaulted  # those that this call uses
        self.sizes = {name: size for name, size in instance.sizes.items() if size is not None}
        self.own = {name: sizes.size(name) for name in self.sizes}  # the types share these nodes
        self.lengths: dict[Poly, int] = {}  # of the lists whose length only a run can tell
        self.leaves: dict[str, tuple[Type, core.Expr]] = {}

    def call(self, values: Mapping[str, Typed], given: Mapping[str, Meaning]) -> core.Expr:
        nested = {name for name, value in values.items() if isinstance(value.type, List | Tuple)}
        shared = {name: self.b.share(v) if name in nested else v for name, v in values.items()}
        return self._by_lengths(shared, given)

    def _by_lengths(self, values: Mapping[str, Typed], given: Mapping[str, Meaning]) -> core.Expr:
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

    def _part(self, name: str, type: Type, value: Typed) -> core.Part:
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

    def _items(self, xs: Typed) -> list[Typed]:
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

    def _traced(self, values: Mapping[str, Typed], given: Mapping[str, Meaning]) -> core.Expr:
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
        arguments = tuple(
            core.Argument(
                parts.get(name), name, k >= layout.positional, self.defaults.get(name, ())
            )
            for k, name in enumerate(layout.names)
            if name not in (*declared.state, *(reading.along for reading in around.readings))
        )
        left_out = (name for name in declared.state if name not in params)
        tensors = [name for name, (type, _) in self.leaves.items() if leaves.is_tensor(type)]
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
        return self._lowered(declarations.gives(self.declared, self.around))

    def _undefined(self, reason: str) -> core.Expr:
        step = core.Require(core.Const(False), reason, self.b.place)
        return core.Block((step,), core.At(core.ListOf(()), (core.Const(0),), self.b.place))

    def _pins(self, given: Mapping[str, Meaning]) -> dict[str, str]:
        """A default is a Python number. Under `floating`, a value keeps its own float type."""
        pins = {name: leaves.pin_of(type) for name, (type, _) in self.leaves.items()}
        for name in self.defaulted & pins.keys():
            pins[name] = pins[name] if leaves.is_tensor(self.leaves[name][0]) else "default"
        for name, value in given.items() if self.around.floating else ():
            declared = self.declared.signature.params[name]
            for path, _, type in leaves.pairs(declared, getattr(value, "type", declared), name):
                for leaf in pins:
                    is_meant = leaf == path or leaf.rstrip("0123456789") == f"{path}."
                    if (
                        is_meant
                        and pins[leaf] in ("", "tensor")
                        and leaves.pin_of(type).count("float")
                    ):
                        pins[leaf] = leaves.pin_of(type)
        return pins
