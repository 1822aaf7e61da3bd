"""The masked autoencoder of ssl_models.py, for all its weights and every random mask."""

from symcheck.specs.mae import maeLoss
from symcheck.specs.mask_weights import maskIndices
from symcheck.specs.patches import patchify

from symcheck import Fin, Nat, Real, Tensor, arange, sizes, stack, tensor, theorem, traced

b, h, w, n, d = sizes("b h w n d")

SIDE = 4
COLUMNS = 8  # of patches, in the claims about the whole model
Patches = Tensor[Real, b, h * w, SIDE * SIDE]


@traced("ssl_models:MaskedAutoencoder", rows=h, columns=w)
def forward(
    images: Tensor[Real, b, h * SIDE, w * SIDE],
) -> tuple[Real, Patches, Tensor[Real, b, h * w]]: ...


@traced("ssl_models:MaskedAutoencoder.patchify", rows=h, columns=w)
def cut(images: Tensor[Real, b, h * SIDE, w * SIDE]) -> Patches: ...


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


def patch_errors(
    image: Tensor[Real, h * SIDE, w * SIDE], pred: Tensor[Real, h * w, SIDE * SIDE], h: int, w: int
) -> Tensor[Real, h * w]:
    patches = patchify(image, h, w, SIDE)
    return tensor([((pred[i] - patches[i]) ** 2).mean() for i in range(h * w)])


def over_hidden(errors: Tensor[Real, b, n], mask: Tensor[Real, b, n]) -> Real:
    return sum(errors[k, i] for k in range(b) for i in maskIndices(mask[k] == 1))


@theorem
def the_loss_is_the_mean_over_the_hidden_patches(
    images: Tensor[Real, b + 1, (h + 1) * SIDE, COLUMNS * SIDE],
):
    """Of the whole model, for every draw, with the theory's patches and its list of hidden ones."""
    loss, pred, mask = forward(images)
    errors = stack([patch_errors(images[k], pred[k], h + 1, COLUMNS) for k in range(b + 1)])
    assert loss == over_hidden(errors, mask) / mask.sum()


@theorem
def the_sum_over_the_hidden_patches_is_maeLoss(
    counts: Tensor[Nat, b, n], unit: Real, mask: Tensor[Real, b, n]
):
    """The theory's losses are whole numbers, so errors are counted in a unit, as floats can be."""
    total = sum(
        maeLoss(maskIndices(mask[k] == 1), arange(n), arange(n), lambda i, _: counts[k, i])
        for k in range(b)
    )
    assert over_hidden(unit * counts, mask) == unit * total
