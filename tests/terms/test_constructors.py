"""Making and changing terms keeps their values, and their sorts and signs are true."""

import pytest

from symcheck.terms import Sort, Symbol, bind, substitute
from symcheck.terms import build as b
from tests.soundness import term_checks, trials


@pytest.mark.parametrize(
    "check", ["constructors", "curves", "binders", "substitution", "opening", "instances"]
)
def test_values_are_kept(check):
    assert trials.passes(getattr(term_checks, check))


def test_substitution_does_not_capture_an_index():
    n, i, j, k = map(b.variable, "nijk")
    f = Symbol("f", Sort.REAL, (Sort.INT, Sort.INT))
    total = bind("sum", n, i, b.app(f, [i, k]))
    assert substitute(total, {k: i}) is bind("sum", n, j, b.app(f, [j, i]))


def test_a_quotient_by_what_may_be_zero_is_not_cancelled():
    x = b.variable("x", Sort.REAL)
    assert substitute(b.div(x, x), {x: b.ZERO}) is b.ZERO
