"""One lemma for each general method, and the claims on traced code."""

import json
from pathlib import Path

import pytest

from symcheck import kernel, language, prove, pytorch

ROOT = Path(__file__).parents[2]
PATIENCE = 120
METHODS = {
    "a_two_layer_encoder_has_a_bounded_output": "by_chains",
    "a_margin_bounds_the_cross_entropy": "by_chains",
    "one_step_of_exponential_weights_is_bounded": "by_chains",
    "similarities_move_no_more_than_the_embeddings": "by_inner_products",
    "a_change_of_model_costs_half_the_span": "by_weights",
    "the_bellman_equation_has_one_solution": "at_the_worst_index",
    "some_two_unit_vectors_are_no_further_apart_than_a_simplex": "with_inequalities",
    "the_last_iterate_of_gradient_descent_converges": "on_a_recurrence",
    "the_logistic_loss_is_smooth": "by_slope",
}


def claims_in(*paths):
    return {c.name: c for path in paths for c in language.Loader([path.parent]).load(path).claims}


LEMMAS = claims_in(*(ROOT / "benchmarks" / "claims").glob("*/papers_*.py"))
TRACED = claims_in(ROOT / "tests" / "cases" / "proofs" / "claims.py")


def verified(claim):
    proof = prove.prove(claim, PATIENCE)
    assert isinstance(proof, prove.Proof), proof
    assert kernel.verify(claim, json.loads(json.dumps(proof.certificate()))) == []
    return proof


@pytest.mark.parametrize("name", METHODS)
def test_a_lemma_is_proved_by_its_method(name):
    assert METHODS[name] in verified(LEMMAS[name]).tactics


@pytest.mark.parametrize("name", TRACED)
def test_a_claim_on_traced_code_is_proved(name):
    pytest.importorskip("torch")
    verified(pytorch.resolve(TRACED[name]))
