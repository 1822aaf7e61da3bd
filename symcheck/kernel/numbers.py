"""Axioms about exp, log, powers and integer division."""

from __future__ import annotations

from fractions import Fraction
from math import factorial

from ..terms import build as b
from ..terms.term import Rational, Term
from .facts import axiom, require


def near(term: Term, value: Rational) -> Term:
    """That the term is within 2e-12 of the value, rounded to 12 places."""
    unit = 10**12
    low, high = (b.const(Fraction(round(value * unit) + k, unit)) for k in (-2, 2))
    return b.and_(b.lt(low, term), b.lt(term, high))


@axiom
def exp_order(x: Term, y: Term) -> Term:
    return b.and_(*[b.iff(b.lt(p, q), b.lt(b.exp(p), b.exp(q))) for p, q in ((x, y), (y, x))])


@axiom
def exp_add(x: Term, y: Term) -> Term:
    return b.equal(b.exp(b.add(x, y)), b.mul(b.exp(x), b.exp(y)))


@axiom
def exp_tangent(x: Term, point: Term) -> Term:
    line = b.mul(b.exp(point), b.add(b.ONE, b.sub(x, point)))
    return b.ite(b.equal(x, point), b.equal(line, b.exp(x)), b.lt(line, b.exp(x)))


@axiom
def exp_bounds(x: Term) -> Term:
    """Taylor's sum for a rational of size at most 20, whose remainder is below 1e-27."""
    require(x.op == "const" and abs(x.data) <= 20, "not a small rational")
    terms = [Fraction(x.data) ** k / factorial(k) for k in range(100)]
    return near(b.exp(x), sum(terms))


@axiom
def log_against(x: Term, y: Term) -> Term:
    """log x lies on the side of y on which x lies of exp y."""
    sides = b.iff(b.lt(b.log(x), y), b.lt(x, b.exp(y))), b.iff(b.lt(y, b.log(x)), b.lt(b.exp(y), x))
    return b.implies(b.lt(b.ZERO, x), b.and_(*sides))


@axiom
def log_order(x: Term, y: Term) -> Term:
    sides = [b.iff(b.lt(p, q), b.lt(b.log(p), b.log(q))) for p, q in ((x, y), (y, x))]
    return b.implies(b.and_(b.lt(b.ZERO, x), b.lt(b.ZERO, y)), b.and_(*sides))


@axiom
def log_tangent(x: Term, point: Term) -> Term:
    line = b.add(b.log(point), b.div(x, point), b.const(-1))
    below = b.or_(b.equal(x, point), b.lt(b.log(x), line))
    return b.implies(
        b.and_(b.lt(b.ZERO, x), b.lt(b.ZERO, point)), b.and_(b.le(b.log(x), line), below)
    )


@axiom
def square_order(x: Term, y: Term) -> Term:
    sizes, squares = (b.absolute(x), b.absolute(y)), (b.mul(x, x), b.mul(y, y))
    return b.and_(b.iff(b.le(*sizes), b.le(*squares)), b.iff(b.lt(*sizes), b.lt(*squares)))


@axiom
def power_add(x: Term, j: Term, k: Term) -> Term:
    joined = b.equal(b.power(x, b.add(j, k)), b.mul(b.power(x, j), b.power(x, k)))
    return b.implies(b.and_(b.le(b.ZERO, j), b.le(b.ZERO, k)), joined)


@axiom
def power_of_product(x: Term, y: Term, k: Term) -> Term:
    return b.equal(b.power(b.mul(x, y), k), b.mul(b.power(x, k), b.power(y, k)))


@axiom
def power_of_positive(x: Term, k: Term) -> Term:
    same = b.equal(b.power(x, k), b.exp(b.mul(k, b.log(x))))
    return b.implies(b.and_(b.lt(b.ZERO, x), b.le(b.ZERO, k)), same)


@axiom
def power_range(x: Term, k: Term) -> Term:
    """Where a power lies, from where its base does."""
    y, zero, one = b.power(x, k), b.ZERO, b.ONE
    cases = b.and_(
        b.iff(b.equal(x, zero), b.equal(y, zero)),
        b.implies(b.or_(b.equal(k, one), b.equal(x, one)), b.equal(y, x)),
        b.implies(b.le(zero, x), b.le(zero, y)),
        b.implies(b.le(one, x), b.le(x, y)),
        b.implies(b.le(b.absolute(x), one), b.le(b.absolute(y), b.absolute(x))),
    )
    return b.ite(b.le(k, zero), b.equal(y, one), cases)


@axiom
def power_order(x: Term, j: Term, y: Term, k: Term) -> Term:
    towards = b.or_(b.equal(j, k), b.ite(b.le(j, k), b.le(b.ONE, y), b.le(x, b.ONE)))
    ordered = b.and_(b.le(b.ZERO, x), b.le(x, y), towards)
    return b.implies(ordered, b.le(b.power(x, j), b.power(y, k)))


@axiom
def multiples(y: Term, p: Term, q: Term) -> Term:
    """Different integer multiples of y >= 0 are at least y apart."""
    cases = [b.implies(b.equal(b.integral(p), b.integral(q)), b.equal(b.mul(p, y), b.mul(q, y)))]
    for low, high in ((p, q), (q, p)):
        apart = b.le(b.add(b.mul(low, y), y), b.mul(high, y))
        cases.append(b.implies(b.and_(b.le(b.ZERO, y), b.lt(low, high)), apart))
    return b.and_(*cases)


@axiom
def quotient_against(x: Term, y: Term, q: Term) -> Term:
    """x // y is below the integer q exactly when x is below q * y."""
    below = b.iff(b.lt(b.floordiv(x, y), b.integral(q)), b.lt(x, b.mul(q, y)))
    return b.implies(b.lt(b.ZERO, y), below)


@axiom
def quotient_shift(x: Term, y: Term, q: Term) -> Term:
    shifted = b.floordiv(b.add(x, b.mul(q, y)), y)
    return b.implies(b.nonzero(y), b.equal(shifted, b.add(b.floordiv(x, y), b.integral(q))))


@axiom
def quotient_of_quotient(x: Term, y: Term, z: Term) -> Term:
    same = b.equal(b.floordiv(b.floordiv(x, y), z), b.floordiv(x, b.mul(y, z)))
    return b.implies(b.and_(b.lt(b.ZERO, y), b.lt(b.ZERO, z)), same)


@axiom
def quotient_is(x: Term, y: Term, q: Term) -> Term:
    return b.implies(b.within(b.sub(x, b.mul(b.integral(q), y)), y), b.equal(b.floordiv(x, y), q))
