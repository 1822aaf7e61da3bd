"""One contract for MAE and JEPA: predict encoded targets from a context, and add a guard."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Tensor, assume, sizes, theorem

from .jepa import jepaLoss
from .mae import Patch, Pred, maeLoss
from .masking import maskedLoss
from .vicreg import redundancyReductionObjective, vicregObjective

n, d, k = sizes("n d k")

Context = TypeVar("Context")
Target = TypeVar("Target")
TargetRep = TypeVar("TargetRep")
Prediction = TypeVar("Prediction")


@dataclass(frozen=True)
class PredictiveViewContract:
    """The parts of a predictive objective. A target reaches `distance` only through the encoder."""

    targetIdxs: list[Fin[n]]
    context: Context
    target: Tensor[Target, n]
    targetEncoder: Callable[[Fin[n], Target], TargetRep]
    predict: Callable[[Context, Fin[n]], Prediction]
    distance: Callable[[TargetRep, Prediction], Nat]
    geometryGuard: Nat = 0


@dataclass(frozen=True)
class VICRegGuard:
    """The weights and the terms of a VICReg objective."""

    lam: Nat
    mu: Nat
    nu: Nat
    invariance: Nat
    variance: Nat
    covariance: Nat


@dataclass(frozen=True)
class BarlowGuard:
    """The weight and the correlations of a Barlow Twins objective."""

    lam: Nat
    diag: list[Nat]
    offDiag: list[Nat]


@dataclass(frozen=True)
class SSLViewGraph:
    """The pairs among `n` views that should have like representations."""

    positiveEdges: list[tuple[Fin[n], Fin[n]]]


def predictionError(contract: PredictiveViewContract, i: Fin[n]) -> Nat:
    """The distance between the encoded target and the prediction, at index `i`."""
    encoded = contract.targetEncoder(i, contract.target[i])
    return contract.distance(encoded, contract.predict(contract.context, i))


def predictiveLoss(contract: PredictiveViewContract) -> Nat:
    """The total prediction error at the target indices."""
    return maskedLoss(contract.targetIdxs, lambda i: predictionError(contract, i))


def predictiveViewObjective(contract: PredictiveViewContract) -> Nat:
    """The predictive loss plus the guard against collapse."""
    return predictiveLoss(contract) + contract.geometryGuard


def withGeometryGuard(contract: PredictiveViewContract, guard: Nat) -> PredictiveViewContract:
    """The same contract with another guard."""
    return replace(contract, geometryGuard=guard)


def maeAsPredictiveViewContract(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
) -> PredictiveViewContract:
    """MAE as a contract: the context holds the predictions, and patches are not encoded."""
    return PredictiveViewContract(
        targetIdxs=maskedIdxs,
        context=pred,
        target=target,
        targetEncoder=lambda i, patch: patch,
        predict=lambda context, i: context[i],
        distance=patchLoss,
    )


def jepaAsPredictiveViewContract(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Prediction],
    repLoss: Callable[[Target, Prediction], Nat],
) -> PredictiveViewContract:
    """JEPA as a contract: its targets are embeddings already, so the encoder is the identity."""
    return PredictiveViewContract(
        targetIdxs=targetIdxs,
        context=context,
        target=target,
        targetEncoder=lambda i, embedding: embedding,
        predict=predict,
        distance=repLoss,
    )


def encodedTargetPredictiveViewContract(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    targetEncoder: Callable[[Fin[n], Target], TargetRep],
    predict: Callable[[Context, Fin[n]], Prediction],
    distance: Callable[[TargetRep, Prediction], Nat],
    geometryGuard: Nat = 0,
) -> PredictiveViewContract:
    """The contract with any target encoder and any guard."""
    return PredictiveViewContract(
        targetIdxs, context, target, targetEncoder, predict, distance, geometryGuard
    )


def vicregGuardValue(guard: VICRegGuard) -> Nat:
    """The VICReg objective of the guard's weights and terms."""
    return vicregObjective(
        guard.lam, guard.mu, guard.nu, guard.invariance, guard.variance, guard.covariance
    )


def barlowGuardValue(guard: BarlowGuard) -> Nat:
    """The Barlow Twins objective of the guard's weight and correlations."""
    return redundancyReductionObjective(guard.lam, guard.diag, guard.offDiag)


def viewGraphEnergy(graph: SSLViewGraph, edgeLoss: Callable[[Fin[n], Fin[n]], Nat]) -> Nat:
    """The total loss of the graph's edges."""
    return sum(edgeLoss(i, j) for i, j in graph.positiveEdges)


@theorem
def predictiveViewObjective_decomposes(contract: PredictiveViewContract):
    """The objective is the predictive loss plus the guard."""
    assert predictiveViewObjective(contract) == predictiveLoss(contract) + contract.geometryGuard


@theorem
def predictiveViewObjective_zero_geometry(contract: PredictiveViewContract):
    """With a guard of 0, the objective is the predictive loss."""
    assume(h=contract.geometryGuard == 0)
    assert predictiveViewObjective(contract) == predictiveLoss(contract)


