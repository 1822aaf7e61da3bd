"""Typed expressions, and the builder that names them and collects the steps before them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from symcheck.language import core, limits
from symcheck.language.errors import Misuse
from symcheck.language.ops import nature, sizes, types
from symcheck.language.ops.nature import PLAIN, UNKNOWN, Nature, Objects
from symcheck.language.ops.sizes import Atom, Poly
from symcheck.language.ops.types import BOOL, INT, NAT, REAL, Fin, List, Tensor, Type


class Typed(NamedTuple):
    """An expression and what is known of it. Use `expr` once, or `share` the value first."""

    expr: core.Expr
    type: Type
    size: Poly | None = None  # its value, for an integer
    pure: bool = False  # it cannot fail, so it need not be evaluated
    parts: tuple[Typed, ...] | None = None  # the items of a written list or tuple
    nature: Nature = UNKNOWN

    @property
    def entry_type(self) -> Type:
        """That of a tensor's entries, or else its own."""
        return self.type.item if isinstance(self.type, Tensor) else self.type

    @property
    def constant(self) -> bool | int | Fraction | None:
        """Its value, if it is a written number."""
        return self.expr.value if isinstance(self.expr, core.Const) else None

    def being(self, nature: Nature) -> Typed:
        return Typed(self.expr, self.type, self.size, self.pure, self.parts, nature)


def literal(number: bool | int | Fraction) -> Typed:
    if isinstance(number, bool):
        return Typed(core.Const(number), BOOL, pure=True, nature=PLAIN)
    if isinstance(number, Fraction):
        return Typed(core.Const(number), REAL, pure=True, nature=PLAIN)
    size = sizes.constant(number) if number.bit_length() <= 64 else None
    return Typed(core.Const(number), NAT if number >= 0 else INT, size, pure=True, nature=PLAIN)


def integer(size: Poly) -> Typed:
    return Typed(size.expr(), NAT if size.natural() else INT, size, pure=True, nature=PLAIN)


def length(size: Poly) -> Typed:
    """An integer that counts something, and so is not negative."""
    return Typed(size.expr(), NAT, size, pure=True, nature=PLAIN)


def tuple_of(items: Sequence[Typed], record: types.RecordClass | None = None) -> Typed:
    type = types.checked(types.Tuple(tuple(item.type for item in items), record))
    expr = core.TupleOf(tuple(item.expr for item in items))
    is_pure, made = all(item.pure for item in items), nature.of_tuple(item.nature for item in items)
    return Typed(expr, type, pure=is_pure, parts=tuple(items), nature=made)


def field(source: Typed, index: int) -> Typed:
    assert isinstance(source.type, types.Tuple)
    part = Typed(core.Field(source.expr, index), source.type.items[index], pure=source.pure)
    if source.pure and source.parts is not None:
        part = source.parts[index]
    return part.being(source.nature.field(index))


NOTHING = Typed(core.TupleOf(()), types.NONE, pure=True, nature=PLAIN)


class Region:
    """A stretch of steps. While it is entered, the builder adds to it."""

    __slots__ = ("builder", "mark", "outer", "steps")

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.mark = builder.serial
        self.steps: list[core.Step] = []

    def __enter__(self) -> Region:
        self.outer = self.builder.region
        self.builder.region = self
        return self

    def __exit__(self, *_: object) -> None:
        self.builder.region = self.outer

    def close(self, value: Typed) -> Typed:
        """`value` after the steps, with a type that names no variable bound since the start."""
        if not self.steps and self.builder.serial == self.mark:
            return value
        type = types.forget(value.type, self.mark)
        if type != value.type and _domains(type) != _domains(value.type):
            raise Misuse("this function's parameters have a size that is not known outside")
        size = value.size if value.size is not None and value.size.birth <= self.mark else None
        kept = value.nature
        if kept.indices is not None and kept.indices.birth > self.mark:
            kept = kept._replace(indices=None)
        if self.steps:
            return Typed(core.Block(tuple(self.steps), value.expr), type, size, nature=kept)
        return Typed(value.expr, type, size, value.pure, value.parts, kept)


