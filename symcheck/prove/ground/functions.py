"""Which laws of exp, log, powers and integer division to state about some atoms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from math import log

from ...kernel import numbers
from ...terms import Term
from ...terms import build as b
from . import curves
from .curves import Law

MAX_OF_A_KIND = 7
MAX_PAIRED = 4  # points of tangency, or multiples of one base
MAX_SHIFT = 4  # between two exponents of one base
MAX_EXPONENT = 20  # of a constant whose exp is bounded
PRECISION = 10**8  # of the bounds on a constant's log


def laws(atoms: Sequence[Term], products: Sequence[Term], deep: bool) -> Iterator[Law]:
    """`products` are the products of integers at hand."""

    def of(op: str) -> list[Term]:
        return [atom for atom in atoms if atom.op == op][:MAX_OF_A_KIND]

    exponents, logged = ([atom.args[0] for atom in of(op)] for op in ("exp", "log"))
    yield from _exponentials(exponents, deep)
    yield from _logarithms(logged, exponents, deep)
    yield from _powers(of("pow"), deep)
    yield from curves.laws(atoms, deep)
    if deep:
        yield from _multiples([*products, *[b.mul(q, q.args[1]) for q in of("floordiv")]])
        for x, y in combinations([*of("sqrt"), b.ONE], 2):
            yield numbers.square_order, x, y
    for quotient in of("floordiv"):
        yield from _quotient(quotient, products)


def _exponentials(exponents: Sequence[Term], deep: bool) -> Iterator[Law]:
    points = [*exponents, b.ZERO]
    for x, y in combinations(points, 2):
        yield numbers.exp_order, x, y
    for x in exponents:
        yield numbers.exp_tangent, x, b.ZERO
        if x.op == "const" and abs(x.data) <= MAX_EXPONENT:
            yield numbers.exp_bounds, x
    if deep:
        for x, y in [*combinations(exponents, 2), *zip(exponents, exponents, strict=True)]:
            if b.add(x, y) in points:
                yield numbers.exp_add, x, y


def _logarithms(logged: Sequence[Term], exponents: Sequence[Term], deep: bool) -> Iterator[Law]:
    for x, y in combinations([*logged, b.ONE], 2):
        yield numbers.log_order, x, y
    for x in logged:
        yield numbers.log_tangent, x, b.ONE
        for y in exponents if deep else ():
            yield numbers.log_against, x, y
        if x.op == "const" and 1 / PRECISION < x.data < PRECISION:
            for near in _around_log(x):
                yield numbers.log_against, x, near
                yield numbers.exp_bounds, near


def _around_log(x: Term) -> list[Term]:
    middle = round(log(x.data) * PRECISION)
    return [b.const(Fraction(middle + step, PRECISION)) for step in (-1, 1)]


def _powers(powers: Sequence[Term], deep: bool) -> Iterator[Law]:
    for power in powers:
        yield numbers.power_range, *power.args
    for this, that in permutations(powers, 2):
        (x, j), (y, k) = this.args, that.args
        if x is y and (gap := b.sub(k, j)).op == "const" and 0 < gap.data <= MAX_SHIFT:
            yield numbers.power_add, x, j, gap
        elif deep and (x is y or j is k):
            yield numbers.power_order, x, j, y, k


def quotients(x: Term, y: Term) -> list[Term]:
    """Guesses at x // y: the terms of x that are plain multiples of y, and 0."""
    constant, parts = b.summands(x)
    content, unit = b.primitive(y)
    whole = []
    for part, weight in [*parts, (b.ONE, constant)]:
        powers = dict(b.factors(part))
        if weight % content == 0 and all(powers.get(t, 0) >= k for t, k in b.factors(unit)):
            rest = [(t, k - dict(b.factors(unit)).get(t, 0)) for t, k in powers.items()]
            whole.append((b.product(rest), weight // content))
    return list(dict.fromkeys([b.linear(whole), b.ZERO]))


def _quotient(quotient: Term, multiples: Sequence[Term]) -> Iterator[Law]:
    x, y = quotient.args
    for guess in (*quotients(x, y), b.ONE, b.const(-1)):
        yield numbers.quotient_is, x, y, guess
    for bound in (x, *multiples):
        for guess in quotients(bound, y):
            yield numbers.quotient_against, x, y, guess


def tangents(atoms: Sequence[Term]) -> Iterator[Law]:
    """Each exp and log against its tangent at each other one. These are nonlinear."""
    for op, axiom, unit in (
        ("exp", numbers.exp_tangent, b.ZERO),
        ("log", numbers.log_tangent, b.ONE),
    ):
        points = [atom.args[0] for atom in atoms if atom.op == op][:MAX_PAIRED]
        for x, point in permutations([*points, unit], 2):
            yield axiom, x, point
    yield from curves.series(atoms)


def _multiples(products: Sequence[Term]) -> Iterator[Law]:
    groups: dict[Term, dict[Term, None]] = {}
    for term in products:
        powers = b.factors(b.primitive(term)[1])
        for base, _ in powers:
            rest = b.product((t, k - (t is base)) for t, k in powers)
            if base.op != "floordiv" and rest is not b.ONE:
                groups.setdefault(base, {b.ZERO: None})[rest] = None
    for base, factors in list(groups.items())[:MAX_OF_A_KIND]:
        for p, q in combinations(list(factors)[: MAX_PAIRED + 1], 2):
            yield numbers.multiples, base, p, q
