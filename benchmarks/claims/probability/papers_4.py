"""Lemmas on variational bounds and distances of distributions."""

from symcheck import (
    Real,
    Tensor,
    assume,
    exp,
    log,
    outer,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, m = sizes("n m")


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


def information(p: Tensor[Real, n, m]) -> Real:
    return (p * log(p / outer(p.sum(1), p.sum(0)))).sum()


@theorem
def entropy_is_subadditive(p: Tensor[Real, n, m]):
    """Joint entropy is at most the sum of the marginal entropies."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assert -(p * log(p)).sum() <= entropy(p.sum(1)) + entropy(p.sum(0))


@theorem
def information_below_entropy(p: Tensor[Real, n, m]):
    """Mutual information is at most a marginal entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assert information(p) <= entropy(p.sum(1))


@theorem
def joint_convexity(
    p: Tensor[Real, n], q: Tensor[Real, n], r: Tensor[Real, n], s: Tensor[Real, n], t: Real
):
    """Relative entropy is jointly convex."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        hr=(r > 0).all(),
        hr_sum=r.sum() == 1,
        hs=(s > 0).all(),
        hs_sum=s.sum() == 1,
        ht=0 <= t <= 1,
    )
    assert kl(t * p + (1 - t) * r, t * q + (1 - t) * s) <= t * kl(p, q) + (1 - t) * kl(r, s)


@theorem
def nguyen_wainwright_jordan(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    """The Fenchel bound on relative entropy."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert p @ f - q @ exp(f - 1) <= kl(p, q)


@theorem
def compensation(w: Tensor[Real, n], p: Tensor[Real, n, m], q: Tensor[Real, m]):
    """The mean divergence to a point splits at the mixture."""
    assume(
        hw=(w >= 0).all(),
        hw_sum=w.sum() == 1,
        hp=(p > 0).all(),
        hp_sum=(p.sum(1) == 1).all(),
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
    )
    mix = w @ p
    assert w @ (p * log(p / q)).sum(1) == w @ (p * log(p / mix)).sum(1) + kl(mix, q)


@theorem
def variation_below_chi(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The squared L1 distance is at most chi-square."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert abs(p - q).sum() ** 2 <= ((p - q) ** 2 / q).sum()


@theorem
def variation_contracts(p: Tensor[Real, n], q: Tensor[Real, n], w: Tensor[Real, n, m]):
    """A channel does not increase total variation."""
    assume(
        hp=(p >= 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q >= 0).all(),
        hq_sum=q.sum() == 1,
        hw=(w >= 0).all(),
        hw_sum=(w.sum(1) == 1).all(),
    )
    assert abs(p @ w - q @ w).sum() <= abs(p - q).sum()


@theorem
def bhattacharyya_below_kl(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The Renyi divergence of order one half is at most KL."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert -2 * log(sqrt(p * q).sum()) <= kl(p, q)


@theorem
def club_bound(p: Tensor[Real, n], w: Tensor[Real, n, m]):
    """The contrastive log-ratio bounds mutual information above."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hw=(w > 0).all(), hw_sum=(w.sum(1) == 1).all())
    joint = p[:, None] * w
    assert information(joint) <= (joint * log(w)).sum() - (outer(p, p @ w) * log(w)).sum()


@theorem
def product_divergence(
    p: Tensor[Real, n], q: Tensor[Real, n], r: Tensor[Real, m], s: Tensor[Real, m]
):
    """Relative entropy adds over independent parts."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        hr=(r > 0).all(),
        hr_sum=r.sum() == 1,
        hs=(s > 0).all(),
        hs_sum=s.sum() == 1,
    )
    assert (outer(p, r) * log(outer(p, r) / outer(q, s))).sum() == kl(p, q) + kl(r, s)


@theorem
def gibbs_maximises_entropy(e: Tensor[Real, n], p: Tensor[Real, n]):
    """A Gibbs law has the most entropy at its energy or below."""
    assume(hn=n >= 1, hp=(p > 0).all(), hp_sum=p.sum() == 1)
    q = softmax(-e, 0)
    assume(henergy=p @ e <= q @ e)
    assert entropy(p) <= entropy(q)


@theorem
def optimal_discriminator(p: Tensor[Real, n], q: Tensor[Real, n], s: Tensor[Real, n]):
    """The density ratio is the best discriminator."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        hs=((0 < s) & (s < 1)).all(),
    )
    assert p @ log(s) + q @ log(1 - s) <= p @ log(p / (p + q)) + q @ log(q / (p + q))


@theorem
def hammersley_chapman_robbins(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    """A shift of the mean is bounded by chi-square."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert (p @ f - q @ f) ** 2 <= ((p - q) ** 2 / q).sum() * (q @ (f - q @ f) ** 2)


@theorem
def pinsker(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Pinsker's inequality."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    assert abs(p - q).sum() ** 2 <= 2 * kl(p, q)


@theorem
def guessing_error(p: Tensor[Real, n]):
    """The best guess is right with probability at least exp(-entropy)."""
    assume(hn=n >= 1, hp=(p > 0).all(), hp_sum=p.sum() == 1)
    assert p.max() >= exp(-entropy(p))
