"""False claims that random testing at small sizes does not refute."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    distinct,
    exists,
    exp,
    eye,
    forall,
    implies,
    log,
    logsumexp,
    norm,
    prod,
    refuted,
    relu,
    sizes,
    softmax,
    sqrt,
)

n, m, d = sizes("n m d")

Token = TypeVar("Token")


@dataclass(frozen=True)
class Step:
    reward: Real
    done: bool


@refuted
def large_batches_are_positive(x: Tensor[Real, n]):
    assume(hn=n > 40)
    assert x.sum() > 0


@refuted
def no_batch_has_137_rows(x: Tensor[Real, n, d]):
    assert n != 137 or d < 2


@refuted
def harmonic_numbers_stay_below_six():
    assert sum(1 / (i + 1) for i in range(n)) < 6


@refuted
def entropy_stays_below_five(p: Tensor[Real, n]):
    assume(hp=(p > 0).all() and p.sum() == 1)
    assert -(p * log(p)).sum() < 5


@refuted
def logsumexp_is_within_four_of_the_maximum(x: Tensor[Real, n + 1]):
    assert logsumexp(x, dim=0) <= max(x) + 4


@refuted
def decay_never_falls_below_a_tenth(steps: Nat):
    assert 0.99**steps > 0.1


@refuted
def standard_scores_stay_below_ten(x: Tensor[Real, n]):
    assume(hn=n > 1)
    assert ((x - x.mean()) ** 2 <= 100 * x.var()).all()


@refuted
def no_cube_root_of_two(x: Real):
    assert x**3 != 2


@refuted
def no_quintic_root(x: Real):
    assert x**5 - x != 1


@refuted
def silu_stays_above_its_rounded_minimum(x: Real):
    assert x / (1 + exp(-x)) >= -0.2784


@refuted
def plogp_stays_above_its_rounded_minimum(p: Tensor[Real, n]):
    assume(hp=(p > 0).all())
    assert (p * log(p)).sum() >= -0.3678 * n


@refuted
def exp_never_reaches_three(x: Tensor[Real, n]):
    assume(hsum=exp(x).sum() == 3)
    assert n != 1


@refuted
def pinsker_with_too_large_a_constant(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=(p > 0).all() and p.sum() == 1, hq=(q > 0).all() and q.sum() == 1)
    assert (p * log(p / q)).sum() >= 0.501 * abs(p - q).sum() ** 2


@refuted
def softmax_is_a_strong_contraction(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assert norm(softmax(x, dim=0) - softmax(y, dim=0)) <= 0.49 * norm(x - y)


@refuted
def rotations_have_no_small_entries(q: Tensor[Real, n, n]):
    assume(hortho=(q.T @ q == eye(n)).all())
    assert ((q == 0) | (abs(q) == 1)).all()


@refuted
def standardised_samples_stay_below_two(x: Tensor[Real, n]):
    assume(hn=n > 0, hmean=x.mean() == 0, hvar=x.var(correction=0) == 1)
    assert (x < 2).all()


@refuted
def unit_vectors_have_small_sums(x: Tensor[Real, d]):
    assume(hunit=norm(x) == 1)
    assert x.sum() < 8


@refuted
def doubly_stochastic_matrices_are_symmetric(w: Tensor[Real, n, n]):
    assume(hw=(w >= 0).all(), hrows=(w.sum(dim=1) == 1).all(), hcols=(w.sum(dim=0) == 1).all())
    assert (w == w.T).all()


@refuted
def a_moving_average_stays_far_from_its_target(ema: Tensor[Real, n + 1]):
    assume(hstart=ema[0] == 0, hstep=all(ema[t + 1] == 0.9 * ema[t] + 0.1 for t in range(n)))
    assert ema[n] < 0.9


@refuted
def compounding_small_gains_never_doubles(gains: list[Real]):
    assume(hsmall=all(0 <= g <= 0.01 for g in gains))
    assert prod(1 + g for g in gains) < 2


@refuted
def discounted_returns_stay_below_nine(episode: list[Step]):
    assume(hreward=all(abs(s.reward) <= 1 for s in episode))
    assert sum(0.9**t * s.reward for t, s in enumerate(episode) if not s.done) < 9


@refuted
def distinct_tokens_are_few(tokens: list[Token]):
    assume(hdistinct=distinct(tokens))
    assert len(tokens) < 64


@refuted
def permutations_have_order_dividing_twelve(p: Tensor[Fin[n], n]):
    assume(hp=distinct(list(p)))
    twice = [p[p[i]] for i in range(n)]
    four = [twice[twice[i]] for i in range(n)]
    assert all(four[four[four[i]]] == i for i in range(n))


@refuted
def no_two_squares_make_this_number(a: Nat, b: Nat):
    assert a * a + b * b != 1105 or a < 20 or b < 20


@refuted
def sharding_evenly_is_never_odd(x: Tensor[Real, n]):
    assume(hdivides=n % 48 == 0, hm=m * 16 == n)
    assert m % 2 == 0


@refuted
def every_real_is_a_square(x: Real):
    assert exists(Real, lambda y: y * y == x)


@refuted
def a_vector_below_every_square_is_zero(x: Tensor[Real, n]):
    assume(hbelow=forall(Real, lambda y: (x <= y * y).all()))
    assert (x == 0).all()


@refuted
def any_premetric_obeys_the_triangle_inequality(
    dist: Callable[[Token, Token], Real], a: Token, b: Token, c: Token
):
    assume(hself=forall(Token, lambda x: dist(x, x) == 0))
    assume(hsym=forall(Token, lambda x: forall(Token, lambda y: dist(x, y) == dist(y, x) >= 0)))
    assert dist(a, c) <= dist(a, b) + dist(b, c)


@refuted
def monotone_weights_are_convex(w: Callable[[Fin[n]], Real]):
    assume(hmono=all(implies(i < j, w(i) < w(j)) for i in range(n) for j in range(n)), hn=n > 5)
    assert w(1) - w(0) <= w(5) - w(4)


@refuted
def ragged_batches_average_evenly(chunks: list[list[Real]]):
    assume(hmany=len(chunks) > 4, hfull=all(len(chunk) > 2 for chunk in chunks))
    means = [sum(chunk) / len(chunk) for chunk in chunks]
    flat = [x for chunk in chunks for x in chunk]
    assert sum(means) / len(means) == sum(flat) / len(flat)


@refuted
def a_margin_is_never_hit_in_a_wide_layer(x: Tensor[Real, n, d]):
    assume(hn=n >= 16, hd=d >= 8)
    assert relu(0.37 - x).sum() != 1.234


@refuted
def an_epsilon_guards_every_denominator(x: Tensor[Real, n], y: Tensor[Real, n]):
    assert (x / (y + 1e-8)).sum() == (x / (y + 1e-8)).sum()


@refuted
def an_epsilon_changes_a_norm_by_little(x: Tensor[Real, d]):
    assert sqrt(x**2 + 1e-4).sum() <= abs(x).sum() + 2


@refuted
def three_equations_have_no_solution_under_exp(a: Real, b: Real, c: Real):
    assume(h1=a + b + c == 17 / 3, h2=a - 2 * b == 1 / 7, hc=c > 1)
    assert exp(a) + exp(b) > 2 * exp(c)


@refuted
def a_parameter_that_a_hypothesis_defines_is_below_a_root(x: Real, y: Real):
    assume(hx=x * x == 2, hy=y == exp(1), hnegative=x < 0)
    assert x > y


@refuted
def a_named_log_sum_exp_is_below_two(x: Tensor[Real, n + 2], total: Real):
    assume(htotal=log(exp(x).sum()) == total)
    assert total < 2
