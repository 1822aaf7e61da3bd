"""The kernels that `nn.MultiheadAttention` and its encoder layer run when no gradient is needed.

They differ from the layers' own code: any entry of a mask but 0 hides its key, and a query whose
keys are all hidden gives NaN."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from symcheck.tensor.symbolic.cases import unsupported

from ... import private
from .layers import rehearse

_OF_KEYS = 1  # the kind of mask that has one entry for each key of a sequence


def _attended(
    x: Tensor, heads: int, weights: tuple[Tensor, ...], mask: Tensor | None, kind: int | None
) -> tuple[Tensor, Tensor]:
    batch, length, width = x.shape
    fitting = (batch, length) if kind == _OF_KEYS else (batch, heads, length, length)
    if x.numel() == 0 or (mask is not None and mask.shape != fitting):
        unsupported("fused attention on no entries, or with a mask of another shape,")
    parts = F.linear(x, *weights[:2]).view(batch, length, 3, heads, width // heads)
    query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
    scores = query @ key.mT * (width // heads) ** -0.5
    if mask is not None:
        hidden = mask[:, None, None] if kind == _OF_KEYS else mask
        scores = scores.masked_fill(hidden.bool(), -torch.inf)
    shares = scores.softmax(-1)
    return F.linear((shares @ value).transpose(1, 2).reshape(x.shape), *weights[2:]), shares


def _attention(x: Tensor, key: Tensor, value: Tensor, *args: Any) -> Any:
    _width, heads, *weights, mask, needs_shares, averages, kind = args
    if key is not x or value is not x:
        unsupported("fused attention to another sequence")
    result, shares = _attended(x, heads, tuple(weights), mask, kind)
    rehearse(private.fused_attention, x, x, x, *args)
    return result, (shares.mean(1) if averages else shares) if needs_shares else None


def _encoder_layer(x: Tensor, *args: Any) -> Tensor:
    (width, heads), attention, (is_gelu, norms_first, eps) = args[:2], args[2:6], args[6:9]
    norms, inner, outer, masking = (args[9:11], args[11:13]), args[13:15], args[15:17], args[17:]
    activation: Callable[[Tensor], Tensor] = F.gelu if is_gelu else F.relu
    blocks: list[Callable[[Tensor], Tensor]] = [
        lambda y: _attended(y, heads, attention, *masking)[0],
        lambda y: F.linear(activation(F.linear(y, *inner)), *outer),
    ]
    result = x
    for block, (weight, bias) in zip(blocks, norms, strict=True):
        if norms_first:
            result = result + block(F.layer_norm(result, [width], weight, bias, eps))
        else:
            result = F.layer_norm(result + block(result), [width], weight, bias, eps)
    rehearse(private.fused_encoder_layer, x, *args)
    return result


FUSED: dict[object, Callable[..., Any]] = {
    private.fused_attention: _attention,
    private.fused_encoder_layer: _encoder_layer,
}
