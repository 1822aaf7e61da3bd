"""Softmax, entropy and divergences, and tensor operations."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    diag,
    exp,
    log,
    maximum,
    minimum,
    prod,
    refuted,
    relu,
    sizes,
    softmax,
    tensor,
    theorem,
)

n, m, d, k = sizes("n m d k")


def log_softmax(x: Tensor[Real, k]) -> Tensor[Real, k]:
    return x - log(exp(x).sum())


def softplus(x: Real) -> Real:
    return log(1 + exp(x))


def positive_distribution(p: Tensor[Real, k]) -> bool:
    return (p > 0).all() and p.sum() == 1


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return (p * (log(p) - log(q))).sum()


@theorem
def log_probabilities_are_never_positive(logits: Tensor[Real, k + 1]):
    assert (log_softmax(logits) <= 0).all()


@theorem(needs=["hrows"])
def markov_step_conserves_probability(p: Tensor[Real, n], transition: Tensor[Real, n, m]):
    assume(hrows=(transition.sum(dim=1) == 1).all())
    assert (p @ transition).sum() == p.sum()


@theorem
def softmax_odds_depend_on_the_logit_gap_alone(logits: Tensor[Real, k], a: Fin[k], b: Fin[k]):
    p = softmax(logits, dim=0)
    assert p[a] / p[b] == exp(logits[a] - logits[b])


@theorem
def stable_binary_cross_entropy_with_logits(x: Tensor[Real, n], y: Tensor[Real, n]):
    p = 1 / (1 + exp(-x))
    naive = -(y * log(p) + (1 - y) * log(1 - p))
    assert naive.sum() == (relu(x) - x * y + log(1 + exp(-abs(x)))).sum()


@theorem(needs=["hsupport"])
def importance_weights_give_the_target_expectation(
    p: Tensor[Real, k], q: Tensor[Real, k], f: Tensor[Real, k]
):
    assume(hsupport=all(q[c] > 0 or p[c] == 0 for c in range(k)))
    assert sum(q[c] * (p[c] / q[c]) * f[c] for c in range(k) if q[c] > 0) == p @ f


@theorem(needs=["hp"])
def kl_to_the_uniform_is_log_k_minus_the_entropy(p: Tensor[Real, k]):
    assume(hp=positive_distribution(p))
    assert kl(p, tensor([1 / k] * k)) == log(k) + (p * log(p)).sum()


@theorem
def softplus_is_within_log_two_of_relu(xs: list[Real]):
    assert all(relu(x) < softplus(x) <= relu(x) + log(2) for x in xs)


@theorem(needs=["htotal"])
def gini_impurity_is_greatest_at_the_uniform(p: Tensor[Real, k]):
    assume(htotal=p.sum() == 1)
    assert (p * (1 - p)).sum() <= 1 - 1 / k


@theorem(needs=["hp", "hq"])
def kl_is_at_most_the_chi_squared_divergence(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=positive_distribution(p), hq=positive_distribution(q))
    assert kl(p, q) <= ((p - q) ** 2 / q).sum()


@theorem(needs=["hp", "hq"])
def jensen_shannon_divergence_is_at_most_log_two(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=positive_distribution(p), hq=positive_distribution(q))
    middle = (p + q) / 2
    assert (kl(p, middle) + kl(q, middle)) / 2 <= log(2)


@theorem
def diagonal_matrix_scales_the_rows(s: Tensor[Real, n], a: Tensor[Real, n, d]):
    assert (diag(s) @ a == s.unsqueeze(1) * a).all()


@theorem
def maximum_and_minimum_share_out_the_total(a: Tensor[Real, n, d], b: Tensor[Real, n, d]):
    assert maximum(a, b).sum() + minimum(a, b).sum() == a.sum() + b.sum()


@theorem
def embedding_lookup_commutes_with_a_projection(
    table: Tensor[Real, n, d], w: Tensor[Real, d, m], ids: list[Fin[n]]
):
    assert (table[ids] @ w == (table @ w)[ids]).all()


@theorem
def flattening_keeps_the_total(x: Tensor[Real, n, d]):
    assert x.reshape(n * d).sum() == x.sum()


@theorem(needs=["hk"])
def softmax_keeps_the_argmax(logits: Tensor[Real, k]):
    assume(hk=k > 0)
    assert argmax(softmax(logits, dim=0)) == argmax(logits)


@theorem(needs=["hunit"])
def product_of_probabilities_is_a_probability(ps: list[Real]):
    assume(hunit=all(0 <= p <= 1 for p in ps))
    assert 0 <= prod(ps) <= 1


@refuted
def softmax_rows_of_a_symmetric_matrix_are_symmetric(s: Tensor[Real, n, n]):
    assume(hsymmetric=(s == s.T).all())
    weights = softmax(s, dim=1)
    assert (weights == weights.T).all()


@refuted
def kl_is_at_most_log_k(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=positive_distribution(p), hq=positive_distribution(q))
    assert kl(p, q) <= log(k)


@refuted
def the_top_class_has_at_least_two_percent(logits: Tensor[Real, k + 1]):
    assert max(softmax(logits, dim=0)) >= 0.02


@refuted
def reshaping_transposes_a_matrix(x: Tensor[Real, n, d]):
    assert (x.reshape(d, n) == x.T).all()
