"""No eager run leaves its bounds. `python -m benchmarks.floats` runs these checks for longer."""

import random
import re
from contextlib import suppress

import pytest

torch = pytest.importorskip("torch")

from symcheck.tensor.floats.analysis import Effort  # noqa: E402
from symcheck.tensor.floats.lemmas import Unproved  # noqa: E402
from symcheck.tensor.floats.rules import RULES  # noqa: E402
from tests.floats import bugs, harness, programs  # noqa: E402

# Each shares its rule with a primitive that is run, or is made by autograd's own checks alone.
ALIASES = {"_index_put_impl", "_is_all_true", "_is_any_true", "lift_fresh_copy", "unsafe_split"}
ALIASES |= {"norm", "new_empty_strided", "alias", "_unsafe_view"}
HAS_BACKWARD = re.compile(
    r"^F\.|^x\.(abs|sigmoid|tanh|logit|relu|\w*softmax)\(\d*\)$|cdist|^\(x.T|^x\[None"
)


def test_every_rule_agrees_with_eager_runs():
    rng, used = random.Random(0), set()
    for text in programs.EXPRESSIONS:
        for gradient in (False, True) if HAS_BACKWARD.search(text) else (False,):
            settings = {"gradient": gradient, "most": (3, 20), "effort": Effort(rng.random() < 0.6)}
            for dtype in (rng.choice(programs.DTYPES), "float32"):  # some kernels lack half types
                with suppress(Unproved):
                    problem = programs.problem(text, rng, dtype=dtype, **settings)
                    used |= harness.check(problem, runs=2).primitives
                    break
    assert set(RULES) - used <= ALIASES


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("text", programs.listed(programs.FUNCTIONS)[::6])
def test_a_function_on_every_number_of_a_half_type(text, dtype):
    assert harness.check_every_value(text, dtype, width=1024) == 2**16


@pytest.mark.parametrize("text", ["x.rsqrt()", "x**-0.5"])
def test_a_root_is_rounded_twice_where_entries_lie_apart(text):
    assert harness.check_every_value(text, "bfloat16", width=256, is_spaced=True) == 2**16


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_program_stays_in_its_bounds(seed):
    programs.check_drawn(seed, runs=6)  # it asserts on every run


@pytest.mark.parametrize("bug", bugs.BUGS, ids=lambda bug: bug.function)
def test_a_planted_bug_is_caught(bug):
    assert bugs.is_caught(bug)


def test_products_too_small_for_float16_may_add_up_to_its_least_number():
    ranges = dict.fromkeys("xyvw", (-1e-4, 1e-4))
    problem = harness.Problem("(v @ v).expand(n, d)", "float16", ranges, most=(3, 3))
    assert harness.check(problem, runs=20).bounds.value.has(2**-24)


def test_a_spread_may_be_too_small_for_its_square():
    ranges = dict.fromkeys("xyvw", (-1e-30, 1e-30))
    problem = harness.Problem("x.std(0).expand(n, d)", "float32", ranges, most=(3, 3))
    assert harness.check(problem, runs=20).bounds.value.has(1e-31)
