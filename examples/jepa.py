"""The JEPA loss, as ssl_losses.py computes it."""

from symcheck import Fin, Real, Tensor, assume, grad, sizes, theorem, traced

n, m, d = sizes("n m d")


@traced("ssl_losses:jepa_loss")
def jepa_loss(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], listed: Tensor[Fin[n], m]
) -> Real: ...


@theorem
def no_gradient_reaches_the_target(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], listed: Tensor[Fin[n], m]
):
    """Only the predictor learns from the loss."""
    assert (grad(jepa_loss, "target")(pred, target, listed) == 0).all()


@theorem(needs=["h"])
def only_listed_targets_count(
    pred: Tensor[Real, n, d + 1],
    target: Tensor[Real, n, d + 1],
    other: Tensor[Real, n, d + 1],
    listed: Tensor[Fin[n], m],
):
    """The code has the property that `jepaLoss_target_ext` states in the built-in theory."""
    assume(hlisted=m > 0, h=all((target[i] == other[i]).all() for i in listed))
    assert jepa_loss(pred, target, listed) == jepa_loss(pred, other, listed)
