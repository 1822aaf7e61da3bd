"""Lemmas on contrastive and redundancy-reducing objectives."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    diag,
    exp,
    eye,
    log,
    log_softmax,
    logsumexp,
    outer,
    relu,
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


def covariance(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    c = z - z.mean(0)
    return c.T @ c / n


def distances(z: Tensor[Real, n, d]) -> Tensor[Real, n, n]:
    return ((z[:, None, :] - z[None, :, :]) ** 2).sum(2)


@theorem
def pairwise_spread(z: Tensor[Real, n, d]):
    """The mean squared pairwise distance is twice the total variance."""
    assume(hd=d >= 1, hn=n >= 1)
    assert distances(z).mean() == 2 * trace(covariance(z))


@theorem
def gram_duality(z: Tensor[Real, n, d]):
    """Sample and dimension contrastive criteria differ by row and column norms."""
    g = z @ z.T
    c = z.T @ z
    assert fro(g) - sq(g.diagonal()) + sq((z**2).sum(1)) == fro(c) - sq(c.diagonal()) + sq(
        (z**2).sum(0)
    )


@theorem
def nce_ceiling(s: Tensor[Real, n, n]):
    """The InfoNCE estimate is at most the log of the batch size."""
    assume(hn=n >= 1)
    assert (s.diagonal() - log(exp(s).mean(1))).mean() <= log(n)


@theorem
def nce_floor(u: Tensor[Real, d], v: Tensor[Real, n, d], i: Fin[n], t: Real):
    """On the sphere the temperature bounds the contrastive loss below."""
    assume(hd=d >= 1, hn=n >= 1, hu=(u**2).sum() == 1, hv=((v**2).sum(1) == 1).all(), ht=t > 0)
    s = v @ u / t
    assert logsumexp(s, 0) - s[i] >= log(1 + (n - 1) * exp(-2 / t))


@theorem
def uniformity_floor(z: Tensor[Real, n, d], t: Real):
    """The Gaussian potential on the sphere is at least exp(-2t)."""
    assume(hd=d >= 1, hn=n >= 1, hz=((z**2).sum(1) == 1).all(), ht=t > 0)
    assert log(exp(-t * distances(z)).mean()) >= -2 * t


@theorem
def simplex_bound(z: Tensor[Real, n + 2, d]):
    """The mean cosine of distinct unit vectors is bounded below."""
    assume(hd=d >= 1, hz=((z**2).sum(1) == 1).all())
    g = z @ z.T
    assert (g.sum() - trace(g)) / ((n + 2) * (n + 1)) >= -1 / (n + 1)


@theorem
def welch_bound(z: Tensor[Real, n, d]):
    """The frame potential of n unit vectors is at least n squared over d."""
    assume(hd=d >= 1, hn=n >= 1, hz=((z**2).sum(1) == 1).all())
    assert fro(z @ z.T) >= n**2 / d


@theorem
def laplacian_energy(w: Tensor[Real, n, n], z: Tensor[Real, n, d]):
    """Graph alignment is a quadratic form of the Laplacian."""
    assume(hw=(w == w.T).all(), hw_sign=(w >= 0).all())
    assert (w * distances(z)).sum() == 2 * trace(z.T @ (diag(w.sum(1)) - w) @ z)


@theorem
def spectral_factorisation(w: Tensor[Real, n, n], deg: Tensor[Real, n], f: Tensor[Real, n, d]):
    """The spectral loss is a matrix factorisation loss."""
    assume(hdeg=(deg > 0).all())
    a = w / sqrt(outer(deg, deg))
    u = sqrt(deg)[:, None] * f
    g = f @ f.T
    assert fro(a - u @ u.T) == fro(a) - 2 * (w * g).sum() + (outer(deg, deg) * g**2).sum()


@theorem
def supcon_inside_outside(s: Tensor[Real, n], w: Tensor[Real, n]):
    """Averaging positives inside the log gives the smaller loss."""
    assume(hn=n >= 1, hw=(w >= 0).all(), hw_sum=w.sum() == 1)
    assert -log(w @ softmax(s, 0)) <= -(w @ log_softmax(s, 0))


@theorem
def correlation_entries(a: Tensor[Real, n, d], b: Tensor[Real, n, d]):
    """Each Barlow Twins cross-correlation is at most one in size."""
    assume(ha=((a**2).sum(0) > 0).all(), hb=((b**2).sum(0) > 0).all())
    assert (abs(a.T @ b / outer(sqrt((a**2).sum(0)), sqrt((b**2).sum(0)))) <= 1).all()


@theorem
def covariance_is_semidefinite(z: Tensor[Real, n, d], v: Tensor[Real, d]):
    """The covariance matrix is positive semidefinite."""
    assume(hd=d >= 1, hn=n >= 1)
    assert v @ covariance(z) @ v >= 0


@theorem
def mean_classifier_bound(u: Tensor[Real, d], pos: Tensor[Real, n, d], neg: Tensor[Real, m, d]):
    """The hinge of class means is below the mean hinge."""
    assume(hd=d >= 1, hm=m >= 1, hn=n >= 1)
    gap = (pos @ u)[:, None] - (neg @ u)[None, :]
    assert relu(1 - u @ (pos.mean(0) - neg.mean(0))) <= relu(1 - gap).mean()


@theorem
def linear_autoencoder(x: Tensor[Real, n, d], u: Tensor[Real, d, k]):
    """Reconstruction error and retained energy add up to the total."""
    assume(hu=(u.T @ u == eye(k)).all())
    assert fro(x - x @ u @ u.T) == fro(x) - fro(x @ u)


@theorem
def normalisation_is_stable(x: Tensor[Real, d], y: Tensor[Real, d]):
    """Normalising changes a distance by at most two over the norm."""
    assume(hx=sq(x) > 0, hy=sq(y) > 0)
    assert (x / x.norm() - y / y.norm()).norm() <= 2 * (x - y).norm() / x.norm()
