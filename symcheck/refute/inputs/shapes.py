"""Which sizes to try, and in what order."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, product
from random import Random
from typing import NamedTuple

from symcheck.exact import Stop, Tally
from symcheck.exact.program import EXACT
from symcheck.language.core import FunctionType, ListType, ScalarType, TupleType, Type
from symcheck.refute.inputs.order import size_key
from symcheck.refute.inputs.survey import Survey

MAX_SIZE = 5000
MAX_TABLE = 1 << 17  # a length that the code names, such as `max_len`, and that a size may pass
LADDER = (4, 5, 6, 7, 8, 10, 13, 17, 24, 33, 50, 65, 101, 150, 257, 400, 700)


class Shape(NamedTuple):
    sizes: dict[str, int]
    length: int  # that lists, and counts among the inputs, tend to have


def has_lengths(kind: Type) -> bool:
    """Whether values of the type hold a list, or an integer that may count something."""
    if isinstance(kind, TupleType):
        return any(map(has_lengths, kind.items))
    if isinstance(kind, FunctionType):
        return has_lengths(kind.result)
    return isinstance(kind, ListType) or (
        isinstance(kind, ScalarType) and kind.name in ("int", "Nat")
    )


def _offsets(count: int, most: int) -> Iterator[tuple[int, ...]]:
    """All tuples of `count` numbers from 0 to `most`, by their sum."""

    def summing(total: int, places: int) -> Iterator[tuple[int, ...]]:
        if places == 0:
            yield ()
            return
        for first in range(max(0, total - most * (places - 1)), min(total, most) + 1):
            yield from ((first, *rest) for rest in summing(total - first, places - 1))

    return chain.from_iterable(summing(total, count) for total in range(count * most + 1))


class Shapes:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.names = survey.claim.sizes
        self._conditions = [
            (names, EXACT.function(self.names, condition))
            for names, condition in survey.size_conditions
        ]
        self._admitted: dict[str, list[int]] = {name: [] for name in self.names}
        self._scans = {name: self._scan(name) for name in self.names}

    @cached_property
    def has_lengths(self) -> bool:
        claim = self.survey.claim
        return any(has_lengths(p.type) for p in claim.params if p.name not in claim.sizes)

    def admits(self, sizes: Mapping[str, int]) -> bool:
        """False if a hypothesis rules out these sizes, which may be only some of them."""
        values = [sizes.get(name) for name in self.names]
        try:
            return all(
                code([Tally(10_000), *values])
                for names, code in self._conditions
                if names <= sizes.keys()
            )
        except Stop:
            return True

    def _scan(self, name: str) -> Iterator[int]:
        yield from (size for size in range(1, MAX_SIZE) if self.admits({name: size}))
        beyond = (
            int(c) + step for c in self.survey.constants for step in range(32) if c >= MAX_SIZE
        )
        yield from (size for size in beyond if self.admits({name: size}))

    def least(self, name: str, rank: int) -> int:
        """The positive size at `rank` among those that the hypotheses allow, or the last."""
        known = self._admitted[name]
        known += islice(self._scans[name], max(0, rank + 1 - len(known)))
        return known[min(rank, len(known) - 1)] if known else 0

    def ascending(self, most: int = 3) -> Iterator[dict[str, int]]:
        """The least sizes from 1 up that the hypotheses allow."""
        seen = []
        for offsets in islice(_offsets(len(self.names), most), 2000):
            sizes = dict(zip(self.names, map(self.least, self.names, offsets), strict=True))
            if sizes not in seen and self.admits(sizes):
                seen.append(sizes)
                yield sizes

    def small(self, count: int) -> Iterator[Shape]:
        first = list(islice(self.ascending(), count))
        yield from (Shape(sizes, min(rank + 1, 3)) for rank, sizes in enumerate(first))
        if first and self.has_lengths:
            yield from (Shape(first[-1], length) for length in range(len(first) + 1, 4))

    def edges(self, count: int) -> list[Shape]:
        """Sizes of 0, and small ones that a hypothesis rules out, perhaps after a failure."""
        options = [dict.fromkeys((self.least(name, 0), 1, 0, 2)) for name in self.names]
        every = (dict(zip(self.names, sizes, strict=True)) for sizes in product(*options))
        ones = dict.fromkeys(self.names, 1)
        single = [ones | {name: 0} for name in self.names]
        found = {size_key(list(s.values())): s for s in chain(single, islice(every, 256))}
        edges = [s for _, s in sorted(found.items()) if 0 in s.values() or not self.admits(s)]
        edges.sort(key=lambda sizes: not self.admits(sizes))
        chosen = sorted(edges[:count], key=lambda sizes: size_key(list(sizes.values())))
        return [Shape(sizes, 1) for sizes in chosen]

    @cached_property
    def suggested(self) -> list[int]:
        """Sizes at which a constant of the claim may tip the balance."""
        bases = [
            max(c, 1 / Fraction(c)) for c in self.survey.constants if 1 < c * MAX_SIZE < MAX_SIZE**2
        ]
        near = [math.floor(base) + step for base in bases for step in (-1, 0, 1, 2)]
        near += [math.floor(value) + 2 for base in bases for value in (2 * base, base * base)]
        past = [c + 1 for c in self.survey.constants if type(c) is int and 3 < c <= MAX_TABLE]
        return sorted({*past, *(size for size in near if 3 < size < MAX_SIZE)})

    @cached_property
    def large(self) -> list[Shape]:
        """One size large and the others small, or all of them large: the cheapest first."""
        floors = [{name: self.least(name, rank) for name in self.names} for rank in (0, 1)]
        shapes = []
        for size in sorted({*LADDER, *self.suggested}):
            shapes += [Shape(floor | {name: size}, 2) for floor in floors for name in self.names]
            shapes += [Shape(floor, size) for floor in floors if self.has_lengths]
            if self.names and size < MAX_SIZE:
                length = size if self.has_lengths else 2
                shapes.append(Shape(dict.fromkeys(self.names, size), length))
        unique = {(*shape.sizes.values(), shape.length): shape for shape in shapes}
        ranked = sorted(unique, key=lambda numbers: math.prod(n + 1 for n in numbers))
        return [unique[numbers] for numbers in ranked if self.admits(unique[numbers].sizes)]

    def random(self, rng: Random, spread: int) -> Shape:
        """Mostly within `spread` of the least sizes, and now and then far above them."""

        def pick(near: int, far: Sequence[int]) -> int:
            return rng.choice(far) if rng.random() < 0.08 else near

        far = [*LADDER[: 2 * spread], *(size for size in self.suggested if size < MAX_SIZE)]
        for _ in range(200):
            near = {name: self.least(name, rng.randrange(spread)) for name in self.names}
            sizes = {name: pick(size, [0, *far, *near.values()]) for name, size in near.items()}
            if self.admits(sizes):
                break
        return Shape(sizes, pick(rng.randint(1, spread), far))
