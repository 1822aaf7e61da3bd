"""An encoding may lose meaning, but never makes true formulas unsatisfiable."""

import pytest

from symcheck import solver
from symcheck.terms import Sort
from symcheck.terms import build as b
from tests.soundness import term_checks, trials


def test_a_true_assignment_is_never_unsatisfiable():
    assert trials.passes(term_checks.encodings)
    assert trials.passes(term_checks.encodings_of_curves)


@pytest.mark.parametrize("method", solver.METHODS)
@pytest.mark.parametrize(("sort", "expected"), [(Sort.INT, False), (Sort.REAL, True)])
def test_only_a_real_lies_between_0_and_1(method, sort, expected):
    x, y = b.variable("x", sort), b.variable("y", sort)
    formulas = [b.lt(b.ZERO, x), b.lt(x, y), b.le(y, b.ONE)]
    assert solver.satisfiable(formulas, method, 1_000_000, 60) is expected
