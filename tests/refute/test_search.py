import math
from fractions import Fraction
from random import Random

import pytest

from symcheck import refute
from symcheck.decide.inquiry import proves_quickly
from symcheck.exact import Program, Tally
from symcheck.refute import DIG, Search, describe
from symcheck.refute.inputs import order
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.methods.guesses import Walk
from symcheck.refute.shrinking.shrinker import SIMPLE
from tests.support.claims import REPOSITORY, claims_in, stating

CORPUS = claims_in(*sorted((REPOSITORY / "tests" / "corpus").glob("*.py")))
HARD = claims_in("tests/refute/hard_claims.py")
FALSE = {name: claim for name, claim in (CORPUS | HARD).items() if claim.kind == "refuted"}


def smallest(claim):
    search = Search(claim, proves_quickly)
    found = search.find(math.inf, DIG + 4)
    assert found is not None, search.searched()
    return describe(search.judge, refute.smallest(search, found, math.inf))


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_fails_on_the_input_as_written_out(name):
    search = Search(FALSE[name], proves_quickly)
    found = search.find(math.inf, DIG + 4)
    program = Program(FALSE[name])
    inputs = program.read(program.write(found.inputs))
    assert program.run(inputs, Tally(settle=search.judge.settle)).fails


@pytest.mark.parametrize(
    ("name", "sizes", "values"),
    [
        ("large_batches_are_positive", {"n": 41}, {"x": ["0"] * 41}),
        ("harmonic_numbers_stay_below_six", {"n": 227}, {}),
        ("decay_never_falls_below_a_tenth", {}, {"steps": "230"}),
        ("squared_l1_norm_is_at_most_eleven_squared_l2_norms", {"n": 12}, {"x": ["1"] * 12}),
        ("small_rounding_errors_never_add_up_to_one", {}, {"errors": ["1/40"] * 40}),
        ("every_sample_is_within_two_standard_deviations", {"n": 6}, {"x": [*"000001"]}),
        ("positive_losses_have_a_positive_total", {"n": 0}, {"loss": []}),
        ("real_l1_norm_is_at_most_the_squared_l2_norm", {"n": 1}, {"w": ["1/2"]}),
        ("no_cube_root_of_two", {}, {"x": "2**(1/3)"}),
        ("no_quintic_root", {}, {"x": "CRootOf(x**5 - x - 1, 0)"}),
    ],
)
def test_the_smallest_counterexample(name, sizes, values):
    found = smallest(FALSE[name])
    assert (found.sizes, found.values) == (sizes, values)


def test_a_size_of_zero_is_the_last_resort(tmp_path):
    assert smallest(stating(tmp_path, "", "assert 0 < n < 9")).sizes == {"n": 9}


def test_a_failure_before_a_hypothesis_counts(tmp_path):
    lines = ["assume(h=x.var() >= 0, hn=n > 1)", "assert n > 1"]
    found = smallest(stating(tmp_path, "x: Tensor[Real, n]", *lines))
    assert (found.failure, found.sizes) == ("undefined", {"n": 1})


@pytest.mark.parametrize(
    ("parameters", "lines"),
    [
        ("i: Fin[0]", ["assert False"]),
        ("x: Tensor[Real, n - 2]", ["assert n >= 2"]),
        ("n: Fin[d]", ["assert n < d"]),
        ("x: Real", ["assert exists(Real, lambda y: y**3 + 17 * y == x)"]),
        ("x: Real", ["assume(h=forall(Real, lambda y: (y - 317) ** 2 > 0))", "assert x > 0"]),
        ("x: Real", ["assert exp(x) * exp(-x) == 1 and log(1 + exp(x)) > x"]),
    ],
)
def test_a_true_claim_has_no_counterexample(tmp_path, parameters, lines):
    search = Search(stating(tmp_path, parameters, *lines), proves_quickly)
    assert search.find(math.inf, DIG - 1) is None


def test_a_failure_that_the_further_test_rejects_is_passed_over(tmp_path):
    search = Search(stating(tmp_path, "x: Real", "assert x < 0"), also=lambda got: got["x"] >= 2)
    assert refute.smallest(search, search.find(math.inf, DIG), math.inf).inputs == {"x": 2}


def test_the_answer_does_not_depend_on_names_or_on_earlier_searches(tmp_path):
    def answer(a, b):
        parameters = f"{a}: Tensor[Real, n], {b}: Tensor[Real, n]"
        claim = stating(tmp_path, parameters, f"assert ({a} * {b}).sum() != 17 / 5")
        return list(smallest(claim).values.values())

    assert answer("p", "q") == answer("zeta", "alpha") == answer("p", "q")


def test_the_simple_numbers_are_the_first_in_order():
    numbers = {Fraction(above, below) for above in range(-9, 10) for below in range(1, 9)}
    assert set(sorted(numbers, key=order.weight)[: len(SIMPLE)]) == set(SIMPLE)
    assert sorted(SIMPLE, key=order.weight) == list(SIMPLE)


def test_a_function_with_an_empty_domain_is_an_input(tmp_path):
    lines = ["assume(n == 0)", "assert f(0) == 0"]
    found = smallest(stating(tmp_path, "f: Callable[[Fin[n]], Fin[n]]", *lines))
    assert (found.failure, found.values["f"]["table"]) == ("undefined", [])


def test_the_search_ends_when_no_input_can_be_judged(tmp_path):
    search = Search(stating(tmp_path, "x: Real", "assert exp(exp(99 + x * x)) > 7"))
    assert search.find(math.inf) is None
    assert "digits" in search.judge.doubt


def test_pauses_change_nothing_that_a_search_finds(tmp_path):
    claim = stating(tmp_path, "x: Tensor[Real, n]", "assert abs(x).sum() ** 2 <= 11 * (x**2).sum()")
    paused = Search(claim)
    turns = (paused.find(math.inf, pause=0) for _ in range(10_000))
    assert next(turns) is None
    assert next(filter(None, turns)) == Search(claim).find(math.inf)


def test_functions_of_two_types_never_share_a_table(tmp_path):
    params = "a: int, f: Callable[[int], Real], g: Callable[[tuple[int, Real]], Real]"
    claim = stating(tmp_path, params, "assert abs(sum(g((1, f(i))) for i in range(a))) >= 0")
    walk = Walk(Search(claim).judge, Random(0), Shape({}, 2))
    for _ in range(500):
        assert walk.run(trials=5, work=4000) is None
        assert walk.judge.program.accepts(walk.best)
