from pathlib import Path

import pytest

from symcheck.runner import write_whole


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    report = tmp_path / "report.xml"
    report.write_text("old")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_whole(report, "new")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(report, "old")]
