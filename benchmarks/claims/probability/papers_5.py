"""Lemmas of information theory on finite alphabets, in nats."""

from symcheck import Nat, Real, Tensor, assume, exp, log, sizes, sqrt, theorem

n, m = sizes("n m")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def has_full_support(p: Tensor[Real, n]) -> bool:
    return (p > 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, n]) -> Real:
    return -sum(x * log(x) for x in p if x > 0)


def joint_entropy(p: Tensor[Real, n, m]) -> Real:
    return -sum(x * log(x) for row in p for x in row if x > 0)


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return sum(p[i] * log(p[i] / q[i]) for i in range(n) if p[i] > 0)


@theorem
def log_sum_inequality(a: Tensor[Real, n], b: Tensor[Real, n]):
    """Merging positive masses can only lower their relative entropy."""
    assume(hn=n > 0, ha=(a > 0).all(), hb=(b > 0).all())
    assert (a * log(a / b)).sum() >= a.sum() * log(a.sum() / b.sum())


@theorem
def entropy_is_subadditive(p: Tensor[Real, n, m]):
    """The joint entropy is at most the sum of the marginal entropies."""
    assume(hnonneg=(p >= 0).all(), htotal=p.sum() == 1)
    assert joint_entropy(p) <= entropy(p.sum(dim=1)) + entropy(p.sum(dim=0))


@theorem
def chain_rule_for_relative_entropy(p: Tensor[Real, n, m], q: Tensor[Real, n, m]):
    """The joint divergence is the marginal one plus the mean conditional one."""
    assume(hp=(p > 0).all() and p.sum() == 1, hq=(q > 0).all() and q.sum() == 1)
    px, qx = p.sum(dim=1), q.sum(dim=1)
    conditional = sum(px[x] * kl(p[x] / px[x], q[x] / qx[x]) for x in range(n))
    assert (p * log(p / q)).sum() == kl(px, qx) + conditional


@theorem
def data_processing_for_relative_entropy(
    p: Tensor[Real, n], q: Tensor[Real, n], channel: Tensor[Real, n, m]
):
    """Passing two distributions through one channel cannot raise their divergence."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assume(hchannel=all(is_distribution(row) for row in channel))
    assert kl(p @ channel, q @ channel) <= kl(p, q)


@theorem
def entropy_is_concave(p: Tensor[Real, n], q: Tensor[Real, n], t: Real):
    """A mixture has at least the mean entropy of its components."""
    assume(hp=is_distribution(p), hq=is_distribution(q), ht=0 <= t <= 1)
    assert entropy(t * p + (1 - t) * q) >= t * entropy(p) + (1 - t) * entropy(q)


@theorem
def donsker_varadhan_change_of_measure(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    """A mean under p is at most the divergence plus the log moment under q."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert p @ f <= kl(p, q) + log(q @ exp(f))


@theorem
def relative_entropy_is_at_most_log_one_plus_chi_squared(p: Tensor[Real, n], q: Tensor[Real, n]):
    """KL is at most the Renyi divergence of order two."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert kl(p, q) <= log(1 + ((p - q) ** 2 / q).sum())


@theorem
def squared_hellinger_distance_is_at_most_relative_entropy(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The squared distance of the root densities is at most KL."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert ((sqrt(p) - sqrt(q)) ** 2).sum() <= kl(p, q)


@theorem
def le_cam_bounds_total_variation_by_hellinger(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Total variation lies between half the squared Hellinger distance and the distance."""
    assume(hp=is_distribution(p), hq=is_distribution(q))
    hellinger = sqrt(((sqrt(p) - sqrt(q)) ** 2).sum())
    assert hellinger**2 / 2 <= abs(p - q).sum() / 2 <= hellinger


@theorem
def pinsker_inequality(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Half the squared l1 distance is at most the divergence."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assert abs(p - q).sum() ** 2 / 2 <= kl(p, q)


@theorem
def jensen_shannon_divergence_is_at_most_log_two(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The Jensen-Shannon divergence lies between zero and one bit."""
    assume(hp=is_distribution(p), hq=is_distribution(q))
    mid = (p + q) / 2
    assert 0 <= (kl(p, mid) + kl(q, mid)) / 2 <= log(2)


@theorem
def kraft_inequality_bounds_the_expected_code_length(p: Tensor[Real, n], length: Tensor[Nat, n]):
    """A binary code that meets Kraft's inequality is on average no shorter than the entropy."""
    assume(hp=is_distribution(p), hkraft=sum(1 / 2 ** length[i] for i in range(n)) <= 1)
    assert sum(p[i] * length[i] for i in range(n)) >= entropy(p) / log(2)


@theorem
def fano_inequality(p: Tensor[Real, n, n]):
    """The entropy of a symbol (row) given its estimate (column) is bounded by the error rate."""
    assume(hn=n >= 2, hnonneg=(p >= 0).all(), htotal=p.sum() == 1)
    error = 1 - p.diagonal().sum()
    assert joint_entropy(p) - entropy(p.sum(dim=0)) <= log(2) + error * log(n - 1)


@theorem
def golden_formula_for_mutual_information(
    p: Tensor[Real, n], channel: Tensor[Real, n, m], q: Tensor[Real, m]
):
    """The mean divergence to any reference is the information plus the output's divergence."""
    assume(hp=is_distribution(p), hq=has_full_support(q))
    assume(hchannel=all(has_full_support(row) for row in channel))
    out = p @ channel
    information = sum(p[x] * kl(channel[x], out) for x in range(n))
    assert sum(p[x] * kl(channel[x], q) for x in range(n)) == information + kl(out, q)


@theorem
def gibbs_distribution_has_maximum_entropy(p: Tensor[Real, n], energy: Tensor[Real, n], beta: Real):
    """Among distributions with its mean energy, the Gibbs distribution has the most entropy."""
    assume(hp=is_distribution(p))
    gibbs = exp(-beta * energy) / exp(-beta * energy).sum()
    assume(hmoment=p @ energy == gibbs @ energy)
    assert entropy(p) <= entropy(gibbs)
