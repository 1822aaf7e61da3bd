"""VICReg and Barlow Twins, as ssl_losses.py computes them, against the papers' formulas."""

from symcheck.specs.graph import CollapsedRep, sqDist
from symcheck.specs.paper_losses import (
    barlowLoss,
    crossCorrelation,
    vicregCovariance,
    vicregVariance,
)

from symcheck import Real, Tensor, assume, sizes, theorem, traced

n, d = sizes("n d")

EPS = 1e-4
WEIGHT = 5e-3


@traced("ssl_losses:VICReg", eps=EPS)
def vicreg(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Real: ...


@traced("ssl_losses:BarlowTwins", weight=WEIGHT)
def barlow(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Real: ...


@theorem
def vicreg_matches_the_paper(za: Tensor[Real, n + 2, d + 1], zb: Tensor[Real, n + 2, d + 1]):
    """The loss is 25 times invariance, plus 25 times variance, plus covariance."""
    invariance = sum(sqDist(a, b) for a, b in zip(za, zb)) / (n + 2)
    variance = vicregVariance(za, 1, EPS) + vicregVariance(zb, 1, EPS)
    covariance = vicregCovariance(za) + vicregCovariance(zb)
    assert vicreg(za, zb) == 25 * invariance + 25 * variance + covariance


@theorem(needs=["hcollapsed"])
def vicreg_pays_at_collapse(z: Tensor[Real, n + 2, d + 1]):
    """Two equal, collapsed views cost the whole variance term of each."""
    assume(hcollapsed=CollapsedRep(z))
    assert vicreg(z, z) == 2 * 25 * (1 - 0.01)


@theorem(needs=["hza", "hzb"])
def barlow_matches_the_paper(za: Tensor[Real, n + 1, d], zb: Tensor[Real, n + 1, d]):
    """Where every feature varies, the loss is the paper's function of the cross-correlation."""
    assume(hza=(za.var(dim=0, correction=0) > 0).all(), hzb=(zb.var(dim=0, correction=0) > 0).all())
    assert barlow(za, zb) == barlowLoss(crossCorrelation(za, zb), WEIGHT)
