import pytest

from tests.support.cli import FALSE, NEEDY, TRUE, gate_case, python, spec, symcheck, write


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
    assert not {"sympy", "click", "sym" + "check.runner"} & set(sys.modules)
"""
    write(tmp_path / "test_other.py", test)
    write(tmp_path / "specs/helper.py", "x = 1\n")
    write(tmp_path / "specs/dist/placeholder.py", "")
    done = run_pytest(cwd=tmp_path)
    assert done.status == 0
    assert "1 passed" in done.out


def test_a_spec_kept_as_test_data_is_left_alone(tmp_path):
    write(tmp_path / "tests/test_other.py", "from symcheck import theorem\ndef test_a(): theorem\n")
    spec(tmp_path / "tests/data/a.py", FALSE)
    done = run_pytest("tests", cwd=tmp_path)
    assert done.status == 0
    assert "1 passed" in done.out


@pytest.mark.parametrize(
    ("case", "arguments", "outcome"),
    [
        ("pytest_skips_dist", "specs", "1 failed, 1 passed"),
        ("pytest_dist", "", "1 failed, 2 passed"),
        ("pytest_dist", "specs/dist", "1 failed, 1 passed"),
        ("pytest_dist", "--ignore specs/dist", "1 passed"),
        ("foreign_files", "", "3 passed"),
        ("foreign_theorem", "specs", "1 passed"),
        ("foreign_theorem", "tests/check_maths.py", "1 passed"),
        ("root_above_specs", "", "1 passed"),
        ("test_among_specs", "", "2 passed"),
    ],
)
def test_it_takes_the_specs_and_leaves_the_rest(tmp_path, case, arguments, outcome):
    done = run_pytest(*arguments.split(), cwd=gate_case(case, tmp_path))
    assert done.out.splitlines()[-1].startswith(f"{outcome} in ")


def test_no_package_of_specs_is_imported(tmp_path):
    project = gate_case("pytest_runs_init", tmp_path)
    spec(project / "specs/inner/more.py", TRUE)
    write(project / "specs/inner/__init__.py", "open('EXECUTED', 'w')\n")
    done = run_pytest("specs", cwd=project)
    assert "imported: []\n2 passed" in done.out
    assert not (project / "EXECUTED").exists()


def test_it_selects_the_claims_that_prove_all_selects(tmp_path):
    write(tmp_path / "pyproject.toml", '[tool.symcheck]\nspecs = ["maths", "build/one.py"]\n')
    for name in ("a", "test_b", "dist/c", "venv/build/d", ".hidden/e", ".f", "env/g", "../other/h"):
        spec(tmp_path / f"maths/{name}.py", TRUE)
    write(tmp_path / "maths/env/pyvenv.cfg", "")
    spec(tmp_path / "build/one.py", TRUE)
    write(
        tmp_path / "maths/quiet.py", "from a import theorem as t\n@t\ndef f():\n    assert 1 > 0\n"
    )
    listed = symcheck("list", "--json", cwd=tmp_path).results
    collected = [line for line in run_pytest("--co", cwd=tmp_path).out.split() if "::" in line]
    assert sorted(collected) == sorted(f"{each['file']}::{each['name']}" for each in listed)
    assert len(collected) == 6


def test_a_mistake_in_the_settings_does_not_stop_other_tests(tmp_path):
    write(tmp_path / "setup.cfg", "[symcheck]\ntimeuot = 1\n")
    write(tmp_path / "tests/test_other.py", "def test_a(): pass\n")
    spec(tmp_path / "specs/a.py", TRUE)
    assert run_pytest("tests", cwd=tmp_path).status == 0
    done = run_pytest(cwd=tmp_path)
    assert done.status != 0
    assert "timeuot" in done.out + done.err


def test_an_interrupted_claim_lends_no_other_its_answer(tmp_path):
    conftest = """\
import pytest
from symcheck.runner.workers.pool import Worker

def poll(worker, *args, real=Worker.poll):
    if worker.has_task:
        Worker.poll = real
        pytest.fail("timed out")
    return real(worker, *args)

Worker.poll = poll
"""
    write(tmp_path / "conftest.py", conftest)
    write(tmp_path / "setup.cfg", "[symcheck]\njobs = 1\n")
    spec(tmp_path / "specs/a.py", TRUE, FALSE, NEEDY)
    done = run_pytest("specs", cwd=tmp_path)
    assert "2 failed, 1 passed" in done.out
    assert "timed out" in done.out
    assert "grows: refuted" in done.out
