"""The mean value axiom, against floats. Its premise is about a whole interval, which the few
values that `meaning.py` tries for a quantifier do not decide."""

from fractions import Fraction

from symcheck.exact import Undecided
from symcheck.kernel import calculus
from symcheck.prove.goals.samples import Sample, Unsampled
from symcheck.terms import Function, Sort, curves, show
from symcheck.terms import build as b
from symcheck.terms.binders import instance, over
from symcheck.terms.term import permanent
from tests.soundness.trials import usually

X, K = permanent(b.variable("x", Sort.REAL)), permanent(b.variable("k", Sort.INT))
POINTS = [Fraction(k, 2) for k in range(-4, 5)]
GRID = 32  # points in a unit, among which are all the poles and kinks of a `_simple` function
STEP = 1e-7
UNARY = (b.inv, b.sqrt, b.exp, b.log, b.absolute, curves.sin, curves.cos, curves.erf, curves.floor)


def _term(rng, depth, leaves=()):
    if not depth:
        return rng.choice((X, X, b.sub(X, b.ONE), b.const(rng.choice(POINTS)), *leaves))
    x, y = (_term(rng, rng.randrange(depth), leaves) for _ in range(2))
    forms = (
        lambda: b.linear([(x, rng.choice(POINTS)), (y, 1)]),
        lambda: b.product([(x, rng.randint(1, 3)), (y, 1)]),
        lambda: rng.choice(UNARY)(x),
        lambda: rng.choice(UNARY)(x),
        lambda: b.power(x, K),
        lambda: b.ite(b.le(rng.choice((K, K, X)), b.ZERO), x, y),
        lambda: over("sum", b.add(K, b.const(2)), lambda i: _term(rng, depth - 1, (i, *leaves))),
    )
    return rng.choice(forms)()


def _value(term, x, k=0):
    sample = Sample(0, {})
    sample.noise = 0
    try:
        return sample.extended(X, float(x)).extended(K, k).of(term)
    except Unsampled as error:
        raise Undecided("too large for floats") from error


def _slope_is_the_limit(rng):
    term, x, k = _term(rng, rng.randint(1, 2)), rng.choice(POINTS), rng.randint(-1, 3)
    slope = _value(calculus.slope(term, X), x, k)
    if _value(calculus.smooth(term, X), x, k):
        for step in (STEP, -STEP):
            quotient = (_value(term, x + step, k) - _value(term, x, k)) / step
            scale = 1 + abs(slope) + abs(_value(term, x, k))
            assert abs(quotient - slope) < 1e-3 * scale, f"{show(term)} at {x}, with k = {k}"


def _simple(rng):
    inside = b.sub(X, b.const(rng.choice(POINTS)))
    curve = rng.choice((b.inv, b.sqrt, b.exp, b.log, lambda x: b.mul(x, x)))
    return b.scale(curve(inside), rng.choice((1, -1)))


def _axiom_holds(rng):
    f, (low, high) = Function((X,), _simple(rng)), rng.choices(POINTS, k=2)
    formula = calculus.mean_value(f, b.const(low), b.const(high)).formula
    parts = formula.args[0].args if formula.op == "not" and formula.args[0].op == "and" else ()
    premises = [part for part in parts if part.op == "every"]
    grid = [Fraction(k, GRID) for k in range(-2 * GRID, 2 * GRID + 1)]
    if all(_value(instance(p, Function((), X)), x) for p in premises for x in grid):
        if formula.op == "not" and formula.args[0].op == "every":  # the ends are out of order
            throughout = instance(formula.args[0], Function((), X))
            assert not all(_value(throughout, x) for x in grid), show(formula)
        else:
            rest = b.not_(b.and_(*[p for p in parts if p not in premises])) if parts else formula
            assert _value(rest, 0), show(formula)


@usually(600)
def mean_value(rng):
    _slope_is_the_limit(rng)
    if rng.random() < 0.2:
        _axiom_holds(rng)
