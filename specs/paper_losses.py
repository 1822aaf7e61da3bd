"""VICReg, Barlow Twins, BYOL and InfoNCE over the reals, as their papers define them.

A batch `z` has a row of `d` features for each of `n` samples.
"""

from symcheck import Real, Tensor, assume, exp, eye, log, norm, relu, sizes, sqrt, theorem

from .graph import CollapsedRep, sqDist

n, d = sizes("n d")


def offDiagonalEnergy(c: Tensor[Real, d, d]) -> Real:
    """The sum of the squares off the diagonal."""
    return sum(c[j, k] ** 2 for j in range(d) for k in range(d) if j != k)


def vicregVariance(z: Tensor[Real, n, d], gamma: Real, eps: Real) -> Real:
    """VICReg's variance term: the mean shortfall of the features' standard deviations."""
    return relu(gamma - sqrt(z.var(dim=0) + eps)).mean()


def vicregCovariance(z: Tensor[Real, n, d]) -> Real:
    """VICReg's covariance term: the squared covariances of different features, per feature."""
    centred = z - z.mean(dim=0)
    return offDiagonalEnergy(centred.T @ centred / (n - 1)) / d


def standardise(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    """The batch with each feature shifted to mean 0 and scaled to biased variance 1."""
    return (z - z.mean(dim=0)) / sqrt(z.var(dim=0, correction=0))


def crossCorrelation(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    """The correlation of each feature of one view with each feature of the other."""
    return standardise(za).T @ standardise(zb) / n


def barlowLoss(c: Tensor[Real, d, d], lam: Real) -> Real:
    """The Barlow Twins loss of a cross-correlation matrix."""
    return sum((1 - c[j, j]) ** 2 for j in range(d)) + lam * offDiagonalEnergy(c)


def cosine(q: Tensor[Real, d], z: Tensor[Real, d]) -> Real:
    """The cosine of the angle between two vectors."""
    return q @ z / (norm(q) * norm(z))


def byolLoss(q: Tensor[Real, d], z: Tensor[Real, d]) -> Real:
    """BYOL's loss: the squared distance between the normalised prediction and target."""
    return sqDist(q / norm(q), z / norm(z))


def infoNCE(logits: Tensor[Real, n, n]) -> Real:
    """The mean cross-entropy of the rows, where the positive of row `i` is column `i`."""
    return sum(-log(exp(logits[i, i]) / exp(logits[i]).sum()) for i in range(n)) / n


@theorem(needs=["hcollapsed", "hn", "hd", "heps"])
def vicreg_variance_at_collapse(z: Tensor[Real, n, d], gamma: Real, eps: Real):
    """At collapse the variance term is the floor less the root of `eps`, or else 0."""
    assume(hcollapsed=CollapsedRep(z), hn=2 <= n, hd=1 <= d, heps=0 <= eps)
    assert vicregVariance(z, gamma, eps) == max(0, gamma - sqrt(eps))


@theorem(needs=["hcollapsed", "hn", "hd"])
def vicreg_covariance_at_collapse(z: Tensor[Real, n, d]):
    """At collapse the covariance term is 0, so only the variance term guards against it."""
    assume(hcollapsed=CollapsedRep(z), hn=2 <= n, hd=1 <= d)
    assert vicregCovariance(z) == 0


@theorem(needs=["hlam"])
def barlow_zero_iff_identity(c: Tensor[Real, d, d], lam: Real):
    """With a positive weight, the identity is the only matrix with a Barlow Twins loss of 0."""
    assume(hlam=0 < lam)
    assert (barlowLoss(c, lam) == 0) == (c == eye(d)).all()


@theorem(needs=["hn", "hza", "hzb"])
def barlow_correlation_bounded(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]):
    """If every feature varies over the batch, every cross-correlation lies between -1 and 1."""
    assume(hn=1 <= n)
    assume(hza=(za.var(dim=0, correction=0) > 0).all(), hzb=(zb.var(dim=0, correction=0) > 0).all())
    c = crossCorrelation(za, zb)
    assert all(-1 <= c[j, k] <= 1 for j in range(d) for k in range(d))


@theorem(needs=["hq", "hz"])
def byol_is_two_minus_two_cosine(q: Tensor[Real, d], z: Tensor[Real, d]):
    """BYOL's loss of two non-zero vectors depends on their angle alone, and lies from 0 to 4."""
    assume(hq=(q != 0).any(), hz=(z != 0).any())
    assert byolLoss(q, z) == 2 - 2 * cosine(q, z)
    assert 0 <= byolLoss(q, z) <= 4


@theorem(needs=["hequal", "hn"])
def infonce_at_collapse(logits: Tensor[Real, n, n]):
    """If no row tells its positive from its negatives, InfoNCE is the loss of a uniform guess."""
    assume(hequal=all(logits[i, k] == logits[i, i] for i in range(n) for k in range(n)), hn=1 <= n)
    assert infoNCE(logits) == log(n)
