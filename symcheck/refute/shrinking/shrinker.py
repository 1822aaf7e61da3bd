"""Makes a counterexample smaller, in the sense of `order`, for as long as it still fails."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations

from symcheck.exact import Abstract, Inputs, Stop, Symbolic, Value
from symcheck.exact.domains import Empty, belongs, filled
from symcheck.exact.reals import numbers
from symcheck.exact.reals.symbolic import whole
from symcheck.language.core import ListType, TupleType, Type
from symcheck.refute.inputs import order
from symcheck.refute.inputs.edits import cuts, is_real, leaves, refit, rewrite, shorter, with_leaves
from symcheck.refute.inputs.structures import Projection, restored, structures_of
from symcheck.refute.judge import Found, Judge, Trial

VALUE_WORK = 60_000
SIMPLE = (0, 1, -1, 2, -2, Fraction(1, 2), 3, Fraction(-1, 2), -3)  # the first, in order


def simpler(scalar: Value, kind: Type) -> list[Value]:
    """Simpler values to put in place of a scalar, the simplest first."""
    if isinstance(scalar, bool):
        return [False] * scalar
    if isinstance(scalar, Abstract):
        return [filled(kind, index) for index in range(min(scalar.index, 8))]
    is_irrational = isinstance(scalar, Symbolic)
    if not is_irrational and scalar in SIMPLE:
        return [x for x in SIMPLE[: SIMPLE.index(scalar)] if belongs(x, kind)]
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
        self._structures: list[list[Projection]] | None = None

    def offer(self, found: Found | None) -> bool:
        if found is None or (key := order.key(self.judge.claim, found.inputs)) >= self.key:
            return False
        self.best, self.key, self._structures = found, key, None
        return True

    def improve(self, candidates: Iterable[Inputs], end: float = math.inf) -> bool:
        """Takes the first smaller candidate that fails."""
        judge = self.judge
        with suppress(Stop):
            for inputs in map(judge.completed, candidates):
                if judge.work > end:
                    break
                trial = self._attempt(inputs)
                if trial and trial.outcome.status == "unmet" and (mended := self._mended(inputs)):
                    trial = self._attempt(mended)
                if trial and self.offer(trial.found):
                    return True
        return False

    def _attempt(self, inputs: Inputs) -> Trial | None:
        self.judge.spend(len(self.key.weights) // 4 + 1)
        is_smaller = order.key(self.judge.claim, inputs) < self.key
        return self.judge.attempt(inputs) if is_smaller else None

    def _mended(self, inputs: Inputs) -> Inputs | None:
        """The input with the structures of the best one, which a hypothesis may need."""
        judge = self.judge
        if self._structures is None:
            self._structures = structures_of(*self._current())
        if not any(self._structures):
            return None
        values = restored(judge.values(inputs), judge.kind(inputs), self._structures)
        return judge.inputs(inputs, values)

    # Sizes and lengths.

    def cut(self) -> None:
        """Many entries are made alike first, as they then come away evenly."""
        if len(self.key.weights) > 8:
            self._exhaust(self._wholesale, self.judge.work + VALUE_WORK)
        while self.improve(self.reshaped()):
            pass

    def reshaped(self) -> Iterator[Inputs]:
        """The input with a size of 0 raised, a size lowered, or a list shortened."""
        judge, inputs = self.judge, self.best.inputs
        for sizes, start in self._other_sizes():
            if judge.has_inputs(sizes):
                with suppress(Empty):
                    yield judge.inputs(sizes, self._resized(sizes, start))
        yield from (judge.inputs(inputs, values) for values in shorter(*self._current()))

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
            self._exhaust(self._wholesale, end)
            self._exhaust(self._by_level, end)
            for position in range(len(self.key.weights)):
                self._exhaust(partial(self._replaced, [position]), end)
            self._exhaust(self._swapped, end)
            if self.key == before:
                break
            self.cut()

    def _exhaust(self, changes: Callable[[], Iterable[Value]], end: float) -> None:
        """Applies one kind of change to the values, for as long as it helps."""
        while self.key.weight and self.judge.work < end:
            if not self.improve(map(partial(self.judge.inputs, self.best.inputs), changes()), end):
                break

    def _current(self) -> tuple[Value, TupleType]:
        return self.judge.values(self.best.inputs), self.judge.kind(self.best.inputs)

    def _wholesale(self) -> Iterator[Value]:
        """One parameter or all made constant, sorted, rescaled, mirrored, shifted or rounded."""
        values, kind = self._current()
        yield from _transformed(values, kind)
        for k, item in enumerate(kind.items if len(values) > 1 else ()):
            yield from ((*values[:k], x, *values[k + 1 :]) for x in _transformed(values[k], item))

    def _by_level(self) -> Iterator[Value]:
        """Equal scalars, changed together: all of them, those of one parameter, or any two."""
        values, kind = self._current()
        groups: dict[object, list[int]] = {}
        owners = [k for k, part in enumerate(values) for _ in leaves(part, kind.items[k])]
        for position, (scalar, _) in enumerate(leaves(values, kind)):
            level = id(scalar) if isinstance(scalar, Symbolic) else (scalar, type(scalar) is bool)
            groups.setdefault(level, []).append(position)
            groups.setdefault((level, owners[position]), []).append(position)
        pairs = [pair for g in groups.values() if len(g) < 6 for pair in combinations(g, 2)]
        for positions in dict.fromkeys([*map(tuple, groups.values()), *pairs]):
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
    yield on_reals(partial(lambda top, x: whole(top - x), max(reals)))
    for origin in (min(reals), reals[0]):
        yield on_reals(partial(lambda by, x: whole(x - by), origin))
    for denominator in (1, 2, 10, 100):
        yield on_reals(partial(lambda d, x: whole(Fraction(x).limit_denominator(d)), denominator))
