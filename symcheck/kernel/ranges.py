"""Axioms about sums, products, extremes and quantifiers over a range."""

from __future__ import annotations

from collections.abc import Sequence

from ..terms import build as b
from ..terms.binders import Body, Function, at, counterinstance, instance, over, unroll, written_out
from ..terms.term import RANGED, Term
from .facts import axiom, require


def _parts(binder: Term, *ops: str) -> tuple[Term, Body]:
    require(binder.op in ops, f"the rule is not about {binder.op}")
    return binder.args[0], lambda index: at(binder, index)


def _oriented(term: Term, upward: bool) -> Term:
    return term if upward else b.neg(term)


# Quantifiers.


@axiom
def all_at(binder: Term, index: Term) -> Term:
    n, p = _parts(binder, "all")
    return b.implies(b.and_(binder, b.within(index, n)), p(index))


@axiom
def all_or_witness(binder: Term) -> Term:
    n, p = _parts(binder, "all")
    witness = over("first", n, lambda i: b.not_(p(i)))
    return b.or_(binder, b.and_(b.lt(witness, n), b.not_(p(witness))))


@axiom
def every_at(quantified: Term, value: Function) -> Term:
    require(quantified.op == "every", "not a quantifier")
    return b.implies(quantified, instance(quantified, value))


@axiom
def every_or_witness(quantified: Term) -> Term:
    require(quantified.op == "every", "not a quantifier")
    return b.implies(counterinstance(quantified), quantified)


@axiom
def induction(p: Function, n: Term) -> Term:
    step = over("all", n, lambda k: b.implies(p(k), p(b.add(k, b.ONE))))
    return b.implies(b.and_(b.le(b.ZERO, n), p(b.ZERO), step), p(n))


@axiom
def leibniz(context: Function, x: Term, y: Term) -> Term:
    return b.implies(b.equal(x, y), b.equal(context(x), context(y)))


@axiom
def congruence(x: Term, y: Term) -> Term:
    (n, f), (m, g) = _parts(x, *RANGED), _parts(y, x.op)
    alike = over("all", n, lambda i: b.equal(f(i), g(i)))
    return b.implies(b.and_(b.equal(n, m), alike), b.equal(x, y))


@axiom
def reverse(binder: Term) -> Term:
    n, f = _parts(binder, "sum", "prod", "top")
    return b.equal(binder, over(binder.op, n, lambda i: f(b.sub(b.sub(n, b.ONE), i))))


@axiom
def literal_ranges(term: Term) -> Term:
    return b.equal(term, unroll(term))


@axiom
def empty(binder: Term) -> Term:
    n, _ = _parts(binder, "sum", "prod", "top", "first")
    return b.implies(b.le(n, b.ZERO), b.equal(binder, written_out(binder.op, [])))


# Extremes.


@axiom
def top_at(binder: Term, index: Term) -> Term:
    n, f = _parts(binder, "top")
    return b.implies(b.within(index, n), b.le(f(index), binder))


@axiom
def top_attained(binder: Term) -> Term:
    n, f = _parts(binder, "top")
    where = over("first", n, lambda i: b.le(binder, f(i)))
    return b.implies(b.lt(b.ZERO, n), b.and_(b.lt(where, n), b.equal(f(where), binder)))


@axiom
def first_found(binder: Term) -> Term:
    n, p = _parts(binder, "first")
    return b.ite(b.lt(binder, n), p(binder), b.equal(binder, b.maximum(n, b.ZERO)))


@axiom
def first_at(binder: Term, index: Term) -> Term:
    _, p = _parts(binder, "first")
    return b.implies(b.within(index, binder), b.not_(p(index)))


# Sums.


@axiom
def sum_sign(binder: Term, upward: bool) -> Term:
    n, f = _parts(binder, "sum")
    signed = over("all", n, lambda i: b.le(b.ZERO, _oriented(f(i), upward)))
    return b.implies(signed, b.le(b.ZERO, _oriented(binder, upward)))


@axiom
def sum_at(binder: Term, upward: bool, indices: Sequence[Term]) -> Term:
    """With terms of one sign, a sum is beyond the total of any distinct ones."""
    n, f = _parts(binder, "sum")
    signed = over("all", n, lambda i: b.le(b.ZERO, _oriented(f(i), upward)))
    inside = [b.within(i, n) for i in indices]
    apart = [b.not_(b.equal(i, j)) for k, i in enumerate(indices) for j in indices[:k]]
    rest = b.sub(binder, b.add(*[f(i) for i in indices]))
    return b.implies(b.and_(signed, *inside, *apart), b.le(b.ZERO, _oriented(rest, upward)))


@axiom
def linearity(n: Term, pairs: Sequence[tuple[Term, Function]]) -> Term:
    apart = b.add(*[b.mul(weight, over("sum", n, f)) for weight, f in pairs])
    together = over("sum", n, lambda i: b.add(*[b.mul(weight, f(i)) for weight, f in pairs]))
    return b.equal(apart, together)


