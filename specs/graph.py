"""Alignment alone accepts collapse; a floor on each coordinate's spread charges for it.

A representation `rep` has a row of `d` real coordinates for each of `n` views.
"""

from symcheck import Fin, Real, Tensor, assume, exists, refuted, sizes, tensor, theorem

from .predictive_view import SSLViewGraph

n, d = sizes("n d")


def sqDist(z: Tensor[Real, d], w: Tensor[Real, d]) -> Real:
    """The squared Euclidean distance."""
    return sum((z[j] - w[j]) ** 2 for j in range(d))


def graphAlignmentEnergy(graph: SSLViewGraph, rep: Tensor[Real, n, d]) -> Real:
    """The total squared distance between the two ends of each edge."""
    return sum(sqDist(rep[i], rep[k]) for i, k in graph.positiveEdges)


def CollapsedRep(rep: Tensor[Real, n, d]) -> bool:
    """Whether there is one vector that every row equals."""
    return exists(Tensor[Real, d], lambda z: all((rep[i] == z).all() for i in range(n)))


def coordinateSpread(rep: Tensor[Real, n, d], j: Fin[d]) -> Real:
    """The total squared difference in coordinate `j`, over all ordered pairs of rows."""
    return sum((rep[i, j] - rep[k, j]) ** 2 for i in range(n) for k in range(n))


def realVarianceFloorPenalty(gamma: Real, spread: Real) -> Real:
    """How far a spread falls short of the floor `gamma`."""
    return max(0, gamma - spread)


def realVarianceFloorGuard(gamma: Real, spread: Tensor[Real, d]) -> Real:
    """The total shortfall, over the spreads of all coordinates."""
    return sum(realVarianceFloorPenalty(gamma, spread[j]) for j in range(d))


def graphSSLObjective(graph: SSLViewGraph, rep: Tensor[Real, n, d], gamma: Real) -> Real:
    """The alignment energy plus the guard of the spreads."""
    spread = tensor([coordinateSpread(rep, j) for j in range(d)])
    return graphAlignmentEnergy(graph, rep) + realVarianceFloorGuard(gamma, spread)


@theorem
def sqDist_nonneg(z: Tensor[Real, d], w: Tensor[Real, d]):
    """A squared distance is never negative."""
    assert 0 <= sqDist(z, w)


@theorem
def sqDist_self(z: Tensor[Real, d]):
    """A vector is at distance 0 from itself."""
    assert sqDist(z, z) == 0


@theorem
def graphAlignmentEnergy_nonneg(graph: SSLViewGraph, rep: Tensor[Real, n, d]):
    """The alignment energy is never negative."""
    assert 0 <= graphAlignmentEnergy(graph, rep)


@theorem
def graphAlignmentEnergy_eq_zero_of_collapsed(graph: SSLViewGraph, rep: Tensor[Real, n, d]):
    """A collapsed representation is perfectly aligned, on any graph."""
    assume(hcollapsed=CollapsedRep(rep))
    assert graphAlignmentEnergy(graph, rep) == 0


@theorem
def coordinateSpread_eq_zero_of_collapsed(rep: Tensor[Real, n, d], j: Fin[d]):
    """A collapsed representation has no spread in any coordinate."""
    assume(hcollapsed=CollapsedRep(rep))
    assert coordinateSpread(rep, j) == 0


@theorem
def realVarianceFloorGuard_zero_spread(gamma: Real):
    """With no spread, each of the `d` coordinates pays the whole floor."""
    assume(hgamma=0 <= gamma)
    assert realVarianceFloorGuard(gamma, tensor([0] * d)) == d * gamma


@theorem(needs=["hd", "hgamma"])
def realVarianceFloorGuard_zero_spread_positive(gamma: Real):
    """With no spread, the guard is positive, given a coordinate and a positive floor."""
    assume(hd=0 < d, hgamma=0 < gamma)
    assert 0 < realVarianceFloorGuard(gamma, tensor([0] * d))


@theorem
def graphSSLObjective_eq_guard_of_collapsed(
    graph: SSLViewGraph, rep: Tensor[Real, n, d], gamma: Real
):
    """At collapse, all that is left of the objective is the guard of zero spreads."""
    assume(hcollapsed=CollapsedRep(rep))
    assert graphSSLObjective(graph, rep, gamma) == realVarianceFloorGuard(gamma, tensor([0] * d))


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def graphSSLObjective_collapsed_positive(graph: SSLViewGraph, rep: Tensor[Real, n, d], gamma: Real):
    """A collapsed representation pays, given a coordinate and a positive floor."""
    assume(hcollapsed=CollapsedRep(rep), hd=0 < d, hgamma=0 < gamma)
    assert 0 < graphSSLObjective(graph, rep, gamma)


@refuted
def alignment_prevents_collapse(graph: SSLViewGraph, rep: Tensor[Real, n, d]):
    """False: even with an edge and a coordinate, alignment charges nothing for collapse."""
    assume(hcollapsed=CollapsedRep(rep), hedges=0 < len(graph.positiveEdges), hd=0 < d)
    assert 0 < graphAlignmentEnergy(graph, rep)
