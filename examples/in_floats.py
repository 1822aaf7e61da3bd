"""The built-in theory in float32: what PyTorch really computes is near each definition."""

from symcheck.specs.graph import CollapsedRep, graphSSLObjective, sqDist
from symcheck.specs.paper_losses import vicregCovariance, vicregVariance
from symcheck.specs.predictive_view import SSLViewGraph

from symcheck import Fin, Float32, Real, Tensor, assume, floating, sizes, theorem, traced

n, m, d = sizes("n m d")

EPS = 1e-4


@traced("graph_loss:graph_objective", floor=1.0)
def objective(
    rep: Tensor[Real, n, d], first: Tensor[Fin[n], m], second: Tensor[Fin[n], m]
) -> Real: ...


@traced("ssl_losses:VICReg", eps=EPS)
def vicreg(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Real: ...


@traced("ssl_losses:mae_loss")
def mae_loss(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], masked: Tensor[Fin[n], m]
) -> Real: ...


@theorem
def the_graph_objective_is_near_its_definition(
    rep: Tensor[Float32, n, d], first: Tensor[Fin[n], m], second: Tensor[Fin[n], m]
):
    """The objective itself can be as large as 4,096."""
    assume(hn=1 <= n <= 32, hm=m <= 64, hd=1 <= d <= 16, hrep=(abs(rep) <= 1).all())
    graph = SSLViewGraph([(first[e], second[e]) for e in range(m)])
    assert abs(floating(objective)(rep, first, second) - graphSSLObjective(graph, rep, 1)) <= 0.02


@theorem
def collapse_still_pays_on_a_graph(
    rep: Tensor[Float32, n, d], first: Tensor[Fin[n], m], second: Tensor[Fin[n], m]
):
    """Rounding cannot hide the cost of collapse, which is 1 for each coordinate."""
    assume(hn=1 <= n <= 32, hm=m <= 64, hd=1 <= d <= 16, hrep=(abs(rep) <= 1).all())
    assume(hcollapsed=CollapsedRep(rep))
    assert floating(objective)(rep, first, second) > 0


@theorem
def vicreg_is_near_the_paper(za: Tensor[Float32, n + 2, d + 1], zb: Tensor[Float32, n + 2, d + 1]):
    """The bound is for the worst order of each sum, where the loss is in the thousands."""
    assume(hn=n + 2 <= 64, hd=d + 1 <= 16, hza=(abs(za) <= 1).all(), hzb=(abs(zb) <= 1).all())
    invariance = sum(sqDist(a, b) for a, b in zip(za, zb)) / (n + 2)
    variance = vicregVariance(za, 1, EPS) + vicregVariance(zb, 1, EPS)
    covariance = vicregCovariance(za) + vicregCovariance(zb)
    assert abs(floating(vicreg)(za, zb) - (25 * invariance + 25 * variance + covariance)) <= 2


@theorem
def collapse_still_pays_in_vicreg(z: Tensor[Float32, n + 2, d + 1]):
    """Over the reals it costs 49.5."""
    assume(hn=n + 2 <= 64, hd=d + 1 <= 16, hz=(abs(z) <= 1).all(), hcollapsed=CollapsedRep(z))
    assert floating(vicreg)(z, z) >= 48


@theorem
def the_masked_loss_is_near_its_definition(
    pred: Tensor[Float32, n, d], target: Tensor[Float32, n, d], masked: Tensor[Fin[n], m]
):
    """At the size of a ViT-B/16: 196 patches of 768 numbers. The error is relative."""
    assume(hn=n <= 196, hm=1 <= m <= 196, hd=1 <= d <= 768)
    assume(hpred=(abs(pred) <= 10).all(), htarget=(abs(target) <= 10).all())
    exact = sum(((pred[i] - target[i]) ** 2).mean() for i in masked) / m
    assert abs(floating(mae_loss)(pred, target, masked) - exact) <= 1e-4 * abs(exact) + 1e-30
