"""The prover and the evaluator share the reader, so Python and PyTorch referee that."""

import pytest

from tests.soundness import program_checks, trials


def test_random_programs_mean_what_python_computes():
    assert trials.passes(program_checks.reader_against_python)


@pytest.mark.filterwarnings("ignore:Failed to initialize NumPy")
def test_random_programs_mean_what_pytorch_computes():
    pytest.importorskip("torch")
    assert trials.passes(program_checks.reader_against_pytorch)
