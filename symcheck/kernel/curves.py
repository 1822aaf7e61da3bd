"""Axioms about pi, sin, cos, asin and erf.

A sine is the cosine a quarter turn earlier, and `terms/curves.py` builds it so. An axiom about
cos x is therefore one about sin too, at x - pi / 2.
"""

from __future__ import annotations

from fractions import Fraction
from math import factorial

from ..terms import build as b
from ..terms.curves import HALF, PI, asin, cos, erf, sin, turns
from ..terms.term import Rational, Term
from .facts import axiom, require
from .numbers import near

_ERF_SLOPE = Fraction("1.128379167095512573896158903122")  # 2 / sqrt(pi), rounded up


def _at_most(x: Term, bound: Term) -> Term:
    """|x| <= bound, with no case split."""
    return b.and_(b.le(b.neg(bound), x), b.le(x, bound))


def _rises(x: Term, y: Term, at_x: Term, at_y: Term) -> Term:
    return b.and_(b.iff(b.lt(x, y), b.lt(at_x, at_y)), b.iff(b.lt(y, x), b.lt(at_y, at_x)))


def _polynomial(x: Term, *coefficients: Rational) -> Term:
    return b.linear((b.product([(x, k)]), c) for k, c in enumerate(coefficients))


@axiom
def pi_bounds() -> Term:
    return near(PI, Fraction("3.14159265358979"))


@axiom
def cos_range(x: Term) -> Term:
    return _at_most(cos(x), b.ONE)


@axiom
def cos_add(x: Term, y: Term) -> Term:
    """At y = -x it says that the squares of the sine and the cosine add up to 1."""
    return b.equal(cos(b.add(x, y)), b.sub(b.mul(cos(x), cos(y)), b.mul(sin(x), sin(y))))


@axiom
def cos_order(x: Term, y: Term) -> Term:
    falls = _rises(b.absolute(x), b.absolute(y), b.neg(cos(x)), b.neg(cos(y)))
    return b.implies(b.and_(_at_most(x, PI), _at_most(y, PI)), falls)


@axiom
def cos_period(x: Term, k: Term) -> Term:
    is_even = b.equal(b.mod(b.integral(k), b.const(2)), b.ZERO)
    return b.equal(cos(b.add(x, b.mul(k, PI))), b.ite(is_even, cos(x), b.neg(cos(x))))


@axiom
def cos_slope(x: Term, y: Term) -> Term:
    closer = b.lt(b.absolute(b.sub(cos(x), cos(y))), b.absolute(b.sub(x, y)))
    return b.ite(b.equal(x, y), b.equal(cos(x), cos(y)), closer)


@axiom
def wave_series(x: Term) -> Term:
    """The first sums of Taylor's series lie on either side."""
    cubic = _polynomial(x, 0, 1, 0, Fraction(-1, 6))
    return b.and_(
        b.le(_polynomial(x, 1, 0, -HALF), cos(x)),
        b.le(cos(x), _polynomial(x, 1, 0, -HALF, 0, Fraction(1, 24))),
        b.ite(b.le(b.ZERO, x), b.le(cubic, sin(x)), b.le(sin(x), cubic)),
    )


@axiom
def wave_bounds(x: Term) -> Term:
    """Taylor's sums for a rational of size at most 20, whose remainders are below 1e-27."""
    require(x.op == "const" and abs(x.data) <= 20, "not a small rational")
    terms = [(-1) ** (k // 2) * Fraction(x.data) ** k / factorial(k) for k in range(100)]
    return b.and_(near(cos(x), sum(terms[::2])), near(sin(x), sum(terms[1::2])))


@axiom
def asin_inverse(x: Term) -> Term:
    nearest = b.maximum(b.const(-1), b.minimum(x, b.ONE))
    ranges = _at_most(asin(x), turns(HALF)), b.le(b.ZERO, cos(asin(x)))
    return b.and_(b.equal(sin(asin(x)), nearest), *ranges)


@axiom
def erf_order(x: Term, y: Term) -> Term:
    steepest = b.scale(b.absolute(b.sub(x, y)), _ERF_SLOPE)
    return b.and_(_rises(x, y, erf(x), erf(y)), _at_most(b.sub(erf(x), erf(y)), steepest))


@axiom
def erf_range(x: Term) -> Term:
    return b.lt(b.absolute(erf(x)), b.ONE)


@axiom
def erf_tail(x: Term) -> Term:
    return b.le(b.sub(b.ONE, b.absolute(erf(x))), b.exp(b.neg(b.mul(x, x))))


@axiom
def erf_bounds(x: Term) -> Term:
    """Taylor's sum for a rational of size at most 4, whose remainder is below 1e-30."""
    require(x.op == "const" and abs(x.data) <= 4, "not a small rational")
    terms = [x.data * Fraction(-(x.data**2)) ** k / factorial(k) / (2 * k + 1) for k in range(100)]
    return near(erf(x), _ERF_SLOPE * sum(terms))