@theorem
def predictiveLoss_withGeometryGuard(contract: PredictiveViewContract, guard: Nat):
    """A new guard leaves the predictive loss alone."""
    assert predictiveLoss(withGeometryGuard(contract, guard)) == predictiveLoss(contract)


@theorem
def predictiveViewObjective_withGeometryGuard(contract: PredictiveViewContract, guard: Nat):
    """A new guard takes the place of the old one in the objective."""
    guarded = withGeometryGuard(contract, guard)
    assert predictiveViewObjective(guarded) == predictiveLoss(contract) + guard


@theorem
def mae_is_predictive_view_loss(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
):
    """The predictive loss of MAE's contract is the MAE loss."""
    contract = maeAsPredictiveViewContract(maskedIdxs, target, pred, patchLoss)
    assert predictiveLoss(contract) == maeLoss(maskedIdxs, target, pred, patchLoss)


@theorem
def mae_is_predictive_view_objective(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
):
    """MAE has no guard, so its whole objective is the MAE loss."""
    contract = maeAsPredictiveViewContract(maskedIdxs, target, pred, patchLoss)
    assert predictiveViewObjective(contract) == maeLoss(maskedIdxs, target, pred, patchLoss)


@theorem
def jepa_is_predictive_view_loss(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Prediction],
    repLoss: Callable[[Target, Prediction], Nat],
):
    """The predictive loss of JEPA's contract is the JEPA loss."""
    contract = jepaAsPredictiveViewContract(targetIdxs, context, target, predict, repLoss)
    assert predictiveLoss(contract) == jepaLoss(targetIdxs, context, target, predict, repLoss)


@theorem
def jepa_is_predictive_view_objective(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Prediction],
    repLoss: Callable[[Target, Prediction], Nat],
):
    """JEPA has no guard, so its whole objective is the JEPA loss."""
    contract = jepaAsPredictiveViewContract(targetIdxs, context, target, predict, repLoss)
    loss = jepaLoss(targetIdxs, context, target, predict, repLoss)
    assert predictiveViewObjective(contract) == loss


@theorem
def encodedTargetPredictiveViewContract_loss_eq_maskedLoss(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    targetEncoder: Callable[[Fin[n], Target], TargetRep],
    predict: Callable[[Context, Fin[n]], Prediction],
    distance: Callable[[TargetRep, Prediction], Nat],
    geometryGuard: Nat,
):
    """With any encoder and any guard, the predictive loss is a masked loss."""
    contract = encodedTargetPredictiveViewContract(
        targetIdxs, context, target, targetEncoder, predict, distance, geometryGuard
    )
    assert predictiveLoss(contract) == maskedLoss(
        targetIdxs, lambda i: distance(targetEncoder(i, target[i]), predict(context, i))
    )


@theorem
def predictiveViewObjective_with_vicreg_guard(contract: PredictiveViewContract, guard: VICRegGuard):
    """A VICReg guard adds its value to the predictive loss."""
    guarded = withGeometryGuard(contract, vicregGuardValue(guard))
    assert predictiveViewObjective(guarded) == predictiveLoss(contract) + vicregGuardValue(guard)


@theorem
def predictiveViewObjective_with_barlow_guard(contract: PredictiveViewContract, guard: BarlowGuard):
    """A Barlow Twins guard adds its value to the predictive loss."""
    guarded = withGeometryGuard(contract, barlowGuardValue(guard))
    assert predictiveViewObjective(guarded) == predictiveLoss(contract) + barlowGuardValue(guard)


@theorem(needs=["hmu", "hv"])
def vicreg_guard_variance_only_positive(mu: Nat, variance: Nat):
    """A positive variance term with a positive weight is enough to make the guard positive."""
    assume(hmu=0 < mu, hv=0 < variance)
    guard = VICRegGuard(lam=0, mu=mu, nu=0, invariance=0, variance=variance, covariance=0)
    assert 0 < vicregGuardValue(guard)


@theorem
def barlow_guard_identity_value_zero(lam: Nat):
    """The guard of the identity matrix is 0."""
    assert barlowGuardValue(BarlowGuard(lam, diag=[1] * d, offDiag=[0] * k)) == 0


@theorem
def barlow_guard_collapsed_diag_positive(lam: Nat):
    """One collapsed diagonal entry makes the guard positive."""
    assert 0 < barlowGuardValue(BarlowGuard(lam, diag=[0] + [1] * d, offDiag=[0] * k))


@theorem
def predictiveLoss_eq_viewGraphEnergy_from_anchor(contract: PredictiveViewContract, anchor: Fin[n]):
    """The predictive loss is the energy of a star: an edge from the anchor to each target."""
    star = SSLViewGraph([(anchor, i) for i in contract.targetIdxs])
    energy = viewGraphEnergy(star, lambda _, i: predictionError(contract, i))
    assert predictiveLoss(contract) == energy
