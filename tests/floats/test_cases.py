"""Stable and unstable functions, each with a claim in floating point."""

import pytest

from tests.support import cases

pytest.importorskip("torch")


@cases.of("floats")
def test_a_labelled_claim(case):
    cases.check(case)


@cases.of("more_floats")
def test_a_claim_beyond_plain_functions(case):
    cases.check(case)
