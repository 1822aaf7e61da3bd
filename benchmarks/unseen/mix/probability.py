"""Softmax, log-sum-exp, cross-entropy, entropy and KL. Model-written and model-labelled."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, theorem

n, k = sizes("n k")


def softmax(logits: Tensor[Real, k]) -> Tensor[Real, k]:
    e = exp(logits)
    return e / e.sum()


def logsumexp(logits: Tensor[Real, k]) -> Real:
    return log(sum(exp(x) for x in logits))


def cross_entropy(logits: Tensor[Real, k], label: Fin[k]) -> Real:
    return logsumexp(logits) - logits[label]


def is_distribution(p: Tensor[Real, k]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, k]) -> Real:
    return -sum(x * log(x) for x in p if x > 0)


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return sum(p[c] * log(p[c] / q[c]) for c in range(k) if p[c] > 0)


@theorem
def log_odds_are_differences_of_logits(logits: Tensor[Real, k], a: Fin[k], b: Fin[k]):
    p = softmax(logits)
    assert log(p[a] / p[b]) == logits[a] - logits[b]


@theorem
def an_ensemble_of_softmaxes_is_a_distribution(x: Tensor[Real, k], y: Tensor[Real, k], t: Real):
    assume(hk=k > 0, ht=0 <= t <= 1)
    assert is_distribution(t * softmax(x) + (1 - t) * softmax(y))


@theorem
def softmax_undoes_the_log_of_a_distribution(p: Tensor[Real, k]):
    assume(hp=is_distribution(p), hfull=(p > 0).all())
    assert (softmax(log(p)) == p).all()


@theorem
def the_top_class_costs_at_most_log_k(logits: Tensor[Real, k], label: Fin[k]):
    assume(htop=(logits <= logits[label]).all())
    assert cross_entropy(logits, label) <= log(k)


@theorem
def focal_loss_is_at_most_cross_entropy(logits: Tensor[Real, k], label: Fin[k]):
    p = softmax(logits)[label]
    assert 0 <= -((1 - p) ** 2) * log(p) <= cross_entropy(logits, label)


@theorem
def entropy_of_a_softmax_is_logsumexp_minus_the_mean_logit(logits: Tensor[Real, k]):
    assume(hk=k > 0)
    p = softmax(logits)
    assert entropy(p) == logsumexp(logits) - p @ logits


@theorem
def symmetrised_kl_of_softmaxes_is_an_inner_product(x: Tensor[Real, k], y: Tensor[Real, k]):
    assume(hk=k > 0)
    p, q = softmax(x), softmax(y)
    assert kl(p, q) + kl(q, p) == (p - q) @ (x - y)


@theorem
def entropy_is_at_least_the_surprise_of_the_mode(p: Tensor[Real, k]):
    assume(hp=is_distribution(p))
    assert entropy(p) >= -log(max(p))


@theorem
def an_ensembles_log_loss_is_at_most_its_members_mean(p: Tensor[Real, n]):
    assume(hn=n > 0, hprob=all(0 < x <= 1 for x in p))
    assert -log(p.mean()) <= (-log(p)).mean()


@theorem
def a_logit_margin_caps_the_cross_entropy(logits: Tensor[Real, k], label: Fin[k], margin: Real):
    assume(hmargin=all(logits[label] >= logits[c] + margin for c in range(k) if c != label))
    assert cross_entropy(logits, label) <= (k - 1) * exp(-margin)
