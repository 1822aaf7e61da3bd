"""The benchmarks measure what they say. Nothing here is timed."""

import sys
from fractions import Fraction

import pytest

from benchmarks import inputs
from benchmarks.peers.false_claims import CLAIMS, fails_exactly
from symcheck import api
from tests.support.cli import REPOSITORY, python, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need Unix")

WITNESSES = {
    "quadratic_penalty_is_strictly_positive": [[Fraction(317, 1009)]],
    "small_rounding_errors_never_add_up_to_one": [[Fraction(1, 40)] * 40],
    "squared_l1_norm_is_at_most_eleven_squared_l2_norms": [[1.0] * 12],
    "reciprocal_rank_gain_is_at_most_two_and_a_half": [[True] * 7],
    "on_policy_importance_ratios_sum_to_the_count": [[0.0]],
}


def test_a_section_runs_and_names_its_missing_peer():
    options = ("--repeats", "1", "--lean", "no-such-lean")
    done = python("-m", "benchmarks", "lean", *options, cwd=REPOSITORY)
    assert done.status == 0
    assert "54 of 54" in done.out
    assert "skipped: no-such-lean was not found" in done.out
    assert "MISSED" not in done.out  # without Lean, the only targets are on imports


@pytest.mark.parametrize(
    "make", [inputs.many_claims, inputs.many_hypotheses, inputs.many_terms, inputs.deep_definitions]
)
def test_generated_claims_are_proved(tmp_path, make):
    assert api.prove(write(tmp_path / "grown.py", make(5)), cache=False).ok


def test_the_peers_false_claims_are_the_corpus_ones():
    report = api.prove(*inputs.targets(CLAIMS), cache=False)
    assert {result.name: result.verdict for result in report} == dict.fromkeys(CLAIMS, "refuted")


@pytest.mark.parametrize("name", WITNESSES)
def test_the_narrow_ones_are_false_as_the_peers_get_them(name):
    assert fails_exactly(CLAIMS[name], WITNESSES[name])
