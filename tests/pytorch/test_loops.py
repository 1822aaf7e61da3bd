"""Loops over a size: their models against eager runs, and the verdicts on claims about them."""

import inspect
from functools import wraps
from pathlib import Path

import pytest

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

from tests.support import cases, programs  # noqa: E402
from tests.support.tracing import Traced, agree, functions_in, summarised  # noqa: E402

DATA = Path(__file__).parent / "data" / "loops"
MODELLED = functions_in(DATA / "modelled.py")
UNMODELLED = functions_in(DATA / "unmodelled.py")
SEEDS = range(2)  # benchmarks/generated.py runs many more
LENGTHS = (0, 1, 7, 8)
# Squared, the first is slow, the second hands NaN to a backward pass, and the third reads past the
# end of an empty tensor for a gradient that has no entries.
IN_VALUE_ALONE = ("tiled_softmax", "with_a_logarithm", "whole_blocks")
ALWAYS_RUN = ("late_steps_in_reverse", "repeated_numbers")


# benchmarks/generated.py runs them all
@pytest.mark.parametrize("name", dict.fromkeys([*list(MODELLED)[::2], *ALWAYS_RUN]))
def test_a_loop_is_modelled_for_every_size(name):
    is_whole = name not in IN_VALUE_ALONE
    traced = Traced(squared(MODELLED[name]) if is_whole else MODELLED[name], gradient=is_whole)
    assert traced.gaps == []
    for given, got, expected in traced.runs(LENGTHS):
        assert agree(got, expected), (given, got, expected)


@pytest.mark.parametrize("name", UNMODELLED)
def test_what_a_general_step_would_miss_is_never_guessed(name):
    for given, got, expected in Traced(squared(UNMODELLED[name]), gradient=True).runs(LENGTHS):
        assert got == "unknown" or agree(got, expected), (given, got, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_loop_matches_eager_runs(seed, tmp_path):
    file = programs.write(tmp_path / f"loop{seed}.py", programs.with_a_loop, [seed])
    (function,) = functions_in(file).values()
    for given, got, expected in Traced(squared(function), gradient=True).runs(LENGTHS):
        assert agree(got, expected), (inspect.getsource(function), given, got, expected)


def squared(function):
    """Its gradient holds the function's value and its gradient, so one trace tests both."""
    summary = summarised(function)
    return wraps(function)(lambda *args: (summary(*args) + args[0].sum()) ** 2)


@cases.of("loops")
def test_a_labelled_claim_is_settled(case):
    cases.check(case)


def test_each_step_draws_anew():
    assert cases.check(("usual_loops", "each_step_draws_the_same")).verdict == "refuted"


BREAKING = """
def f(x):
    total = 0
    for i, entry in enumerate(x):
        if i == {stop}:
            break
        total = total + entry
    return total
"""


def test_a_loop_that_is_not_modelled_is_unknown_and_says_why(check):
    params = "x: Tensor[Real, n]"
    result = check(BREAKING.format(stop=10**7), params, "assert f(x) == x.sum()", timeout=1)
    assert result.verdict == "unknown"
    assert "`break`, in a loop over a size, is not supported" in result.reason
    assert "losses.py:9" in result.reason


def test_a_loop_that_is_not_modelled_is_still_refuted(check):
    result = check(BREAKING.format(stop=2), "x: Tensor[Real, n]", "assert f(x) == x.sum()")
    assert result.verdict == "refuted"
    assert result.counterexample.sizes == {"n": 3}


LEARNING = """
def f(r):
    p = r.detach().clone().requires_grad_()
    h, kept = {}, []
    for t in range(len(r)):
        {}
    {}
    return r.sum() * 0
"""


@pytest.mark.parametrize(
    ("start", "step", "end", "is_modelled"),
    [
        ("p.sum()", "h = h.detach() if t == 5000 else h + p[t]", "h.backward()", False),
        ("p.sum()", "h = h.detach() if r[t] > 1e4 else h * 2", "assert h.requires_grad", False),
        ("p.sum()", "assert h.requires_grad; h = h.detach() if t == 5000 else h * 2", "", False),
        ("0", "kept.append(p[t].detach() if t > 5000 else p[t])", "kept[-1].backward()", False),
        ("r.sum()", "h = h + (p[t] if r[t] < 1e4 else 1)", "h.backward()", False),
        ("r.sum()", "h = h + p[t]", "assert h.requires_grad; h.backward()", True),
        ("0", "h = h + p[t] * (2 if r[t] > 0 else 3)", "h.backward()", True),
        ("p.sum()", "assert h.requires_grad; h = h * 2", "", True),
    ],
)
def test_only_some_steps_may_pass_a_gradient_on(tmp_path, start, step, end, is_modelled):
    (file := tmp_path / f"{tmp_path.name}.py").write_text(LEARNING.format(start, step, end))
    assert (Traced(functions_in(file)["f"], gradient=False).gaps == []) is is_modelled


def test_the_code_is_as_it_was_afterwards():
    function = MODELLED["horner"]
    code = function.__code__
    assert Traced(function, False).gaps == []
    assert function.__code__ is code


def test_a_loop_runs_over_the_weights_of_a_module(check):
    code = """
    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.cell = torch.nn.Linear(2, 2)

        def forward(self, x):
            return torch.stack([self.cell(row) for row in x]) - self.cell(x)
    """
    given, result = "x: Tensor[Real, n + 1, 2]", "Tensor[Real, n, 2]"
    found = check(
        code, "x: Tensor[Real, n, 2]", "assert (f(x) == 0).all()", given=given, result=result
    )
    assert found.verdict == "proved"
