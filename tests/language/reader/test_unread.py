"""Whatever was meant as a claim is checked, or is an error that names it."""

import pytest

from symcheck.language import Loader, Unreadable
from tests.language.reading import clean, complaint, load

BAD = "def bad(x: Real):\n    assert x > 0\n"
NESTED = "    @theorem\n    def bad(x: Real):\n        assert x > 0\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (BAD, "is `@theorem` missing?"),
        ("def check(x: Real):\n    assert x > 0\ndef bad(x: Real):\n    check(x)", "missing?"),
        ("def bad(x: Real):\n    assume(x > 1)\n    assert x > 0", "is `@theorem` missing?"),
        (f"@theorm\n{BAD}", "did you mean `theorem`?"),
        (f"import symcheck as sc\n@sc.refute\n{BAD}", "did you mean `refuted`?"),
        (f"strict = theorem(needs=['h'])\n@strict\n{BAD}", "takes only `@theorem`"),
        (f"def sq(x: Real) -> Real:\n    return x * x\n{NESTED}", "at the top of the file"),
        (f"if __name__ == '__main__':\n{NESTED}", "at the top of the file"),
        (f"class Claims:\n{NESTED}", "at the top of the file"),
        (f"@theorem\nasync {BAD}", "a plain `def`"),
    ],
)
def test_a_claim_that_would_go_unread_is_an_error(source, cause):
    [claim] = load(source).claims
    assert isinstance(claim, Unreadable) and claim.name == "bad" and cause in claim.error.message


def test_a_decorator_may_have_another_name():
    source = f"import symcheck\nfirst = symcheck.refuted\nsecond = first\n@second\n{BAD}"
    assert [(claim.name, claim.kind) for claim in clean(source).claims] == [("bad", "refuted")]


def test_a_check_that_another_spec_calls_is_no_claim(tmp_path):
    (tmp_path / "checks.py").write_text(f"from symcheck import Real\n{BAD}")
    assert Loader().load(tmp_path / "checks.py").claims
    (tmp_path / "user.py").write_text("from checks import *\ndef f(x: Real):\n    return bad(x)")
    assert not Loader().load(tmp_path / "checks.py").claims


@pytest.mark.parametrize(
    "lines",
    [
        "return\nassert x > 0",
        "if x > 0:\n    return\nelse:\n    return\nassert x > 0",
        "if True:\n    return\nassert x > 0",
        "if 1 > 2:\n    assert x > 0",
        "if x > 0 and not True:\n    assert x > 0",
        "for i in range(0):\n    assert x > 0",
        "for i in range(n):\n    continue\n    assert x > 0",
        "def check(y: Real):\n    assert y > 0",
    ],
)
def test_an_assert_that_no_run_reaches_is_an_error(lines):
    body = f"assert x == x\n{lines}".replace("\n", "\n    ")
    assert "can never be reached" in complaint(f"@theorem\ndef claim(x: Real):\n    {body}")


def test_so_is_one_after_a_definition_has_returned():
    assert "can never be reached" in complaint("def f(x: Real):\n    return x\n    assert x > 0")
