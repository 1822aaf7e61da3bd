"""The intervals by which the tracer rules out a failure, and the claims that need no value."""

import math
import random
from fractions import Fraction
from functools import reduce

import pytest

from symcheck import exact
from symcheck.language import core
from symcheck.tensor.emit import Emitter
from symcheck.tensor.outcomes import Returns
from symcheck.tensor.symbolic import scalars
from symcheck.tensor.symbolic.bounds import Bounds
from symcheck.tensor.symbolic.folds import fold, substitute
from symcheck.tensor.symbolic.scalars import at_most, is_zero, ite, less
from symcheck.tensor.symbolic.spans import End, Span
from symcheck.tensor.symbolic.terms import ONE, ZERO, const, index, node, size

PLACE = core.Place(__file__, 1, 1, "")
HALF = Fraction(1, 2)
ENTRIES = {"x": (-2, -HALF, 0, HALF, 1, 3), "y": (0, 0, HALF / 2, HALF, 1, 1)}
GIVEN = {"y": Span.between(0, 1)}
SIZES = {"n": size("n", 0), "d": size("d", 1)}
INDICES = index(0, SIZES["n"]), index(1, SIZES["d"]), index(2, const(2))
COUNTS = [each * k + more for each in SIZES.values() for k, more in ((1, 0), (-2, 0), (1, -1))]


def quotient(a, b):
    return ite(is_zero(b), ONE, scalars.div(a, b))


def normalised(rng, x, i):
    """Or nearly so, which must not pass for it."""
    norm = scalars.sqrt(fold("sum", (rng.choice((i, i, i, INDICES[2])),), x * x))
    lengths = [norm, norm + HALF, norm - HALF, norm * HALF]
    lengths += [extreme(norm, const(HALF)) for extreme in (scalars.maximum, scalars.minimum)]
    return quotient(x, rng.choice(lengths))


def random_term(rng, depth):
    """Each partial operation is under its guard. Many have a form that has a rule of its own."""
    name, i = rng.choice("xy"), rng.choice(INDICES)
    entry, weight = (node("input", "real", (ZERO, i), (each, "Real")) for each in (name, "y"))
    number = const(rng.choice((0, 1, 1, -1, HALF, 2)))
    if not depth:
        return rng.choice((entry, entry, number, scalars.absolute(entry)))
    a, b = (random_term(rng, rng.randrange(depth)) for _ in range(2))
    p, q = (rng.choice((scalars.absolute, scalars.exp, lambda t: t * t))(t) for t in (a, b))
    mixed = weight * p, (ONE - weight) * q
    forms = [
        lambda: a + b,
        lambda: a - b,
        lambda: a * b,
        lambda: a * a * a,
        lambda: quotient(a, b),
        lambda: quotient(number, p + HALF),
        lambda: quotient(p, p + q),
        lambda: quotient(p, fold("sum", (i,), p)),
        lambda: scalars.maximum(a, number),
        lambda: scalars.minimum(a, b),
        lambda: scalars.minimum(scalars.maximum(a, const(HALF)), const(2)),
        lambda: scalars.exp(-p),
        lambda: scalars.sin(a),
        lambda: ite(less(a, 0), ONE, scalars.sqrt(a)),
        lambda: ite(at_most(a, 0), ZERO, scalars.log(a)),
        lambda: ite(less(number, a), rng.choice((a, -a)), b),
        lambda: ite(scalars.or_(less(a, number), less(b, 0)), rng.choice((ONE, a)), a),
        lambda: ite(scalars.and_(less(number, a), less(b, 0)), a, rng.choice((ONE, a))),
        lambda: ite(is_zero(a), number, a),
        lambda: ite(is_zero(p), ONE, p),
        lambda: mixed[0] + mixed[1],
        lambda: fold("sum", (i,), mixed[0]) + fold("sum", (i,), mixed[1]) * 2,
        lambda: fold("sum", (i,), a),
        lambda: normalised(rng, a, i),
        lambda: fold("sum", (i,), normalised(rng, entry, i) * normalised(rng, weight, i)),
        lambda: quotient(fold("sum", (i,), weight) - fold("sum", (i,), a), rng.choice(COUNTS)),
        lambda: fold("sum", (i,), weight) + fold("sum", (i,), ite(less(b, i), ONE - weight, ZERO)),
        lambda: fold("sum", (i,), rng.choice((weight, entry))) + 1 - substitute(weight, {i: ZERO}),
        lambda: fold(rng.choice(("max", "min")), INDICES[1:2], a),
        lambda: fold("max", INDICES[1:2], a, less(b, 0)),
    ]
    return rng.choice(forms)()


