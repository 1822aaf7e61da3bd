"""The prover and the evaluator share the reader, so Python and PyTorch referee that."""

import pytest

from tests.soundness import hazard_checks, program_checks, trials


def test_random_programs_mean_what_python_computes():
    assert trials.passes(program_checks.reader_against_python)


@pytest.mark.filterwarnings("ignore:Failed to initialize NumPy")
def test_random_programs_mean_what_pytorch_computes():
    pytest.importorskip("torch")
    assert trials.passes(program_checks.reader_against_pytorch)


@pytest.mark.parametrize("check", hazard_checks.CHECKS, ids=lambda check: check.__name__)
def test_a_hazard_has_pythons_value_or_is_refused(check):
    hazard_checks.TALLY.clear()
    trials.run(check, check.trials)
    assert hazard_checks.TALLY["compared"] > check.trials // 3
