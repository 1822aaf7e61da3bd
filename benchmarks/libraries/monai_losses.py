"""Losses of MONAI 1.6.2: each is defined, and has a property from its documentation."""

from symcheck import Real, Tensor, assume, sizes, theorem, traced

b, c, n = sizes("b c n")


@traced("monai.losses:DiceLoss")
def dice(pred: Tensor[Real, b, c, n], target: Tensor[Real, b, c, n]) -> Real: ...


@theorem
def dice_of_a_perfect_mask_is_zero(mask: Tensor[Real, b + 1, c + 1, n]):
    assume(hbinary=((mask == 0) | (mask == 1)).all())
    assert dice(mask, mask) == 0


@traced("monai.losses:TverskyLoss", smooth_nr=5e-6, smooth_dr=5e-6)
def tversky(pred: Tensor[Real, b, c, n], target: Tensor[Real, b, c, n]) -> Real: ...


@theorem
def tversky_with_equal_weights_is_dice(
    pred: Tensor[Real, b + 1, c + 1, n], target: Tensor[Real, b + 1, c + 1, n]
):
    assume(hpred=(pred >= 0).all(), htarget=(target >= 0).all())
    assert tversky(pred, target) == dice(pred, target)


@traced("monai.losses:FocalLoss")
def focal(logits: Tensor[Real, b, c, n], target: Tensor[Real, b, c, n]) -> Real: ...


@theorem
def focal_is_nonnegative(
    logits: Tensor[Real, b + 1, c + 1, n + 1], target: Tensor[Real, b + 1, c + 1, n + 1]
):
    assume(hbinary=((target == 0) | (target == 1)).all())
    assert focal(logits, target) >= 0


@traced("monai.losses:BarlowTwinsLoss")
def barlow(za: Tensor[Real, b, n], zb: Tensor[Real, b, n]) -> Real: ...


@theorem
def barlow_is_nonnegative(za: Tensor[Real, b + 2, n + 1], zb: Tensor[Real, b + 2, n + 1]):
    assert barlow(za, zb) >= 0


@traced("monai.losses:ContrastiveLoss")
def contrastive(za: Tensor[Real, b, n], zb: Tensor[Real, b, n]) -> Real: ...


@theorem
def contrastive_is_nonnegative(za: Tensor[Real, b + 1, n], zb: Tensor[Real, b + 1, n]):
    assert contrastive(za, zb) >= 0
