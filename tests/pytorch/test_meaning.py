"""What a traced definition means, on true claims."""

from fractions import Fraction

import pytest

from symcheck.tensor.symbolic.constants import meaning_of_float

VECTOR = "x: Tensor[Real, n]"
SQUARE = "x: Tensor[Real, n + 1, n + 1]"
OFF_DIAGONAL = "f(x) == sum(x[i, j] for i in range(n + 1) for j in range(n + 1) if i != j)"

PROVED = {
    "a scripted function": (
        "@torch.jit.script\ndef f(x): return x.sum()",
        VECTOR,
        "f(x) == x.sum()",
    ),
    "inference mode": (
        "@torch.inference_mode()\ndef f(x): return x[None].square().flatten().sum()",
        VECTOR,
        "f(x) == x @ x",
    ),
    "a cast between floats": ("def f(x): return x.float().sum()", VECTOR, "f(x) == x.sum()"),
    "a float32 constant": ("def f(x): return torch.tensor(0.1) * 3", VECTOR, "f(x) == 0.3"),
    "a global constant": (
        "W = torch.tensor([0.1, 0.2])\ndef f(x): return W.sum()",
        VECTOR,
        "f(x) == 0.3",
    ),
    "a size under math": ("def f(x): return math.sqrt(len(x))", VECTOR, "f(x) == sqrt(n)"),
    "a test for an int": ("def f(x): return isinstance(x.size(0), int)", VECTOR, "f(x) == 1"),
    "a scalar parameter": (
        "def f(x, t): return x.sum() * t",
        f"{VECTOR}, t: Real",
        "f(x, t) == t * x.sum()",
    ),
    "a size as a parameter": (
        "def f(x, n): return n - len(x)",
        f"{VECTOR}, n: int",
        "f(x, n) == 0",
    ),
    "an infinity that is absorbed": (
        "def f(x): return x.masked_fill(x > 0, -math.inf).exp().sum()",
        VECTOR,
        "f(x) == sum(exp(v) for v in x if v <= 0)",
    ),
    "a NaN that is not selected": (
        "def f(x): return x.log()[x > 0].sum()",
        VECTOR,
        "f(x) == sum(log(v) for v in x if v > 0)",
    ),
    "a gradient where the value is undefined": (
        "def f(x): return x.sum() + math.inf",
        VECTOR,
        '(grad(f, "x")(x) == 1).all()',
    ),
    "no gradient": ("def f(x): return x.detach().sum()", VECTOR, '(grad(f, "x")(x) == 0).all()'),
    "the off-diagonal by a mask": (
        "def f(x): return x[~torch.eye(len(x), dtype=torch.bool)].sum()",
        SQUARE,
        OFF_DIAGONAL,
    ),
    "the off-diagonal by a view": (
        "def f(x):\n    n = len(x)\n    return x.flatten()[:-1].view(n - 1, n + 1)[:, 1:].sum()",
        SQUARE,
        OFF_DIAGONAL,
    ),
}


@pytest.mark.parametrize("name", PROVED)
def test_true_claim_is_proved(check, name):
    code, params, claim = PROVED[name]
    result = check(code, params, f"assert {claim}")
    assert result.verdict == "proved", result.reason


def test_a_function_gets_its_keywords(check):
    code = "def f(x, scale=1.0): return x.sum() * scale"
    result = check(code, VECTOR, "assert f(x) == x.sum() / 3", options=", scale=1 / 3")
    assert result.verdict == "proved"


def test_several_results(check):
    code = "def f(x): return x.sum(), x > 0"
    claim = "total, signs = f(x); assert total == x.sum() and (signs == (x > 0)).all()"
    assert check(code, VECTOR, claim, result="tuple[Real, Tensor[bool, n]]").verdict == "proved"


def test_a_loop_over_a_literal_size_is_unrolled(check):
    code = "def f(x): return sum(row for row in x)"
    given = "x: Tensor[Real, 7]"
    assert check(code, VECTOR, "assert f(x) == x.sum()", given=given).verdict == "proved"


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        (0.1, Fraction(1, 10)),
        (1e-12, Fraction(1, 10**12)),
        (0.333333333333, Fraction(333333333333, 10**12)),
        (1 / 3, Fraction(1, 3)),
        (-2 / 7, Fraction(-2, 7)),
        (1 - 0.9, Fraction(1, 10)),
        (1 / 0.07, Fraction(100, 7)),
    ],
)
def test_the_meaning_of_a_float(value, meaning):
    assert meaning_of_float(value) == meaning
