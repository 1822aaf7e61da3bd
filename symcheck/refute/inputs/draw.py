"""Random values of a type, most of them with some structure."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from symcheck.exact import Abstract, Table, Tensor, Value
from symcheck.exact.domains import Empty, belongs, extent, filled, shape_of
from symcheck.exact.program import FEW
from symcheck.exact.reals.numbers import divide, exp, log
from symcheck.exact.reals.symbolic import Rational, pi, whole
from symcheck.language.core import (
    AbstractType,
    FinType,
    FunctionType,
    ListType,
    ScalarType,
    TensorType,
    TupleType,
    Type,
)
from symcheck.refute.inputs import large
from symcheck.refute.inputs.edits import is_integer, is_real, leaves, rewrite, with_leaves
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.inputs.structures import ARRANGEMENTS, SCALINGS
from symcheck.refute.inputs.survey import Survey

Source = Callable[[], Value]

MAX_ROWS = 200
MAX_DENSE = 5000  # entries of a tensor that are drawn one by one
INVERSES = {"exp": log, "log": exp}  # the solver cannot undo these
ANGLES = [Fraction(text) for text in ("1", "1", "2", "1/2", "1/2", "3/2", "1/3", "1/4")]
SIMPLE = (0, 1, -1, 2, 1, 0, -2, 3)


@dataclass(eq=False, slots=True)
class Growing(Table):
    """A function that chooses each result when it is first asked for it."""

    choose: Callable[[tuple[Value, ...]], Value] = tuple

    def missing(self, args: tuple[Value, ...]) -> Value:
        if len(self.arguments) >= MAX_ROWS:
            return self.default
        self.results.append(self.choose(args))
        self.arguments.append(args)
        return self.results[-1]


class Draw:
    """Draws values at one shape. With `plain`, all numbers are small and simple.

    A large tensor is drawn as a few blocks, unless `is_dense`."""

    def __init__(self, rng: Random, survey: Survey, shape: Shape, *, plain: bool = False) -> None:
        self.rng = rng
        self.survey = survey
        self.shape = shape
        self.plain = plain
        self.is_dense = not survey.is_wide

    def in_blocks(self, count: int) -> bool:
        return count > (MAX_DENSE if self.is_dense else FEW)

    def value(self, kind: Type) -> Value:
        """Raises `Empty` if the type has no value."""
        match kind:
            case TensorType():
                return self._tensor(kind)
            case ListType():
                return self._list(kind)
            case TupleType():
                return tuple(self.value(item) for item in kind.items)
            case FunctionType():
                return self._function(kind)
        if is_integer(kind) and self.rng.random() < 0.3:
            return self.rng.choice([self.shape.length, self.shape.length, *self._sizes()])
        return self.source(kind)()

    def changed(self, value: Value, kind: Type) -> Value:
        """The value with one part drawn again, or with all its numbers scaled or shifted."""
        rng = self.rng
        if isinstance(kind, TupleType) and value:
            k = rng.randrange(len(value))
            redraw = rng.random() < 0.6
            item = self.value(kind.items[k]) if redraw else self.changed(value[k], kind.items[k])
            return (*value[:k], item, *value[k + 1 :])
        found = leaves(value, kind)
        if not found:
            return self.value(kind)
        scalars = [scalar for scalar, _ in found]
        k, other = rng.randrange(len(found)), rng.randrange(len(found))
        chance = rng.random()
        if chance < 0.25 and is_real(found[k][1]):
            by, scale = self.source(found[k][1])(), rng.random() < 0.7
            return rewrite(
                value, kind, lambda x, of: (x * by if scale else x + by) if is_real(of) else x
            )
        if chance < 0.45 and found[k][1] is found[other][1]:
            scalars[k], scalars[other] = scalars[other], scalars[k]
        else:
            scalars[k] = self.source(found[k][1])()
        return with_leaves(value, kind, scalars)

    def _sizes(self) -> list[int]:
        return list(self.shape.sizes.values())

    # Scalars.

    def source(self, kind: Type) -> Source:
        """Draws scalars that have something in common, such as a sign or a scale."""
        rng = self.rng
        match kind:
            case ScalarType(name="bool"):
                share = rng.choice((0.5, 0.5, 0.2, 0.8))
                return lambda: rng.random() < share
            case ScalarType(name="Real"):
                return self._numbers(irrational=True)
            case ScalarType():
                real = self._numbers(irrational=False)
                if kind.name == "Nat":
                    return lambda: abs(math.ceil(real()))
                return lambda: math.ceil(real())
            case FinType():
                size = extent(kind.size)
                if size <= 0:
                    raise Empty
                return lambda: rng.choice((0, size - 1, *[rng.randrange(size)] * 4))
            case AbstractType():
                count = rng.choice((2, 3, self.shape.length + 2))
                return lambda: Abstract(kind.name, kind.key, rng.randrange(count))
        return lambda: self.value(kind)

    def _numbers(self, *, irrational: bool) -> Source:
        rng = self.rng
        style = rng.randrange(5 if self.plain else 14)
        below = rng.choice((2, 3, 4) if self.plain else (2, 3, 4, 5, 10, 20))
        if style < 2:
            return lambda: rng.choice(SIMPLE)
        if style == 2:
            return lambda: rng.randint(1, below)
        if style == 3:
            values = rng.choice(((0, 1), (-1, 1), (-1, 0, 1), (0, 1, 2)))
            return lambda: rng.choice(values)
        if style == 4:
            return lambda: divide(rng.randint(0, below), below)
        sign = rng.choice(((1,), (1,), (1, -1), (1, -1), (1, 1, -1, 0), (-1,)))
        if style < 7:
            return lambda: divide(rng.choice(sign) * rng.randint(1, below - 1), below)
        if style < 9:
            return lambda: divide(rng.choice(sign) * rng.randint(1, 4 * below), below)
        if style == 9:
            return lambda: rng.choice(sign) * rng.randint(1, 12)
        if style < 12:
            scales = [whole(Fraction(10) ** rng.choice((-9, -6, -3, -2, -1, 1, 1, 2, 3, 6)))]
            scales += [1] * (style == 11)
            return lambda: rng.choice(sign) * rng.choice(scales) * rng.randint(1, below)
        return lambda: rng.choice(sign) * self._near_constant(irrational)

    def _near_constant(self, irrational: bool) -> Value:
        rng = self.rng
        known: list[Rational] = [*self.survey.constants * 2, *self._sizes(), self.shape.length, 1]
        base = rng.choice(known) or 1
        if rng.random() < 0.5:
            return base
        if irrational and {"sin", "cos"} & self.survey.operations and rng.random() < 0.5:
            return pi() * rng.choice(ANGLES)
        inverses = [undo for name, undo in INVERSES.items() if name in self.survey.operations]
        if irrational and inverses and base < 100 and rng.random() < 0.4:
            return rng.choice(inverses)(base)
        nudge = Fraction(rng.choice((1, -1)), rng.choice((10, 100, 1000)))
        options = [divide(1, base), divide(base, 2), 2 * base, base + 1, base - 1, base + nudge]
        return rng.choice([*options, base * (1 + nudge), base * rng.choice(known)])

    # Collections.

    def _items(self, kind: Type, count: int) -> list[Value]:
        """Independent items, or items in a pattern, which is likelier the more there are."""
        if count == 0:
            return []
        rng, source = self.rng, self.source(kind)
        pattern = rng.randrange(14 if count < 5 else 10)
        if pattern < 2:
            return [source()] * count
        if pattern < 5:
            usual = filled(kind, 0) if pattern == 2 else source()
            odd = rng.choice((1, 1, rng.randint(1, count), (count + 1) // 2))
            items = [source()] * odd + [usual] * (count - odd)
            return items[:: rng.choice((1, -1))]
        if pattern == 5:
            return ([source(), source()] * count)[:count]
        if pattern == 6 or (pattern < 9 and isinstance(kind, FinType)):
            return self._different(kind, count)
        items = [source() for _ in range(count)]
        if pattern == 7 and isinstance(kind, ScalarType):
            items.sort(reverse=rng.random() < 0.5)
        return items

    def _different(self, kind: Type, count: int) -> list[Value]:
        """A ramp, a permutation, or a sample without replacement."""
        rng = self.rng
        if isinstance(kind, FinType) and count <= extent(kind.size):
            positions: Sequence[int] = rng.sample(range(extent(kind.size)), count)
            return sorted(positions) if rng.random() < 0.2 else list(positions)
        first = rng.randrange(2)
        numbers = list(range(first, first + count))[:: rng.choice((1, -1))]
        if rng.random() < 0.4:
            rng.shuffle(numbers)
        if is_real(kind) and rng.random() < 0.3:
            return [divide(1, number + 1 - first) for number in numbers]
        if is_real(kind) and rng.random() < 0.4:
            step = self._numbers(irrational=False)()
            return [step * number for number in numbers]
        is_scalar = isinstance(kind, ScalarType | FinType | AbstractType)
        return [filled(kind, number) if is_scalar else self.value(kind) for number in numbers]

    def _scaled(self, items: list[Value], kind: Type, width: int) -> list[Value]:
        if not items or not is_real(kind) or self.rng.random() > 0.3:
            return items
        choices = SCALINGS[:4] if self.plain else SCALINGS
        return self.rng.choice([*choices, *SCALINGS[:2]])(items, width)

    def _tensor(self, kind: TensorType) -> Tensor:
        shape = shape_of(kind)
        if self.in_blocks(math.prod(shape)):
            return self._blocks(kind.item, shape)
        return self._dense(kind.item, shape)

    def _blocks(self, item: Type, shape: tuple[int, ...]) -> Tensor:
        """A fill with a few odd entries, rows or columns; or a small tensor, stretched."""
        rng, source = self.rng, self.source(item)
        if rng.random() < 0.3:
            tensor = large.stretched(self._dense(item, large.few(rng, shape)), shape, rng)
        else:
            fill = filled(item, 0) if rng.random() < 0.4 else source()
            odd = [self.source(item)() for _ in range(rng.choice((0, 1, 1, 1, 1, 2, 3)))]
            if is_real(item):  # one entry must outweigh thousands
                odd = [x * rng.choice((1, 1, 10, 100, math.prod(shape))) for x in odd]
            tensor = large.sprinkled(fill, odd, shape, rng)
        if is_real(item) and rng.random() < 0.3:
            return rng.choice(large.SCALINGS)(tensor)
        return tensor

    def _dense(self, item: Type, shape: tuple[int, ...]) -> Tensor:
        count, width = math.prod(shape), shape[-1]
        if count and len(shape) > 1 and self.rng.random() < 0.2:
            entries = [x for _ in range(count // width) for x in self._items(item, width)]
        else:
            entries = self._items(item, count)
        if count and len(shape) > 1 and self.rng.random() < 0.45:
            choices = ARRANGEMENTS if is_real(item) else ARRANGEMENTS[:-1]
            entries = self.rng.choice(choices)(entries, width)
        return Tensor(shape, self._scaled(entries, item, width))

    def _list(self, kind: ListType) -> list[Value]:
        length = self.shape.length
        lengths = [length] * 4 + [0, 1, 2, self.rng.randint(0, length), *self._sizes() * 2]
        if length > 3 and not isinstance(kind.item, ScalarType | FinType | AbstractType):
            inner = Draw(self.rng, self.survey, self.shape._replace(length=2), plain=self.plain)
        else:
            inner = self
        try:
            items = self.rng.choice((inner, inner, self))._items(
                kind.item, self.rng.choice(lengths)
            )
        except Empty:
            return []
        return self._scaled(items, kind.item, len(items))

    def _function(self, kind: FunctionType) -> Table:
        source, zero = self.source(kind.result), filled(kind.result, 0)
        style = self.rng.randrange(6)
        if style == 0:
            return Table(len(kind.params), source())
        if self.survey.is_wide and all(map(is_integer, kind.params)):  # as the weights of a layer
            rows = range(self.rng.randrange(4))
            sizes = [0, 0, 0, 1, *self._sizes()]
            cases = list({tuple(self.rng.choice(sizes) for _ in kind.params): 0 for _ in rows})
            default = self.rng.choice((zero, source()))
            return Table(len(kind.params), default, cases, [source() for _ in cases])

        def choose(args: tuple[Value, ...]) -> Value:
            if style == 1 and args and belongs(args[-1], kind.result):
                return args[-1]
            if style == 2 and len(args) == 2 and args[0] == args[1]:
                return zero
            return source()

        return Growing(len(kind.params), self.rng.choice((zero, source())), choose=choose)
