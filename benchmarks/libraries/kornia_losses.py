"""Losses of kornia 0.9.0: each is defined, and has a property from its documentation."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, sqrt, theorem, traced

b, c, h, w = sizes("b c h w")


@traced("kornia.losses:charbonnier_loss")
def charbonnier(x: Tensor[Real, h, w], y: Tensor[Real, h, w]) -> Tensor[Real, h, w]: ...


@theorem
def charbonnier_matches_its_formula(x: Tensor[Real, h, w], y: Tensor[Real, h, w]):
    assert (charbonnier(x, y) == sqrt((x - y) ** 2 + 1) - 1).all()


@traced("kornia.losses:cauchy_loss")
def cauchy(x: Tensor[Real, h, w], y: Tensor[Real, h, w]) -> Tensor[Real, h, w]: ...


@theorem
def cauchy_matches_its_formula(x: Tensor[Real, h, w], y: Tensor[Real, h, w]):
    assert (cauchy(x, y) == log((x - y) ** 2 / 2 + 1)).all()


@traced("kornia.losses:welsch_loss")
def welsch(x: Tensor[Real, h, w], y: Tensor[Real, h, w]) -> Tensor[Real, h, w]: ...


@theorem
def welsch_matches_its_formula(x: Tensor[Real, h, w], y: Tensor[Real, h, w]):
    assert (welsch(x, y) == 1 - exp(-((x - y) ** 2) / 2)).all()


@traced("kornia.losses:total_variation")
def total_variation(image: Tensor[Real, h, w]) -> Real: ...


@theorem
def total_variation_of_a_flat_image_is_zero(image: Tensor[Real, h, w], level: Real):
    assume(hflat=(image == level).all())
    assert total_variation(image) == 0


@traced("kornia.losses:kl_div_loss_2d")
def kl_div_2d(pred: Tensor[Real, b, c, h, w], target: Tensor[Real, b, c, h, w]) -> Real: ...


@theorem
def kl_div_2d_of_equal_heatmaps_is_zero(p: Tensor[Real, b + 1, c + 1, h, w]):
    assume(hp=(p >= 0).all())
    assert kl_div_2d(p, p) == 0


@traced("kornia.losses:binary_focal_loss_with_logits", reduction="mean")
def binary_focal(logits: Tensor[Real, b, c], target: Tensor[Real, b, c]) -> Real: ...


@theorem
def binary_focal_is_nonnegative(
    logits: Tensor[Real, b + 1, c + 1], target: Tensor[Real, b + 1, c + 1]
):
    assume(htarget=((target >= 0) & (target <= 1)).all())
    assert binary_focal(logits, target) >= 0


@traced("kornia.losses:dice_loss")
def dice(logits: Tensor[Real, b, c, h, w], labels: Tensor[Fin[c], b, h, w]) -> Real: ...


@theorem
def dice_is_at_most_one(
    logits: Tensor[Real, b + 1, c + 1, h + 1, w + 1],
    labels: Tensor[Fin[c + 1], b + 1, h + 1, w + 1],
):
    assert dice(logits, labels) <= 1
