"""Multiplying out, factoring and taking remainders keep a term's value."""

from math import prod

import pytest

from symcheck.algebra.polynomials import expand, factor, prime_powers
from symcheck.terms import Sort, TooLarge
from symcheck.terms import build as b
from tests.soundness import term_checks, trials


@pytest.mark.parametrize("check", ["expanding_and_factoring", "remainders"])
def test_values_are_kept(check):
    assert trials.passes(getattr(term_checks, check))


def test_factoring_undoes_multiplying_out():
    x, y = (b.variable(name, Sort.REAL) for name in "xy")
    product = b.mul(x, b.add(x, y), b.sub(x, y))
    assert expand(product).op == "add"
    assert factor(expand(product)) is product


def test_too_many_terms_are_refused():
    total = b.add(*[b.variable(f"x{k}", Sort.REAL) for k in range(30)])
    with pytest.raises(TooLarge):
        expand(b.product([(total, 30)]))


@pytest.mark.parametrize("number", [1, 2, 3, 4, 360, 1009 * 1013, 2**61 - 1])
def test_prime_powers_multiply_back(number):
    assert prod(base**times for base, times in prime_powers(number).items()) == number
