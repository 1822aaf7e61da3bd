"""The masked autoencoder of ssl_models.py, for all its weights and every random mask."""

from symcheck.specs.mae import maeLoss
from symcheck.specs.mask_weights import maskIndices
from symcheck.specs.patches import patchify

from symcheck import Fin, Nat, Real, Tensor, arange, sizes, theorem, traced

b, h, w, n, d = sizes("b h w n d")

SIDE = 4
Patches = Tensor[Real, b, h * w, SIDE * SIDE]


@traced("ssl_models:MaskedAutoencoder.patchify", rows=h, columns=w)
def cut(images: Tensor[Real, b, h * SIDE, w * SIDE]) -> Patches: ...


@traced("ssl_models:MaskedAutoencoder.loss", rows=1, columns=1)
def loss(
    patches: Tensor[Real, b, n, d], pred: Tensor[Real, b, n, d], mask: Tensor[Real, b, n]
) -> Real: ...


@traced("ssl_models:MaskedAutoencoder.random_masking", rows=1, columns=1)
def masking(tokens: Tensor[Real, b, n, d]) -> tuple[object, Tensor[Real, b, n], object]: ...


@theorem
def the_model_cuts_the_patches_of_the_theory(
    images: Tensor[Real, b, h * SIDE, w * SIDE], k: Fin[b]
):
    """Each image of the batch is cut by itself."""
    assert (cut(images)[k] == patchify(images[k], h, w, SIDE)).all()


@theorem
def three_quarters_of_each_image_are_hidden(tokens: Tensor[Real, b, 4 * n, d + 1], k: Fin[b]):
    """That holds for every draw, however ties in the noise are broken."""
    assert masking(tokens)[1][k].sum() == 3 * n


Whole = Tensor[int, b + 1, n + 1, d + 1]


def total(
    patches: Tensor[int, b, n, d], pred: Tensor[int, b, n, d], mask: Tensor[Real, b, n]
) -> Nat:
    """The theory's loss over a batch, with the squared distance for the loss of a patch."""
    return sum(
        maeLoss(
            maskIndices(mask[k] == 1),
            arange(n),
            arange(n),
            lambda i, j: ((pred[k, j] - patches[k, i]) ** 2).sum(),
        )
        for k in range(b)
    )


@theorem
def the_loss_is_maeLoss_for_every_draw(patches: Whole, pred: Whole, unit: Real):
    """The theory's losses are whole numbers, so pixels are counted in a unit, as floats can be."""
    mask = masking(unit * patches)[1]
    hidden = mask.sum() * (d + 1)
    assert loss(unit * patches, unit * pred, mask) == unit**2 * total(patches, pred, mask) / hidden
