"""Data processing, mixtures, Pinsker-like bounds and products of probabilities."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    exp,
    log,
    minimum,
    prod,
    refuted,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, k = sizes("n k")


def is_simplex_point(p: Tensor[Real, k]) -> bool:
    return p.sum() == 1 and not (p < 0).any()


def is_interior(p: Tensor[Real, k]) -> bool:
    return p.sum() == 1 and (p > 0).all()


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return sum(p[c] * log(p[c] / q[c]) for c in range(k) if p[c] != 0)


def entropy(p: Tensor[Real, k]) -> Real:
    return sum(x * log(1 / x) for x in p if x > 0)


def sigmoid(x: Tensor[Real, n]) -> Tensor[Real, n]:
    return exp(x) / (1 + exp(x))


@theorem(needs=["hchannel"])
def a_channel_never_increases_kl(
    p: Tensor[Real, n], q: Tensor[Real, n], channel: Tensor[Real, n, k]
):
    assume(hp=is_interior(p), hq=is_interior(q), hchannel=all(is_interior(row) for row in channel))
    assert kl(p @ channel, q @ channel) <= kl(p, q)


@theorem(needs=["hp", "hq"])
def chain_rule_of_kl(p: Tensor[Real, n, k + 1], q: Tensor[Real, n, k + 1]):
    assume(hp=(p > 0).all(), hq=(q > 0).all())
    a, b = p.sum(dim=1), q.sum(dim=1)
    conditional = sum(a[i] * kl(p[i] / a[i], q[i] / b[i]) for i in range(n))
    assert (p * log(p / q)).sum() == kl(a, b) + conditional


@theorem(needs=["hp", "hq"])
def total_variation_is_at_most_the_root_of_kl(p: Tensor[Real, k], q: Tensor[Real, k]):
    """Pinsker's inequality with a weaker constant."""
    assume(hp=is_interior(p), hq=is_interior(q))
    assert (abs(p - q).sum() / 2) ** 2 <= kl(p, q)


@theorem(needs=["hp", "hq"])
def le_cam_bounds_the_overlap_by_the_affinity(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_simplex_point(p), hq=is_simplex_point(q))
    assert sqrt(p * q).sum() ** 2 <= 2 * minimum(p, q).sum()


@theorem(needs=["hp", "hkraft"])
def expected_code_length_is_at_least_the_entropy(p: Tensor[Real, k], lengths: Tensor[Nat, k]):
    assume(hp=is_simplex_point(p), hkraft=sum(1 / 2**length for length in lengths) <= 1)
    assert entropy(p) <= log(2) * sum(x * length for x, length in zip(p, lengths))


@theorem(needs=["hprior"])
def a_bayes_mixture_regrets_at_most_the_log_prior(
    prior: Tensor[Real, k], likelihood: Tensor[Real, k, n], expert: Fin[k]
):
    assume(hprior=is_interior(prior), hlikelihood=(likelihood > 0).all())
    evidence = sum(prior[c] * prod(likelihood[c]) for c in range(k))
    assert -log(evidence) <= -log(likelihood[expert]).sum() - log(prior[expert])


@theorem
def a_product_of_softmaxes_is_the_softmax_of_the_sum(
    x: Tensor[Real, k + 1], y: Tensor[Real, k + 1]
):
    experts = softmax(x, dim=0) * softmax(y, dim=0)
    assert (experts / experts.sum() == softmax(x + y, dim=0)).all()


@theorem
def softmax_is_a_monotone_operator(x: Tensor[Real, k + 1], y: Tensor[Real, k + 1]):
    assert (softmax(x, dim=0) - softmax(y, dim=0)) @ (x - y) >= 0


@theorem
def one_versus_each_is_a_lower_bound_on_softmax(logits: Tensor[Real, k], label: Fin[k]):
    duels = sigmoid(logits[label] - logits)
    assert prod([duels[c] for c in range(k) if c != label]) <= softmax(logits, dim=0)[label]


@theorem(needs=["hlabels"])
def binary_cross_entropy_bounds_the_brier_score(logits: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hlabels=((y == 0) | (y == 1)).all())
    p = sigmoid(logits)
    assert ((p - y) ** 2).sum() <= -(y * log(p) + (1 - y) * log(1 - p)).sum()


@refuted
def sigmoid_of_a_mean_is_at_most_the_mean_sigmoid(x: Tensor[Real, n + 1]):
    assert 1 / (1 + exp(-x.mean())) <= sigmoid(x).mean()


@refuted
def a_mixture_has_no_more_entropy_than_its_flatter_part(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_simplex_point(p), hq=is_simplex_point(q))
    assert entropy((p + q) / 2) <= max(entropy(p), entropy(q))
