"""The specs are Python modules, read without error, and agree with docs/theory.md."""

import importlib
import re
import runpy
from pathlib import Path

import pytest

from symcheck import exact
from symcheck.language import Loader, Unreadable, hypotheses

ROOT = Path(__file__).resolve().parents[2]
THEORY = sorted((ROOT / "specs").glob("[!_]*.py"))
STANDALONE = [ROOT / "tests/specs/wordings.py", *sorted(ROOT.glob("benchmarks/claims/*/*.py"))]

PAGE = (ROOT / "docs/theory.md").read_text(encoding="utf-8")
COUNTS = re.findall(r"^\| `(\w+\.py)` \| (\d+) \| (\d+) \|", PAGE, re.MULTILINE)
VALUES = re.findall(r"^\| `(.+)` \| ([\d/]+) \|$", PAGE, re.MULTILINE)

LOADER = Loader()


def short(path):
    return f"{path.parent.name}/{path.name}"


def claim_names(path):
    return {claim.name for claim in LOADER.load(path).claims}


@pytest.mark.parametrize("path", THEORY, ids=short)
def test_the_theory_imports_as_python(path):
    module = importlib.import_module(f"specs.{path.stem}")
    assert claim_names(path) <= set(vars(module))


@pytest.mark.parametrize("path", STANDALONE, ids=short)
def test_a_standalone_spec_runs_as_python(path):
    assert claim_names(path) <= set(runpy.run_path(str(path)))


@pytest.mark.parametrize("path", THEORY + STANDALONE, ids=short)
def test_a_spec_reads_without_error(path):
    module = LOADER.load(path)
    unreadable = [claim.error for claim in module.claims if isinstance(claim, Unreadable)]
    assert module.claims
    assert [str(error) for error in module.errors + unreadable] == []


@pytest.mark.parametrize("path", THEORY, ids=short)
def test_every_built_in_claim_has_a_docstring(path):
    assert [claim.name for claim in LOADER.load(path).claims if not claim.doc] == []


@pytest.mark.parametrize("name", ["mask_weights", "collapse", "paper_losses", "patches"])
def test_theorems_beyond_the_source_need_every_hypothesis(name):
    for claim in LOADER.load(ROOT / "specs" / f"{name}.py").claims:
        if claim.kind == "theorem":
            assert set(claim.needs) == {hypothesis.name for hypothesis in hypotheses(claim)}


def test_the_page_counts_the_claims_of_every_file():
    kinds = {path.name: [claim.kind for claim in LOADER.load(path).claims] for path in THEORY}
    found = {name: (each.count("theorem"), each.count("refuted")) for name, each in kinds.items()}
    assert {name: (int(true), int(false)) for name, true, false in COUNTS} == found


def test_the_page_gives_the_right_values():
    modules = [LOADER.load(path) for path in THEORY]
    assert VALUES
    for text, value in VALUES:
        expression, _ = LOADER.expression(text, modules)
        assert exact.evaluate(expression) == exact.parse_number(value), text