def at_each_index(term, inputs):
    """Its exact values, or none if exact numbers cannot tell."""
    shape = tuple(each.args[0] for each in INDICES)
    body = Emitter(core.ScalarType("Real"), PLACE).tree(Returns((), ((shape, term),), {}, 0.0))
    try:
        return exact.evaluate(body, inputs).entries
    except exact.Undecided:
        return []


def is_above(value, end):
    test = core.Prim("lt" if end.is_open else "le", (core.Const(end.value), core.Var("v")))
    try:
        return end.value == -math.inf or exact.evaluate(test, {"v": value})
    except exact.Undecided:
        return True


@pytest.mark.parametrize("seed", range(4))
def test_every_value_of_a_term_is_in_its_span(seed):
    rng, bounded, simplified = random.Random(seed), 0, 0
    for _ in range(150):
        term = random_term(rng, 3)
        bounds = Bounds(GIVEN)
        span, is_never_zero = bounds.span(term), bounds.truth(is_zero(term)) is False
        bounded += span != Span()
        simpler = bounds.simplified(term)
        simplified += simpler is not term
        for n, d in ((1, 1), (2, 1), (1, 3), (2, 2)):
            inputs = {k: exact.Tensor((3,), rng.choices(ENTRIES[k], k=3)) for k in ENTRIES}
            inputs |= {"n": n, "d": d}
            for side, end in ((term, span.low), (-term, span.negated)):
                assert all(is_above(v, end) for v in at_each_index(side, inputs)), (term, inputs)
            assert not (is_never_zero and 0 in at_each_index(term, inputs)), (term, inputs)
            for side in (term - simpler, simpler - term) if simpler is not term else ():
                assert all(is_above(v, End(0)) for v in at_each_index(side, inputs)), (term, inputs)
    assert bounded > 75 and simplified > 5


def test_a_sum_or_a_maximum_of_nothing_may_be_0():
    positive = scalars.exp(node("input", "real", (ZERO, INDICES[0]), ("x", "Real")))
    assert Bounds({}).truth(is_zero(fold("sum", INDICES[:1], positive))) is None


@pytest.mark.parametrize("name, i, is_positive", [("y", 1, True), ("y", 0, False), ("x", 1, False)])
def test_a_sum_is_at_least_its_first_item_if_it_has_one_and_none_below_0(name, i, is_positive):
    entry, first = (node("input", "real", (ZERO, k), (name, "Real")) for k in (INDICES[i], ZERO))
    term = fold("sum", (INDICES[i],), entry) + 1 - first
    assert Bounds(GIVEN | {"x": Span.between(-1, 1)}).span(term).is_positive == is_positive


def test_the_ends_of_a_long_product_stay_short():
    span = reduce(lambda each, _: each.times(each), range(40), Span.between(HALF, 3))
    assert span.is_positive and span.negated.value == -math.inf