@axiom
def swap(n: Term, m: Term, f: Function) -> Term:
    rows = over("sum", n, lambda i: over("sum", m, lambda j: f(i, j)))
    return b.equal(rows, over("sum", m, lambda j: over("sum", n, lambda i: f(i, j))))


@axiom
def split(binder: Term, cut: Term) -> Term:
    n, f = _parts(binder, "sum", "prod")
    head = over(binder.op, cut, f)
    tail = over(binder.op, b.sub(n, cut), lambda i: f(b.add(cut, i)))
    whole = written_out(binder.op, [head, tail])
    return b.implies(b.and_(b.le(b.ZERO, cut), b.le(cut, n)), b.equal(binder, whole))


@axiom
def window(binder: Term, size: Term, start: Term, forward: bool) -> Term:
    """Term i moves to position start + i, or start - i, of a range that holds them all."""
    n, f = _parts(binder, "sum", "prod")
    last = b.add(start, _oriented(b.sub(n, b.ONE), forward))
    fits = b.or_(b.le(n, b.ZERO), b.and_(b.within(start, size), b.within(last, size)))

    def moved(j: Term) -> Term:
        i = _oriented(b.sub(j, start), forward)
        return b.ite(b.within(i, n), f(i), written_out(binder.op, []))

    return b.implies(fits, b.equal(binder, over(binder.op, size, moved)))


@axiom
def blocks(binder: Term, rows: Term, width: Term) -> Term:
    n, f = _parts(binder, "sum")
    grid = over("sum", rows, lambda i: over("sum", width, lambda j: f(b.add(b.mul(i, width), j))))
    shaped = b.and_(b.le(b.ZERO, rows), b.le(b.ZERO, width), b.equal(n, b.mul(rows, width)))
    return b.implies(shaped, b.equal(binder, grid))


@axiom
def telescope(n: Term, f: Function) -> Term:
    steps = over("sum", n, lambda i: b.sub(f(b.add(i, b.ONE)), f(i)))
    return b.implies(b.le(b.ZERO, n), b.equal(steps, b.sub(f(n), f(b.ZERO))))


@axiom
def cauchy_schwarz(n: Term, f: Function, g: Function, h: Function) -> Term:
    def dominated(i: Term) -> Term:
        signs = b.le(b.ZERO, f(i)), b.le(b.ZERO, g(i))
        return b.and_(*signs, b.le(b.mul(h(i), h(i)), b.mul(f(i), g(i))))

    x, y, z = (over("sum", n, term) for term in (f, g, h))
    return b.implies(over("all", n, dominated), b.le(b.mul(z, z), b.mul(x, y)))


def injects(m: Term, g: Body, n: Term) -> Term:
    """`g` maps the range of `m` into that of `n`, one to one."""

    def apart(k: Term) -> Term:
        return over("all", m, lambda j: b.implies(b.equal(g(k), g(j)), b.equal(k, j)))

    return b.and_(over("all", m, apart), over("all", m, lambda k: b.within(b.integral(g(k)), n)))


def reached(m: Term, g: Body, i: Term) -> Term:
    return b.not_(over("all", m, lambda k: b.not_(b.equal(g(k), i))))


@axiom
def image(m: Term, g: Function, n: Term, f: Function) -> Term:
    listed = over("sum", n, lambda i: b.ite(reached(m, g, i), f(i), b.ZERO))
    return b.implies(injects(m, g, n), b.equal(over("sum", m, lambda k: f(g(k))), listed))


@axiom
def pigeonhole(m: Term, g: Function, n: Term) -> Term:
    onto = b.implies(b.equal(m, n), over("all", n, lambda i: reached(m, g, i)))
    return b.implies(b.and_(b.le(b.ZERO, n), injects(m, g, n)), b.and_(b.le(m, n), onto))


# Products.


@axiom
def product_zero(binder: Term) -> Term:
    n, f = _parts(binder, "prod")
    return b.iff(b.nonzero(binder), over("all", n, lambda i: b.nonzero(f(i))))


@axiom
def product_of_positives(binder: Term) -> Term:
    n, f = _parts(binder, "prod")
    logarithm = over("sum", n, lambda i: b.log(f(i)))
    positive = over("all", n, lambda i: b.lt(b.ZERO, f(i)))
    return b.implies(positive, b.equal(binder, b.exp(logarithm)))


@axiom
def product_order(n: Term, f: Function, g: Function) -> Term:
    ordered = over("all", n, lambda i: b.and_(b.le(b.ZERO, f(i)), b.le(f(i), g(i))))
    low, high = over("prod", n, f), over("prod", n, g)
    return b.implies(ordered, b.and_(b.le(b.ZERO, low), b.le(low, high)))
