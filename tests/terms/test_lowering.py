"""The formulas of a claim say what running it does."""

import pytest

from symcheck import prove
from tests.soundness import claim_checks, hazard_checks, program_checks, programs, trials


def test_random_programs_have_the_evaluators_value_and_definedness():
    assert trials.passes(program_checks.lowering_against_the_evaluator)


def test_random_loops_have_the_evaluators_value_and_definedness():
    assert trials.passes(hazard_checks.loops_against_the_evaluator)


def test_a_filter_admits_the_inputs_that_the_evaluator_admits():
    assert trials.passes(program_checks.filters_against_the_evaluator)


def test_a_hint_grants_only_what_is_true():
    assert trials.passes(claim_checks.hints)


@pytest.mark.parametrize(
    "condition",
    [
        "0 * (1 / x) == 0",
        "1 / x - 1 / x == 0",
        "(1 / x) ** 0 == 1",
        "len([1 / x]) == 1",
        "[1, 1 // a][0] == 1",
        "sqrt(x) >= 0",
        "xs[a] == xs[a]",
        "all([i != 0 and 1 // i < 2 for i in [0]] + [1 // a < 2]) or True",
        "(u1 / x).sum() * 0 == 0",
        "sum(1 for i in range(a)) == a",
        "exists(Fin[n], lambda i: True)",
        "exists(A, lambda t: True)",
        "exists(Tensor[Real, n - 1], lambda t: True)",
        "exists(Callable[[int], Fin[n]], lambda t: True)",
        "exists(Callable[[int], A], lambda t: True)",
        "exists(Callable[[int], Callable[[int], Fin[n]]], lambda t: True)",
        "exists(tuple[int, Callable[[int], Tensor[Real, n - 1]]], lambda t: True)",
        "forall(Nat, lambda i: i >= 0) == forall(int, lambda i: i >= 0)",
    ],
)
def test_what_fails_only_at_an_edge_is_not_proved(condition):
    claim = programs.read(programs.spec([f"assert {condition}"]))
    assert isinstance(prove.prove(claim, 0.5), prove.Stuck)


@pytest.mark.parametrize(
    "statements",
    [["assume(n == 0)", "assert t(0) == 0"], ["assert x > 0", "assume(False)"]],
)
def test_a_claim_that_can_fail_is_not_vacuous(statements):
    claim = programs.read(programs.spec(statements, more=["t: Callable[[Fin[n]], Fin[n]]"]))
    assert prove.contradiction(claim, 5) is None
