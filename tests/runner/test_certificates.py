import json
import random
import shutil
import sys

import pytest

from symcheck import api
from symcheck.runner.certificates import storage
from tests.support.cli import FALSE, NEEDY, TRUE, gate_case, spec, symcheck

SQUARES = "proofs/a.squares.json"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certified")
    spec(folder / "specs/a.py", TRUE, NEEDY, FALSE.replace("@theorem", "@refuted"))
    symcheck("prove", "all", "--no-cache", "--certificates", "proofs", cwd=folder)
    return folder


@pytest.fixture
def project(original, tmp_path):
    """A copy, so every test also shows that a project may move."""
    return shutil.copytree(original, tmp_path / "moved")


def verify(project, *options):
    return symcheck("verify", "proofs", "--json", *options, cwd=project)


def reasons(done):
    assert done.status == 1
    return {result["name"]: result["reason"] for result in done.results if not result["ok"]}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_each_proved_theorem_has_one_that_verifies(project):
    names = sorted(path.name for path in (project / "proofs").iterdir())
    assert names == ["a.scaled.json", "a.squares.json"]
    done = verify(project)
    assert (done.status, done.verdicts) == (0, {"scaled": "proved", "squares": "proved"})


def test_a_second_solver(project):
    pytest.importorskip("cvc5", reason="needs the cvc5 extra")
    assert verify(project, "--solver", "cvc5").status == 0


def test_a_missing_second_solver_is_a_wrong_call(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    with pytest.raises(api.WrongCall, match="cvc5 is not installed"):
        api.verify("proofs", solver="cvc5", folder=project)


def test_the_folder_and_the_project_are_found_apart(project, tmp_path):
    assert symcheck("verify", project / "proofs", cwd=tmp_path).status == 0
    elsewhere = shutil.move(project / "proofs", tmp_path / "elsewhere")
    assert symcheck("verify", elsewhere, cwd=project / "specs").status == 0
    assert "was not found" in symcheck("verify", elsewhere, cwd=tmp_path).out


def test_comments_and_order_change_nothing(project):
    spec(project / "specs/a.py", "# a comment\n", NEEDY, TRUE)
    assert verify(project).status == 0


def test_a_new_theorem_among_the_targets_needs_a_certificate(project):
    spec(project / "specs/b.py", TRUE.replace("squares", "more"))
    symcheck("prove", "squares", "--certificates", "proofs", cwd=project)
    symcheck("prove", "scaled", "--certificates", "proofs", cwd=project)
    assert reasons(verify(project)) == {"more": "it has no certificate"}


@pytest.mark.parametrize(
    ("runs", "missing"),
    [
        (["all"], ["bad"]),
        (["specs"], ["bad"]),
        (["specs/t.py"], ["bad"]),
        (["good", "specs/t.py::bad"], ["bad"]),
        (["good"], []),
        (["specs/t.py::good"], []),
    ],
)
def test_a_theorem_that_was_asked_for_and_not_proved_is_missed(tmp_path, runs, missing):
    project = gate_case("verify_misses_a_theorem", tmp_path)
    for target in runs:
        symcheck("prove", target, "--certificates", "proofs", cwd=project)
    assert [result.name for result in api.verify("proofs", folder=project).failures] == missing


def test_new_names_and_other_needs_change_nothing(project):
    edit(project / "specs/a.py", "v * v for v", "item * item for item")
    edit(project / "specs/a.py", '["hn", "hc"]', '["hn"]')
    edit(project / "specs/a.py", "hc=", "positive=")
    assert verify(project).status == 0


def test_a_changed_or_removed_claim_fails(project):
    spec(project / "specs/a.py", TRUE.replace(">= 0", ">= -1"))
    assert reasons(verify(project)) == {
        "squares": "squares or a definition under it has changed since it was proved",
        "scaled": "specs/a.py no longer has a theorem scaled",
    }


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"certificate": ', '"certificate": [], "was": ', "it has been altered"),
        ('"format": 2', '"format": 3', "its format is not version 1 to 2"),
        ('"format"', '"other"', "it is not a certificate"),
        ('{"format"', "[" * 100_000, "it cannot be read"),
    ],
    ids=["content", "version", "foreign", "deep"],
)
def test_an_altered_certificate_fails_alone(project, old, new, reason):
    edit(project / SQUARES, old, new)
    [(name, given)] = reasons(verify(project)).items()
    assert name == "squares"
    assert given.startswith(reason)


def test_a_missing_certificate_fails_and_so_does_an_empty_folder(project):
    (project / SQUARES).unlink()
    assert reasons(verify(project)) == {"squares": "the certificate is missing"}
    (project / "proofs/a.scaled.json").unlink()
    assert verify(project).status == 2


def test_no_well_formed_file_gets_a_false_claim_past_the_kernel(project):
    """Each forgery has the right form and checksum, and a mangled real proof."""
    genuine = json.loads((project / SQUARES).read_text())
    spec(project / "specs/a.py", TRUE.replace(">= 0", "> 0"))
    catalog = storage.Session(project).catalog
    form = storage.form(catalog.claim(*catalog.entries(project / "specs/a.py")))
    shutil.rmtree(project / "proofs")
    (project / "proofs").mkdir()
    rng = random.Random(0)
    for number in range(200):
        proof = mangled(genuine["certificate"], rng) if number else genuine["certificate"]
        if isinstance(proof, dict):
            proof = json.loads(storage._sealed(proof))
        forged = genuine | {"form": form, "next": "0.json", "certificate": proof, "targets": []}
        (project / f"proofs/{number}.json").write_text(storage._sealed(forged))
    report = api.verify("proofs", folder=project)
    assert [result.verdict for result in report] == ["unknown"] * 200
    assert sum(result.reason.startswith("the certificate is rejected") for result in report) > 150


def mangled(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.15:
        return rng.choice([None, True, -1, 0, 1, 2, 10**30, 0.5, "", "sum", "1/0", [], {}, [[]]])
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = mangled(value[key], rng)
    return copy
