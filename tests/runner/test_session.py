import pytest

from symcheck.results import Result
from symcheck.runner import Entry, Session, passes
from symcheck.runner.session import as_result
from symcheck.runner.workers.pool import Stopped


def test_only_the_start_of_a_path_is_shortened(tmp_path):
    inner = tmp_path.relative_to(tmp_path.anchor) / "a.py"
    assert Session(tmp_path).short(f"see {tmp_path / 'src' / inner}") == f"see {'src' / inner}"


@pytest.mark.parametrize(
    ("partial", "verdict"),
    [
        (None, "unknown"),
        (Result("f", "a.py", "unknown", searched="n up to 3"), "unknown"),
        (Result("f", "a.py", "proved"), "unknown"),
        (Result("f", "a.py", "proved", needs=[Result("f", "a.py", "unknown")]), "proved"),
        (Result("f", "a.py", "refuted"), "refuted"),
    ],
)
def test_a_theorem_whose_worker_was_stopped_never_passes(partial, verdict):
    result = as_result(Stopped("crashed", partial, 1.0), Entry("f", "a.py", 1, 1))
    assert result.verdict == verdict
    assert not passes(result, "prove")
