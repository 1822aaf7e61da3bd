"""The checks of soundness can fail: each planted bug makes one of them do so."""

import pytest

from tests.soundness import bugs


@pytest.mark.parametrize("bug", bugs.BUGS, ids=str)
def test_it_is_caught(bug):
    assert bugs.is_caught(bug)
