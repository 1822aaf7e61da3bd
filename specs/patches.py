"""Cutting an image into a grid of `h` by `w` patches, each of `p` by `p` pixels."""

from symcheck import Real, Tensor, sizes, tensor, theorem

h, w, p = sizes("h w p")


def patchify(
    image: Tensor[Real, h * p, w * p], h: int, w: int, p: int
) -> Tensor[Real, h * w, p * p]:
    """A row for each patch `k`, of its pixels `q`. Both are numbered row by row."""
    return tensor(
        [
            [image[k // w * p + q // p, k % w * p + q % p] for q in range(p * p)]
            for k in range(h * w)
        ]
    )


def unpatchify(
    patches: Tensor[Real, h * w, p * p], h: int, w: int, p: int
) -> Tensor[Real, h * p, w * p]:
    """The image whose pixel `(y, x)` is read from the patch that covers it."""
    return tensor(
        [
            [patches[y // p * w + x // p, y % p * p + x % p] for x in range(w * p)]
            for y in range(h * p)
        ]
    )


@theorem
def unpatchify_patchify(image: Tensor[Real, h * p, w * p]):
    """Cutting an image into patches and putting them back gives the same image."""
    assert (unpatchify(patchify(image, h, w, p), h, w, p) == image).all()
