"""What the search proves, what it must not, and that its answers repeat."""

import json
import math
import re
from pathlib import Path

import pytest

from symcheck import kernel, language, prove
from symcheck.prove import claims

TESTS = Path(__file__).parent.parent
FILES = [
    *sorted((TESTS / "corpus").glob("*.py")),
    TESTS / "specs/wordings.py",
    TESTS / "prove/methods.py",
    TESTS / "prove/curves.py",
    TESTS / "prove/loops.py",
]
CLAIMS = [claim for path in FILES for claim in language.Loader().load(path).claims]
PATIENCE = 120  # far above what a proof takes, so that a slow machine changes no result
HEADER = """
from typing import Callable
from symcheck import Fin, Real, Tensor, assume, sizes, theorem
n, d = sizes("n d")
"""


def declared(kind):
    return [pytest.param(claim, id=claim.name) for claim in CLAIMS if claim.kind == kind]


@pytest.fixture
def read(tmp_path):
    def read(source):
        (tmp_path / "spec.py").write_text(HEADER + source)
        return language.Loader().load(tmp_path / "spec.py").claims[-1]

    return read


@pytest.mark.parametrize("claim", declared("theorem"))
def test_a_true_claim_is_proved_and_its_certificate_verifies(claim):
    proof = prove.prove(claim, PATIENCE)
    assert isinstance(proof, prove.Proof), proof
    assert kernel.verify(claim, json.loads(json.dumps(proof.certificate()))) == []
    assert proof.steps()


@pytest.mark.parametrize("claim", declared("refuted"))
def test_a_false_claim_is_not_proved(claim):
    assert isinstance(prove.prove(claim, 0.5), prove.Stuck)


VARIANCE = """
@theorem
def spread(x: Tensor[Real, n], low: Real):
    assume(hn=n > 0)
    assume(hlow=(x >= low).all())
    assert x.mean() >= low and x.mean() ** 2 <= (x**2).mean()
"""


def test_the_proof_does_not_depend_on_names_or_on_earlier_work(read):
    first = prove.prove(read(VARIANCE), PATIENCE).certificate()
    prove.prove(CLAIMS[0], PATIENCE)
    renamed = re.sub(r"\blow\b", "a", re.sub(r"\bx\b", "zs", VARIANCE))
    assert prove.prove(read(renamed), PATIENCE).certificate() == first


def test_steps_use_the_claims_own_names_and_cite_earlier_lines(read):
    steps = prove.prove(read(VARIANCE), PATIENCE).steps()
    assert "1. n > 0   [hypothesis hn]" in steps
    assert any("Cauchy-Schwarz" in step for step in steps)
    for step in steps:
        if found := re.fullmatch(r"(\d+)\. .*   \[[^\[]*: (.*)\]", step):
            assert all(int(k) < int(found[1]) for k in re.findall(r"\d+", found[2]))


def test_a_goal_that_is_left_is_named_with_its_line(read):
    stuck = prove.prove(
        read("@theorem\ndef c(x: Tensor[Real, n]):\n    assert x.mean() >= x.mean()\n"), PATIENCE
    )
    assert stuck.place.line == 7
    assert "x.mean()" in stuck.goal and "n != 0" in stuck.goal


def test_no_time_gives_no_proof(read):
    assert prove.prove(read(VARIANCE), 0).reason == "the time ran out"


def test_an_intermediate_assert_brings_a_claim_within_reach(read):
    claim = "@theorem\ndef c():\n{}    assert sum(1 / (k + 1) ** 2 for k in range(n + 1)) <= 2\n"
    hint = "    assert sum(1 / (k + 1) ** 2 for k in range(n + 1)) <= 2 - 1 / (n + 1)\n"
    assert isinstance(prove.prove(read(claim.format(hint)), PATIENCE), prove.Proof)


@pytest.mark.parametrize(
    ("body", "clash"),
    [
        ("assume(ha=(x > 1).all(), hd=d > 0, hn=n > 0, hb=x.sum() < n)", ["ha", "hb"]),
        ("assume(ha=n > 40, hb=(x > 1).all())", None),
        ("assert x.sum() > 0\n    assume(ha=n < 0)", None),
        ("assume(ha=n == 0)\n    assert f(0) == 0", None),
    ],
)
def test_a_contradiction_names_the_hypotheses_that_clash(read, body, clash):
    head = "@theorem\ndef c(x: Tensor[Real, n], f: Callable[[Fin[n]], Fin[n]]):\n"
    found = prove.contradiction(read(f"{head}    {body}\n    assert d >= 0\n"), PATIENCE)
    assert found is None if clash is None else set(clash) <= set(found) <= {*clash, "hn"}


def test_the_missing_step_is_an_assert_with_which_the_rest_is_proved(read):
    source = """
from symcheck import Nat
@theorem
def c(a: Tensor[Nat, n], b: Tensor[Nat, n], c: Tensor[Nat, n]):
    {}
    assert abs((a + 1) ** 3 + (b + 1) ** 3 - c**3).sum() >= n
"""
    stuck = prove.prove(read(source.format("pass")), 3)
    [step] = re.findall(r"`assert (.*)`", stuck.advice)
    assert "a[i]" in step
    assert isinstance(prove.prove(read(source.format(f"assume({step})")), PATIENCE), prove.Proof)


def test_a_search_that_is_cut_short_says_to_raise_the_timeout(read):
    assert "--timeout" in prove.prove(read(VARIANCE), 0).advice


def test_a_step_is_named_for_each_part_of_an_assertion_and_without_the_count_of_a_mean(read):
    source = """
from symcheck import Nat
@theorem
def c(a: Tensor[Nat, n + 1], b: Tensor[Nat, n + 1], c: Tensor[Nat, n + 1]):
    cubes, fifths = (a + 1) ** 3 + (b + 1) ** 3 - c**3, (a + 1) ** 5 + (b + 1) ** 5 - c**5
    assert abs(cubes).mean() >= 1 and abs(fifths).mean() >= 1
"""
    job = claims._Job(read(source), {})
    stuck = job.run(claims._ROUNDS["quick"], math.inf)
    job.advise(stuck, math.inf)
    steps = re.findall(r"`assert (all\(.*?)`", stuck.advice)
    assert stuck.advice.startswith("the rest is proved, given these steps")
    assert len(steps) == 2 and not any("/" in step for step in steps)
