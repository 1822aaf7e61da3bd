"""Random programs on counts, in which float32 lands beside an integer that the reals hit."""

import math
import random
from fractions import Fraction

import pytest

VECTOR = "x: Tensor[Real, n]"
LONGEST = 400

# Of `c`, a count times a factor, and a whole number `k`: the code, and its value over the reals.
STEPS = {
    "c.long()": lambda c, k: math.floor(c),
    "c.ceil()": lambda c, k: math.ceil(c),
    "c // 1": lambda c, k: math.floor(c),
    "torch.div(c, 1, rounding_mode='trunc')": lambda c, k: math.floor(c),
    "torch.div(c, 1, rounding_mode='floor')": lambda c, k: math.floor(c),
    "(c % 1 > 0.5).long()": lambda c, k: c % 1 > 0.5,
    "(c.fmod(1) > 0.5).long()": lambda c, k: c % 1 > 0.5,
    "torch.zeros((), dtype=torch.long).copy_(c)": lambda c, k: math.floor(c),
    "torch.zeros((), dtype=torch.int32).fill_(c)": lambda c, k: math.floor(c),
    "(c >= k).long()": lambda c, k: c >= k,
    "(c > k).long()": lambda c, k: c > k,
    "(c == k).long()": lambda c, k: c == k,
    "(c - k >= 0).long()": lambda c, k: c >= k,
}


@pytest.mark.parametrize("step", STEPS)
def test_what_float32_moves_is_not_proved_to_be_exact(torch, check, step):
    rng = random.Random(step)
    while True:
        factor, n = Fraction(rng.randrange(1, 100), 100), rng.randrange(20, LONGEST, 20)
        k = round(factor * n)
        code = (
            f"def f(x):\n    c, k = torch.tensor(len(x)) * {float(factor)}, {k}\n    return {step}"
        )
        scope, exact = {"torch": torch}, int(STEPS[step](factor * n, k))
        exec(code, scope)
        if scope["f"](torch.zeros(n)) != exact:
            break
    claim = f"assume(n == {n}); assert abs(f(x) - {exact}) <= {{}}"
    assert check(code, VECTOR, claim.format(1)).verdict == "proved"
    assert check(code, VECTOR, claim.format(0), timeout=0.5).verdict != "proved"


@pytest.mark.parametrize(
    ("mask", "exact"),
    [
        ("torch.tensor(len(x)) / 10 <= 0.3", "n <= 3"),
        ("torch.tensor(len(x)) * 0.3 > 0", "n > 0"),
        ("torch.tensor(len(x)) * 0.75 >= 3", "n >= 4"),
    ],
)
def test_a_comparison_that_rounding_cannot_move_is_exact(check, mask, exact):
    code = f"def f(x): return ({mask}).long()"
    assert check(code, VECTOR, f"assert f(x) == (1 if {exact} else 0)").verdict == "proved"


def test_a_size_just_past_the_end_of_a_long_table_is_tried(check):
    code = "def f(x): return (x + torch.zeros(8192)[: len(x)]).sum()"
    assert check(code, VECTOR, "assert f(x) == x.sum()").counterexample.sizes == {"n": 8193}


def test_a_size_may_be_the_key_of_a_dict(check):
    code = "def f(x): return x.sum() * {3: 2}.get(len(x), 1)"
    assert check(code, VECTOR, "assume(n <= 2); assert f(x) == x.sum()").verdict == "proved"
    assert check(code, VECTOR, "assume(n == 3); assert f(x) == 2 * x.sum()").verdict == "proved"


def test_a_draw_that_no_seed_gives_is_named_as_the_cause(check):
    code = "def f(x): return torch.randn((), dtype=x.dtype)"
    result = check(code, VECTOR, "assert f(x) < 50", timeout=1)
    assert result.verdict == "unknown"
    assert "none of the seeds" in result.reason


def test_a_row_may_be_picked_by_an_argument(check):
    code, params = "def f(x, k): return x[k].sum()", "x: Tensor[Real, n, d], k: Fin[n]"
    assert check(code, params, "assert f(x, k) == x[k].sum()").verdict == "proved"


