"""An answer about PyTorch code gives the cause, the user's line and the next step."""

import sys
from pathlib import Path

import pytest

from symcheck import decide
from symcheck.decide.evaluating import NoValue
from symcheck.language import Loader
from symcheck.report import text
from tests.support.claims import claims_in

pytest.importorskip("torch")

CODE = """\
import torch.nn.functional as F


def distance(a):
    root = a.square().sum().sqrt()
    return root + 1


def ratio(a):
    return 1 / a.abs().sum()


def soft(a):
    return F.softplus(a).sum()


def noisy(a):
    return F.dropout(a).view(3).sum()


def lonely(a):
    import torch.distributed as dist

    if dist.get_rank():
        dist.barrier()
    return a.sum()
"""
SPEC = """\
from symcheck import *

@traced("answered:distance")
def distance(a: Tensor[Real, 1]) -> Real: ...
@traced("answered:ratio")
def ratio(a: Tensor[Real, 1]) -> Real: ...
@traced("answered:soft")
def soft(a: Tensor[Real, 1]) -> Real: ...
@traced("answered:noisy")
def noisy(a: Tensor[Real, 1]) -> Real: ...
@traced("answered:lonely")
def lonely(a: Tensor[Real, 1]) -> Real: ...
@traced("answered:ration")
def misspelt(a: Tensor[Real, 1]) -> Real: ...
@traced("nowhere:ratio")
def lost(a: Tensor[Real, 1]) -> Real: ...

@theorem
def gradient(a: Tensor[Real, 1]): assert finite(grad(distance, "a")(a))
@theorem
def value(a: Tensor[Real, 1]): assert finite(ratio(a))
@theorem
def threshold(a: Tensor[Real, 1]):
    assume(h=a[0] > 20)
    assert soft(a) == log(1 + exp(a[0]))
@theorem
def raises(a: Tensor[Real, 1]): assert finite(noisy(a))
@theorem
def ranks(a: Tensor[Real, 2, 1]): assert finite(on_ranks(lonely, 2)(a))
@theorem
def name(a: Tensor[Real, 1]): assert finite(misspelt(a))
@theorem
def module(a: Tensor[Real, 1]): assert finite(lost(a))
"""
EXPECTED = {
    "gradient": [
        "answered.py:5: in distance, the gradient of `sqrt` gives NaN or an infinity",
        "root = a.square().sum().sqrt()",
    ],
    "value": ["answered.py:10: in ratio, `div` gives NaN or an infinity"],
    "threshold": ["`softplus` is linear above its `threshold`", "answered.py:14", "allow for"],
    "raises": ["answered.py:18", "return F.dropout(a).view(3).sum()"],
    "ranks": ["answered.py:25: in lonely, ", "rank 1 waits in `barrier`"],
    "name": ["did you mean `ratio`?"],
    "module": ["It is looked for beside the spec"],
}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    (folder / "answered.py").write_text(CODE)
    (folder / "spec.py").write_text(SPEC)
    return claims_in(folder / "spec.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_answer_says(claims, name):
    timeout = 1 if name == "threshold" else 30  # it is `unknown`, and uses all its time
    result = decide.check(claims[name], timeout=timeout, suggests=False)
    answer = "\n".join(text.details(result))
    assert [part for part in EXPECTED[name] if part not in answer] == [], answer


def test_eval_names_the_line_that_has_no_value(claims):
    loader = Loader()
    spec = loader.load(Path(claims["value"].place.file))
    with pytest.raises(NoValue, match=r"\(at .*answered.py:10\)"):
        decide.evaluate(*loader.expression("ratio(zeros(1))", [spec]))


def test_a_regression_test_shows_no_helper_in_its_traceback(claims, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    source = decide.check(claims["value"], timeout=30, suggests=False).counterexample.test
    names = {"__file__": claims["value"].place.file, "__name__": __name__}
    exec(source, names)
    with pytest.raises(AssertionError) as failure:
        names["test_value"]()
    assert [entry.name for entry in failure.traceback.filter(failure)][1:] == ["test_value"]
