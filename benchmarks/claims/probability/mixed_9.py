"""Softmax, log-sum-exp, cross-entropy, entropy, KL divergence and InfoNCE."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, theorem

n, k = sizes("n k")


def softmax(logits: Tensor[Real, k]) -> Tensor[Real, k]:
    return exp(logits) / exp(logits).sum()


def logsumexp(logits: Tensor[Real, k]) -> Real:
    return log(exp(logits).sum())


def cross_entropy(logits: Tensor[Real, k], label: Fin[k]) -> Real:
    return logsumexp(logits) - logits[label]


def is_distribution(p: Tensor[Real, k]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, k]) -> Real:
    return -sum(x * log(x) for x in p if x > 0)


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return sum(p[c] * log(p[c] / q[c]) for c in range(k) if p[c] > 0)


def info_nce(sim: Tensor[Real, n, n], tau: Real) -> Real:
    return sum(cross_entropy(sim[i] / tau, i) for i in range(n)) / n


@theorem
def log_odds_are_logit_differences(logits: Tensor[Real, k], a: Fin[k], b: Fin[k]):
    """The log ratio of two softmax probabilities is the gap of the logits."""
    p = softmax(logits)
    assert log(p[a] / p[b]) == logits[a] - logits[b]


@theorem
def cross_entropy_gradient_sums_to_zero(logits: Tensor[Real, k], label: Fin[k]):
    """Softmax minus the one-hot label has no component along the ones vector."""
    p = softmax(logits)
    assert sum(p[c] - (c == label) for c in range(k)) == 0


@theorem
def softmax_inverts_the_log_of_a_distribution(p: Tensor[Real, k]):
    """Log probabilities are logits for the same distribution."""
    assume(hp=is_distribution(p), hfull=(p > 0).all())
    assert (softmax(log(p)) == p).all()


@theorem
def adding_logits_is_a_product_of_experts(x: Tensor[Real, k], y: Tensor[Real, k]):
    """Summed logits give the renormalised product of the two distributions."""
    assume(hk=k > 0)
    joint = softmax(x) * softmax(y)
    assert (softmax(x + y) == joint / joint.sum()).all()


@theorem
def a_mistake_costs_at_least_log_two(logits: Tensor[Real, k], label: Fin[k], rival: Fin[k]):
    """If another class scores as high as the label, the loss is at least log 2."""
    assume(hother=rival != label, hwrong=logits[rival] >= logits[label])
    assert cross_entropy(logits, label) >= log(2)


@theorem
def kl_to_uniform_is_the_entropy_deficit(p: Tensor[Real, k], u: Tensor[Real, k]):
    """The divergence from uniform is log k less the entropy."""
    assume(hp=is_distribution(p), hu=(u == 1 / k).all())
    assert kl(p, u) == log(k) - entropy(p)


@theorem
def entropy_is_at_least_the_min_entropy(p: Tensor[Real, k]):
    """Entropy is at least the surprise of the most likely class."""
    assume(hp=is_distribution(p))
    assert entropy(p) >= -log(max(p))


@theorem
def logsumexp_is_nonexpansive_in_the_sup_norm(x: Tensor[Real, k], y: Tensor[Real, k]):
    """Log-sum-exp moves no more than the largest change of a logit."""
    assume(hk=k > 0)
    assert abs(logsumexp(x) - logsumexp(y)) <= max(abs(x - y))


@theorem
def info_nce_beats_chance_when_positives_rank_first(sim: Tensor[Real, n, n], tau: Real):
    """If each positive is the most similar in its row, the loss is at most log n."""
    assume(hn=n > 0, htau=tau > 0)
    assume(hfirst=all(sim[i, j] <= sim[i, i] for i in range(n) for j in range(n)))
    assert info_nce(sim, tau) <= log(n)


@theorem
def ensembling_probabilities_never_raises_the_log_loss(logits: Tensor[Real, n, k], y: Fin[k]):
    """The loss of the averaged prediction is at most the average loss."""
    assume(hn=n > 0)
    averaged = sum(softmax(row)[y] for row in logits) / n
    assert -log(averaged) <= sum(cross_entropy(row, y) for row in logits) / n
