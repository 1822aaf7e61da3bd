"""The masked autoencoder (MAE): predict the hidden patches, and score only those."""

from collections.abc import Callable
from typing import TypeVar

from symcheck import Fin, Nat, Tensor, assume, sizes, tensor, theorem

from .masking import maskedLoss

n = sizes("n")

Patch = TypeVar("Patch")
Pred = TypeVar("Pred")


def maeLoss(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
) -> Nat:
    """The total loss of the predictions at the masked indices."""
    return maskedLoss(maskedIdxs, lambda i: patchLoss(target[i], pred[i]))


def reconstruct(decode: Callable[[Fin[n], Pred], Patch], pred: Tensor[Pred, n]) -> Tensor[Patch, n]:
    """The patches that the decoder makes from the predictions."""
    return tensor([decode(i, pred[i]) for i in range(n)])


def ExactReconstruction(x: Tensor[Patch, n], y: Tensor[Patch, n]) -> bool:
    """Whether `y` has the same patch as `x` at every index."""
    return all(y[i] == x[i] for i in range(n))


@theorem
def maeLoss_nil(
    target: Tensor[Patch, n], pred: Tensor[Pred, n], patchLoss: Callable[[Patch, Pred], Nat]
):
    """With no patch masked, the loss is 0."""
    assert maeLoss([], target, pred, patchLoss) == 0


@theorem
def maeLoss_append(
    xs: list[Fin[n]],
    ys: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
):
    """The loss of two lists of patches joined is the sum of their losses."""
    apart = maeLoss(xs, target, pred, patchLoss) + maeLoss(ys, target, pred, patchLoss)
    assert maeLoss(xs + ys, target, pred, patchLoss) == apart


@theorem
def maeLoss_reverse(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
):
    """Reversing the list of masked patches leaves the loss unchanged."""
    backwards = maeLoss(maskedIdxs[::-1], target, pred, patchLoss)
    assert backwards == maeLoss(maskedIdxs, target, pred, patchLoss)


@theorem
def maeLoss_eq_zero_of_patch_losses_zero(
    maskedIdxs: list[Fin[n]],
    target: Tensor[Patch, n],
    pred: Tensor[Pred, n],
    patchLoss: Callable[[Patch, Pred], Nat],
):
    """If every masked patch has loss 0, the total is 0, whatever is predicted elsewhere."""
    assume(h=all(patchLoss(target[i], pred[i]) == 0 for i in maskedIdxs))
    assert maeLoss(maskedIdxs, target, pred, patchLoss) == 0


@theorem
def exactReconstruction_identity(x: Tensor[Patch, n]):
    """The decoder that returns its patch reconstructs exactly."""
    assert ExactReconstruction(x, reconstruct(lambda i, patch: patch, x))
