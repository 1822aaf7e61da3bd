import json
from types import SimpleNamespace

import pytest

from symcheck.cli import scaffold
from tests.support.cli import TRUE, spec, symcheck, write

WORKFLOW = ".github/workflows/symcheck.yml"


def test_a_new_project_passes(tmp_path):
    assert symcheck("init", "--from", "../a copy", cwd=tmp_path).status == 0
    assert "pip install '../a copy'\n" in (tmp_path / WORKFLOW).read_text()
    done = symcheck("prove", "all", "--json", cwd=tmp_path)
    assert (done.status, sorted(done.verdicts.values())) == (0, ["proved", "refuted"])


def test_nothing_is_overwritten(tmp_path):
    spec(tmp_path / "specs/mine.py", TRUE)
    write(tmp_path / "setup.cfg", "[flake8]\n")
    write(tmp_path / WORKFLOW, "mine\n")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    assert symcheck("init", cwd=tmp_path).status == 0
    assert files() == before


def test_existing_settings_say_where_the_spec_goes(tmp_path):
    write(tmp_path / "pyproject.toml", '[tool.symcheck]\nspecs = ["proofs"]\n')
    symcheck("init", cwd=tmp_path)
    assert not (tmp_path / "setup.cfg").exists()
    assert symcheck("list", cwd=tmp_path).out.startswith("proofs/first.py")


@pytest.mark.parametrize("source", ["a\nb", "${{ github.ref }}", "--pre"])
def test_a_source_that_would_be_more_than_text_is_refused(tmp_path, source):
    assert symcheck("init", f"--from={source}", cwd=tmp_path).status == 2
    assert not list(tmp_path.iterdir())


def test_the_source_is_where_this_copy_came_from(tmp_path, monkeypatch):
    def origin(record):
        installed = SimpleNamespace(read_text=lambda name: json.dumps(record))
        monkeypatch.setattr(scaffold.importlib.metadata, "distribution", lambda name: installed)
        return scaffold._origin(tmp_path)

    git = {"url": "https://example.org/s.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert origin(git) == "git+https://example.org/s.git@abc"
    assert origin({"url": (tmp_path / "a b" / "s.whl").as_uri()}) == "./a b/s.whl"
