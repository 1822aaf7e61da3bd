"""Verdicts on random classes against their real histories, and that this comparison can fail."""

from collections import Counter
from random import Random

import pytest

pytest.importorskip("torch", reason="the torch extra is not installed")

from tests.pytorch import histories, state_bugs
from tests.soundness.planting import planted

HISTORIES = 120


def test_no_verdict_goes_against_a_history():
    random = Random(1)
    endings = Counter(histories.compare(histories.history(random)) for _ in range(HISTORIES))
    assert endings["kept, proved"] and endings["changed, refuted"]
    assert endings["no program"] < HISTORIES // 10


@pytest.mark.parametrize("bug", state_bugs.BUGS, ids=str)
def test_an_undone_fix_is_caught(bug):
    history = state_bugs.BUGS[bug]
    assert histories.TEMPLATES.issuperset(history.steps)
    assert histories.compare(history) != "no program"
    with planted(bug), pytest.raises(histories.Difference):
        histories.compare(history)
