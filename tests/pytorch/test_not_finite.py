"""On NaN and infinities, kernels differ by type and length. A model must agree with every one of
them, or leave the result open."""

import contextlib
import math
import random

import pytest

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

from symcheck import exact  # noqa: E402
from tests.pytorch.test_operations import digest, draw, function_of, modelled, traced  # noqa: E402

VALUES = [
    "x.pow(0.5)",
    "x.pow(-0.5)",
    "F.conv1d(y[None], x[None, :, :2], padding=1)",
    "F.conv2d(image(x), image(y)[..., :2, :2], None, 2, 1, (1, 2))",
]
GRADIENTS = [
    *(f"F.{name}(x)" for name in ("relu6", "softshrink", "hardshrink", "hardswish", "elu")),
    "x.logit(0.3)",
    "x.prod(1)",
    "x.cumprod(1)",
    "torch.cdist(x, y, p=1)",
    "F.pdist(torch.cat([x, y]))",
    "F.soft_margin_loss(x, y)",
    "F.multi_margin_loss(x, torch.zeros(n).long())",
]
STAND_INS = {1.75: math.inf, -1.5: -math.inf, 0.75: math.nan}
SHAPES = [(1, 2), (2, 3)] * 6 + [(1, 33)]


def kinds_of_entries(expression, is_gradient):
    """A function whose result changes with the place of each NaN, infinity and zero."""
    inner, names = function_of(expression, summary=lambda tensor: tensor)

    def function(x, *others):
        for stand_in, value in STAND_INS.items():
            x = x.masked_fill(x == stand_in, value)
        result = inner(x.requires_grad_(is_gradient), *others)
        if is_gradient:
            (result,) = torch.autograd.grad(result.sum(), x)
        return digest(result.isnan() + 10 * result.isposinf() + 100 * result.isneginf()) + (
            digest(result == 0) / 2 if is_gradient and names == ["x"] else 0
        )

    return function, names


@pytest.mark.parametrize("expression", VALUES + GRADIENTS)
def test_the_model_is_right_in_every_type_or_left_open(expression):
    function, names = kinds_of_entries(expression, expression in GRADIENTS)
    definition, generator, compared = traced(function, names, None), random.Random(0), 0
    for shape in SHAPES:
        args = [draw(name, *shape, generator) for name in names]
        tensors = [torch.tensor(list(map(float, arg.entries))).view(shape) for arg in args]
        with contextlib.suppress(exact.Undecided):
            (got,) = modelled(definition, shape, args)
            for dtype in (torch.float64, torch.float32, torch.bfloat16, torch.float16):
                with contextlib.suppress(RuntimeError):  # `cdist` has no kernel for 16 bits
                    assert got == function(*(each.to(dtype) for each in tensors)).item(), args
                    compared += 1
    assert compared
