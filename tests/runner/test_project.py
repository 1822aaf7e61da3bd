import pytest

from symcheck.runner import WrongCall
from symcheck.runner.projects.project import find_project
from tests.support.cli import REPOSITORY, write


def test_a_specs_folder_makes_a_project_from_any_folder_below(tmp_path):
    (tmp_path / "specs").mkdir()
    write(tmp_path / "a" / "pyproject.toml", "[project]\n")
    project = find_project(tmp_path / "a" / "b")
    assert (project.root, project.specs) == (tmp_path, (tmp_path / "specs",))


@pytest.mark.parametrize(
    ("specs", "inner", "root"),
    [
        ("a/specs", "from symcheck import Real", "."),
        ("a", "from symcheck import Real", "."),
        ("a/specs/x.py", "from symcheck import Real", "."),
        ("specs", "from symcheck import Real", "a"),
        ("specs", "import json", "."),
        (None, "import json", "."),
    ],
)
def test_the_root_is_where_the_settings_are(tmp_path, specs, inner, root):
    write(tmp_path / "specs/x.py", "from symcheck import Real")
    write(tmp_path / "a/specs/x.py", inner)
    if specs:
        write(tmp_path / "setup.cfg", f"[symcheck]\nspecs = {specs}\n")
    assert find_project(tmp_path / "a/specs").root == tmp_path / root


def test_outside_a_project_the_specs_are_the_built_in_ones(tmp_path):
    project = find_project(tmp_path)
    assert (project.root, project.repository) == (None, None)
    assert project.specs == (REPOSITORY / "specs",)


def test_the_search_does_not_leave_a_git_repository(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "inner" / ".git").mkdir(parents=True)
    project = find_project(tmp_path / "inner")
    assert (project.root, project.repository) == (None, tmp_path / "inner")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("setup.cfg", "[symcheck]\nspecs = my proofs, b.py\ntimeout = 2.5\n"),
        ("setup.cfg", "[tool:symcheck]\nspecs =\n  my proofs\n  b.py\ntimeout: 2.5  # s\n"),
        ("setup.cfg", "\ufeff[symcheck]\r\nspecs = my proofs,b.py\r\ntimeout = 2.5\r\n"),
        ("setup.cfg", "[metadata]\r[symcheck]\rspecs = my proofs,b.py\rtimeout = 2.5\r"),
        ("pyproject.toml", '[tool.symcheck]\nspecs = ["my proofs", "b.py"]\ntimeout = 2.5\n'),
    ],
)
def test_settings(tmp_path, name, content):
    write(tmp_path / name, content)
    project = find_project(tmp_path)
    assert project.specs == (tmp_path / "my proofs", tmp_path / "b.py")
    assert project.timeout == 2.5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("setup.cfg", "[symcheck]\ntimeuot = 3", "unknown setting 'timeuot'.*Did you mean timeout"),
        ("setup.cfg", "[symcheck]\ntimeout = nan", "timeout must be a number above 0"),
        ("setup.cfg", "[symcheck]\njobs = 1.5", "jobs must be a whole number"),
        ("setup.cfg", "[symcheck]\nspecs =", "specs must list"),
        ("setup.cfg", "[symcheck]\ndtypes =", "dtypes must list one or more of float32"),
        ("setup.cfg", "[symcheck]\ndtypes = bflaot16", "not 'bflaot16'. Did you mean bfloat16"),
        ("setup.cfg", "[symcheck]\nnonsense", "cannot read the settings"),
        ("setup.cfg", b"[symcheck]\n\xff", "cannot read the settings"),
        ("setup.cfg", "[symcheck]\n".encode("utf-16"), "cannot read the settings"),
        ("pyproject.toml", "[tool.symcheck]\njobs = true", "jobs must be a whole number"),
        ("pyproject.toml", "[tool.symcheck]\nspecs = [1]", "specs must list"),
        ("pyproject.toml", "[tool]\nsymcheck = 1", "must be a table"),
        ("pyproject.toml", "[tool.symcheck", "cannot read the settings"),
    ],
)
def test_bad_settings_name_their_file_and_fault(tmp_path, name, content, message):
    write(tmp_path / name, content)
    with pytest.raises(WrongCall, match=f"{name}: .*{message}"):
        find_project(tmp_path)


def test_settings_in_both_files_are_refused(tmp_path):
    write(tmp_path / "setup.cfg", "[symcheck]\n")
    write(tmp_path / "pyproject.toml", "[tool.symcheck]\n")
    with pytest.raises(WrongCall, match="both have"):
        find_project(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("setup.cfg", "[symcheck]\ndtypes = bfloat16, float32"),
        ("setup.cfg", "[symcheck]\ndtypes = float32 torch.bfloat16\n  float32"),
        ("pyproject.toml", '[tool.symcheck]\ndtypes = ["bfloat16", "float32"]'),
    ],
)
def test_dtypes_come_in_one_order(tmp_path, name, content):
    write(tmp_path / name, content)
    assert find_project(tmp_path).dtypes == ("float32", "bfloat16")
