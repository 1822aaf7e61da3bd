"""Lemmas on entropy, divergences and mutual information. Model-written and model-labelled."""

from symcheck import Fin, Nat, Real, Tensor, assume, exp, log, sizes, sqrt, theorem

n, m = sizes("n m")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def has_full_support(p: Tensor[Real, n]) -> bool:
    return (p > 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, n]) -> Real:
    return -sum(x * log(x) for x in p if x > 0)


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return sum(p[i] * log(p[i] / q[i]) for i in range(n) if p[i] > 0)


def total_variation(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return abs(p - q).sum() / 2


def joint_entropy(joint: Tensor[Real, n, m]) -> Real:
    return -(joint * log(joint)).sum()


@theorem
def log_sum_inequality(a: Tensor[Real, n], b: Tensor[Real, n]):
    """Cover and Thomas, Theorem 2.7.1."""
    assume(hn=n > 0, ha=(a > 0).all(), hb=(b > 0).all())
    assert (a * log(a / b)).sum() >= a.sum() * log(a.sum() / b.sum())


@theorem
def a_channel_does_not_increase_kl(
    p: Tensor[Real, n], q: Tensor[Real, n], channel: Tensor[Real, n, m]
):
    """The data-processing inequality for relative entropy."""
    assume(hp=has_full_support(p), hq=has_full_support(q))
    assume(hchannel=all(has_full_support(row) for row in channel))
    assert kl(p @ channel, q @ channel) <= kl(p, q)


@theorem
def entropy_is_subadditive(joint: Tensor[Real, n, m]):
    """The entropy of a pair is at most the sum of the entropies of its marginals."""
    assume(hpositive=(joint > 0).all(), htotal=joint.sum() == 1)
    assert joint_entropy(joint) <= entropy(joint.sum(dim=1)) + entropy(joint.sum(dim=0))


@theorem
def kl_obeys_the_chain_rule(
    p: Tensor[Real, n], q: Tensor[Real, n], a: Tensor[Real, n, m], b: Tensor[Real, n, m]
):
    """The KL of joints is the KL of marginals plus the expected KL of conditionals."""
    assume(hp=has_full_support(p), hq=has_full_support(q))
    assume(ha=all(has_full_support(row) for row in a), hb=all(has_full_support(row) for row in b))
    first, second = p[:, None] * a, q[:, None] * b
    conditional = sum(p[i] * kl(a[i], b[i]) for i in range(n))
    assert (first * log(first / second)).sum() == kl(p, q) + conditional


@theorem
def donsker_varadhan_lower_bound(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    """Every critic gives a lower bound on the KL divergence."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert p @ f - log(q @ exp(f)) <= kl(p, q)


@theorem
def kl_is_at_most_the_log_of_one_plus_chi_squared(p: Tensor[Real, n], q: Tensor[Real, n]):
    """KL is at most the Renyi divergence of order two."""
    assume(hp=has_full_support(p), hq=has_full_support(q))
    assert kl(p, q) <= log(1 + ((p - q) ** 2 / q).sum())


@theorem
def squared_hellinger_distance_is_at_most_kl(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Tsybakov, Lemma 2.4."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert ((sqrt(p) - sqrt(q)) ** 2).sum() <= kl(p, q)


@theorem
def hellinger_distance_sandwiches_total_variation(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Le Cam's inequalities."""
    assume(hp=is_distribution(p), hq=is_distribution(q))
    hellinger_sq = ((sqrt(p) - sqrt(q)) ** 2).sum()
    assert hellinger_sq / 2 <= total_variation(p, q) <= sqrt(hellinger_sq)


@theorem
def jensen_shannon_lies_between_zero_and_log_two(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The Jensen-Shannon divergence is bounded, whatever the supports."""
    assume(hp=is_distribution(p), hq=is_distribution(q))
    middle = (p + q) / 2
    assert 0 <= (kl(p, middle) + kl(q, middle)) / 2 <= log(2)


@theorem
def entropy_is_concave(p: Tensor[Real, n], q: Tensor[Real, n], t: Real):
    """Mixing two distributions gives at least the mixture of their entropies."""
    assume(hp=has_full_support(p), hq=has_full_support(q), ht=0 <= t <= 1)
    assert entropy(t * p + (1 - t) * q) >= t * entropy(p) + (1 - t) * entropy(q)


@theorem
def expected_code_length_is_at_least_the_entropy(p: Tensor[Real, n], lengths: Tensor[Nat, n]):
    """The converse of source coding, for lengths that obey Kraft's inequality."""
    assume(hp=is_distribution(p), hkraft=sum(1 / 2**length for length in lengths) <= 1)
    assert (p * lengths).sum() >= entropy(p) / log(2)


@theorem
def the_variational_rate_bounds_mutual_information(
    p: Tensor[Real, n], encoder: Tensor[Real, n, m], prior: Tensor[Real, m]
):
    """The information bottleneck's bound: the aggregate posterior is the best prior."""
    assume(hp=has_full_support(p), hprior=has_full_support(prior))
    assume(hencoder=all(has_full_support(row) for row in encoder))
    information = sum(p[i] * kl(encoder[i], p @ encoder) for i in range(n))
    assert information <= sum(p[i] * kl(encoder[i], prior) for i in range(n))


@theorem
def shannon_entropy_is_between_collision_and_half_order_entropy(p: Tensor[Real, n]):
    """Renyi entropies of orders 2, 1 and 1/2 are in increasing order."""
    assume(hp=has_full_support(p))
    assert -log((p**2).sum()) <= entropy(p) <= 2 * log(sqrt(p).sum())


@theorem
def fano_inequality_without_observations(p: Tensor[Real, n], guess: Fin[n]):
    """A guess that is seldom wrong forces a low entropy."""
    assume(hn=n >= 2, hp=has_full_support(p))
    error = 1 - p[guess]
    assert entropy(p) <= log(2) + error * log(n - 1)


@theorem
def a_channel_with_common_mass_contracts_total_variation(
    p: Tensor[Real, n], q: Tensor[Real, n], channel: Tensor[Real, n, m], common: Tensor[Real, m]
):
    """Doeblin's contraction: rows that all dominate `common` shrink total variation."""
    assume(hp=is_distribution(p), hq=is_distribution(q), hcommon=(common >= 0).all())
    assume(hchannel=all(is_distribution(row) for row in channel), hmin=(channel >= common).all())
    assert total_variation(p @ channel, q @ channel) <= (1 - common.sum()) * total_variation(p, q)