IMAGE = "x: Tensor[Real, 1, n + 1, d + 1]"
ROWS = "x: Tensor[Real, n + 1, d + 1]"
OPENED = """
def f(x):
    y = x
    for _ in range(6):
        y = F.max_pool2d(-F.max_pool2d(-y, 3, 1, 1), 3, 1, 1)
    return 1 / ((F.relu(x - y) * x).sum() + 1)
"""
ENTROPY = """
def f(x):
    low, width = x.amin(1, True), x.amax(1, True) - x.amin(1, True)
    scaled = (x - low) / torch.where(width > 1e-8, width, 1)
    counts = F.relu(1 - (63 * scaled[..., None] - torch.arange(64)).abs()).sum(1).clamp(1e-8)
    p = counts / counts.sum(1, True)
    return (1 / (p * p.log()).sum(1)).sum()
"""
NEGATIVES = """
def f(x):
    z, keep = torch.cat([x, x]), torch.ones(2 * len(x), 2 * len(x), dtype=torch.bool)
    for offset in (0, len(x), -len(x)):
        keep.diagonal(offset)[:] = False
    return (z @ z.T)[keep].view(len(z), -1).abs().sum(1).log1p().sum()
"""
BOTH = "assert finite(f(x)) and finite(grad(f, 'x')(x))"
CLAIMS = {
    "a histogram's entropy": (ENTROPY, ROWS, "assert finite(f(x))", "proved"),
    "one bin": (ENTROPY.replace("(64)", "(1)"), ROWS, "assert finite(f(x))", "refuted"),
    "nested pools": (OPENED, IMAGE, f"assume(h=(x >= 0).all())\n    {BOTH}", "proved"),
    "the root of a share": (
        "def f(x): return (1 - x.sum() / (x.sum() + x.exp().sum())) ** 0.75",
        ROWS,
        f"assume(h=(x >= 0).all())\n    {BOTH}",
        "proved",
    ),
    "a running union": (
        "def f(x): return (1 / (x.sum(1, True) + (1 - x).cumsum(1))).sum()",
        ROWS,
        f"assume(h=((x >= 0) & (x <= 1)).all())\n    {BOTH}",
        "proved",
    ),
    "a mean of cosines": (
        "def f(x): return (2 + (F.normalize(x) * F.normalize(x.sin())).sum(1).mean()).log()",
        ROWS,
        BOTH,
        "proved",
    ),
    "a matrix less three diagonals": (NEGATIVES, ROWS, "assert finite(f(x))", "proved"),
    "a range that is assumed too late": (
        "def f(x): return 1 / (x.sum() + 1)",
        ROWS,
        "assert finite(f(x))\n    assume(h=(x >= 0).all())\n    assert finite(f(x))",
        "refuted",
    ),
    "a range of some entries": (
        "def f(x): return 1 / (x.sum() + 1)",
        ROWS,
        "assume(h=(x[0] >= 0).all())\n    assert finite(f(x))",
        "refuted",
    ),
    "a check that the range does not meet": (
        "def f(x):\n    assert (x < 1).all()\n    return x.sum()",
        ROWS,
        "assume(h=((x >= 0) & (x <= 1)).all())\n    assert finite(f(x))",
        "refuted",
    ),
    "a window that holds padding alone": (
        "def f(x): return F.max_pool2d(x, 2, 1, 1, dilation=2).sum()",
        IMAGE,
        "assert finite(f(x))",
        "refuted",
    ),
    "a value that is read as well": (
        "def f(x): return x.sum() + 1",
        ROWS,
        "assert finite(f(x)) and f(x) == 0",
        "refuted",
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_claims_that_a_call_is_finite(check, name):
    code, params, body, verdict = CLAIMS[name]
    assert check(code, params, body).verdict == verdict


EYE, ROW = "torch.eye(x.shape[1], dtype=x.dtype)", "x.sum(0)"
MATRICES = [EYE, EYE, "x.T @ x", "(x - y).T @ (x - y)", "(x.T * y[:, 0].abs()) @ x"]
MATRICES += [f"{ROW}[:, None] * {ROW}", f"{EYE} * {ROW}.exp()", f"{EYE} * {ROW}.abs()"]
MATRICES += ["x.T @ y", "(x.T * y[:, 0]) @ x", "(x.T @ x).abs()"]
JOINED = ["A + B", "A + B", f"A + {EYE}", f"A + {EYE}", "A - B", "A * B", "A * -1", "A * y.sum()"]
JOINED += ["A * y.sum().abs()", "A * y.sum().exp()", "A / (y.square().sum() + 1)", f"A * {ROW}"]
JOINED += [f"A * {ROW}[:, None] * {ROW}", "torch.where(y.sum() > 0, A, B)"]


def random_matrix(rng, depth):
    """Mostly symmetric, and often definite or nearly so. `x` and `y` are n by d."""
    if not depth:
        return rng.choice(MATRICES)
    a, b = (random_matrix(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(JOINED).replace("A", f"({a})").replace("B", f"({b})")


def test_a_matrix_that_is_taken_for_definite_is_so(torch):
    from symcheck.tensor.outcomes import leaves
    from tests.support.tracing import Traced

    rng, generator, definite = random.Random(0), torch.Generator().manual_seed(0), 0
    for text in (random_matrix(rng, 2) for _ in range(100)):
        factor = eval(f"lambda x, y: torch.linalg.cholesky({text})", {"torch": torch})
        ends = leaves(Traced(factor, gradient=False).tree)
        if all(isinstance(end, Returns) and not end.faults for end in ends):
            definite += 1
            for n, d in ((0, 2), (1, 1), (1, 3), (2, 3), (3, 2)) * 4:
                x, y = torch.randint(-1, 2, (2, n, d), generator=generator).double()
                a = eval(text, {"torch": torch, "x": x, "y": y})
                assert torch.allclose(a, a.T) and torch.linalg.eigvalsh(a).min() > 1e-9, text
    assert definite >= 10
