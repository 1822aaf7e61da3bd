"""The library of lemmas."""

import pytest

from symcheck import language
from symcheck.prove import library


def test_every_lemma_can_be_read():
    for name in library.FILES:
        module = language.Loader().load(library.FOLDER / f"{name}.py")
        assert module.errors == []
        assert all(isinstance(claim, language.Claim) for claim in module.claims)


@pytest.mark.parametrize("lemma", library.lemmas(), ids=lambda lemma: lemma.name)
def test_a_lemma_has_a_rule_and_a_stored_proof(lemma):
    assert library.theorem_rules(lemma)
    assert library.stored(lemma), "run `python -m benchmarks.lemmas`"
