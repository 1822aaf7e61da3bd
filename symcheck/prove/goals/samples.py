"""Small numeric inputs that meet the hypotheses. They only steer the search: a subgoal that
fails on one is not worth trying. Floats decide no verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from ...terms import Recurrence, Sort, Symbol, Term
from ...terms.binders import counterinstance
from ...terms.opaque import label_of
from ...terms.term import RANGED
from .shapes import per_term

Cell = tuple[int, tuple[float, ...]]  # a symbol's key and its arguments
Env = tuple[int, ...]
Loops = Mapping[Symbol, Recurrence]
NOISE = 1e-9  # relative to the terms of a sum
_MAX_RANGE = 64
_MOST_VALUES = 60_000  # in one sample; two transformer blocks would need millions
_REALS: tuple[Callable[[Random], float], ...] = (
    lambda r: r.uniform(-2, 2),
    lambda r: r.uniform(0.05, 1),
    lambda r: r.choice((0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5)),
    lambda r: r.uniform(-1, 1) * r.choice((0.1, 1, 4)),
    lambda r: r.uniform(0, 1) ** 3 * 5,
)


class Unsampled(Exception):
    """The term has no usable value here."""


def _total(values: Sequence[float], noise: float) -> float:
    """A sum, with what is only rounding error taken for 0."""
    total, mass = sum(values), sum(map(abs, values))
    if not math.isfinite(mass):
        raise Unsampled
    return total if abs(total) > noise * mass else 0


def _exp(x: float) -> float:
    if abs(x) > 10:  # beside such a term, the others would be lost in the rounding
        raise Unsampled
    return math.exp(x)


def _erf(x: float) -> float:
    if abs(x) > 3:  # what it lacks of 1 would be lost in the rounding
        raise Unsampled
    return math.erf(x)


def _log(x: float) -> float:
    return math.log(abs(x)) if x and abs(abs(x) - 1) > NOISE else 0


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "true": lambda: True,
    "not": lambda x: not x,
    "le": lambda x: x <= 0,
    "eq": lambda x: x == 0,
    "inv": lambda x: 1 / x if x else 0,
    "sqrt": lambda x: math.sqrt(abs(x)),
    "exp": _exp,
    "log": _log,
    "pi": lambda: math.pi,
    "sin": lambda x: _total([math.sin(x), 1, -1], NOISE),
    "cos": lambda x: _total([math.cos(x), 1, -1], NOISE),
    "asin": lambda x: math.asin(max(-1, min(x, 1))),
    "erf": _erf,
    "floor": lambda x: math.floor(x + NOISE),
    "abs": abs,
    "max": max,
    "min": min,
    "pow": lambda x, k: float(x) ** max(k, 0),
    "floordiv": lambda x, y: x // y if y else 0,
}


class Sample:
    """Values for all symbols, drawn when first read. An extension fixes one more variable."""

    def __init__(
        self, seed: int, loops: Loops, parent: Sample | None = None, fixed: Term | None = None
    ) -> None:
        self.loops = loops
        self.seed, self.parent, self.fixed = seed, parent, fixed
        self.noise = NOISE
        self.computed = 0  # values so far, as a measure of work
        self.cells: dict[Cell, float] = {}
        self.values: dict[Term | tuple[Term, Env], float] = {}
        self.states: dict[tuple[Symbol, tuple[float, ...]], float] = {}  # of loops
        self.read: dict[Cell, Sort] = {}

    def extended(self, variable: Term, value: float) -> Sample:
        sample = Sample(self.seed, self.loops, self, variable)
        sample.values[variable] = value
        return sample

    def copy(self) -> Sample:
        """One that can be changed, with the fixed variables among its cells."""
        sample = self.parent.copy() if self.parent else Sample(self.seed, self.loops)
        sample.cells.update(self.cells)
        if self.fixed:
            sample.cells[self.cell(self.fixed, ())] = self.values[self.fixed]
        return sample

    def draw(self, random: Random, sort: Sort, is_size: bool) -> float:
        if sort is Sort.BOOL:
            return random.random() < 0.55
        if sort is Sort.REAL:
            return float(_REALS[self.seed % len(_REALS)](random))
        if is_size and sort is Sort.NAT:
            return random.choice((2, 3, 3, 4) if self.seed % 4 else (0, 1, 1, 2))
        return random.randint(0 if sort is Sort.NAT else -2, 3)

    def of(self, term: Term) -> float:
        try:
            return self.value(term, ())
        except (OverflowError, ValueError) as error:
            raise Unsampled from error

    def value(self, term: Term, env: Env) -> float:
        if term.op == "const":
            return term.data if term.integer else float(term.data)
        key = (term, env[: term.loose.bit_length()]) if term.loose else term
        found = self.values.get(key)
        if found is None:
            if self.parent and self.fixed and self.fixed.data not in term.free:
                return self.parent.value(term, env)
            if len(self.values) > _MOST_VALUES:
                raise Unsampled
            self.computed += 1
            found = self.values[key] = self._compute(term, env)
        return found

    def set(self, changes: dict[Cell, float]) -> None:
        self.cells.update(changes)
        self.values.clear()
        self.states.clear()

    def cells_of(self, term: Term, env: Env) -> dict[Cell, Sort]:
        self.values.clear()
        self.states.clear()
        self.read = {}
        self.value(term, env)
        return dict(self.read)

    def cell(self, term: Term, env: Env) -> Cell:
        if term.op == "choice":
            return term.args[0].key, tuple(self.value(arg, env) for arg in term.args[1:])
        name = int.from_bytes(term.data.name.encode())
        return name, tuple([round(self.value(arg, env), 7) for arg in term.args])

    def _lookup(self, cell: Cell, sort: Sort) -> float:
        if self.parent:
            return self.parent._lookup(cell, sort)
        if cell not in self.cells:
            self.cells[cell] = self.draw(Random(hash((self.seed, cell))), sort, not cell[1])
        self.read[cell] = sort
        return self.cells[cell]

    def _state(self, symbol: Symbol, args: tuple[float, ...]) -> float:
        if self.parent:
            return self.parent._state(symbol, args)
        if not 0 <= args[0] <= _MAX_RANGE:
            raise Unsampled
        if (symbol, args) not in self.states:
            loop, inner = self.loops[symbol], self
            for param, value in zip(loop.params, (args[0] - 1, *args[1:]), strict=True):
                inner = inner.extended(param, value)
                inner.noise = self.noise
            self.states[symbol, args] = inner.value(loop.step if args[0] else loop.start, ())
        return self.states[symbol, args]

    def indices(self, binder: Term, env: Env) -> Iterator[Env]:
        count = int(self.value(binder.args[0], env))
        if count > _MAX_RANGE:
            raise Unsampled
        return ((index, *env) for index in range(count))

    def _sorted(self, term: Term, env: Env, is_rank: bool) -> int:
        """The stable order. Random values would seldom meet what is known of a sort."""
        positions = term.args[term.data.params.index(Sort.INT) :]
        *row, place = (int(self.value(arg, env)) for arg in positions)
        columns = []
        for key in (arg for arg in term.args if arg.op == "pack"):
            inner = env
            for index in row:
                key, inner = key.args[1], (index, *inner)
            columns.append([self.value(key.args[1], each) for each in self.indices(key, inner)])
        keys = list(zip(*columns, strict=True))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        if not 0 <= place < len(keys):
            return 0
        return order.index(place) if is_rank else order[place]

    def _compute(self, term: Term, env: Env) -> float:
        op, args, value = term.op, term.args, self.value
        if op == "bound":
            return env[int(term.data[0])]
        if op == "add":
            constant, weights = _coefficients(term)
            return _total([constant, *[w * value(x, env) for x, w in weights]], self.noise)
        if op == "mul":
            return math.prod([value(arg, env) ** k for arg, k in zip(args, term.data, strict=True)])
        if op == "app" and term.data in self.loops:
            return self._state(term.data, tuple(value(arg, env) for arg in args))
        if op == "app" and term.integer and (label := label_of(term.data)) in ("order", "rank"):
            return self._sorted(term, env, label == "rank")
        if op in ("app", "choice"):
            return self._lookup(self.cell(term, env), term.sort)
        if op == "ite":
            return value(args[1] if value(args[0], env) else args[2], env)
        if op == "and":
            return all(value(arg, env) for arg in args)
        if op == "every":  # only its witness can be run, and that shows nothing unless it fails
            if term.loose or value(counterinstance(term), ()):
                raise Unsampled
            return False
        if op not in RANGED:
            return _FUNCTIONS[op](*[value(arg, env) for arg in args])
        if op == "all":
            return all(value(args[1], inner) for inner in self.indices(term, env))
        items = [value(args[1], inner) for inner in self.indices(term, env)]
        if op == "first":
            return next((k for k, item in enumerate(items) if item), len(items))
        if op == "pack":
            return hash(tuple(round(item, 7) for item in items)) % 10**6
        if op == "sum":
            return _total(items, self.noise)
        return math.prod(items) if op == "prod" else max(items, default=0)


@per_term
def _coefficients(total: Term) -> tuple[float, list[tuple[Term, float]]]:
    kind = int if total.integer else float
    return kind(total.data[0]), list(zip(total.args, map(kind, total.data[1]), strict=True))


def values(samples: Sequence[Sample], term: Term) -> Iterator[float]:
    """The term's value in each sample in which it has one."""
    for sample in samples:
        try:
            yield sample.of(term)
        except Unsampled:
            continue
