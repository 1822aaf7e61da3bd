"""symcheck reads every claim, and harms nothing beside it."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support.cli import gate_case, symcheck, write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def shell(command, cwd):
    command = command.replace("symcheck", f"{shlex.quote(sys.executable)} -m symcheck")
    done = subprocess.run(command, shell=True, cwd=cwd, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def project(tmp_path):
    return gate_case("report_files", tmp_path)


def test_no_claim_goes_unread(tmp_path):
    done = symcheck("prove", "all", "--json", cwd=gate_case("claim_not_collected", tmp_path))
    failed = {result["file"] for result in done.results if result["name"] == "bad"}
    assert failed == {"specs/alias.py", "specs/typo.py", "specs/indented.py"}
    assert not any(result["ok"] for result in done.results if result["name"] == "bad")


@pytest.mark.parametrize(
    ("case", "folder", "verdicts"),
    [
        ("root_above_specs", ".", ["proved"]),
        ("foreign_specs_folder", "services/api", ["proved", "refuted"]),
        ("foreign_files", ".", ["proved", "refuted"]),
        ("test_among_specs", ".", ["proved"]),
    ],
)
def test_the_project_and_its_specs_are_found(tmp_path, case, folder, verdicts):
    done = symcheck("prove", "all", "--json", cwd=gate_case(case, tmp_path) / folder)
    assert [result["verdict"] for result in done.results] == verdicts


@posix
def test_the_c_locale_can_name_any_file(tmp_path):
    project = gate_case("locale", tmp_path)
    locale = "LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0"
    done = shell(f"{locale} symcheck prove . --certificates proofs", project)
    assert (done.returncode, "é/a.py" in done.stdout) == (0, True)
    assert "OK: 2 verified" in symcheck("verify", "proofs", cwd=project).out


@posix
@pytest.mark.parametrize("words", ["/dev/stdout >> log", "/dev/fd/5 5>> log", "log 2>> log"])
def test_a_report_is_added_to_a_log(project, words):
    write(project / "log", "earlier\n")
    assert shell(f"symcheck prove all --junit {words}", project).returncode == 0
    log = (project / "log").read_text()
    assert log.startswith("earlier\n")
    assert "</testsuites>" in log


@posix
@pytest.mark.parametrize("words", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_change_no_verdict(project, words):
    assert shell(f"symcheck prove all --no-cache {words}", project).returncode == 0


@pytest.mark.parametrize(
    "options",
    [
        "--junit locked.xml",
        "--html out/",
        "--junit r --html ./r",
        "--junit r --certificates r",
        "--junit setup.cfg",
        "--junit notes.txt --timeout 0",
    ],
)
def test_a_report_that_would_cost_a_file_is_refused(project, options):
    write(project / "locked.xml", "old").chmod(0o444)
    write(project / "notes.txt", "old")
    before = sorted(os.listdir(project))
    assert symcheck("prove", "all", *options.split(), cwd=project).status == 2
    assert sorted(os.listdir(project)) == before
    assert {(project / name).read_text() for name in ("locked.xml", "notes.txt")} == {"old"}


@pytest.mark.parametrize("wrong", ["missing", "all --jobs 0", "all --bogus", ""])
def test_no_passing_report_outlives_a_wrong_call(project, wrong):
    reports = ["--junit", "r.xml", "--html", "r.html", "--json"]
    assert symcheck("prove", "all", *reports, cwd=project).status == 0
    done = symcheck("prove", *wrong.split(), *reports, cwd=project)
    assert done.status == json.loads(done.out)["status"] == 2
    assert 'errors="1"' in (project / "r.xml").read_text()
    assert "FAILED" in (project / "r.html").read_text()
