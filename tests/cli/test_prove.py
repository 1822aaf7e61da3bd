import json

import pytest

from tests.support.cli import FALSE, HARD, NEEDY, TRUE, spec, symcheck, write


@pytest.fixture
def project(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY)
    spec(tmp_path / "specs/more/b.py", FALSE)
    write(tmp_path / "specs/losses.py", "import torch\n")
    return tmp_path


@pytest.mark.parametrize("method", ["", "spawn"])
def test_json_follows_the_contract(project, method):
    done = symcheck("prove", "all", "--json", cwd=project, env={"SYMCHECK_START_METHOD": method})
    assert done.status == 1
    assert done.verdicts == {"squares": "proved", "scaled": "proved", "grows": "refuted"}
    result = done.results[-1]
    assert (result["file"], result["dropped"]) == ("specs/more/b.py", [])
    assert result["seconds"] >= 0
    expected = {"failure": "assertion", "sizes": {}, "values": {"x": "0"}}
    assert expected.items() <= result["counterexample"].items()


@pytest.mark.parametrize(
    ("targets", "names"),
    [
        ("squares", ["squares"]),
        ("specs/a.py::scaled", ["scaled"]),
        ("specs/more", ["grows"]),
        ("grows specs/a.py ./specs/a.py::squares", ["grows", "squares", "scaled"]),
    ],
)
def test_selection(project, targets, names):
    done = symcheck("prove", *targets.split(), "--json", cwd=project)
    assert [result["name"] for result in done.results] == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sqares"], "no claim named 'sqares' in this project. Did you mean squares?"),
        (["specs/a.py::grows"], "no claim named 'grows' in specs/a.py."),
        (["specs/aa.py"], "no such file or folder: 'specs/aa.py'. Did you mean a.py?"),
        ([""], "no such file or folder"),
        (["all", "--timeout", "0"], "timeout must be a number above 0"),
        (["all", "--timeout", "inf"], "timeout must be a number above 0"),
        (["all", "--jobs", "many"], "jobs must be a whole number"),
        (["squares", "--junit", "specs/a.py/x.xml"], "a.py"),
    ],
)
def test_a_wrong_call_exits_2_and_still_prints_json(project, arguments, message):
    done = symcheck("prove", *arguments, "--json", cwd=project)
    assert (done.status, done.results) == (2, [])
    assert message in done.err


def test_a_report_never_replaces_a_spec(project):
    before = (project / "specs/a.py").read_text()
    assert symcheck("prove", "--html", "specs/a.py", "grows", cwd=project).status == 2
    assert (project / "specs/a.py").read_text() == before


@pytest.mark.parametrize("mark", [".git/HEAD", "setup.cfg", "pyproject.toml", "specs/__init__.py"])
def test_a_repository_without_specs_never_passes(tmp_path, mark):
    write(tmp_path / mark, "")
    assert symcheck("prove", "all", cwd=tmp_path).status == 2
    assert symcheck("counterexample", cwd=tmp_path).status == 2


def test_a_failure_is_a_line_that_editors_link_from_any_folder(project):
    (project / "src").mkdir()
    done = symcheck("prove", "grows", cwd=project / "src")
    assert done.out.startswith("../specs/more/b.py:7:")
    assert ": error: grows: refuted\n  x = 0\n" in done.out
    assert "\x1b" not in done.out


@pytest.mark.parametrize(
    ("claim", "verdict", "words"),
    [
        (HARD, "unknown", "fermat: unknown"),
        (TRUE.replace("@theorem", "@refuted"), "proved", "proved, but declared @refuted"),
        (
            NEEDY.replace("0 < n * c", "0 <= n * c"),
            "proved",
            "hn (0 < n): proved, so it is redundant",
        ),
        (NEEDY.replace("0 < c", "n < 0"), "vacuous", "no input meets"),
    ],
    ids=["unknown", "true but declared false", "idle needs", "vacuous"],
)
def test_whatever_is_not_as_declared_exits_1(tmp_path, claim, verdict, words):
    spec(tmp_path / "a.py", claim)
    text = symcheck("prove", "a.py", "--timeout", "1", cwd=tmp_path)
    assert text.status == 1
    assert words in text.out
    [result] = symcheck("prove", "a.py", "--timeout", "1", "--json", cwd=tmp_path).results
    assert (result["verdict"], result["ok"]) == (verdict, False)


def test_settings_name_the_specs(tmp_path):
    spec(tmp_path / "proofs/a.py", TRUE)
    spec(tmp_path / "specs/b.py", FALSE)
    write(tmp_path / "pyproject.toml", '[tool.symcheck]\nspecs = ["proofs"]\n')
    assert symcheck("prove", "all", "--json", cwd=tmp_path).verdicts == {"squares": "proved"}
    write(tmp_path / "pyproject.toml", '[tool.symcheck]\nspecs = ["proofs", "gone"]\n')
    assert symcheck("prove", "all", cwd=tmp_path).status == 2


def test_github_gets_one_annotation_a_failure_and_none_from_a_docstring(tmp_path):
    doc = '    """::error::planted\n::warning file=x::planted ##[error]planted\x1b[2J"""\n'
    spec(tmp_path / "specs/a.py", FALSE.replace("    assert", doc + "    assert"))
    github = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path)}
    for command, count in (
        ("prove all", 1),
        ("prove all --json", 1),
        ("show grows", 0),
        ("list", 0),
    ):
        done = symcheck(*command.split(), cwd=tmp_path / "specs", env=github)
        output = done.out + done.err
        commands = [line for line in output.splitlines() if line.strip().startswith("::")]
        assert len(commands) == count
        assert all(line.startswith("::error file=specs/a.py,line=9,") for line in commands)
        assert not any(text in output for text in ("::error::", "##[", "\x1b"))
        if "--json" in command:
            assert json.loads(done.out)["status"] == 1
