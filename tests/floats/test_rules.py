"""No eager run leaves its bounds. `python -m benchmarks.floats` runs these checks for longer."""

import math
import random
import re
from contextlib import suppress

import pytest

torch = pytest.importorskip("torch")

from symcheck.tensor.floats.analysis import Effort  # noqa: E402
from symcheck.tensor.floats.claims.lemmas import Unproved  # noqa: E402
from symcheck.tensor.floats.rules import RULES  # noqa: E402
from tests.floats import bugs, harness, programs  # noqa: E402

# Each shares its rule with a primitive that is run, or is made by autograd's own checks alone.
ALIASES = {"_index_put_impl", "_is_all_true", "_is_any_true", "lift_fresh_copy", "unsafe_split"}
ALIASES |= {"norm", "new_empty_strided", "alias", "_unsafe_view"}
HAS_BACKWARD = re.compile(
    r"^F\.|^x\.(abs|sigmoid|tanh|logit|relu|\w*softmax)\(\d*\)$|"
    r"cdist|for row|unfold|^\(x.T|^x\[None"
)


def test_every_rule_agrees_with_eager_runs():
    rng, used = random.Random(0), set()
    for text in programs.EXPRESSIONS:
        for gradient in (False, True) if HAS_BACKWARD.search(text) else (False,):
            settings = {"gradient": gradient, "most": (3, 20), "effort": Effort(rng.random() < 0.6)}
            for dtype in (rng.choice(programs.DTYPES), "float32"):  # some kernels lack half types
                with suppress(Unproved):
                    problem = programs.problem(text, rng, dtype, **settings)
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
    programs.check_drawn(seed, ranges=1, runs=6)  # it asserts on every run


@pytest.mark.parametrize("bug", bugs.BUGS, ids=lambda bug: bug.function)
def test_a_planted_bug_is_caught(bug):
    assert bugs.is_caught(bug)


# A program, its type, the range of its entries, and a number that eager PyTorch can give.
EDGES = [
    ("v @ v", "float16", (-1e-4, 1e-4), 2**-24),
    ("x.std(0)", "float32", (-1e-30, 1e-30), 1e-31),
    ("x.std(0)", "float32", (-1e30, 1e30), 1e30),
    ("F.layer_norm(x, (d,))", "float32", (4e19, 4.1e19), math.nan),
    ("z = v.expand(n, d).contiguous().sigmoid(); z - z[0]", "float32", (-3, 0), 2**-27),
    ("z = v.expand(n, d).contiguous() @ w; z - z[0]", "float32", (-3, 3), 2**-20),
    ("x.half().mul_(y * 1e-13)", "float32", (5e4, 6e4), 5 * 2**-14),
    ("x * ((1 + v[0].item()) - 1) * 1e30", "float32", (1e-20, 2e-20), 0),
    ("x * (math.sqrt(1e17 + n / 3) ** 2 - 1e17)", "float32", (1, 1), 0),
    ("x = x.sqrt().max().expand(n, d); x if x.sum() > 0 else y", "float32", (1, 4), 2),
]


@pytest.mark.parametrize(("text", "dtype", "ends", "number"), EDGES)
def test_an_edge_of_a_kernel(text, dtype, ends, number):
    problem = harness.Problem(text, dtype, dict.fromkeys("xyvw", ends), most=(3, 37))
    assert harness.check(problem, runs=20).bounds.value.has(number)


@pytest.mark.parametrize(
    ("text", "gradient"),
    [
        ("F.max_pool2d(x[None, :1], 2, 1, 1, 2)[0, 0, 0]", False),
        ("F.group_norm(x[None, None].permute(0, 3, 1, 2), 1)[0, :, 0].T", False),
        ("F.binary_cross_entropy_with_logits(x.bfloat16(), y)", True),
    ],
)
def test_a_kernel_that_takes_other_steps_has_no_bounds(text, gradient):
    problem = harness.Problem(text, "float32", dict.fromkeys("xy", (0, 1)), gradient=gradient)
    with pytest.raises(Unproved, match="no rule"):
        harness.check(problem, runs=1)
