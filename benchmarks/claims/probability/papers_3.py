"""Lemmas on entropies and divergences."""

from symcheck import (
    Real,
    Tensor,
    assume,
    exp,
    log,
    minimum,
    outer,
    sizes,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


def information(p: Tensor[Real, n, m]) -> Real:
    return (p * log(p / outer(p.sum(1), p.sum(0)))).sum()


@theorem
def log_sum(a: Tensor[Real, n + 1], b: Tensor[Real, n + 1]):
    """The log-sum inequality."""
    assume(ha=(a > 0).all(), hb=(b > 0).all())
    assert (a * log(a / b)).sum() >= a.sum() * log(a.sum() / b.sum())


@theorem
def data_processing(p: Tensor[Real, n], q: Tensor[Real, n], w: Tensor[Real, n, m]):
    """A channel does not increase relative entropy."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        hw=(w > 0).all(),
        hw_sum=(w.sum(1) == 1).all(),
    )
    assert kl(p @ w, q @ w) <= kl(p, q)


@theorem
def donsker_varadhan(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    """Every critic gives a lower bound on relative entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert p @ f - log(q @ exp(f)) <= kl(p, q)


@theorem
def chain_rule(
    p: Tensor[Real, n], q: Tensor[Real, n], a: Tensor[Real, n, m], b: Tensor[Real, n, m]
):
    """The chain rule of relative entropy."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        ha=(a > 0).all(),
        ha_sum=(a.sum(1) == 1).all(),
        hb=(b > 0).all(),
        hb_sum=(b.sum(1) == 1).all(),
    )
    u = p[:, None] * a
    v = q[:, None] * b
    assert (u * log(u / v)).sum() == kl(p, q) + p @ (a * log(a / b)).sum(1)


@theorem
def information_is_nonnegative(p: Tensor[Real, n, m]):
    """Mutual information is never negative."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assert information(p) >= 0


@theorem
def entropy_is_concave(p: Tensor[Real, n], q: Tensor[Real, n], t: Real):
    """Mixing does not lower entropy."""
    assume(
        hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1, ht=0 <= t <= 1
    )
    assert entropy(t * p + (1 - t) * q) >= t * entropy(p) + (1 - t) * entropy(q)


@theorem
def hellinger_below_kl(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The squared Hellinger distance is at most relative entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert sq(sqrt(p) - sqrt(q)) <= kl(p, q)


@theorem
def kl_below_chi_square(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Relative entropy is at most the log of one plus chi-square."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert kl(p, q) <= log(1 + ((p - q) ** 2 / q).sum())


@theorem
def jensen_shannon_ceiling(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The Jensen-Shannon divergence is at most log 2."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert (kl(p, (p + q) / 2) + kl(q, (p + q) / 2)) / 2 <= log(2)


@theorem
def barber_agakov(p: Tensor[Real, n, m], q: Tensor[Real, n, m]):
    """A variational decoder bounds mutual information below."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=(q.sum(1) == 1).all())
    assert information(p) >= entropy(p.sum(0)) + (p * log(q)).sum()


@theorem
def le_cam(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The overlap is at least half the squared Bhattacharyya coefficient."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q >= 0).all(), hq_sum=q.sum() == 1)
    assert minimum(p, q).sum() >= sqrt(p * q).sum() ** 2 / 2


@theorem
def collision_entropy(p: Tensor[Real, n]):
    """Collision entropy is at most Shannon entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assert -log(sq(p)) <= entropy(p)


@theorem
def evidence_gap(joint: Tensor[Real, n], q: Tensor[Real, n]):
    """The gap of the evidence bound is the divergence to the posterior."""
    assume(hjoint=(joint > 0).all(), hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert log(joint.sum()) - q @ log(joint / q) == kl(q, joint / joint.sum())


@theorem
def kraft_bound(p: Tensor[Real, n], length: Tensor[Real, n]):
    """Under Kraft's inequality the mean length in nats is at least entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assume(hkraft=exp(-length).sum() <= 1)
    assert p @ length >= entropy(p)


@theorem
def gaussian_kl(mu: Tensor[Real, d], nu: Tensor[Real, d], s: Tensor[Real, d], t: Tensor[Real, d]):
    """The divergence of two diagonal Gaussians is never negative."""
    assume(hs=(s > 0).all(), ht=(t > 0).all())
    assert (log(t / s) + (s**2 + (mu - nu) ** 2) / (2 * t**2) - 0.5).sum() >= 0