class Builder:
    """Builds one closed definition or claim.

    No two variables get one name. Two builders whose work is to be mixed need different tags."""

    def __init__(self, tag: str = "") -> None:
        self.tag = tag
        self.serial = 0
        self.place: core.Place | None = None  # blamed for whatever is built next
        self.operand = ""  # the text of the operand of the function that is built next
        self.free: dict[tuple[Type, Type], bool] = {}  # whether one type passes as another as it is
        self.region = Region(self)
        self.objects = 0  # the lists and tensors that variables have owned
        self.shared: Objects = nature.OUTSIDE  # those that a second name reaches
        self.visited: Objects = nature.NEW  # those that a loop is going through
        self.is_limited = False  # whether `model` has been called
        # `2 ** k` may be a fraction, and a sum of no tensors a number. Code that cannot take those
        # is read again narrowly, with a limit that rules them out.
        self.is_narrow = False
        self.could_narrow = False

    def new_object(self) -> Objects:
        self.objects += 1
        return frozenset({self.objects})

    def fresh(self, hint: str = "") -> str:
        self.serial += 1
        return f"{hint}#{self.tag}{self.serial}"

    def variable(self, name: str, type: Type, size: Poly | None = None) -> Typed:
        """The variable just named. Its value or shape is always known, if only as its own."""
        var = core.Var(name)

        def extent(known: Poly | None, axis: int) -> Poly:
            if known is not None and known.small:
                return known
            text = f"{name}.shape[{axis}]" if axis else f"len({name})"
            return sizes.of_atom(Atom(text, core.Size(var, axis), True, self.serial))

        if isinstance(type, Tensor):
            type = Tensor(type.item, tuple(extent(s, axis) for axis, s in enumerate(type.shape)))
        elif isinstance(type, List):
            type = List(type.item, extent(type.length, 0), type.kind)
        elif size is None and types.is_position(type):
            most = (type.size - 1,) if isinstance(type, Fin) else ()
            least = type.least if isinstance(type, Fin) else 0
            size = sizes.of_atom(Atom(name, var, type != INT, self.serial, most, least=least))
        return Typed(var, type, size, pure=True)

    def emit(self, step: core.Step) -> None:
        self.region.steps.append(step)

    def share(self, value: Typed, hint: str = "") -> Typed:
        """Evaluates `value` now, and gives a value that may be used any number of times."""
        if isinstance(value.expr, core.Const) or value is NOTHING:
            return value
        if isinstance(value.expr, core.Var) and _is_known(value):
            return value
        parts = None
        if value.parts is not None and isinstance(value.expr, core.TupleOf | core.ListOf):
            parts = tuple(self.share(part) for part in value.parts)
            value = value._replace(expr=type(value.expr)(tuple(part.expr for part in parts)))
        name = self.fresh(hint)
        self.emit(core.Let(name, value.expr))
        shared = self.variable(name, value.type, value.size)
        return Typed(shared.expr, shared.type, shared.size, True, parts, value.nature)

    def size(self, value: Typed, what: str = "a size") -> Poly:
        """Evaluates an integer now, and gives it as a polynomial."""
        if not types.is_integer(value.type):
            raise Misuse(f"{what} must be an integer, not {types.show(value.type)}")
        if value.size is not None and value.pure:
            return value.size
        if value.type == BOOL or isinstance(value.expr, core.Const):
            value = Typed(core.Prim("add", (value.expr,)), types.arithmetic(value.type))
        size = self.share(value).size
        assert size is not None
        return size

    def require(self, condition: core.Expr, reason: str, *values: core.Expr) -> None:
        self.emit(core.Require(condition, reason, self.place, values))

    def model(self, condition: core.Expr, reason: str) -> None:
        """No verdict is drawn from a run in which `condition` is false."""
        self.is_limited = True
        self.emit(core.Modelled(condition, reason, self.place))

    def require_natural(self, size: Poly, reason: str) -> None:
        """`reason` has one `{}`, for the value."""
        if not size.natural():
            self.require(core.Prim("le", (core.Const(0), size.expr())), reason, size.expr())

    def require_equal(self, a: Poly, b: Poly, reason: str) -> None:
        """`reason` has two `{}`. Sizes that differ as written are an error before any run."""
        if a == b:
            return
        if a.rigid and b.rigid:
            raise Misuse(reason.format(a, b))
        self.require(core.Prim("eq", (a.expr(), b.expr())), reason, a.expr(), b.expr())

    def scoped(self, make: Callable[[], Typed]) -> Typed:
        """What `make` builds, as one expression that need not be evaluated here."""
        with Region(self) as region:
            return region.close(make())

    def index(self, count: Poly, hint: str = "") -> tuple[core.For, Typed]:
        """A loop over the integers below `count`, and its variable."""
        name = self.fresh(hint)
        return core.For(name, core.Range(count.expr())), self.variable(name, Fin(count, False))

    def tabulate(self, count: Poly, item: Callable[[Typed], Typed]) -> Typed:
        """The list of `item(i)` for each `i` below `count`, which is not negative."""
        with Region(self) as region:
            loop, index = self.index(count)
            result = region.close(item(index))
        return Typed(core.Comprehension((loop,), result.expr), List(result.type, count))

    def build(self, shape: Sequence[Poly], entry: Callable[[list[Typed]], Typed]) -> Typed:
        """The tensor of `entry(indices)`. With no axes, it is that one entry."""
        if not shape:
            return entry([])
        if len(shape) > limits.AXES:
            raise Misuse(f"a tensor has at most {limits.AXES} axes")
        with Region(self) as region:
            loops = [self.index(size) for size in shape]
            result = region.close(entry([index for _, index in loops]))
        names = tuple(loop.name for loop, _ in loops)
        expr = core.Build(tuple(size.expr() for size in shape), names, result.expr)
        return Typed(expr, Tensor(types.entry(result.type), tuple(shape)))

    def function(
        self,
        params: Sequence[Type],
        body: Callable[[list[Typed]], Typed],
        hints: Sequence[str] = (),
    ) -> Typed:
        with Region(self) as region:
            names = [self.fresh(hints[i] if i < len(hints) else "") for i in range(len(params))]
            result = region.close(body(list(map(self.variable, names, params))))
        type = types.Function(tuple(params), result.type)
        made = result.nature._replace(fresh=result.nature.own == nature.NEW, own=None, indices=None)
        return Typed(core.Lambda(tuple(names), result.expr), type, nature=made)


def shape(shared: Typed) -> tuple[Poly, ...]:
    """The shape of a shared tensor, the length of a shared list, and nothing for a number."""
    type = shared.type
    extents = (type.length,) if isinstance(type, List) else getattr(type, "shape", ())
    known = tuple(size for size in extents if size is not None)
    assert len(known) == len(extents), "the value was not shared"
    return known


def at(shared: Typed, indices: Sequence[Typed]) -> Typed:
    """An entry or item whose indices are in range by construction."""
    if not isinstance(shared.type, Tensor | List):
        return shared
    expr = core.At(shared.expr, tuple(index.expr for index in indices), safe=True)
    return Typed(expr, shared.type.item)


def _is_known(value: Typed) -> bool:
    type = value.type
    if isinstance(type, Tensor):
        return None not in type.shape
    if isinstance(type, List):
        return type.length is not None
    return value.size is not None or type == BOOL or not types.is_integer(type)


def _domains(type: Type) -> list[tuple[Type, ...]]:
    return [part.params for part in types.parts(type) if isinstance(part, types.Function)]
