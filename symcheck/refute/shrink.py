"""Makes a counterexample smaller, in the sense of `order`, for as long as it still fails."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symcheck.exact import Abstract, Inputs, Stop, Symbolic, Value, numbers
from symcheck.exact.domains import Empty, belongs, filled
from symcheck.exact.symbolic import whole
from symcheck.language.core import ListType, TupleType, Type
from symcheck.refute import order
from symcheck.refute.edits import cuts, is_real, leaves, refit, rewrite, shorter, with_leaves
from symcheck.refute.judge import Found, Judge
from symcheck.refute.structures import restored, structures_of

VALUE_WORK = 60_000
SIMPLE = (0, 1, -1, 2, -2, Fraction(1, 2), 3, Fraction(-1, 2), -3)


def simpler(scalar: Value, kind: Type) -> list[Value]:
    """Simpler values to put in place of a scalar, the simplest first."""
    if isinstance(scalar, bool):
        return [False] * scalar
    if isinstance(scalar, Abstract):
        return [filled(kind, index) for index in range(min(scalar.index, 8))]
    is_irrational = isinstance(scalar, Symbolic)
    near = Fraction(float(scalar)) if is_irrational else Fraction(scalar)
    options: set[Value] = {*SIMPLE, -near}
    for denominator in (1, 2, 3, 4, 5, 10, 100, 1000, 10**6, 10**12):
        options.add(near.limit_denominator(denominator))
        options |= {Fraction(f(near * denominator), denominator) for f in (math.floor, math.ceil)}
    sign, above, below = (1 if near > 0 else -1), abs(near.numerator), near.denominator
    if not is_irrational:  # bisect the numerator, and the denominator
        options |= {Fraction(sign * (above - (above >> k)), below) for k in range(1, 12)}
        options |= {Fraction(sign * max(above - 1, 0), below), Fraction(sign, below)}
        options |= {Fraction(sign * above, below - (below >> k)) for k in range(1, 12)}
        options |= {sign * 10**k for k in range(1, 10)} | {Fraction(sign, 10**k) for k in range(10)}
    limit = math.inf if is_irrational else order.weight(scalar)
    fitting = (x for x in map(whole, options) if order.weight(x) < limit and belongs(x, kind))
    return sorted(fitting, key=lambda x: (order.weight(x), x))


class Shrinker:
    """`best` is always a confirmed counterexample, so time may run out at any point."""

    def __init__(self, judge: Judge, found: Found) -> None:
        self.judge = judge
        self.best = found
        self.key = order.key(judge.claim, found.inputs)

    def offer(self, found: Found | None) -> bool:
        if found is None or (key := order.key(self.judge.claim, found.inputs)) >= self.key:
            return False
        self.best, self.key = found, key
        return True

    def improve(self, candidates: Iterable[Inputs], end: float = math.inf) -> bool:
        """Takes the first smaller candidate that fails."""
        judge = self.judge
        with suppress(Stop):
            for inputs in candidates:
                judge.spend(len(self.key.weights) // 4 + 1)
                if judge.work > end:
                    break
                is_smaller = order.key(judge.claim, inputs) < self.key
                if is_smaller and self.offer(judge.attempt(inputs).found):
                    return True
        return False

    # Sizes and lengths.

    def cut(self) -> None:
        """Many entries are made alike first, as they then come away evenly."""
        end = self.judge.work + VALUE_WORK
        while len(self.key.weights) > 8 and self.improve(
            self._with_structure(self._wholesale()), end
        ):
            pass
        while self.improve(self.reshaped()):
            pass

    def reshaped(self) -> Iterator[Inputs]:
        """The input with a size of 0 raised, a size lowered, or a list shortened."""
        judge, inputs = self.judge, self.best.inputs
        kind, values = judge.kind(inputs), judge.values(inputs)
        structures = structures_of(values, kind)

        def variants(sizes: Inputs, new: Value) -> Iterator[Inputs]:
            yield judge.inputs(sizes, new)
            if any(structures):
                yield judge.inputs(sizes, restored(new, judge.kind(sizes), structures))

        for sizes, start in self._other_sizes():
            if judge.has_inputs(sizes):
                with suppress(Empty):
                    yield from variants(sizes, self._resized(sizes, start))
        for new in shorter(values, kind):
            yield from variants(inputs, new)

    def _other_sizes(self) -> Iterator[tuple[Inputs, int]]:
        sizes = {name: self.best.inputs[name] for name in self.judge.claim.sizes}
        for size in sorted(set(sizes.values()), reverse=True):
            tied = [name for name in sizes if sizes[name] == size]
            for names in [tied] + [[name] for name in tied if len(tied) > 1]:
                changes = [(0, -1)] if size == 0 else list(cuts(size))[1:]
                for start, count in changes:
                    yield sizes | dict.fromkeys(names, size - count), start

    def _resized(self, sizes: Inputs, start: int) -> Value:
        """A list that is as long as a size that shrinks is cut with it."""
        judge, inputs = self.judge, self.best.inputs
        old = judge.kind(inputs)
        values = refit(judge.values(inputs), old, judge.kind(sizes), start)
        lost = {inputs[name]: inputs[name] - sizes[name] for name in sizes}
        lost = {size: count for size, count in lost.items() if count > 0}
        return tuple(
            value[:start] + value[start + lost[len(value)] :]
            if isinstance(kind, ListType) and len(value) in lost
            else value
            for value, kind in zip(values, old.items, strict=True)
        )

    # Values.

    def simplify(self) -> None:
        end = self.judge.work + VALUE_WORK
        while self.key.weight and self.judge.work < end:
            before = self.key
            for candidates in (self._wholesale, self._by_level):
                while self.improve(self._with_structure(candidates()), end):
                    pass
            for position in range(len(self.key.weights)):
                one = partial(self._replaced, [position])
                while self.judge.work < end and self.improve(self._with_structure(one()), end):
                    pass
            self.improve(self._with_structure(self._swapped()), end)
            if self.key == before:
                break
            self.cut()

    def _with_structure(self, candidates: Iterable[Value]) -> Iterator[Inputs]:
        judge, inputs = self.judge, self.best.inputs
        kind, structures = judge.kind(inputs), None
        for values in candidates:
            yield judge.inputs(inputs, values)
            if structures is None:
                structures = structures_of(judge.values(inputs), kind)
            if any(structures):
                yield judge.inputs(inputs, restored(values, kind, structures))

    def _current(self) -> tuple[Value, TupleType]:
        return self.judge.values(self.best.inputs), self.judge.kind(self.best.inputs)

    def _wholesale(self) -> Iterator[Value]:
        """All parameters or one of them made constant, sorted, rescaled, shifted or rounded."""
        values, kind = self._current()
        yield from _transformed(values, kind)
        for k, item in enumerate(kind.items if len(values) > 1 else ()):
            yield from ((*values[:k], x, *values[k + 1 :]) for x in _transformed(values[k], item))

    def _by_level(self) -> Iterator[Value]:
        """Equal scalars, changed together: those of one parameter, then those of all."""
        groups: dict[object, list[int]] = {}
        for position, (scalar, kind) in enumerate(leaves(*self._current())):
            level = id(scalar) if isinstance(scalar, Symbolic) else (scalar, type(scalar) is bool)
            groups.setdefault((level, id(kind)), []).append(position)
            groups.setdefault(level, []).append(position)
        for positions in dict.fromkeys(map(tuple, groups.values())):
            if len(positions) > 1:
                yield from self._replaced(list(positions))

    def _replaced(self, positions: list[int]) -> Iterator[Value]:
        values, kind = self._current()
        if positions[-1] >= len(self.key.weights) or not self.key.weights[positions[0]]:
            return
        found = leaves(values, kind)
        scalars = [scalar for scalar, _ in found]
        for option in simpler(*found[positions[0]]):
            if all(belongs(option, found[position][1]) for position in positions):
                for position in positions:
                    scalars[position] = option
                yield with_leaves(values, kind, scalars)

    def _swapped(self) -> Iterator[Value]:
        """Two abstract values or integers renamed to each other, so that low ones come first."""
        values, kind = self._current()
        for scalar, of in leaves(values, kind)[:12]:
            if not is_real(of):
                for other in simpler(scalar, of)[:3]:
                    yield rewrite(values, kind, partial(_swap, scalar, other))


def _swap(first: Value, second: Value, scalar: Value, kind: Type) -> Value:
    if type(scalar) is not type(first) or is_real(kind):
        return scalar
    swapped = second if scalar == first else first if scalar == second else scalar
    return swapped if belongs(swapped, kind) else scalar


def _transformed(value: Value, kind: Type) -> Iterator[Value]:
    def on_reals(change: Callable[[Value], Value]) -> Value:
        return rewrite(value, kind, lambda x, of: change(x) if is_real(of) else x)

    for number in (0, 1):
        yield rewrite(value, kind, partial(lambda n, x, of: filled(of, n), number))
    found = leaves(value, kind)
    if len(found) > 1 and all(of is found[0][1] for _, of in found):
        yield with_leaves(value, kind, sorted((x for x, _ in found), key=order.weight))
    reals = [x for x, of in found if is_real(of)]
    sizes = [abs(x) for x in reals if x]
    if len(reals) < 2 or not sizes:
        return
    for unit in (min(sizes), max(sizes), -1, 2, Fraction(1, 2)):
        yield on_reals(partial(numbers.divide, divisor=unit))
    if any(isinstance(x, Symbolic) for x in reals):
        return
    peak, common = max(sizes), math.lcm(*(x.denominator for x in reals))
    yield on_reals(lambda x: round(Fraction(x, peak)))
    yield on_reals(lambda x: x if abs(x) == peak else 0)
    yield on_reals(lambda x: whole(x * common))
    for origin in (min(reals), reals[0]):
        yield on_reals(partial(lambda by, x: whole(x - by), origin))
    for denominator in (1, 2, 10, 100):
        yield on_reals(partial(lambda d, x: whole(Fraction(x).limit_denominator(d)), denominator))
