"""The penalties of VICReg and Barlow Twins, over the natural numbers.

These take variances and correlations as given. `paper_losses` computes them from real embeddings.
"""

from symcheck import Nat, assume, monus, sizes, theorem

d, k = sizes("d k")


def varianceFloorPenalty(gamma: Nat, variance: Nat) -> Nat:
    """How far a variance falls short of the floor `gamma`."""
    return monus(gamma, variance)


def varianceTerm(gamma: Nat, variances: list[Nat]) -> Nat:
    """The total shortfall, over the variances of all coordinates."""
    return sum(varianceFloorPenalty(gamma, v) for v in variances)


def vicregObjective(
    lam: Nat, mu: Nat, nu: Nat, invariance: Nat, variance: Nat, covariance: Nat
) -> Nat:
    """The weighted sum of VICReg's three terms."""
    return lam * invariance + mu * variance + nu * covariance


def diagonalRedundancyPenalty(c: Nat) -> Nat:
    """How far a diagonal correlation is from 1."""
    return monus(c, 1) + monus(1, c)


def offDiagonalRedundancyPenalty(c: Nat) -> Nat:
    """How far an off-diagonal correlation is from 0."""
    return c


def redundancyReductionObjective(lam: Nat, diag: list[Nat], offDiag: list[Nat]) -> Nat:
    """The Barlow Twins objective: the diagonal penalties, plus `lam` times the others."""
    diagonal = sum(diagonalRedundancyPenalty(c) for c in diag)
    offDiagonal = sum(offDiagonalRedundancyPenalty(c) for c in offDiag)
    return diagonal + lam * offDiagonal


@theorem
def varianceFloorPenalty_zero(gamma: Nat):
    """A coordinate with no variance pays the whole floor."""
    assert varianceFloorPenalty(gamma, 0) == gamma


@theorem
def varianceTerm_nil(gamma: Nat):
    """With no coordinate, the term is 0."""
    assert varianceTerm(gamma, []) == 0


@theorem
def varianceTerm_cons(gamma: Nat, v: Nat, vs: list[Nat]):
    """One more coordinate adds its penalty."""
    assert varianceTerm(gamma, [v] + vs) == varianceFloorPenalty(gamma, v) + varianceTerm(gamma, vs)


@theorem
def varianceTerm_append(gamma: Nat, xs: list[Nat], ys: list[Nat]):
    """The term of two lists of coordinates joined is the sum of their terms."""
    assert varianceTerm(gamma, xs + ys) == varianceTerm(gamma, xs) + varianceTerm(gamma, ys)


@theorem
def varianceTerm_replicate_zero(gamma: Nat):
    """Each of `d` collapsed coordinates pays the whole floor."""
    assert varianceTerm(gamma, [0] * d) == d * gamma


@theorem(needs=["hgamma"])
def varianceTerm_collapsed_positive(gamma: Nat):
    """Under a positive floor, one or more collapsed coordinates cost something."""
    assume(hgamma=0 < gamma)
    assert 0 < varianceTerm(gamma, [0] * (d + 1))


@theorem
def vicregObjective_zero():
    """With every weight and every term 0, the objective is 0."""
    assert vicregObjective(0, 0, 0, 0, 0, 0) == 0


@theorem(needs=["hmu", "hv"])
def vicregObjective_variance_positive(mu: Nat, variance: Nat):
    """A positive variance term with a positive weight is enough to make the objective positive."""
    assume(hmu=0 < mu, hv=0 < variance)
    assert 0 < vicregObjective(0, mu, 0, 0, variance, 0)


@theorem
def diagonalRedundancyPenalty_one():
    """A diagonal correlation of 1 costs nothing."""
    assert diagonalRedundancyPenalty(1) == 0


@theorem
def offDiagonalRedundancyPenalty_zero():
    """An off-diagonal correlation of 0 costs nothing."""
    assert offDiagonalRedundancyPenalty(0) == 0


@theorem
def diagonalRedundancyPenalty_zero_positive():
    """A diagonal correlation of 0 costs something."""
    assert 0 < diagonalRedundancyPenalty(0)


@theorem
def redundancyReductionObjective_identity(lam: Nat):
    """The identity matrix costs nothing."""
    assert redundancyReductionObjective(lam, [1] * d, [0] * k) == 0


@theorem
def redundancyReductionObjective_collapsed_diag_positive(lam: Nat):
    """One collapsed diagonal entry costs something, even when all other entries are ideal."""
    assert 0 < redundancyReductionObjective(lam, [0] + [1] * d, [0] * k)
