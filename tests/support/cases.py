"""The labelled claims of tests/cases. A docstring may allow more than the decorator asks for."""

import re
from functools import cache
from pathlib import Path

import pytest

from symcheck import decide, language

FOLDER = Path(__file__).parents[1] / "cases"


@cache
def _claims(kind):
    return {each.name: each for each in language.Loader().load(FOLDER / kind / "claims.py").claims}


def of(kind):
    """Runs a test once for each claim of a folder, given as `case`."""
    text = (FOLDER / kind / "claims.py").read_text(encoding="utf-8")
    names = re.findall(r"^@(?:theorem|refuted).*\ndef (\w+)", text, re.MULTILINE)
    return pytest.mark.parametrize("case", [pytest.param((kind, name), id=name) for name in names])


def claim_of(case):
    kind, name = case
    return _claims(kind)[name]


def check(case, unsettled=(), timeout=30):
    """`unsettled` names the claims that are out of reach, and must not go against their labels."""
    claim, name = claim_of(case), case[1]
    allowed = {"proved" if claim.kind == "theorem" else "refuted"}
    allowed = {"error"} if "Must be an error" in claim.doc else allowed
    allowed.update(re.findall(r"Also right: (\w+)", claim.doc), ["unknown"] * (name in unsettled))
    result = decide.check(claim, timeout=1 if name in unsettled else timeout)
    assert result.verdict in allowed, result.reason
    return result
