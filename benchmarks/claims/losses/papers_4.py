"""Lemmas on embeddings, clustering and self-distillation."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    log_softmax,
    logsumexp,
    sizes,
    softmax,
    sqrt,
    theorem,
    trace,
)

n, m, d, k = sizes("n m d k")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def fro(x: Tensor[Real, n, d]) -> Real:
    return (x**2).sum()


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


def covariance(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    c = z - z.mean(0)
    return c.T @ c / n


@theorem
def scatter_about_a_point(z: Tensor[Real, n, d], c: Tensor[Real, d]):
    """Scatter about a point is scatter about the mean plus an offset."""
    assume(hd=d >= 1, hn=n >= 1)
    assert fro(z - c) == fro(z - z.mean(0)) + n * sq(z.mean(0) - c)


@theorem
def views_to_centroid(z: Tensor[Real, n, m, d]):
    """Total scatter splits into scatter within and between images."""
    assume(hd=d >= 1, hm=m >= 1, hn=n >= 1)
    c = z.mean(1)
    g = c.mean(0)
    assert ((z - g) ** 2).sum() == ((z - c[:, None, :]) ** 2).sum() + m * fro(c - g)


@theorem
def effective_rank(z: Tensor[Real, n, d]):
    """The participation ratio of the covariance is at most the width."""
    assume(hd=d >= 1, hn=n >= 1)
    assert trace(covariance(z)) ** 2 <= d * fro(covariance(z))


@theorem
def kernel_alignment(x: Tensor[Real, n, d], y: Tensor[Real, n, m]):
    """Linear kernel alignment is at most one."""
    assert fro(x.T @ y) ** 2 <= fro(x.T @ x) * fro(y.T @ y)


@theorem
def rotation_keeps_covariance(z: Tensor[Real, n, d], u: Tensor[Real, d, d]):
    """A rotation keeps the total variance."""
    assume(hd=d >= 1, hn=n >= 1, hu=(u.T @ u == eye(d)).all())
    assert trace(covariance(z @ u.T)) == trace(covariance(z))


@theorem
def temperature_limit(s: Tensor[Real, n], i: Fin[n], t: Real):
    """The scaled contrastive loss is near the hardest margin."""
    assume(hn=n >= 1, ht=t > 0)
    assert 0 <= -t * log_softmax(s / t, 0)[i] - (s.max() - s[i]) <= t * log(n)


@theorem
def negatives_by_jensen(pos: Real, neg: Tensor[Real, n]):
    """The contrastive loss is at least that of the mean negative."""
    assume(hn=n >= 1)
    assert log(1 + exp(neg - pos).sum()) >= log(1 + n * exp(neg.mean() - pos))


@theorem
def decoupled_is_lower(pos: Tensor[Real, n], neg: Tensor[Real, n, m]):
    """Removing the positive from the denominator lowers the loss."""
    assume(hm=m >= 1, hn=n >= 1)
    assert (logsumexp(neg, 1) - pos).mean() < (log(exp(pos) + exp(neg).sum(1)) - pos).mean()


@theorem
def distillation_floor(s: Tensor[Real, n, k], t: Tensor[Real, n, k]):
    """The student's cross entropy is at least the teacher's entropy."""
    assume(hk=k >= 1, hn=n >= 1)
    p = softmax(t, 1)
    assert -(p * log_softmax(s, 1)).sum(1).mean() >= -(p * log(p)).sum(1).mean()


@theorem
def mean_entropy_regulariser(p: Tensor[Real, n, k]):
    """The entropy of the mean assignment is at least the mean entropy."""
    assume(hk=k >= 1, hn=n >= 1, hp=(p > 0).all(), hp_sum=(p.sum(1) == 1).all())
    assert entropy(p.mean(0)) >= -(p * log(p)).sum(1).mean()


@theorem
def standardised_invariance(a: Tensor[Real, n, d], b: Tensor[Real, n, d]):
    """The squared error of views bounds the gap of their spreads."""
    assume(hd=d >= 1, hn=n >= 1)
    gap = sqrt(covariance(a).diagonal()) - sqrt(covariance(b).diagonal())
    assert sq(gap) <= fro(a - b) / n


@theorem
def cosine_chain(a: Tensor[Real, d], b: Tensor[Real, d], c: Tensor[Real, d]):
    """Two close pairs on the sphere make the third pair close."""
    assume(ha=(a**2).sum() == 1, hb=(b**2).sum() == 1, hc=(c**2).sum() == 1)
    assert 1 - a @ c <= 2 * (1 - a @ b) + 2 * (1 - b @ c)


@theorem
def best_predictor(p: Tensor[Real, n], z: Tensor[Real, n, d], c: Tensor[Real, d]):
    """The conditional mean is the best predictor of the target."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert p @ ((z - p @ z) ** 2).sum(1) <= p @ ((z - c) ** 2).sum(1)


@theorem
def sinkhorn_step(q: Tensor[Real, n, m]):
    """A row and a column scaling give uniform columns and unit mass."""
    assume(hm=m >= 1, hn=n >= 1, hq=(q > 0).all())
    r = q / q.sum(1, keepdim=True) / n
    c = r / r.sum(0, keepdim=True) / m
    assert (c.sum(0) == 1 / m).all() and c.sum() == 1


@theorem
def linear_discrepancy(x: Tensor[Real, n, d], y: Tensor[Real, m, d]):
    """The linear-kernel discrepancy is the distance of the means."""
    assume(hd=d >= 1, hm=m >= 1, hn=n >= 1)
    assert (x @ x.T).mean() + (y @ y.T).mean() - 2 * (x @ y.T).mean() == sq(x.mean(0) - y.mean(0))
