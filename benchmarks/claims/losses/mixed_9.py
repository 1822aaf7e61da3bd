"""Self-supervised objectives: VICReg, Barlow Twins, BYOL, MAE and the spectral loss."""

from symcheck import Real, Tensor, assume, eye, norm, relu, sizes, sqrt, theorem, where

n, d = sizes("n d")

EPS = 1e-4


def variance_term(z: Tensor[Real, n, d]) -> Real:
    return relu(1 - sqrt(z.var(dim=0) + EPS)).mean()


def covariance_term(z: Tensor[Real, n, d]) -> Real:
    centred = z - z.mean(dim=0)
    c = centred.T @ centred / (n - 1)
    return sum(c[i, j] ** 2 for i in range(d) for j in range(d) if i != j) / d


def varies(z: Tensor[Real, n, d]) -> bool:
    return n > 0 and (z.var(dim=0, correction=0) > 0).all()


def standardise(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return (z - z.mean(dim=0)) / sqrt(z.var(dim=0, correction=0))


def correlation(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    return standardise(za).T @ standardise(zb) / n


def barlow(c: Tensor[Real, d, d], lam: Real) -> Real:
    off = sum(c[i, j] ** 2 for i in range(d) for j in range(d) if i != j)
    return sum((1 - c[j, j]) ** 2 for j in range(d)) + lam * off


def byol(q: Tensor[Real, d], z: Tensor[Real, d]) -> Real:
    return ((q / norm(q) - z / norm(z)) ** 2).sum()


def mae(pred: Tensor[Real, n, d], target: Tensor[Real, n, d], mask: Tensor[bool, n]) -> Real:
    return (((pred - target) ** 2).mean(dim=-1) * mask).sum() / mask.sum()


def spectral(w: Tensor[Real, n, n], f: Tensor[Real, n, d]) -> Real:
    degree, gram = w.sum(dim=1), f @ f.T
    return -2 * (w * gram).sum() + degree @ gram**2 @ degree


@theorem
def stretching_embeddings_never_raises_the_variance_term(z: Tensor[Real, n, d], c: Real):
    """Scaling up the batch can only relax the variance hinge."""
    assume(hn=n >= 2, hd=d >= 1, hc=c >= 1)
    assert variance_term(c * z) <= variance_term(z)


@theorem
def covariance_term_ignores_feature_sign_flips(z: Tensor[Real, n, d], s: Tensor[Real, d]):
    """Negating any features leaves the covariance penalty unchanged."""
    assume(hn=n >= 2, hd=d >= 1, hsigns=all(x == 1 or x == -1 for x in s))
    assert covariance_term(z * s) == covariance_term(z)


@theorem
def invariance_term_bounds_the_gap_of_view_means(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]):
    """The batch means of two views are no further apart than the views on average."""
    assume(hn=n > 0)
    assert ((za.mean(dim=0) - zb.mean(dim=0)) ** 2).sum() <= ((za - zb) ** 2).sum(dim=1).mean()


@theorem
def barlow_with_unit_weight_is_distance_to_the_identity(c: Tensor[Real, d, d]):
    """With weight one the loss is a squared Frobenius distance."""
    assert barlow(c, 1) == ((c - eye(d)) ** 2).sum()


@theorem
def barlow_twins_is_symmetric_in_the_views(
    za: Tensor[Real, n, d], zb: Tensor[Real, n, d], lam: Real
):
    """Swapping the views transposes the correlation and keeps the loss."""
    assume(ha=varies(za), hb=varies(zb))
    assert barlow(correlation(za, zb), lam) == barlow(correlation(zb, za), lam)


@theorem
def negated_view_has_correlation_minus_one(z: Tensor[Real, n, d]):
    """Each feature is perfectly anticorrelated with its negative."""
    assume(hvaries=varies(z))
    assert (correlation(z, -z).diagonal() == -1).all()


@theorem
def byol_ignores_the_length_of_the_prediction(q: Tensor[Real, d], z: Tensor[Real, d], c: Real):
    """A positive rescaling of the predictor output is free."""
    assume(hq=(q != 0).any(), hz=(z != 0).any(), hc=c > 0)
    assert byol(c * q, z) == byol(q, z)


@theorem
def pasting_visible_patches_leaves_the_mae_loss_unchanged(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], mask: Tensor[bool, n]
):
    """Replacing visible predictions by the truth does not affect the loss."""
    assume(hd=d > 0, hmask=mask.any())
    assert mae(where(mask[:, None], pred, target), target, mask) == mae(pred, target, mask)


@theorem
def spectral_loss_ignores_rotations(
    w: Tensor[Real, n, n], f: Tensor[Real, n, d], q: Tensor[Real, d, d]
):
    """The spectral loss cannot tell features from their rotation."""
    assume(horthogonal=(q @ q.T == eye(d)).all())
    assert spectral(w, f @ q) == spectral(w, f)
