"""A certificate proves its own claim, and nothing else."""

from pathlib import Path
from random import Random

import pytest

from symcheck import kernel, prove
from symcheck.language import Loader
from tests.soundness import certificate_checks, programs, trials
from tests.soundness.certificate_checks import JUNK, certificate_of, damaged, is_accepted, sealed

SPECS = sorted((Path(__file__).parents[2] / "specs").glob("[!_]*.py"))
SPREAD = """
def spread(z: Tensor[Real, n]) -> Real:
    return sum((z[i] - z[j]) ** 2 for i in range(n) for j in range(n))

@theorem
def expands(z: Tensor[Real, n], scale: Real):
    assume(hscale=scale > 0)
    assert spread(z) / scale == 2 * (n * (z**2).sum() - z.sum() ** 2) / scale
"""
HINTED = """
@theorem
def lemma(x: Real):
    assume(x > 1)
    assert x * x > x

@theorem
def subject(x: Real):
    lemma(x + 1)
    assume(x > 0)
    assert (x + 1) ** 2 > x + 1
"""


def read(source):
    return programs.read(programs.HEADER + source)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)
def test_the_built_in_theory_is_verified_from_json(path):
    theorems = [claim for claim in Loader().load(path).claims if claim.kind == "theorem"]
    assert theorems
    for claim in theorems:
        assert kernel.verify(claim, certificate_of(claim)) == [], claim.name


def test_cvc5_confirms_a_certificate():
    pytest.importorskip("cvc5")
    assert kernel.verify(read(SPREAD), certificate_of(read(SPREAD)), "cvc5") == []


def test_a_certificate_survives_renaming():
    renamed = SPREAD
    for old, new in {"spread": "energy", "scale": "tau", "z": "rep", "expands": "law"}.items():
        renamed = renamed.replace(old, new)
    assert is_accepted(read(renamed), certificate_of(read(SPREAD)))


@pytest.mark.parametrize(("old", "new"), [("z[i] - z[j]", "z[i] + z[j]"), ("> 0", ">= 0")])
def test_a_change_of_meaning_is_rejected(old, new):
    with pytest.raises(kernel.Rejected, match="changed its meaning"):
        kernel.verify(read(SPREAD.replace(old, new)), certificate_of(read(SPREAD)))


def test_any_alteration_is_rejected():
    claim = read(SPREAD)
    certificate = certificate_of(claim)
    altered = [damaged(certificate, Random(seed)) for seed in range(100)]
    assert not [other for other in altered if other != certificate and is_accepted(claim, other)]


def test_another_format_is_rejected():
    claim = read(SPREAD)
    with pytest.raises(kernel.Rejected, match="format"):
        kernel.verify(claim, sealed(certificate_of(claim) | {"format": 0}, claim))


@pytest.mark.parametrize("junk", JUNK, ids=str)
def test_what_is_no_certificate_is_rejected(junk):
    assert not is_accepted(read(SPREAD), junk)


@pytest.mark.parametrize("check", ["damaged_certificates", "shortcuts", "unproved_hints"])
def test_forgeries_fail(check):
    assert trials.passes(getattr(certificate_checks, check))


def test_a_hint_is_verified_with_its_claim():
    claim = read(HINTED)
    certificate = certificate_of(claim)
    assert is_accepted(claim, certificate)
    certificate["hints"] = [
        sealed(certificate["hints"][0] | {"goals": []}, read(HINTED[: HINTED.rindex("@")]))
    ]
    assert not is_accepted(claim, sealed(certificate, claim))


@pytest.mark.parametrize(
    ("params", "body", "call", "false"),
    [
        ("x: Real", "assert x > 0", "x", "x > 0"),
        ("x: Real", "assume(x > 1)\n    assert x > 0", "x", "x > 0"),
        ("x: Real", "assume(False)\n    assert False", "x", "x > 0"),
        ("k: Nat", "assert k >= 0", "a", "a >= 0"),
        ("n: int", "assert n >= 0", "a", "a >= 0"),
        ("c: Fin[n]", "assert n > 0", "0", "n > 0"),
        ("t: Tensor[Real, n + 1]", "assert len(t) > 0", "v", "d > 0"),
        ("g: Callable[[int], Fin[n]]", "assert g(0) < n", "lambda i: 0", "n > 0"),
        ("f: Callable[[int], Real]", "assert f(0) == f(0)", "lambda i: 1 / x", "x != 0"),
        ("t: A", "assert exists(A, lambda s: s == t)", "x", "exists(A, lambda s: True)"),
    ],
)
def test_a_hint_does_not_help_a_false_claim(params, body, call, false):
    lemma = f"@theorem\ndef lemma({params}):\n    {body}\n"
    claim = programs.read(programs.spec([f"lemma({call})", f"assert {false}"], lemma))
    assert isinstance(prove.prove(claim, 0.5), prove.Stuck)
