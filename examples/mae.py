"""The masked autoencoder's loss and its patches, as ssl_losses.py computes them."""

from symcheck.specs.patches import patchify

from symcheck import Fin, Real, Tensor, assume, grad, sizes, theorem, traced

n, m, d, h, w = sizes("n m d h w")

SIDE = 4


@traced("ssl_losses:mae_loss")
def mae_loss(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], masked: Tensor[Fin[n], m]
) -> Real: ...


@traced("ssl_losses:patchify", side=SIDE)
def cut(image: Tensor[Real, h * SIDE, w * SIDE]) -> Tensor[Real, h * w, SIDE * SIDE]: ...


@traced("ssl_losses:unpatchify", side=SIDE)
def paste(patches: Tensor[Real, h, w, SIDE * SIDE]) -> Tensor[Real, h * SIDE, w * SIDE]: ...


@theorem(needs=["hmasked"])
def mae_loss_is_the_mean_over_the_listed_patches(
    pred: Tensor[Real, n, d + 1], target: Tensor[Real, n, d + 1], masked: Tensor[Fin[n], m]
):
    """The loss is the sum of the listed patches' errors, divided by their number."""
    assume(hmasked=m > 0)
    total = sum(((pred[i] - target[i]) ** 2).mean() for i in masked)
    assert mae_loss(pred, target, masked) == total / m


@theorem
def visible_patches_get_no_gradient(
    pred: Tensor[Real, n, d + 1],
    target: Tensor[Real, n, d + 1],
    masked: Tensor[Fin[n], m],
    i: Fin[n],
):
    """Training leaves the prediction of a patch that is not listed alone."""
    assume(hvisible=all(j != i for j in masked))
    assert (grad(mae_loss, "pred")(pred, target, masked)[i] == 0).all()


@theorem
def patchify_matches_the_theory(image: Tensor[Real, h * SIDE, w * SIDE]):
    """The code cuts the patches that the built-in theory describes."""
    assert (cut(image) == patchify(image, h, w, SIDE)).all()


@theorem
def patchify_loses_no_pixel(image: Tensor[Real, h * SIDE, w * SIDE]):
    """The patches give the image back."""
    assert (paste(cut(image).reshape(h, w, SIDE * SIDE)) == image).all()


@theorem
def patchify_repeats_no_pixel(patches: Tensor[Real, h, w, SIDE * SIDE]):
    """Any patches come from some image, so no two of their entries read the same pixel."""
    assert (cut(paste(patches)) == patches.reshape(h * w, SIDE * SIDE)).all()
