"""Self-supervised objectives: VICReg, Barlow Twins, BYOL, MAE. Model-written and model-labelled."""

from symcheck import Real, Tensor, assume, relu, sizes, sqrt, theorem

n, d = sizes("n d")

VICREG_EPS = 1e-4


def off_diagonal_sq(c: Tensor[Real, d, d]) -> Real:
    return sum(c[i, j] ** 2 for i in range(d) for j in range(d) if i != j)


def variance_term(z: Tensor[Real, n, d], gamma: Real = 1) -> Real:
    return relu(gamma - sqrt(z.var(dim=0) + VICREG_EPS)).mean()


def covariance(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    centred = z - z.mean(dim=0)
    return centred.T @ centred / (n - 1)


def every_feature_varies(z: Tensor[Real, n, d]) -> bool:
    return n > 0 and (z.var(dim=0, correction=0) > 0).all()


def standardise(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return (z - z.mean(dim=0)) / sqrt(z.var(dim=0, correction=0))


def barlow_twins(za: Tensor[Real, n, d], zb: Tensor[Real, n, d], lam: Real = 5e-3) -> Real:
    c = standardise(za).T @ standardise(zb) / n
    return sum((1 - c[j, j]) ** 2 for j in range(d)) + lam * off_diagonal_sq(c)


def norm(v: Tensor[Real, d]) -> Real:
    return sqrt(v @ v)


def byol(q: Tensor[Real, n, d], z: Tensor[Real, n, d]) -> Real:
    return sum(2 - 2 * (q[i] @ z[i]) / (norm(q[i]) * norm(z[i])) for i in range(n)) / n


def nonzero_rows(z: Tensor[Real, n, d]) -> bool:
    return all((row != 0).any() for row in z)


def mae(pred: Tensor[Real, n, d], target: Tensor[Real, n, d], mask: Tensor[bool, n]) -> Real:
    per_patch = ((pred - target) ** 2).mean(dim=-1)
    return (per_patch * mask).sum() / mask.sum()


def spectral(w: Tensor[Real, n, n], f: Tensor[Real, n, d]) -> Real:
    degree = w.sum(dim=1)
    attract = sum(w[x, y] * (f[x] @ f[y]) for x in range(n) for y in range(n))
    repel = sum(degree[x] * degree[y] * (f[x] @ f[y]) ** 2 for x in range(n) for y in range(n))
    return -2 * attract + repel


@theorem
def variance_term_never_exceeds_its_margin(z: Tensor[Real, n, d], gamma: Real):
    assume(hn=n >= 2, hd=d >= 1, hgamma=gamma >= 0)
    assert 0 <= variance_term(z, gamma) <= gamma


@theorem
def spreading_the_embedding_does_not_raise_the_variance_term(z: Tensor[Real, n, d], c: Real):
    assume(hn=n >= 2, hd=d >= 1, hc=c >= 1)
    assert variance_term(c * z) <= variance_term(z)


@theorem
def covariance_penalty_vanishes_iff_features_are_uncorrelated(z: Tensor[Real, n, d]):
    assume(hn=n >= 2)
    c = covariance(z)
    uncorrelated = all(c[i, j] == 0 for i in range(d) for j in range(d) if i != j)
    assert (off_diagonal_sq(c) == 0) == uncorrelated


@theorem
def barlow_twins_is_symmetric_in_the_views(
    za: Tensor[Real, n, d], zb: Tensor[Real, n, d], lam: Real
):
    assume(ha=every_feature_varies(za), hb=every_feature_varies(zb))
    assert barlow_twins(za, zb, lam) == barlow_twins(zb, za, lam)


@theorem
def opposite_views_cost_barlow_twins_four_more_per_feature(z: Tensor[Real, n, d]):
    assume(hvaries=every_feature_varies(z))
    assert barlow_twins(z, -z) == barlow_twins(z, z) + 4 * d


@theorem
def byol_loss_lies_between_zero_and_four(q: Tensor[Real, n, d], z: Tensor[Real, n, d]):
    assume(hn=n > 0, hq=nonzero_rows(q), hz=nonzero_rows(z))
    assert 0 <= byol(q, z) <= 4


@theorem
def mae_ignores_predictions_on_visible_patches(
    pred: Tensor[Real, n, d],
    other: Tensor[Real, n, d],
    target: Tensor[Real, n, d],
    mask: Tensor[bool, n],
):
    assume(hd=d > 0, hmask=mask.any())
    assume(hagree=all((pred[i] == other[i]).all() for i in range(n) if mask[i]))
    assert mae(pred, target, mask) == mae(other, target, mask)


@theorem
def a_constant_pixel_offset_costs_its_square(
    target: Tensor[Real, n, d], mask: Tensor[bool, n], offset: Real
):
    assume(hd=d > 0, hmask=mask.any())
    assert mae(target + offset, target, mask) == offset**2


@theorem
def spectral_loss_of_unit_embeddings_is_at_least_minus_two(
    w: Tensor[Real, n, n], f: Tensor[Real, n, d]
):
    assume(hnonneg=(w >= 0).all(), htotal=w.sum() == 1, hunit=all(row @ row == 1 for row in f))
    assert spectral(w, f) >= -2
