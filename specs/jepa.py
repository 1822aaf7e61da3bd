"""The joint-embedding predictive architecture (JEPA): predict target embeddings from a context."""

from collections.abc import Callable
from typing import TypeVar

from symcheck import Fin, Nat, Tensor, assume, sizes, theorem

from .masking import maskedLoss

n = sizes("n")

Context = TypeVar("Context")
Target = TypeVar("Target")
Pred = TypeVar("Pred")


def jepaLoss(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Pred],
    repLoss: Callable[[Target, Pred], Nat],
) -> Nat:
    """The total loss of what the context predicts at the target indices."""
    return maskedLoss(targetIdxs, lambda i: repLoss(target[i], predict(context, i)))


@theorem
def jepaLoss_nil(
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Pred],
    repLoss: Callable[[Target, Pred], Nat],
):
    """With no target listed, the loss is 0."""
    assert jepaLoss([], context, target, predict, repLoss) == 0


@theorem
def jepaLoss_append(
    xs: list[Fin[n]],
    ys: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Pred],
    repLoss: Callable[[Target, Pred], Nat],
):
    """The loss of two blocks of targets joined is the sum of their losses."""
    first = jepaLoss(xs, context, target, predict, repLoss)
    second = jepaLoss(ys, context, target, predict, repLoss)
    assert jepaLoss(xs + ys, context, target, predict, repLoss) == first + second


@theorem
def jepaLoss_reverse(
    targetIdxs: list[Fin[n]],
    context: Context,
    target: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Pred],
    repLoss: Callable[[Target, Pred], Nat],
):
    """Reversing the list of targets leaves the loss unchanged."""
    backwards = jepaLoss(targetIdxs[::-1], context, target, predict, repLoss)
    assert backwards == jepaLoss(targetIdxs, context, target, predict, repLoss)


@theorem(needs=["h"])
def jepaLoss_target_ext(
    targetIdxs: list[Fin[n]],
    context: Context,
    target1: Tensor[Target, n],
    target2: Tensor[Target, n],
    predict: Callable[[Context, Fin[n]], Pred],
    repLoss: Callable[[Target, Pred], Nat],
):
    """The loss reads the target at the listed indices alone."""
    assume(h=all(target1[i] == target2[i] for i in targetIdxs))
    first = jepaLoss(targetIdxs, context, target1, predict, repLoss)
    second = jepaLoss(targetIdxs, context, target2, predict, repLoss)
    assert first == second
