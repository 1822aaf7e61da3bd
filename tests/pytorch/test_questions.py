"""`defined`, `accepts`, and a gradient `along` a direction."""

import pytest

from symcheck import api

pytest.importorskip("torch")

CODE = """
import torch


def ratio(x, y):
    if len(x) < 2:
        raise ValueError("too few")
    assert (y >= 0).all()
    return (x / y).sum() + x[2]


def rows(x):
    return x * 2


def mixed(x):
    return x.flip(0) * 2
"""
SPEC = """
from symcheck import Real, Tensor, accepts, assume, defined, finite, grad, refuted, sizes
from symcheck import theorem, traced

n, = sizes("n")


@traced("code_under_test:ratio")
def ratio(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@traced("code_under_test:rows")
def rows(x: Tensor[Real, n], v: Tensor[Real, n]) -> Tensor[Real, n]: ...


@traced("code_under_test:mixed")
def mixed(x: Tensor[Real, n], v: Tensor[Real, n]) -> Tensor[Real, n]: ...


@theorem(exact=True)
def what_it_accepts(x: Tensor[Real, n], y: Tensor[Real, n]):
    assert accepts(ratio)(x, y) == (n >= 2 and (y >= 0).all())


@theorem(exact=True)
def where_it_is_defined(x: Tensor[Real, n], y: Tensor[Real, n]):
    assert defined(ratio)(x, y) == (n >= 3 and (y > 0).all())


@theorem(exact=True)
def a_defined_call_is_finite(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(h=defined(ratio)(x, y))
    assert finite(ratio(x, y)) and defined(grad(ratio, "y"))(x, y)


@refuted
def an_accepted_call_is_defined(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(h=accepts(ratio)(x, y))
    assert defined(ratio)(x, y)


@theorem(exact=True)
def the_direction_weighs_the_entries(x: Tensor[Real, n], v: Tensor[Real, n]):
    assert (grad(rows, "x", along="v")(x, v) == 2 * v).all()


@refuted
def a_flip_does_not_show(x: Tensor[Real, n], v: Tensor[Real, n]):
    assert (grad(rows, "x", along="v")(x, v) == grad(mixed, "x", along="v")(x, v)).all()
"""


def test_claims_about_failures_and_directions_come_out_as_declared(tmp_path):
    (tmp_path / "code_under_test.py").write_text(CODE)
    (tmp_path / "claims.py").write_text(SPEC)
    report = api.prove("claims.py", folder=tmp_path, jobs=1, cache=False)
    assert report.ok and len(report.results) == 6, report


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('grad(defined(ratio), "x")', "`defined` goes around the other forms"),
        ('grad(rows, "x", along="x")', "`along` names another parameter"),
        ('grad(ratio, "x", along="y")', "`along` names another parameter"),
    ],
)
def test_a_misuse_is_an_error(tmp_path, call, message):
    claim = f"\n\n@theorem\ndef wrong(x: Tensor[Real, n]):\n    assert finite({call}(x, x))\n"
    (tmp_path / "claims.py").write_text(SPEC + claim)
    [result] = api.prove("claims.py::wrong", folder=tmp_path, cache=False)
    assert result.verdict == "error" and message in result.reason
