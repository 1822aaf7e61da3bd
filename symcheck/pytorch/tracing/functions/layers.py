"""Layers whose own code needs plain sizes, written again in functions that take symbols."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ... import private
from ..aten.shadows import sampled_scalar
from ..context import trace
from ..values.scalars import SYMBOLS
from ..values.tensors import shadow_of

_AXES = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3}


def _listed(value: Any, count: int) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] * count


def rehearse(function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
    """Raises what PyTorch raises at the sample sizes. So it must come after the cases are split
    on whatever size is too small: a window of 5 would be refused for every length."""

    def real(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [real(item) for item in value]
        return shadow_of(value) if isinstance(value, Tensor) else sampled_scalar(value)

    with private.no_dispatch():
        function(*real(args), **{name: real(value) for name, value in kwargs.items()})


def _interpolate(input: Tensor, size: Any, scale_factor: Any, mode: str, **options: Any) -> Any:
    result = _resized(input, size, scale_factor, mode, **options)
    rehearse(F.interpolate, input, size, scale_factor, mode, **options)
    return result


def _resized(input: Tensor, size: Any, scale_factor: Any, mode: str, **options: Any) -> Any:
    count = input.dim() - 2
    factors = _listed(scale_factor, count)
    if size is None:
        size = [math.floor(n * float(f)) for n, f in zip(input.shape[2:], factors, strict=True)]
    size = [n.item() if isinstance(n, Tensor) else n for n in _listed(size, count)]
    factors = [None] * count if options["recompute_scale_factor"] else factors
    if mode == "area":
        return getattr(F, f"adaptive_avg_pool{count}d")(input, size)
    if mode in _AXES:
        name = f"_upsample_{mode}2d_aa" if options["antialias"] else f"upsample_{mode}{count}d"
        factors = [bool(options["align_corners"]), *factors]
    else:
        name = f"upsample_{mode}{count}d" if mode == "nearest" else f"_upsample_{mode}{count}d"
    return getattr(torch.ops.aten, name.replace("-", "_")).default(input, size, *factors)


def _global(name: str, count: int) -> Callable[..., Any]:
    """A pool whose window is all of the image, as in `avg_pool2d(x, x.shape[2:])`."""
    usual = getattr(F, f"{name}_pool{count}d") if (name, count) != ("max", 1) else _max_pool1d

    def pool(input: Tensor, kernel_size: Any, *args: Any, **kwargs: Any) -> Any:
        widths = _listed(kernel_size, count)
        is_plain = all(kwargs.get(key, value) == value for key, value in _PLAIN_POOL.items())
        is_symbolic = any(isinstance(width, SYMBOLS) for width in widths)
        if is_symbolic and is_plain and not args and widths == list(input.shape[-count:]):
            rehearse(usual, input, kernel_size, **kwargs)
            return getattr(F, f"adaptive_{name}_pool{count}d")(input, 1)
        return usual(input, kernel_size, *args, **kwargs)

    return pool


_PLAIN_POOL = {"padding": 0, "dilation": 1, "return_indices": False, "divisor_override": None}


def _max_pool1d(input: Tensor, *args: Any, **kwargs: Any) -> Any:
    settings = (
        dict(zip(("kernel_size", "stride", "padding", "dilation", "ceil_mode"), args)) | kwargs
    )
    for name in ("kernel_size", "stride", "padding", "dilation"):
        if settings.get(name) not in (None, (), []):
            settings[name] = (0 if name == "padding" else 1, *_listed(settings[name], 1))
    result = F.max_pool2d(input.unsqueeze(-2), **settings).squeeze(-2)
    rehearse(F.max_pool1d, input, *args, **kwargs)
    return result


def _rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Any = None, eps: Any = None
) -> Any:
    run = trace()
    before = run.reads_text  # it writes the text of an error, whether or not there is one
    run.tells_dtype |= eps is None
    result = torch.rms_norm(input, normalized_shape, weight, eps)
    run.reads_text = before
    return result


def _cross_entropy(input: Tensor, target: Tensor, **options: Any) -> Any:
    """Its own code reads shapes as plain numbers, where weights meet smoothing or probabilities."""
    weight, share, how = options["weight"], options["label_smoothing"], options["reduction"]
    is_usual = input.dim() > 1 and options["size_average"] is options["reduce"] is None
    is_soft = target.is_floating_point()
    if weight is None or not (is_usual and (share or is_soft) and input.numel()):
        return F.cross_entropy(input, target, **options)
    if weight.shape != input.shape[1:2] or (is_soft and target.shape != input.shape):
        raise RuntimeError("cross_entropy: the weights or the targets do not fit the input")
    rehearse(F.cross_entropy, input, target, **options)
    logs, ignored, even = input.log_softmax(1), options["ignore_index"], share / input.shape[1]
    if is_soft:
        each = -((logs * (target * (1 - share) + even)).movedim(1, -1) * weight).sum(-1)
        return each if how == "none" else getattr(each, how)()
    is_ignored = target == ignored
    smooth = -(logs.movedim(1, -1) * weight).sum(-1).masked_fill(is_ignored, 0)
    smooth = smooth if how == "none" else smooth.sum()
    if how == "mean":
        smooth = smooth / weight[target.masked_fill(is_ignored, 0)].masked_fill(is_ignored, 0).sum()
    plain = F.nll_loss(logs, target, weight, ignore_index=ignored, reduction=how)
    return (1 - share) * plain + smooth * even


def _gru_cell(x: Tensor, hidden: Tensor, *weights: Any) -> Tensor:
    new, old = F.linear(x, *weights[::2]).chunk(3, 1), F.linear(hidden, *weights[1::2]).chunk(3, 1)
    reset, keep = (old[0] + new[0]).sigmoid(), (old[1] + new[1]).sigmoid()
    candidate = (new[2] + old[2] * reset).tanh()
    rehearse(torch.gru_cell, x, hidden, *weights)
    return _expecting(hidden, x, (hidden - candidate) * keep + candidate)


def _lstm_cell(x: Tensor, state: Sequence[Tensor], *weights: Any) -> tuple[Tensor, Tensor]:
    gates = (F.linear(state[0], *weights[1::2]) + F.linear(x, *weights[::2])).chunk(4, 1)
    cell = gates[1].sigmoid() * state[1] + gates[0].sigmoid() * gates[2].tanh()
    rehearse(torch.lstm_cell, x, state, *weights)
    return _expecting(state[0], x, gates[3].sigmoid() * cell.tanh()), _expecting(state[1], x, cell)


def _expecting(state: Tensor, x: Tensor, result: Tensor) -> Tensor:
    """A cell does not broadcast."""
    if state.shape != result.shape or x.shape[0] != state.shape[0]:
        raise RuntimeError("the input and the hidden state do not fit each other")
    return result


LAYERS: dict[object, Callable[..., Any]] = {
    F.interpolate: _interpolate,
    **{getattr(F, f"{n}_pool{k}d"): _global(n, k) for n in ("avg", "max") for k in (1, 2, 3)},
    **dict.fromkeys([F.rms_norm, torch.rms_norm], _rms_norm),
    F.cross_entropy: _cross_entropy,
    torch.gru_cell: _gru_cell,
    torch.lstm_cell: _lstm_cell,
}
