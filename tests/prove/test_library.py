"""The library of lemmas."""

import re
from pathlib import Path

import pytest

from symcheck import api, kernel, language, prove
from symcheck.prove import steps
from symcheck.prove.bounds import library


def test_every_lemma_can_be_read():
    for name in library.FILES:
        module = language.Loader().load(library.FOLDER / f"{name}.py")
        assert module.errors == []
        assert all(isinstance(claim, language.Claim) for claim in module.claims)


@pytest.mark.parametrize("lemma", library.lemmas(), ids=lambda lemma: lemma.name)
def test_a_lemma_has_a_rule_and_a_stored_proof(lemma):
    assert library.theorem_rules(lemma)
    assert library.stored(lemma), "run `python -m benchmarks.lemmas`"


HEADER = """
from symcheck import Real, Tensor, norm, sizes, theorem
n, d = sizes("n d")
"""


def last_claim(tmp_path, source):
    (tmp_path / "spec.py").write_text(HEADER + source)
    return language.Loader().load(tmp_path / "spec.py").claims[-1]


def test_a_lemma_can_be_called_as_a_hint(tmp_path):
    source = """
from symcheck.lemmas.norms import triangle
@theorem
def c(x: Tensor[Real, d], y: Tensor[Real, d]):
    triangle(x, y)
    assert norm(x + y) <= norm(x) + norm(y) + 1
"""
    claim = last_claim(tmp_path, source)
    proof = prove.prove(claim, 60, "quick")
    assert [hint.claim.name for hint in proof.theorem.hints] == ["triangle"]
    assert kernel.verify(claim, proof.certificate()) == []


def test_a_called_theorem_is_also_matched_under_a_sum(tmp_path):
    source = """
@theorem
def mine(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert norm(x + y) <= norm(x) + norm(y)
@theorem
def c(a: Tensor[Real, n + 1, d], b: Tensor[Real, n + 1, d]):
    mine(a[0], b[0])
    assert norm(a + b, dim=1).sum() <= norm(a, dim=1).sum() + norm(b, dim=1).sum()
"""
    proof = prove.prove(last_claim(tmp_path, source), 60)
    lemma = proof.theorem.hints[0].facts[-1]
    assert any(fact.rule == "cut" and fact.args[0] is lemma for fact in steps.used(proof.theorem))


def test_the_examples_of_the_manual_are_proved(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "lemmas.md").read_text(encoding="utf-8")
    (tmp_path / "spec.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)))
    report = api.prove(tmp_path / "spec.py", cache=False)
    assert [result.verdict for result in report] == ["proved", "proved"]
