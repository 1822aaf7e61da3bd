"""Divergences, softmax and binary losses."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    diag,
    exp,
    log,
    logsumexp,
    refuted,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, k = sizes("n k")


def is_positive_distribution(p: Tensor[Real, k]) -> bool:
    return (p > 0).all() and p.sum() == 1


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return (p * log(p / q)).sum()


def entropy(p: Tensor[Real, k]) -> Real:
    return -(p * log(p)).sum()


def hellinger_sq(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return ((sqrt(p) - sqrt(q)) ** 2).sum() / 2


def total_variation(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return abs(p - q).sum() / 2


def bce(p: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return -(y * log(p) + (1 - y) * log(1 - p)).sum()


@theorem(needs=["ha", "hb"])
def log_sum_inequality(a: Tensor[Real, k + 1], b: Tensor[Real, k + 1]):
    assume(ha=(a > 0).all(), hb=(b > 0).all())
    assert kl(a, b) >= a.sum() * log(a.sum() / b.sum())


@theorem(needs=["hp", "hq"])
def kl_is_at_least_twice_the_squared_hellinger_distance(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_positive_distribution(p), hq=is_positive_distribution(q))
    assert kl(p, q) >= 2 * hellinger_sq(p, q)


@theorem(needs=["hnonneg"])
def squared_hellinger_is_at_most_total_variation(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hnonneg=(p >= 0).all() and (q >= 0).all())
    assert hellinger_sq(p, q) <= total_variation(p, q)


@theorem(needs=["hp", "hq"])
def kl_vanishes_only_between_equal_distributions(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_positive_distribution(p), hq=is_positive_distribution(q))
    assert (kl(p, q) == 0) == (p == q).all()


@theorem(needs=["hk"])
def logsumexp_is_nonexpansive_in_the_maximum_norm(x: Tensor[Real, k], y: Tensor[Real, k]):
    assume(hk=k > 0)
    assert abs(logsumexp(x, dim=0) - logsumexp(y, dim=0)) <= max(abs(x - y))


@theorem
def softmax_entropy_is_logsumexp_minus_the_mean_logit(logits: Tensor[Real, k + 1]):
    p = softmax(logits, dim=0)
    assert entropy(p) == logsumexp(logits, dim=0) - p @ logits


@theorem(needs=["hp", "hy"])
def soft_labels_minimise_binary_cross_entropy(p: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hp=all(0 < x < 1 for x in p), hy=all(0 < x < 1 for x in y))
    assert bce(y, y) <= bce(p, y)


@theorem
def softmax_hessian_is_positive_semidefinite(logits: Tensor[Real, k + 1], v: Tensor[Real, k + 1]):
    p = softmax(logits, dim=0)
    hessian = diag(p) - p.unsqueeze(1) * p.unsqueeze(0)
    assert v @ hessian @ v >= 0


@theorem(needs=["hp", "hrate"])
def chernoff_bound(p: Tensor[Real, k], x: Tensor[Real, k], rate: Real, level: Real):
    assume(hp=is_positive_distribution(p), hrate=rate >= 0)
    assert p[x >= level].sum() <= exp(-rate * level) * (p @ exp(rate * x))


@theorem(needs=["hp", "hq"])
def no_event_differs_by_more_than_the_total_variation(
    p: Tensor[Real, k], q: Tensor[Real, k], event: Tensor[bool, k]
):
    assume(hp=is_positive_distribution(p), hq=is_positive_distribution(q))
    assert abs(p[event].sum() - q[event].sum()) <= total_variation(p, q)


@refuted
def kl_is_at_least_the_total_variation(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_positive_distribution(p), hq=is_positive_distribution(q))
    assert kl(p, q) >= total_variation(p, q)


@refuted
def cooling_lowers_every_probability_but_the_top_one(logits: Tensor[Real, k], c: Fin[k]):
    assume(hnot_top=logits[c] < max(logits))
    assert softmax(2 * logits, dim=0)[c] <= softmax(logits, dim=0)[c]
