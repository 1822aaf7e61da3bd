"""Stable and unstable functions, each with a claim in floating point."""

import pytest

from tests.support import cases

pytest.importorskip("torch")

UNSETTLED = ["rms_readout_good_has_a_finite_gradient"]


@cases.of("floats")
def test_a_labelled_claim(case):
    cases.check(case, UNSETTLED)
