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


def test_a_file_keeps_its_mode_and_its_other_names(tmp_path):
    report, link = tmp_path / "report.xml", tmp_path / "link.xml"
    report.write_text("old")
    report.chmod(0o600)
    mode = report.stat().st_mode
    write_whole(report, "new")
    link.hardlink_to(report)
    write_whole(report, "newer")
    assert (report.stat().st_mode, link.read_text()) == (mode, "newer")
