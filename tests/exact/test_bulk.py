import random

import pytest

from symcheck import exact
from symcheck.exact.large.bulk import Bulk
from symcheck.language import Loader

LEAVES = ["i", "2", "(i - 4) / 6", "1 / (i + 1)", "(i < 3)", "(i - 2) / r", "r", "sqrt(i)", "0"]


def polynomial(rng, depth):
    if depth == 0:
        return f"({rng.choice(LEAVES)})"
    if rng.random() < 0.2:
        return f"({polynomial(rng, depth - 1)} ** {rng.randint(0, 3)})"
    return f"({polynomial(rng, depth - 1)} {rng.choice('+-**')} {polynomial(rng, depth - 1)})"


def in_bulk(expression):
    return Bulk().function([], expression)([exact.Tally()])


@pytest.mark.parametrize("seed", range(100))
def test_a_sum_has_the_value_that_the_plain_evaluator_gives(seed):
    rng = random.Random(seed)
    term, count = polynomial(rng, rng.randint(1, 2)), rng.choice([0, 3, 9, 9, 12])
    expression, _ = Loader().expression(
        f"[sum({term} for i in range({count})) for r in [sqrt(2)]]", []
    )
    assert in_bulk(expression) == exact.evaluate(expression)


def test_an_undefined_term_is_not_hidden_by_a_zero_factor():
    expression, _ = Loader().expression("sum(0 * (1 / (i - 9)) for i in range(20))", [])
    with pytest.raises(exact.Undefined, match="i - 9 is 0"):
        in_bulk(expression)
