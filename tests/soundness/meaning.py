"""The exact value of a term, written from the table in `symcheck/terms/term.py` alone."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from symcheck.exact import Symbolic, Undecided
from symcheck.exact.reals import numbers
from symcheck.exact.reals.symbolic import pi
from symcheck.terms import Sign, Sort

MAX_STEPS = 40_000
HALF = Fraction(1, 2)

# What a quantifier tries. The generators only make quantifiers that these values decide.
CANDIDATES = {
    Sort.BOOL: (False, True),
    Sort.NAT: (0, 1, 2, 3, 4),
    Sort.INT: (0, 1, 2, 3, 4, -1),
    Sort.REAL: (0, 1, 2, 3, 4, -1, HALF),
}
# A world draws from few values, so that equations and side conditions often hold in it.
POOLS = (
    (0, 1),
    (0, 1, 2),
    (1, 2, 3, HALF),
    (-1, 0, 1),
    (-1, -2, 2, -HALF),
    (0, 1, 2, 3, 4, HALF),
    (-3, -2, -1, 0, 1, 2, 3, HALF, -HALF, Fraction(5, 3)),
)


class Written(NamedTuple):
    """An operation on terms that no constructor has simplified."""

    op: str
    data: Any
    args: tuple


class Table:
    """A function whose arguments need not be hashable. `missing` gives each new value."""

    def __init__(self, missing, rows=()):
        self.missing, self.rows = missing, list(rows)

    def __call__(self, *args):
        for key, value in self.rows:
            if key == args:
                return value
        self.rows.append((args, self.missing(args)))
        return self.rows[-1][1]


class _Unchosen(Exception):
    """A quantified function was called where it has no value yet."""


def _sum(data, *args):
    return numbers.total([data[0], *map(numbers.multiply, data[1], args)])


_OPERATIONS = {
    "true": lambda _: True,
    "const": lambda data: data,
    "add": _sum,
    "mul": lambda data, *args: math.prod(map(numbers.power, args, data)),
    "inv": lambda _, x: numbers.divide(1, x) if x else 0,
    "sqrt": lambda _, x: numbers.sqrt(abs(x)),
    "log": lambda _, x: numbers.log(abs(x)) if x else 0,
    "exp": lambda _, x: numbers.exp(x),
    "pi": lambda _: pi(),
    "sin": lambda _, x: numbers.sin(x),
    "cos": lambda _, x: numbers.cos(x),
    "asin": lambda _, x: numbers.asin(max(-1, min(x, 1))),
    "erf": lambda _, x: numbers.erf(x),
    "floor": lambda _, x: numbers.floor(x),
    "abs": lambda _, x: abs(x),
    "max": lambda _, x, y: max(x, y),
    "min": lambda _, x, y: min(x, y),
    "pow": lambda _, x, k: numbers.power(x, max(k, 0)),
    "floordiv": lambda _, x, y: x // y if y else 0,
    "not": lambda _, p: not p,
    "le": lambda _, x: x <= 0,
    "eq": lambda _, x: x == 0,
}
_FOLDS = {
    "sum": numbers.total,
    "prod": math.prod,
    "all": all,
    "top": lambda items: max(items, default=0),
    "first": lambda items: [*items, True].index(True),
}


class World:
    """A value for every symbol: those in `known`, and random ones for the others."""

    def __init__(self, rng, known=()):
        self.rng, self.pool = rng, rng.choice(POOLS)
        self.known = dict(known)
        self.packed = []  # the sequence that each value of `pack` stands for
        self._values, self._steps = {}, 0

    def draw(self, sort):
        if sort is Sort.BOOL:
            return self.rng.random() < 0.6
        value = self.rng.choice(self.pool)
        if sort is Sort.REAL:
            return value
        return abs(int(value)) if sort is Sort.NAT else int(value)

    def function(self, symbol):
        if symbol not in self.known:
            self.known[symbol] = Table(lambda _: self.draw(symbol.sort))
        return self.known[symbol]

    def setting(self, variables, values):
        """This world, but for the values of some variables."""
        other = World(self.rng)
        other.pool, other.packed = self.pool, self.packed
        changed = {variable.data: value for variable, value in zip(variables, values)}
        other.function = lambda s: (lambda: changed[s]) if s in changed else self.function(s)
        return other

    def fold(self, op, items):
        if op != "pack":
            return _FOLDS[op](items)
        if items not in self.packed:
            self.packed.append(items)
        return self.packed.index(items)

    def value(self, term, bound=()):
        """Raises `Undecided` if it is out of exact reach. Checks each term's sort and sign."""
        if isinstance(term, Written):
            return self._compute(term, bound)
        key = (term, bound[: term.loose.bit_length()])
        if key not in self._values:
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise Undecided("too many steps")
            self._values[key] = _as_promised(term, self._compute(term, bound))
        return self._values[key]

    def respects(self, fact):
        return not all(map(self.value, _ordered(fact.assumptions))) or self.value(fact.formula)

    def _compute(self, term, bound):
        op, data, args = term.op, term.data, term.args
        if op == "and":
            return all(self.value(arg, bound) for arg in args)
        if op == "ite":
            return self.value(args[1 if self.value(args[0], bound) else 2], bound)
        if op in _FOLDS or op == "pack":
            count = self.value(args[0], bound)
            if count > 60:
                raise Undecided("too long a range")
            return self.fold(op, [self.value(args[1], (i, *bound)) for i in range(count)])
        if op == "every":
            return self._falsifier(data[0], args[0], bound) is None
        values = [self.value(arg, bound) for arg in args[op == "choice" :]]
        if op == "choice":
            rows = self._falsifier(data[0], args[0].args[0], bound) or ()
            return Table(lambda _: CANDIDATES[data[0]][0], rows)(*values)
        if op == "bound":
            variable = bound[data[0]]
            return variable(*values) if callable(variable) else variable
        return self.function(data)(*values) if op == "app" else _OPERATIONS[op](data, *values)

    def _falsifier(self, sort, body, bound, rows=()):
        """The table of a function that makes `body` false, grown at the arguments that it reads."""

        def missing(args):
            raise _Unchosen(function, args)

        function = Table(missing, rows)
        try:
            return None if self.value(body, (function, *bound)) else rows
        except _Unchosen as unchosen:
            owner, args = unchosen.args
            if owner is not function:
                raise
        longer = ((*rows, (args, value)) for value in CANDIDATES[sort])
        return next(filter(None, (self._falsifier(sort, body, bound, r) for r in longer)), None)


def _ordered(terms):
    return sorted(terms, key=lambda term: term.key)


def _as_promised(term, value):
    assert isinstance(value, bool) == (term.sort is Sort.BOOL), f"{term.op} is {value!r}"
    if term.integer:
        assert not isinstance(value, Symbolic), f"the integer {term.op} is {value}"
        assert value == int(value), f"the integer {term.op} is {value}"
        value = int(value)
    if term.sign or term.sort is Sort.NAT:
        assert value > 0 if term.sign is Sign.POSITIVE else value >= 0, f"{term.op} is {value}"
    return value
