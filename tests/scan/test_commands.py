"""`scan` and `diff` as a user runs them."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from symcheck import api
from symcheck.scan.checks import examining
from tests.support.cli import REPOSITORY, python, symcheck, write
from tests.support.docs import run_page

pytest.importorskip("torch")

CASES = REPOSITORY / "tests/cases"
SPREAD = "def spread_loss(z):\n    return z.var(0).sum()\n"
SQUARE = "def square_loss(z):\n    return z.square().sum()\n"


def findings(results):
    found = {result["name"]: [] for result in results}
    for result in results:
        found[result["name"]] += [result["check"]] * (result["verdict"] == "refuted")
    return found


def test_the_stored_faults_are_found_and_each_can_be_pasted(monkeypatch):
    # Less time for what cannot be a finding; the manual's test covers those proofs.
    monkeypatch.setitem(examining.SECONDS, "floating", 0.4)
    monkeypatch.setattr(examining, "TRAITS_TRIED", 0)
    done = api.scan("losses", folder=CASES / "scan", jobs=1).json()
    labels = json.loads((CASES / "scan/labels.json").read_text())
    assert (done["status"], findings(done["results"])) == (1, labels)
    unproved = {
        r["name"] for r in done["results"] if r["verdict"] != "proved" and r["check"] != "floating"
    }
    assert len({name for name in labels if not labels[name]} - unproved) >= 9
    shown = [result for result in done["results"] if result["verdict"] == "refuted"]
    script = "\n".join(line for each in shown for line in each["counterexample"]["inputs"])
    printed = python("-B", "-c", script.replace("print(", "print('@', "), cwd=CASES / "scan").out
    for result, text in zip(shown, printed.split("@")[1:], strict=True):
        assert result["check"] == "arguments" or "nan" in text or "inf" in text
    lines = {each["name"]: each["counterexample"]["explanation"][1] for each in shown}
    assert "teacher_logits /=" in lines["losses.classification:DistillationLoss"]
    assert ".sqrt()" in lines["losses.contrastive:pair_margin_loss"]
    assert "log(1 - p)" in lines["losses.classification:FocalLoss"]


def test_the_stored_pairs_come_out_as_labelled():
    report = api.diff("old.py", "new.py", folder=CASES / "diff", jobs=1)
    labels = json.loads((CASES / "diff/labels.json").read_text())
    assert findings(report.json()["results"]) == {f"new:{name}": labels[name] for name in labels}
    assert {result.verdict for result in report} == {"proved", "refuted"}


def test_diff_sees_more_than_the_result_of_a_first_call(tmp_path):
    code = """
import torch
def swapped({}):
    return (a - 2 * b).sum()
class Dropping(torch.nn.Module):
    def forward(self, x):
        return torch.dropout(x, 0.5, {})
class Centred(torch.nn.Module):
    def __init__(self, {}):
        super().__init__()
        self.register_buffer("center", torch.zeros(()))
    def forward(self, x):
        self.center += {} * x.detach().sum()
        return x.sum()
"""
    write(tmp_path / "old.py", code.format("a, b", "self.training", "rate: float", 1))
    write(tmp_path / "new.py", code.format("b, a", "True", "momentum: float", 2))
    report = api.diff("old.py", "new.py", folder=tmp_path, jobs=1)
    values = {r.name[4:]: r for r in report if r.check == "value" and r.verdict == "refuted"}
    assert values.keys() == {"swapped", "Dropping", "Centred"}
    assert values["Dropping"].signature.endswith("in evaluation mode")
    assert values["Centred"].counterexample.explanation[0].startswith("after the call, center")


def test_a_loss_may_need_a_tensor_and_a_function_to_be_built(tmp_path):
    code = """
import torch
class WeightedLoss(torch.nn.Module):
    def __init__(self, class_weights: torch.Tensor, criterion: torch.nn.Module):
        super().__init__()
        self.weights, self.criterion = class_weights, criterion
    def forward(self, pred, target):
        return self.criterion(pred * self.weights, target) / (len(pred) - 1)
"""
    write(tmp_path / "weighted.py", code)
    report = api.scan("weighted.py", write="specs", folder=tmp_path, timeout=1, jobs=1)
    found = report["weighted:WeightedLoss", "value"]
    assert "criterion=torch.nn.MSELoss())" in found.counterexample.inputs[-2]
    assert "def weighted_loss(" in (tmp_path / "specs/weighted_calls.py").read_text()
    assert api.prove("weighted_loss_is_defined", folder=tmp_path, jobs=1).status == 1


def test_no_finding_rests_on_a_mask_or_an_option_that_was_made_up(tmp_path, monkeypatch):
    monkeypatch.setattr(examining, "TRAITS_TRIED", 0)
    code = """
import torch
def patch_loss(pred, mask):
    'pred: (n, d) of the masked patches. mask: (b, t) boolean.'
    weight = (1 / mask.sum(1, keepdim=True).clamp(min=1)).expand_as(mask)[mask]
    return (pred.square().sum(1) * weight).sum()
def rate_loss(z, eps):
    'z: (n, d) embeddings.'
    return torch.logdet(torch.eye(z.shape[1]) + z.T @ z / eps)
