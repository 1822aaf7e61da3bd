"""The models of random programs against eager runs, and that this comparison can fail."""

import pytest

pytest.importorskip("torch", reason="the torch extra is not installed")

from tests.pytorch import program_checks, programs, tracer_bugs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PROGRAMS = 30
RUNS = 30  # of each


def test_models_give_what_pytorch_gives():
    outcomes = [program_checks.compare(seed, RUNS) for seed in range(PROGRAMS)]
    judged = sum(each["equal"] + each["undefined"] for each in outcomes)
    assert judged > PROGRAMS * RUNS // 2


@pytest.mark.parametrize("bug", tracer_bugs.BUGS, ids=str)
def test_an_undone_fix_is_caught(bug):
    assert any(tracer_bugs.BUGS[bug] in templates for templates in programs.KINDS.values())
    assert tracer_bugs.is_caught(bug)
