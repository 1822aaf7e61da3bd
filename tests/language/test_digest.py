import pytest

from symcheck.language import fingerprint
from tests.language.reading import claim

SOURCE = '''
K = sqrt(2)

def f(x: Real) -> Real:
    return K * x

@theorem
def lemma(x: Real):
    assert x <= x

@theorem(needs=["h"])
def t(x: Real, k: Nat):
    """Words."""
    assume(h=x > 0)
    lemma(x)
    assert f(x) > 0
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sqrt(2)", "sqrt(3)"),
        ("K * x", "K + x"),
        ("x <= x", "x >= 0"),
        ("k: Nat", "k: int"),
        ('needs=["h"]', ""),
        ("f(x) > 0", "f(x) >= 0"),
    ],
)
def test_a_change_of_meaning_changes_it(old, new):
    assert fingerprint(claim(SOURCE)) != fingerprint(claim(SOURCE.replace(old, new)))


def test_places_comments_and_other_claims_do_not():
    moved = "# note\n@refuted\ndef other():\n    assert n\n" + SOURCE.replace("Words", "More")
    assert fingerprint(claim(SOURCE)) == fingerprint(claim(moved))
