"""Softmax, entropy and divergences, and tensor operations."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    exp,
    eye,
    log,
    logsumexp,
    minimum,
    prod,
    refuted,
    sizes,
    softmax,
    tensor,
    theorem,
    where,
)

n, m, d, k = sizes("n m d k")


def sigmoid(x: Real) -> Real:
    return 1 / (1 + exp(-x))


def on_simplex(p: Tensor[Real, k]) -> bool:
    return all(x >= 0 for x in p) and sum(p) == 1


def entropy(p: Tensor[Real, k]) -> Real:
    return sum(-x * log(x) if x > 0 else 0 for x in p)


@theorem
def sigmoid_is_a_two_class_softmax(x: Real):
    assert softmax(tensor([x, 0]), dim=0)[0] == sigmoid(x)


@theorem(needs=["hp", "hq", "hlam"])
def mixture_of_two_distributions_is_a_distribution(
    p: Tensor[Real, k], q: Tensor[Real, k], lam: Real
):
    assume(hp=on_simplex(p), hq=on_simplex(q), hlam=0 <= lam <= 1)
    assert on_simplex(lam * p + (1 - lam) * q)


@theorem(needs=["hk"])
def logsumexp_commutes_with_a_shift(x: Tensor[Real, k], c: Real):
    assume(hk=k > 0)
    assert logsumexp(x + c, dim=0) == logsumexp(x, dim=0) + c


@theorem(needs=["hk"])
def uniform_distribution_has_entropy_log_k():
    assume(hk=k > 0)
    assert entropy(tensor([1 / k for _ in range(k)])) == log(k)


@theorem
def cross_entropy_gradient_sums_to_zero(logits: Tensor[Real, k], label: Fin[k]):
    p = softmax(logits, dim=-1)
    assert sum(p[c] - (c == label) for c in range(k)) == 0


@theorem(needs=["hp", "hq"])
def total_variation_is_one_minus_the_overlap(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=p.sum() == 1, hq=q.sum() == 1)
    assert abs(p - q).sum() / 2 == 1 - minimum(p, q).sum()


@theorem
def gaussian_kl_to_the_standard_normal_is_nonnegative(mu: Tensor[Real, d], logvar: Tensor[Real, d]):
    assert -0.5 * (1 + logvar - mu**2 - exp(logvar)).sum() >= 0


@theorem(needs=["hp", "hq"])
def entropy_of_independent_variables_adds(p: Tensor[Real, n], q: Tensor[Real, m]):
    assume(hp=(p > 0).all() and p.sum() == 1, hq=(q > 0).all() and q.sum() == 1)
    joint = -sum(a * b * log(a * b) for a in p for b in q)
    assert joint == entropy(p) + entropy(q)


@theorem(needs=["hjoint", "hq", "htotal"])
def evidence_lower_bound(joint: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hjoint=(joint > 0).all(), hq=(q > 0).all(), htotal=q.sum() == 1)
    assert (q * log(joint / q)).sum() <= log(joint.sum())


@theorem(needs=["hp"])
def min_entropy_is_at_most_shannon_entropy(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert -log(max(p)) <= entropy(p)


@theorem
def identity_matrix_is_neutral(a: Tensor[Real, n, m]):
    assert (eye(n) @ a @ eye(m) == a).all()


@theorem(needs=["horder"])
def clamped_values_lie_in_the_range(x: Tensor[Real, n, d], low: Real, high: Real):
    assume(horder=low <= high)
    y = x.clamp(min=low, max=high)
    assert ((y >= low) & (y <= high)).all()


@theorem
def concatenated_features_split_a_dot_product(
    a: Tensor[Real, n], b: Tensor[Real, m], u: Tensor[Real, n], v: Tensor[Real, m]
):
    assert cat([a, b]) @ cat([u, v]) == a @ u + b @ v


@theorem
def argmax_picks_a_greatest_entry(x: Tensor[Real, k + 1]):
    assert x[argmax(x)] == max(x)


@theorem
def boolean_indexing_sums_like_where(x: Tensor[Real, n], mask: Tensor[bool, n]):
    assert x[mask].sum() == where(mask, x, 0).sum()


@theorem(needs=["hpositive"])
def log_likelihood_is_the_log_of_the_product(p: Tensor[Real, n]):
    assume(hpositive=(p > 0).all())
    assert log(prod(p)) == log(p).sum()


@refuted
def softmax_of_probabilities_returns_them(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert (softmax(p, dim=0) == p).all()


@refuted
def entropy_never_exceeds_three_nats(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert entropy(p) <= 3


@theorem
def where_hides_the_log_of_zero(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert where(p > 0, p * log(p), 0).sum() <= 0


@refuted
def argmax_of_a_flipped_vector_is_mirrored(x: Tensor[Real, k + 1]):
    flipped = tensor([x[k - i] for i in range(k + 1)])
    assert argmax(flipped) == k - argmax(x)