"""
    write(tmp_path / "losses.py", code)
    report = api.scan("losses.py", folder=tmp_path, jobs=1)
    assert {result.verdict for result in report if result.check != "floating"} == {"proved"}
    assert "n of them true" in report["losses:patch_loss", "value"].signature
    assert report["losses:rate_loss", "floating"].reason == examining.MADE_UP


def test_the_manual_and_a_gate_that_passes_once_the_fault_is_mended(tmp_path):
    assert run_page(REPOSITORY / "docs/scan.md", tmp_path) == 4
    code = tmp_path / "losses.py"
    code.write_text(code.read_text().replace("dim=0", "dim=0, correction=0"))
    assert symcheck("prove", "all", "-j1", cwd=tmp_path).status == 0


def test_a_bad_module_costs_only_its_own_results(tmp_path):
    evil = {
        "broken": "def broken_loss(:",
        "failing": "import not_installed\n",
        "exiting": "import os\nstatus = os._exit(0)\n",
        "spinning": "total = sum(iter(int, 1))\n",
        "greedy": "held = [bytes([1]) * 2**24 for _ in range(200)]\nspin = sum(iter(int, 1))\n",
        "training": "open('trained', 'w').close()\n",
    }
    for name, text in evil.items():
        write(tmp_path / f"losses/{name}.py", text + SQUARE)
    write(tmp_path / "losses/noisy.py", "print('noise')\n" + SPREAD)
    write(
        tmp_path / "losses/saving.py",
        "def saved_loss(z):\n    open('saved', 'w')\n    return z.sum()",
    )
    write(tmp_path / "setup.cfg", "[symcheck]\nmemory = 900\n")
    done = symcheck(
        "scan", "--json", "--timeout=1", "-j1", "--junit=r.xml", "--html=r.html", cwd=tmp_path
    )
    reasons = {r["name"].partition(":")[0]: r.get("reason") for r in done.results[::4]}
    assert done.status == 1 and findings(done.results)["noisy:spread_loss"] == ["value"]
    assert "SyntaxError" in reasons["broken"] and "not_installed" in reasons["failing"]
    assert "exit status 0" in reasons["exiting"] and "time limit" in reasons["spinning"]
    assert "limit" in reasons["greedy"] and "script" in reasons["training"]
    assert not (tmp_path / "trained").exists() and not (tmp_path / "saved").exists()
    totals = ElementTree.parse(tmp_path / "r.xml").getroot().attrib
    assert totals["failures"] == "1" and int(totals["skipped"]) >= 28
    assert "from noisy import spread_loss" in re.sub("<.*?>", "", (tmp_path / "r.html").read_text())


def test_a_command_gives_shapes_ranges_and_options(tmp_path):
    code = """
def my_loss(a, b, safe=True):
    assert (b.sum(1) < 100).all()
    return (a.sum((1, 2)) / (b.sum(1) + safe)).sum()
"""
    calls = "my_loss(torch.randn(2, 3, 4), (torch.arange(10.0) % 2).view(2, 5), safe=False)"
    calls += "\nmy_loss(torch.randn(2, 3, 4), torch.arange(10).view(2, 5))"
    write(tmp_path / "objective.py", code)
    write(tmp_path / "run.py", f"import torch\nfrom objective import my_loss\n{calls}")
    report = api.scan(
        "objective",
        command=[sys.executable, "run.py"],
        write="specs",
        folder=tmp_path,
        timeout=1,
        jobs=1,
    )
    written = (tmp_path / "specs/objective_claims.py").read_text()
    assert "def my_loss_2(" in written and "b: Tensor[Fin[" in written
    found = report["objective:my_loss", "value"]
    assert found.verdict == "refuted"
    assert found.signature.startswith(
        "my_loss(a: [k, n, m] real, b: [k, d] 0.0 or 1.0, safe=False)"
    )


def test_since_follows_a_helper_and_leaves_the_repository_alone(tmp_path):
    def git(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *identity, *args], cwd=tmp_path)

    write(tmp_path / "src/pkg/__init__.py", "")
    helper = write(tmp_path / "src/pkg/_parts.py", "def _total(x):\n    return x.sum()\n")
    uses = "from pkg._parts import _total\ndef total_loss(z):\n    return _total(z)\n"
    write(tmp_path / "src/pkg/losses.py", uses + SQUARE)
    git("init", "-q"), git("add", "."), git("commit", "-qm", "first")
    assert api.diff(since="HEAD", folder=tmp_path).status == 0
    helper.write_text("def _total(x):\n    return x.mean()\n")
    before = git("status", "--porcelain", "--ignored"), (tmp_path / ".git/index").read_bytes()
    done = symcheck("diff", "--since", "HEAD", "--json", "-j1", cwd=tmp_path)
    assert findings(done.results) == {"pkg.losses:total_loss": ["value", "gradient"]}
    assert (tmp_path / ".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain", "--ignored") == before[0]
    with pytest.raises(api.WrongCall, match="no revision"):
        api.diff(since="--nowhere", folder=tmp_path)


@pytest.mark.parametrize("args", [["scan"], ["scan", "--", "no-such-program"], ["diff", "a.py"]])
def test_a_wrong_call_has_status_2(tmp_path, args):
    write(tmp_path / "a.py", SQUARE * ("--" in args))
    done = symcheck(args[0], "--json", *args[1:], cwd=tmp_path)
    assert done.status == done.json["status"] == 2


def test_init_offers_a_scan(tmp_path):
    write(tmp_path / "model.py", SQUARE)
    assert "symcheck scan --write specs" in symcheck("init", cwd=tmp_path).out
