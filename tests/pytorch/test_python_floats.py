"""Where Python's rounding decides an integer or a branch, a model follows it or is left open."""

import contextlib
import math
import os
import random

import pytest

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

from symcheck import exact  # noqa: E402
from symcheck.pytorch.tracing.functions.standins import _MATH  # noqa: E402
from tests.pytorch.test_operations import modelled, traced  # noqa: E402

SIZES = (1, 2, 5, 22, 38, 54, 108, 746)
DECISIONS = [
    "int(exp(log(n)))",
    "ceil(exp(log(n + 3)) - 3)",
    "exp(log(n)) >= n",
    "int(tanh(n))",
    "int(1 - 0.5**n)",
    "int(1 - 1 / n**8)",
    "int(cos(1 / n**4))",
    "ceil(n * exp(-n))",
    "sqrt(4 * n**2 * 10**12 + 1) > 2 * n * 10**6",
    "n + 2.0**-60 > n",
    "n + 1e17 - 1e17 > 0.5",
    "log(1 + 1 / n**8) > 0",
    "exp(n / 20) + 0.5 - exp(n / 20) > 0.25",
]
LEAVES = ("n", "n", "n**8", "1", "3", "0.5", "0.1", "0.29", "2.0**-60", "1e17")
STEPS = ("({} + {})", "({} - {})", "({} * {})", "({} / {})", "max({}, {})")
STEPS += ("(({0} + {1}) - {1})", "(({0} / {1}) * {1})", "sqrt({0})", "log({0})", "exp(-{0})")
QUESTIONS = ("int({0})", "ceil({0})", "round({0})", "{0} > {1}", "{0} + {1} > {1}", "{0} // 1 > 2")
PROGRAMS = int(os.environ.get("SYMCHECK_PYTHON_FLOATS", 40))


def drawn(seed):
    generator = random.Random(seed)

    def value(depth):
        if not depth:
            return generator.choice(LEAVES)
        return generator.choice(STEPS).format(value(depth - 1), value(generator.randrange(depth)))

    return generator.choice(QUESTIONS).format(value(2), value(1))


def compared(expression):
    """At how many sizes the model has a value. That must be Python's."""

    def function(x):
        n = x.shape[0] + 1
        stand_ins = {"int": math.trunc} | (_MATH if isinstance(n, torch.SymInt) else {})
        return x.new_zeros(()) + eval(expression, vars(math) | stand_ins | {"n": n})

    definition, count = traced(function, ["x"], None), 0
    for n in SIZES:
        with contextlib.suppress(exact.Undecided, ArithmeticError, ValueError):
            expected = function(torch.zeros(n - 1, 0, dtype=torch.float64)).item()
            got = modelled(definition, (n - 1, 0), [exact.Tensor((n - 1, 0), [])])
            assert got in (None, [expected]), (expression, n)
            count += got is not None
    return count


@pytest.mark.parametrize("expression", DECISIONS)
def test_a_decision_at_an_edge_is_pythons_or_left_open(expression):
    assert compared(expression) < len(SIZES)


@pytest.mark.parametrize(
    "expression", ["int(n * 0.75)", "int(sqrt(n * n))", "int(n / 3)", "1 - 1 / n < 1", "log(n) < 2"]
)
def test_a_decision_that_rounding_cannot_change_is_modelled(expression):
    assert compared(expression) == len(SIZES)


def test_random_decisions_are_pythons_or_left_open():
    assert sum(compared(drawn(seed)) for seed in range(PROGRAMS)) > 2 * PROGRAMS


@pytest.mark.parametrize(
    ("factor", "expected"), [("0.1 + 0.9 * math.exp(-31)", "unknown"), ("1 - 0.9", "refuted")]
)
def test_a_strict_comparison_must_fail_as_it_is_computed(check, factor, expected):
    code, claim = f"def f(x): return x * ({factor})", "assert not 0.5 < x < 2 or f(x) > 0.1 * x"
    found = check(code, "x: float", claim, timeout=1)
    assert found.verdict == expected


CARRYING = """
def f(x):
    k, total = 1.0, 0.0
    for t in x:
        {}
    return x.sum() * 0 + ({})
"""


@pytest.mark.parametrize(
    ("step", "result", "is_proved"),
    [
        ("k *= 0.5; total += k == 0", "total", False),
        ("k *= 0.01", "0 if k else 1", False),
        ("k += k; total += math.isinf(k)", "total", False),
        ("k *= 2", "k == math.inf", False),
        ("k *= 0.5; total += 0 / k", "total", False),
        ("k *= 0.5", "0 / k", False),
        ("pass", "0 if 0.5 ** len(x) else 1", False),
        ("k += 1.0", "k != len(x) + 1", True),
    ],
)
def test_a_float_that_a_loop_carries_may_leave_its_range(check, step, result, is_proved):
    code, seconds = CARRYING.format(step, result), 10 if is_proved else 1
    found = check(code, "x: Tensor[Real, n]", "assert f(x) == 0", timeout=seconds)
    assert (found.verdict == "proved") == is_proved


@pytest.mark.parametrize(
    ("share", "least", "is_proved"), [(0.1, 100, False), (0.1, 101, True), (0.125, 125, True)]
)
def test_an_item_of_a_constant_is_rounded(check, share, least, is_proved):
    code = f"def f(i): return 1.0 if i / 1000 >= torch.tensor({share}).item() else 0.0"
    found = check(code, "i: int", f"assert i < {least} or f(i) == 1", timeout=2)
    assert (found.verdict == "proved") == is_proved
