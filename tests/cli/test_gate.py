"""The gate is green on the built-in theory, and red when any definition is broken."""

import shutil

import pytest

from tests.support.cli import REPOSITORY, symcheck

# A file, a piece of a definition in it, and what that becomes.
BREAKS = [
    ("masking.py", "return ~m", "return m"),
    ("masking.py", "tensor([True] * n)", "tensor([i > 0 for i in range(n)])"),
    ("masking.py", "perPatchLoss(i) for i in idxs)", "perPatchLoss(i) for i in idxs[1:])"),
    ("mae.py", "y[i] == x[i]", "y[i] != x[i]"),
    ("vicreg.py", "monus(gamma, variance)", "gamma - variance"),
    ("vicreg.py", "monus(c, 1) + monus(1, c)", "monus(c, 1)"),
    ("predictive_view.py", "(contract) + contract.geometryGuard", "(contract)"),
    ("graph.py", "(z[j] - w[j]) ** 2", "(z[j] + w[j]) ** 2"),
    ("graph.py", "max(0, gamma - spread)", "min(0, gamma - spread)"),
    ("graph.py", "spread[j]) for j in range(d)", "spread[j]) for j in range(d - 1)"),
    ("graph.py", "(graph, rep) + realVariance", "(graph, rep) - realVariance"),
    ("paper_losses.py", "if j != k", "if j < k"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One folder for all the tests, so that each checks only what its break touches."""
    folder = tmp_path_factory.mktemp("gate")
    shutil.copytree(REPOSITORY / "specs", folder / "specs")
    return folder


def test_the_theory_comes_out_as_declared(project):
    done = symcheck("prove", "all", "--json", cwd=project)
    assert [result["name"] for result in done.results if not result["ok"]] == []
    assert (done.status, len(done.results)) == (0, 71)


@pytest.mark.parametrize(("file", "old", "new"), BREAKS)
def test_a_broken_definition_turns_it_red(project, file, old, new):
    path = project / "specs" / file
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new, 1), encoding="utf-8")
    done = symcheck("prove", "all", "--json", "--timeout", "2", cwd=project)
    path.write_text(source, encoding="utf-8")
    assert done.status == 1
    assert any(result["verdict"] == "refuted" and not result["ok"] for result in done.results)
