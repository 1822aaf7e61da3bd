"""What a person is told, and what `verify` and `replay` make of it."""

import copy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from symcheck import decide, language
from symcheck.report import text
from tests.support.cli import REPOSITORY, symcheck
from tests.support.docs import run_page

pytest.importorskip("torch")

SPEC = """\
from symcheck import *
n = sizes("n")
@traced("losses:f")
def f(x: Tensor[Real, n]) -> Real: ...
@theorem{options}
def claim(x: Tensor[{item}, n]):
    assume({given})
    assert {assertion}
"""
BOUNDED = "hn=1 <= n <= 64, hx=(abs(x) <= 20).all()"


@pytest.fixture
def claim(tmp_path):
    def write(code, assertion="finite(floating(f)(x))", item="Float16", given=BOUNDED, options=""):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        (folder / "losses.py").write_text(f"import torch\ndef f(x):\n    return {code}\n")
        (folder / "spec.py").write_text(SPEC.format(**locals()))
        return language.Loader().load(folder / "spec.py").claims[0]

    return write


def test_the_manual_prints_what_it_shows(tmp_path):
    assert run_page(REPOSITORY / "docs" / "floats.md", tmp_path) > 0


def test_a_false_claim_gets_the_range_on_which_it_is_proved(claim):
    assert decide.check(claim("x.exp().amax()"), timeout=9).suggestion == "(abs(x) <= 11).all()"


@pytest.mark.parametrize(
    ("code", "stable"),
    [
        ("(x.exp() / x.exp().sum()).amax()", "x.softmax(0)"),
        ("x.softmax(0).log().mean()", "x.log_softmax(0)"),
        ("x.sigmoid().log().mean()", "F.logsigmoid(x)"),
        ("(1 - x.sigmoid()).log().mean()", "F.logsigmoid(-x)"),
        ("(1 + x.exp()).log().mean()", "-F.logsigmoid(-x)"),
        ("(x.exp() / (1 + x.exp())).mean()", "x.sigmoid()"),
        ("(x.exp() + x.neg().exp()).log().mean()", "torch.logaddexp(x, y)"),
        ("x.exp().mean().log()", "x.logsumexp(0) - log(x.shape[0])"),
        ("((x * x).mean() - x.mean() ** 2).sqrt()", "x.var(correction=0)"),
        ("((z := x.abs() / 9 + 1e-4).exp() - 1).log().mean()", "x.expm1()"),
    ],
)
def test_an_unstable_form_gets_the_stable_one(claim, code, stable):
    assert decide.check(claim(code), timeout=9).advice.startswith(f"write {stable} for")


def test_a_stable_form_that_would_not_help_is_not_offered(claim):
    result = decide.check(claim("x.sigmoid().log().mean() + x.exp().sum()"), timeout=9)
    assert (result.verdict, result.advice) == ("refuted", "")


def test_a_missing_bound_is_named(claim):
    result = decide.check(claim("x.sum()", item="Float32", given="(abs(x) <= 1).all()"), timeout=1)
    assert (result.verdict, result.advice) == ("unknown", "add bounds, such as assume(n <= 1024)")


def test_an_operation_with_no_rule_is_unknown(claim):
    result = decide.check(claim("x.sinc().mean()"), timeout=1)
    assert result.verdict == "unknown"
    assert "no rule for the operation `sinc`" in result.reason


def test_a_failing_gradient_names_the_line_of_its_operation(claim):
    asked = claim("x.abs().sqrt().sum()", 'finite(floating(grad(f, "x"))(x))')
    lines = decide.check(asked, timeout=9).counterexample.explanation
    assert any("losses.py:3: in the gradient, `div`" in line for line in lines)


def test_verify_works_the_bounds_out_again(claim):
    good = claim("x.logsumexp(0)", "abs(floating(f)(x) - f(x)) <= 0.1")
    certificate = decide.check(good, timeout=9, explain=True).certificate
    assert decide.recheck(good, copy.deepcopy(certificate)).verdict == "proved"
    bad = claim("x.exp().sum().log()", "abs(floating(f)(x) - f(x)) <= 0.1")
    assert "rejected" in decide.recheck(bad, certificate).reason
    assert "rejected" in decide.recheck(good, certificate["forms"][0]).reason


def test_the_command_verifies_what_it_stored(claim):
    folder = Path(claim("x.logsumexp(0)").place.file).parent
    symcheck("prove", "spec.py", "--certificates", "proofs", cwd=folder)
    (result,) = symcheck("verify", "proofs", "--json", cwd=folder).results
    assert result["verdict"] == "proved"


@pytest.mark.parametrize(
    ("assertion", "item"), [("finite(floating(f)(x))", "Float16"), ("f(x) > 0", "Real")]
)
def test_a_counterexample_replays_and_its_test_fails(claim, tmp_path, assertion, item):
    asked = claim("(x * 9).exp().sum()", assertion, item)
    found = decide.check(asked, timeout=9).counterexample
    assert decide.replay(asked, [], found).verdict == "refuted"
    assert decide.replay(asked, [], replace(found, values={"x": ["0"]})).verdict == "proved"
    script = tmp_path / "test_found.py"
    script.write_text(f"{found.test}\ntest_claim()\n")
    assert (
        "the result is"
        in subprocess.run(
            [sys.executable, script], capture_output=True, text=True, check=False
        ).stderr
    )


def test_nan_in_float32_refutes_unless_the_claim_is_exact(claim):
    settings = {"code": "(x * 9).exp().sum()", "assertion": "f(x) > 0", "item": "Real"}
    assert decide.check(claim(**settings), timeout=9).counterexample.failure == "floating"
    result = decide.check(claim(**settings, options="(exact=True)"), timeout=9)
    assert text.coverage(result).endswith("no run in float32")


def test_nan_in_float32_does_not_show_that_a_hypothesis_is_needed(claim):
    given = "hn=n > 0, hx=(x <= 1).all()"
    result = decide.check(
        claim("(x * 9).exp().sum()", "f(x) > 0", "Real", given, '(needs=["hx"])'), timeout=9
    )
    assert (result.verdict, result.needs[0].verdict) == ("proved", "proved")
    assert result.runs > 0


@pytest.mark.parametrize(
    ("code", "device", "verdict"),
    [
        ("(x[None] @ x[:, None] / 1000).exp().sum()", "cuda", "proved"),  # it lifts exp to float32
        ("(x[None] @ x[:, None] / 1000).exp().sum()", "cpu", "refuted"),
        ("(x[None] * 9 @ x[:, None]).sum()", "cuda", "unknown"),  # false, but no GPU is run
        ("x.sum() / (not x.is_cuda)", "cuda", "unknown"),
    ],
)
def test_autocast_has_the_casts_of_its_device(claim, code, device, verdict):
    assertion = f'finite(floating(f, autocast="float16", device="{device}")(x))'
    assert decide.check(claim(code, assertion, "Float32"), timeout=1.5).verdict == verdict


def test_the_norm_of_one_entry_does_not_vanish(claim):
    code = "torch.where((r := x.norm()) > 0, 1 / r, 0)"
    assert decide.check(claim(code, item="Float32"), timeout=9).verdict == "refuted"
    many = claim(code, item="Float32", given=f"{BOUNDED}, many=n > 1")
    assert decide.check(many, timeout=9).verdict == "proved"