def test_a_failure_for_a_tensor_alone_names_that_form(check):
    result = check("def f(k): return int(k in {3})", "k: Nat", "assert f(3) == 1", result="int")
    assert result.counterexample.form == "float64 with k of f as a tensor"


@pytest.mark.parametrize(
    "whole",
    [
        "x.clamp(max=10 - 1e-12).floor()",
        "x.clamp(max=math.nextafter(10, 0)).long()",
        "(x.clamp(max=100) * (1 - 0.9)).floor()",
        "x.minimum(torch.tensor(10 - 3e-13, dtype=x.dtype)) // 1",
        "(x.clamp(max=10 - 3e-13) >= 10) * 10",
    ],
)
def test_a_constant_just_below_an_integer_is_not_that_integer(check, whole):
    code, claim = f"def f(x): return {whole}", "assume(x >= 100); assert f(x) == 10"
    assert check(code, "x: Tensor[Real]", claim, timeout=0.5).verdict != "proved"


def test_a_power_of_ten_off_an_integer_is_meant(check):
    code = "def f(x): return x.clamp(max=10 - 1e-12).floor()"
    assert check(code, "x: Tensor[Real]", "assert f(x) <= 9").verdict == "proved"


def test_a_counter_may_be_compared_as_a_share(check):
    code = "def f(k: int): return min(1.0, k / 1000)"
    assert check(code, "k: Nat", "assert 0 <= f(k) <= 1").verdict == "proved"


@pytest.mark.parametrize(
    ("bounds", "is_exact"),
    [
        ("0, len(x) * 0.001, 0.001", False),
        ("0, len(x) / 100, 0.01", False),
        ("0, 1, 1 / len(x)", False),
        ("0, len(x) / 2, 0.5", True),
        ("0.5, len(x)", True),
        ("float(len(x))", True),
    ],
)
def test_arange_counts_its_entries_in_floats(check, bounds, is_exact):
    code, claim = f"def f(x): return len(torch.arange({bounds}))", "assume(n > 0); assert f(x) == n"
    assert (
        check(code, VECTOR, claim, timeout=5 if is_exact else 0.5).verdict == "proved"
    ) is is_exact


def test_a_row_may_be_picked_by_its_score(check):
    code, claim = "def f(x): return x[x.sum(1).argmax()].sum()", "assert f(x) == x.sum(1).max()"
    given = "x: Tensor[Real, n + 1, d]"
    assert check(code, "x: Tensor[Real, n, d]", claim, given=given).verdict == "proved"


def test_a_missing_operation_that_sets_a_length_is_named(check):
    code = "def f(x): return (torch.range(0, len(x) - 1, dtype=x.dtype) * x).sum()"
    result = check(code, VECTOR, "assume(n > 0); assert f(x) == f(x)", timeout=0.5)
    assert "the operation `range` is not supported" in result.reason


def test_a_write_that_broadcasts_too_far_may_fit_an_axis_of_one(check):
    code = "def f(x): return x[:, None].clone().add_(x[None]).sum()"
    result = check(code, VECTOR, "assume(n > 0); assert not defined(f)(x)")
    assert result.counterexample.sizes == {"n": 1}


@pytest.mark.parametrize(("use", "is_proved"), [("view(-1)", False), ("reshape(-1)", True)])
def test_the_layout_of_a_convolution_with_channels_last_is_open(check, use, is_proved):
    clip, weight = "x[None].permute(0, 4, 1, 2, 3)", "x.new_ones(2, 2, 1, 2, 2)"
    code = f"def f(x): return F.conv3d({clip}, {weight}).{use}.square().sum()"
    params, given = "x: Tensor[Real, n, 3, 3, 2]", "x: Tensor[Real, n + 2, 3, 3, 2]"
    result = check(code, params, "assert f(x) >= 0", given=given, timeout=5 if is_proved else 0.5)
    assert (result.verdict == "proved") is is_proved
