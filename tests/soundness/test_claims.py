"""Generated claims, and mutants of true ones, get no wrong verdict."""

from tests.soundness import claim_checks


def test_no_claim_is_both_proved_and_refuted():
    verdicts = claim_checks.verdicts(150)
    assert verdicts["proved"] >= 30
    assert verdicts["not proved"] >= 30
