"""A list of indices and a boolean mask are two ways to write one loss."""

from collections.abc import Callable

from symcheck import Fin, Nat, Tensor, assume, distinct, sizes, theorem

from .masking import complement, maskedLoss, selected

n = sizes("n")


def maskIndices(m: Tensor[bool, n]) -> list[Fin[n]]:
    """The indices that the mask selects, in order."""
    return [i for i in range(n) if selected(m, i)]


@theorem(needs=["hdistinct"])
def maskedLoss_eq_mask_weighted(idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]):
    """With no index repeated, gathering the losses is the same as weighting them by 0 or 1."""
    assume(hdistinct=distinct(idxs))
    assert maskedLoss(idxs, perPatchLoss) == sum((i in idxs) * perPatchLoss(i) for i in range(n))


@theorem
def maskedLoss_complement(m: Tensor[bool, n], perPatchLoss: Callable[[Fin[n]], Nat]):
    """The losses over a mask and over its complement add up to the loss of every patch."""
    masked = maskedLoss(maskIndices(m), perPatchLoss)
    visible = maskedLoss(maskIndices(complement(m)), perPatchLoss)
    assert masked + visible == sum(perPatchLoss(i) for i in range(n))
