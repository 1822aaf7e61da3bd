"""Generated claims, and mutants of true ones, get no wrong verdict."""

import ast
import math

import pytest

from symcheck import language, refute
from symcheck.decide.inquiry import proves_quickly
from symcheck.prove.bounds import library
from tests.soundness import claim_checks


def test_no_claim_is_both_proved_and_refuted():
    verdicts = claim_checks.verdicts(150)
    assert verdicts["proved"] >= 30
    assert verdicts["not proved"] >= 30


def is_refuted(claim):
    """A bounded search of random inputs, fitted to hypotheses such as `a == norm(x)`."""
    return refute.Search(claim, proves_quickly).find(math.inf, refute.LOOK) is not None


@pytest.mark.parametrize("lemma", library.lemmas(), ids=lambda lemma: lemma.name)
def test_a_lemma_of_the_library_holds_on_random_inputs(lemma):
    assert not is_refuted(lemma)


@pytest.mark.parametrize("file", library.FILES)
def test_a_lemma_that_is_denied_fails_and_gets_no_stored_proof(file, tmp_path):
    """A bug planted in each lemma: its last assertion is denied."""
    tree = ast.parse((library.FOLDER / f"{file}.py").read_text(encoding="utf-8"))
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        if isinstance(last := function.body[-1], ast.Assert):
            last.test = ast.UnaryOp(ast.Not(), last.test)
    (tmp_path / "spec.py").write_text(ast.unparse(tree), encoding="utf-8")
    denied = language.Loader().load(tmp_path / "spec.py").claims
    assert denied
    for lemma in denied:
        assert is_refuted(lemma), lemma.name
        assert library.stored(lemma) is None, lemma.name
