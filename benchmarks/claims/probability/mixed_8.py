"""Bayes' rule, Markov chains, divergences, impurity and variational bounds."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    log,
    log_softmax,
    minimum,
    outer,
    sigmoid,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, k = sizes("n k")


def on_simplex(p: Tensor[Real, k]) -> bool:
    return all(x >= 0 for x in p) and sum(p) == 1


def has_full_support(p: Tensor[Real, k]) -> bool:
    return (p > 0).all() and p.sum() == 1


def total_variation(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return abs(p - q).sum() / 2


@theorem
def two_class_softmax_is_a_sigmoid(logits: Tensor[Real, 2]):
    assert softmax(logits, dim=0)[1] == sigmoid(logits[1] - logits[0])


@theorem
def bayes_posterior_is_a_distribution(prior: Tensor[Real, k], likelihood: Tensor[Real, k]):
    evidence = prior @ likelihood
    assume(hprior=on_simplex(prior), hlikelihood=(likelihood >= 0).all(), hevidence=evidence != 0)
    assert on_simplex(prior * likelihood / evidence)


@theorem
def detailed_balance_makes_a_distribution_stationary(p: Tensor[Real, k], step: Tensor[Real, k, k]):
    assume(
        hrows=(step.sum(dim=1) == 1).all(),
        hbalance=all(p[i] * step[i, j] == p[j] * step[j, i] for i in range(k) for j in range(k)),
    )
    assert (p @ step == p).all()


@theorem
def speculative_acceptance_rate_is_one_minus_total_variation(
    draft: Tensor[Real, k], target: Tensor[Real, k]
):
    assume(hdraft=on_simplex(draft), htarget=on_simplex(target))
    assert minimum(draft, target).sum() == 1 - total_variation(draft, target)


@theorem
def importance_sampling_is_unbiased(p: Tensor[Real, k], q: Tensor[Real, k], f: Tensor[Real, k]):
    assume(hcover=all(q[c] > 0 or p[c] == 0 for c in range(k)))
    assert sum(q[c] * (p[c] / q[c]) * f[c] for c in range(k) if q[c] > 0) == p @ f


@theorem
def gini_impurity_peaks_at_the_uniform_distribution(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert (p * (1 - p)).sum() <= 1 - 1 / k


@theorem
def entropy_of_independent_variables_adds(p: Tensor[Real, n], q: Tensor[Real, k]):
    assume(hp=has_full_support(p), hq=has_full_support(q))
    joint = outer(p, q)
    assert -(joint * log(joint)).sum() == -(p * log(p)).sum() - (q * log(q)).sum()


@theorem
def elbo_is_at_most_the_log_evidence(log_joint: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hq=has_full_support(q))
    assert (q * (log_joint - log(q))).sum() <= log(exp(log_joint).sum())


@theorem
def log_softmax_is_idempotent(logits: Tensor[Real, n, k]):
    assume(hk=k > 0)
    once = log_softmax(logits, dim=1)
    assert (log_softmax(once, dim=1) == once).all()


@theorem
def squared_hellinger_distance_is_at_most_total_variation(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=on_simplex(p), hq=on_simplex(q))
    assert ((sqrt(p) - sqrt(q)) ** 2).sum() / 2 <= total_variation(p, q)


@theorem
def the_top_class_has_at_least_uniform_probability(logits: Tensor[Real, k], top: Fin[k]):
    assume(htop=(logits <= logits[top]).all())
    assert softmax(logits, dim=0)[top] >= 1 / k
