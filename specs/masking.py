"""Masks, and the loss over a list of indices that MAE and JEPA are both built on."""

from collections.abc import Callable

from symcheck import Fin, Nat, Tensor, assume, refuted, sizes, tensor, theorem

n = sizes("n")


def selected(m: Tensor[bool, n], i: Fin[n]) -> bool:
    """Whether the mask selects index `i`."""
    return m[i]


def allMask(n: int) -> Tensor[bool, n]:
    """The mask that selects every index."""
    return tensor([True] * n)


def emptyMask(n: int) -> Tensor[bool, n]:
    """The mask that selects no index."""
    return tensor([False] * n)


def complement(m: Tensor[bool, n]) -> Tensor[bool, n]:
    """The mask that selects what `m` leaves out."""
    return ~m


def maskedLoss(idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]) -> Nat:
    """The total loss of the listed indices. An index counts as often as it is listed."""
    return sum(perPatchLoss(i) for i in idxs)


@theorem
def allMask_selected(i: Fin[n]):
    """The full mask selects every index."""
    assert selected(allMask(n), i)


@theorem
def emptyMask_not_selected(i: Fin[n]):
    """The empty mask selects no index."""
    assert not selected(emptyMask(n), i)


@theorem
def complement_selected_iff(m: Tensor[bool, n], i: Fin[n]):
    """The complement selects an index exactly when the mask does not."""
    assert selected(complement(m), i) == (not selected(m, i))


@theorem
def maskedLoss_nil(perPatchLoss: Callable[[Fin[n]], Nat]):
    """With no index listed, the loss is 0."""
    assert maskedLoss([], perPatchLoss) == 0


@theorem
def maskedLoss_cons(i: Fin[n], idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]):
    """Listing one more index adds its loss."""
    assert maskedLoss([i] + idxs, perPatchLoss) == perPatchLoss(i) + maskedLoss(idxs, perPatchLoss)


@theorem
def maskedLoss_append(xs: list[Fin[n]], ys: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]):
    """The loss of two lists joined is the sum of their losses."""
    apart = maskedLoss(xs, perPatchLoss) + maskedLoss(ys, perPatchLoss)
    assert maskedLoss(xs + ys, perPatchLoss) == apart


@theorem
def maskedLoss_reverse(idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]):
    """Reversing the list leaves the loss unchanged."""
    assert maskedLoss(idxs[::-1], perPatchLoss) == maskedLoss(idxs, perPatchLoss)


@theorem
def maskedLoss_eq_zero_of_all_zero(idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]):
    """If every listed index has loss 0, the total is 0, whatever the other indices cost."""
    assume(h=all(perPatchLoss(i) == 0 for i in idxs))
    assert maskedLoss(idxs, perPatchLoss) == 0


@refuted
def maskedLoss_ignores_duplicates(
    i: Fin[n], idxs: list[Fin[n]], perPatchLoss: Callable[[Fin[n]], Nat]
):
    """False: the list is not a set, so an index that is listed twice is charged twice."""
    assert maskedLoss([i, i] + idxs, perPatchLoss) == maskedLoss([i] + idxs, perPatchLoss)
