"""Information inequalities, tilting and sampling."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    exp,
    log,
    refuted,
    relu,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, k = sizes("n k")


def is_distribution(p: Tensor[Real, k]) -> bool:
    return all(x >= 0 for x in p) and sum(p) == 1


def has_full_support(p: Tensor[Real, k]) -> bool:
    return is_distribution(p) and 0 not in list(p)


def entropy(p: Tensor[Real, k]) -> Real:
    return sum(-x * log(x) if x > 0 else 0 for x in p)


def kl(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return sum(a * (log(a) - log(b)) for a, b in zip(p, q) if a > 0)


def cross_entropy(logits: Tensor[Real, k], label: Fin[k]) -> Real:
    return -log(softmax(logits, dim=-1)[label])


def focal(p: Real, gamma: Nat) -> Real:
    return -((1 - p) ** gamma) * log(p)


@theorem(needs=["hp", "hq"])
def donsker_varadhan_bound(p: Tensor[Real, k], q: Tensor[Real, k], critic: Tensor[Real, k]):
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert p @ critic - log(q @ exp(critic)) <= kl(p, q)


@theorem(needs=["hp"])
def collision_entropy_is_at_most_shannon_entropy(p: Tensor[Real, k]):
    assume(hp=is_distribution(p))
    assert -log(p @ p) <= entropy(p)


@theorem(needs=["ht"])
def kl_is_convex_in_its_second_argument(
    p: Tensor[Real, k], q: Tensor[Real, k], r: Tensor[Real, k], t: Real
):
    assume(hp=is_distribution(p), hq=has_full_support(q), hr=has_full_support(r), ht=0 <= t <= 1)
    assert kl(p, t * q + (1 - t) * r) <= t * kl(p, q) + (1 - t) * kl(p, r)


@theorem(needs=["hjoint"])
def a_marginal_has_no_more_entropy_than_the_joint(joint: Tensor[Real, n, k]):
    assume(hjoint=(joint >= 0).all() and joint.sum() == 1)
    assert entropy(joint.sum(dim=1)) <= sum(entropy(row) for row in joint)


@theorem(needs=["hp", "hq"])
def total_variation_is_at_most_half_the_root_of_chi_squared(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert abs(p - q).sum() <= sqrt((p**2 / q).sum() - 1)


@theorem(needs=["hcool"])
def cooling_never_lowers_the_top_probability(logits: Tensor[Real, k + 1], tau: Real):
    assume(hcool=0 < tau <= 1)
    assert max(softmax(logits / tau, dim=0)) >= max(softmax(logits, dim=0))


@theorem(needs=["hmargin"])
def a_logit_margin_caps_the_cross_entropy(logits: Tensor[Real, k], label: Fin[k], margin: Real):
    assume(hmargin=all(logits[c] + margin <= logits[label] for c in range(k) if c != label))
    assert cross_entropy(logits, label) <= (k - 1) * exp(-margin)


@theorem(needs=["hprob", "hgamma"])
def more_focusing_never_raises_the_focal_loss(probs: list[Real], low: Nat, high: Nat):
    assume(hprob=all(p > 0 and p <= 1 for p in probs), hgamma=low <= high)
    assert sum(focal(p, high) for p in probs) <= sum(focal(p, low) for p in probs)


@theorem(needs=["hp", "hq", "hdiffer"])
def speculative_sampling_returns_the_target_distribution(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=is_distribution(p), hq=has_full_support(q), hdiffer=(p != q).any())
    accepted = q * (p / q).clamp(max=1)
    residual = relu(p - q) / relu(p - q).sum()
    assert (accepted + (1 - accepted.sum()) * residual == p).all()


@theorem(needs=["hbalance", "hrows"])
def detailed_balance_gives_a_stationary_distribution(pi: Tensor[Real, k], step: Tensor[Real, k, k]):
    flow = pi.unsqueeze(1) * step
    assume(hrows=all(is_distribution(row) for row in step), hbalance=(flow == flow.T).all())
    assert (pi @ step == pi).all()


@refuted
def conditioning_on_an_event_never_raises_entropy(p: Tensor[Real, k], event: Tensor[bool, k]):
    assume(hp=has_full_support(p), hevent=event.any())
    assert entropy(p * event / (p * event).sum()) <= entropy(p)


@refuted
def entropy_is_at_most_twice_the_gini_impurity(p: Tensor[Real, k]):
    assume(hp=is_distribution(p))
    assert entropy(p) <= 2 * (1 - p @ p)
