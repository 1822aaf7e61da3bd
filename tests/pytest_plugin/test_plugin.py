import pytest

from tests.support.cli import FALSE, NEEDY, TRUE, python, spec, write


def run_pytest(*arguments, cwd):
    return python("-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, cwd=cwd)


@pytest.fixture
def project(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY, FALSE)
    write(tmp_path / "specs/losses.py", "raise SystemExit('symcheck never imports this')\n")
    (tmp_path / "src").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("folder", "arguments"), [(".", "specs"), (".", ""), ("src", "../specs"), (".", "specs -n 2")]
)
def test_each_claim_is_a_test_that_fails_with_its_counterexample(project, folder, arguments):
    done = run_pytest(*arguments.split(), cwd=project / folder)
    assert done.status == 1
    assert "1 failed, 2 passed" in done.out
    assert "grows: refuted\n  x = 0\n" in done.out


@pytest.mark.parametrize("arguments", ["specs -k squares", "specs/a.py::squares"])
def test_selection(project, arguments):
    done = run_pytest(*arguments.split(), cwd=project)
    assert done.status == 0
    assert "1 passed" in done.out


def test_a_named_spec_is_read_and_not_imported(tmp_path):
    spec(tmp_path / "a.py", "open('ran', 'w')\n", TRUE)
    done = run_pytest("a.py", cwd=tmp_path)
    assert "1 failed, 1 passed" in done.out
    assert "a.py:4:1: error: " in done.out
    assert not (tmp_path / "ran").exists()


def test_other_projects_are_left_alone(tmp_path):
    test = """\
import sys

def test_nothing_is_loaded():
    assert not {"z3", "sympy", "click", "sym" + "check.runner"} & set(sys.modules)
"""
    write(tmp_path / "test_other.py", test)
    write(tmp_path / "specs/helper.py", "x = 1\n")
    done = run_pytest(cwd=tmp_path)
    assert done.status == 0
    assert "1 passed" in done.out


def test_a_spec_kept_as_test_data_is_left_alone(tmp_path):
    write(tmp_path / "tests/test_other.py", "from symcheck import theorem\ndef test_a(): theorem\n")
    spec(tmp_path / "tests/data/a.py", FALSE)
    done = run_pytest("tests", cwd=tmp_path)
    assert done.status == 0
    assert "1 passed" in done.out


def test_an_empty_or_binary_spec_fails_as_on_the_command_line(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE)
    contents = {"__init__": b"", "empty": b"\n", "deeper/null": b"\0\1", "latin": b"\xff\xfe"}
    for name, content in contents.items():
        write(tmp_path / f"specs/{name}.py", content)
    done = run_pytest("specs", cwd=tmp_path)
    assert "3 failed, 1 passed" in done.out
    assert "specs/empty.py:1:1: error: the file is empty" in done.out


def test_an_empty_file_among_specs_of_another_kind_is_left_alone(tmp_path):
    write(tmp_path / "specs/test_other.py", "def test_a(): pass\n")
    write(tmp_path / "specs/empty.py", "")
    assert run_pytest("specs", cwd=tmp_path).status == 0
