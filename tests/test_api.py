import pytest

from symcheck import api
from tests.support.cli import FALSE, NEEDY, TRUE, python, spec, symcheck, write


@pytest.fixture
def project(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY, FALSE)
    return tmp_path


def test_it_gives_what_the_command_line_gives(project):
    report = api.prove(folder=project)
    assert report.json()["results"] == symcheck("prove", "all", "--json", cwd=project).results
    assert (report.status, bool(report)) == (1, False)
    assert report.failures == [report["grows"]]
    assert report["grows"].counterexample.values == {"x": "0"}


def test_a_report_shows_as_text_and_as_html(project):
    report = api.counterexample("scaled", drop="hc", folder=project)
    assert repr(report).startswith("scaled without hc (0 < c): refuted\n")
    assert "<math" in report._repr_html_()


def test_audit_and_evaluate(project):
    assert api.audit("scaled", folder=project).ok
    assert api.evaluate("1/2 + 1/3", folder=project) == "5/6"
    with pytest.raises(api.NoValue):
        api.evaluate("1 / (1 - 1)", folder=project)


def test_a_wrong_call_raises(project):
    with pytest.raises(api.WrongCall, match="Did you mean grows"):
        api.prove("grow", folder=project)


def test_a_script_needs_no_main_guard(project):
    script = "from symcheck import api\nprint('once')\nprint(api.prove('squares').ok)\n"
    done = python(write(project / "script.py", script), cwd=project)
    assert (done.out, done.err) == ("once\nTrue\n", "")


def test_workers_do_not_import_from_the_current_folder(project):
    write(project / "signal.py", "raise SystemExit('this is no standard module')\n")
    script = "from symcheck import api\nprint(api.prove('squares').ok)\n"
    assert python(write(project / "scripts/check.py", script), cwd=project).out == "True\n"
