"""A later symcheck is played by certificates that are changed and sealed again."""

import json
import shutil

import pytest

from symcheck import api
from symcheck.runner.certificates import storage
from symcheck.runner.certificates.wording import Wording
from tests.support.cli import REPOSITORY, spec, symcheck, write

CLAIM = '''
from defs import gap as distance

@theorem(needs=["ha"])
def apart(a: Real, b: Real):
    """Why."""
    assume(ha=a >= 0, hb=b >= 0)
    assert a + distance(a, b) >= 0
'''
DEFINITIONS = """\
from symcheck import Real
POWER = 2
OTHER = 3
def gap(a: Real, b: Real) -> Real:
    return (a - b) ** POWER
"""
EDITS = [
    ("specs/a.py", "b) >= 0", "b) >= -1"),
    ("specs/a.py", "assert a +", "assert b +"),
    ("specs/a.py", "ha=a >= 0", "ha=a >= 1"),
    ("defs.py", "POWER = 2", "POWER = 4"),
]
KERNEL = {"nodes": [["a rule that is gone", []]]}
LOWERING = KERNEL | {"statement": "another"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certified")
    spec(folder / "specs/a.py", CLAIM)
    write(folder / "defs.py", DEFINITIONS)
    assert (
        symcheck("prove", "all", "--no-cache", "--certificates", "proofs", cwd=folder).status == 0
    )
    return folder


@pytest.fixture
def project(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


def age(path, proof, **changes):
    content = json.loads(path.read_text())
    content["certificate"] = json.loads(storage._sealed(content["certificate"] | proof))
    path.write_text(storage._sealed(content | changes))
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def verify(project, *options, folder="proofs"):
    return symcheck("verify", folder, "--json", *options, cwd=project)


@pytest.mark.parametrize(
    ("proof", "changes"),
    [
        (KERNEL, {"engine": "older"}),
        (LOWERING, {"engine": "older", "form": "another"}),
        (KERNEL, {"format": 1}),
    ],
)
def test_it_is_proved_again_and_written_only_on_request(project, proof, changes):
    path = age(project / "proofs/a.apart.json", proof, **changes)
    before = path.read_bytes()
    done = symcheck("verify", "proofs", cwd=project)
    assert (done.status, path.read_bytes()) == (0, before)
    assert "migrated: symcheck has changed, so it was proved again" in done.out
    assert verify(project, "--update").results[0]["migrated"]
    [result] = verify(project).results
    assert (result["ok"], "migrated" in result) == (True, False)
    assert json.loads(path.read_text())["format"] == storage.FORMAT


@pytest.mark.parametrize("changes", [{"engine": "older"}, {"format": 1}])
@pytest.mark.parametrize(("file", "old", "new"), EDITS)
def test_an_edit_fails_though_the_claim_is_still_true(project, changes, file, old, new):
    path = age(project / "proofs/a.apart.json", KERNEL, **changes)
    before = path.read_bytes()
    edit(project / file, old, new)
    [result] = verify(project, "--update").results
    assert result["reason"] == "apart or a definition under it has changed since it was proved"
    assert path.read_bytes() == before


def test_a_proof_of_this_symcheck_has_to_replay(project):
    age(project / "proofs/a.apart.json", KERNEL)
    assert verify(project).results[0]["reason"].startswith("the certificate is rejected")


def test_an_altered_proof_of_format_1_is_not_migrated(tmp_path):
    project = shutil.copytree(REPOSITORY / "tests/cli/stored/format1", tmp_path / "copy")
    path = project / "certificates/stored.equal_rows_have_no_spread.json"
    content = json.loads(path.read_text())
    content["certificate"]["nodes"].pop()
    path.write_text(storage._sealed(content))
    failures = api.verify("certificates", folder=project).failures
    assert [result.reason for result in failures] == ["it has been altered"]


def test_traced_code_is_a_part_of_what_the_user_wrote(tmp_path):
    pytest.importorskip("torch", reason="needs the torch extra")
    project = shutil.copytree(REPOSITORY / "tests/cli/stored/format1_traced", tmp_path / "copy")
    assert verify(project, "--update", folder="certificates").status == 0
    for path in project.glob("certificates/*.json"):
        age(path, LOWERING, engine="older")
    edit(project / "losses.py", "import torch\n", "import torch  # a comment\n")
    assert verify(project, folder="certificates").status == 0
    edit(project / "losses.py", "return F.mse_loss", "return 2 * F.mse_loss")
    assert verify(project, folder="certificates").verdicts["the_error_is_not_negative"] == "unknown"


def wording(project):
    return Wording(project / "specs/a.py", [project / "defs.py"]).digest("apart")


def test_the_wording_is_the_same_in_every_release(project):
    assert wording(project) == "9168f3b60c8a504fb50d581ef8c310aec1ea40a1cfa78ee9efa174d49141d446"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("specs/a.py", '(needs=["ha"])', ""),
        ("specs/a.py", '"""Why."""', "# why"),
        ("specs/a.py", "distance(a, b) >= 0", "(distance(a,\n b,)) >= 0"),
        ("defs.py", "OTHER = 3", "OTHER = 4"),
    ],
)
def test_the_wording_leaves_out_what_means_nothing(project, file, old, new):
    before = wording(project)
    edit(project / file, old, new)
    assert wording(project) == before
