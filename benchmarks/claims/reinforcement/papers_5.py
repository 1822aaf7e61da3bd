"""Lemmas on value estimates and policy improvement."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    diag,
    exp,
    log,
    logsumexp,
    outer,
    relu,
    sizes,
    softmax,
    theorem,
)

n, m = sizes("n m")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


@theorem
def q_operator_contracts(
    p: Tensor[Real, n, m, n], a: Tensor[Real, n, m], b: Tensor[Real, n, m], g: Real
):
    """The optimal backup contracts on action values."""
    assume(hm=m >= 1, hn=n >= 1, hp=(p >= 0).all(), hp_sum=(p.sum(2) == 1).all(), hg=0 <= g < 1)
    gap = g * (p @ a.max(1).values) - g * (p @ b.max(1).values)
    assert abs(gap).max() <= g * abs(a - b).max()


@theorem
def soft_backup_is_nonexpansive(a: Tensor[Real, n], b: Tensor[Real, n], t: Real):
    """The soft maximum is nonexpansive."""
    assume(hn=n >= 1, ht=t > 0)
    assert abs(t * logsumexp(a / t, 0) - t * logsumexp(b / t, 0)) <= abs(a - b).max()


@theorem
def comparison_principle(p: Tensor[Real, n, n], v: Tensor[Real, n], g: Real):
    """A supersolution of the homogeneous equation is nonnegative."""
    assume(hp=(p >= 0).all(), hp_sum=(p.sum(1) == 1).all(), hg=0 <= g < 1)
    assume(hsuper=(v >= g * (p @ v)).all())
    assert (v >= 0).all()


@theorem
def residual_bounds_error(p: Tensor[Real, n, n], v: Tensor[Real, n], u: Tensor[Real, n], g: Real):
    """The Bellman residual bounds the error of a value."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=(p.sum(1) == 1).all(), hg=0 <= g < 1)
    r = v - g * (p @ v)
    assert abs(u - v).max() <= abs(r + g * (p @ u) - u).max() / (1 - g)


@theorem
def mellowmax_range(q: Tensor[Real, n], w: Real):
    """Mellowmax lies between the mean and the maximum."""
    assume(hn=n >= 1, hw=w > 0)
    assert q.mean() <= log(exp(w * q).mean()) / w <= q.max()


@theorem
def tilting_improves(p: Tensor[Real, n], q: Tensor[Real, n], eta: Real):
    """An exponentiated update does not lower the expected value."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, heta=eta >= 0)
    w = p * exp(eta * q)
    assert w @ q / w.sum() >= p @ q


@theorem
def effective_sample_size(w: Tensor[Real, n + 1]):
    """The effective sample size lies between one and the sample size."""
    assume(hw=(w > 0).all())
    assert 1 <= w.sum() ** 2 / sq(w) <= n + 1


@theorem
def optimal_baseline(p: Tensor[Real, n], s: Tensor[Real, n], r: Tensor[Real, n], b: Real):
    """The score-weighted mean reward minimises the second moment."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hs=(s > 0).all())
    best = (p * s) @ r / (p @ s)
    assert (p * s) @ (r - best) ** 2 <= (p * s) @ (r - b) ** 2


@theorem
def truncation_with_correction(
    p: Tensor[Real, n], mu: Tensor[Real, n], q: Tensor[Real, n], c: Real
):
    """The correction removes the bias of truncation."""
    assume(
        hp=(p >= 0).all(), hp_sum=p.sum() == 1, hmu=(mu > 0).all(), hmu_sum=mu.sum() == 1, hc=c > 0
    )
    rho = p / mu
    assert mu @ (rho.clamp(max=c) * q) + relu(p - c * mu) @ q == p @ q


@theorem
def k3_is_unbiased(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The low-variance estimator of KL is nonnegative and unbiased."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hq=(q > 0).all(), hq_sum=q.sum() == 1)
    estimate = q / p - 1 - log(q / p)
    assert (estimate >= 0).all() and p @ estimate == kl(p, q)


@theorem
def discounted_return_bound(r: Tensor[Real, n], g: Real):
    """A discounted return of unit rewards is within the horizon."""
    assume(hr=((0 <= r) & (r <= 1)).all(), hg=0 < g < 1)
    assert sum(g**t * r[t] for t in range(n)) <= 1 / (1 - g)


@theorem
def group_advantage_bound(r: Tensor[Real, n], i: Fin[n]):
    """Samuelson's bound on a group-relative advantage."""
    assume(hn=n >= 1)
    assert (r[i] - r.mean()) ** 2 <= (n - 1) * ((r - r.mean()) ** 2).mean()


@theorem
def fisher_is_semidefinite(z: Tensor[Real, n], v: Tensor[Real, n]):
    """The Fisher matrix of a softmax policy is positive semidefinite."""
    assume(hn=n >= 1)
    p = softmax(z, 0)
    assert v @ (diag(p) - outer(p, p)) @ v >= 0


@theorem
def pessimism(q: Tensor[Real, n], estimate: Tensor[Real, n], bonus: Tensor[Real, n], i: Fin[n]):
    """A pessimistic choice loses at most twice the rival's bonus."""
    assume(hn=n >= 1)
    assume(hvalid=(abs(q - estimate) <= bonus).all())
    assert q[i] - q[(estimate - bonus).argmax()] <= 2 * bonus[i]


@theorem
def doeblin(
    p: Tensor[Real, n], q: Tensor[Real, n], w: Tensor[Real, n, n], nu: Tensor[Real, n], e: Real
):
    """A chain with restarts contracts total variation."""
    assume(
        hp=(p >= 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q >= 0).all(),
        hq_sum=q.sum() == 1,
        hw=(w >= 0).all(),
        hw_sum=(w.sum(1) == 1).all(),
        hnu=(nu >= 0).all(),
        hnu_sum=nu.sum() == 1,
        he=0 <= e <= 1,
    )
    chain = (1 - e) * w + e * nu[None, :]
    assert abs(p @ chain - q @ chain).sum() <= (1 - e) * abs(p - q).sum()
