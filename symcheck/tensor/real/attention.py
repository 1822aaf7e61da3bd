"""The fused kernel of `scaled_dot_product_attention`, and its gradient."""

from __future__ import annotations

from ..symbolic import numbers
from ..symbolic.arrays import Array, array, build, expect_fit, expect_same, pointwise, replaced
from ..symbolic.cases import Refused, same
from ..symbolic.numbers import INFINITY, choose
from ..symbolic.scalars import at_most, floordiv, mod, not_
from ..symbolic.terms import SymTerm
from .creation import full
from .elementwise import finite_part, if_finite
from .layers import softmax, softmax_backward
from .reductions import matmul
from .registry import rule
from .views import transpose
from .windows import expect_filled


def _turned(x: Array) -> Array:
    return transpose(x, -2, -1).read(x)


@rule("_safe_softmax")
def safe_softmax(x: Array, dim: int) -> Array:
    """A row that is masked throughout gives zeros."""
    is_open = x.map(lambda x: not_(x.minus_infinity)).any(dim, keepdim=True)
    return pointwise(lambda y, row: choose(row.value, y, 0), softmax(x, dim, False), is_open)


def _for_each_head(x: Array, heads: SymTerm) -> Array:
    """Keys and values may be shared by groups of neighbouring heads."""
    if same(x.shape[1], heads):
        return x
    if not same(mod(heads, x.shape[1]), 0):
        raise Refused("the heads of the keys do not divide those of the queries")
    share = floordiv(heads, x.shape[1])
    return build(replaced(x.shape, 1, heads), lambda i: x.at(replaced(i, 1, floordiv(i[1], share))))


def _for_each_group(grad: Array, groups: SymTerm) -> Array:
    if same(grad.shape[1], groups):
        return grad
    share = floordiv(grad.shape[1], groups)
    shape = (*replaced(grad.shape, 1, groups), share)
    return build(shape, lambda i: grad.at(replaced(i[:-1], 1, i[1] * share + i[-1]))).sum(-1)


def _scaled(x: Array, width: SymTerm, scale: float | None) -> Array:
    return x / array(width).map(numbers.sqrt) if scale is None else x * scale


def _weights(q: Array, k: Array, is_causal: bool, mask: Array | None, scale: float | None) -> Array:
    """How much each query takes of each value."""
    scores = _scaled(matmul(q, _turned(_for_each_head(k, q.shape[1]))), q.shape[-1], scale)
    if mask is not None:
        expect_fit(mask.shape, scores.shape)
        scores = scores + mask
    if is_causal:
        row, column = scores.indices[-2:]
        scores = Array(scores.shape, choose(at_most(column, row), scores.entry, -INFINITY))
    return softmax(scores, -1, False) if mask is None else safe_softmax(scores, -1)


@rule("_scaled_dot_product_flash_attention_for_cpu")
def attention(
    query: Array,
    key: Array,
    value: Array,
    _dropout: float,
    is_causal: bool,
    attn_mask: Array | None,
    scale: float | None,
) -> list[Array]:
    expect_filled([*query.shape[1:], *key.shape[1:]])
    expect_same(key.shape, value.shape)
    q, k, v = map(finite_part, (query, key, value))
    result = matmul(_weights(q, k, is_causal, attn_mask, scale), _for_each_head(v, q.shape[1]))
    saved = full(q.shape[:-1], numbers.unmodelled("what attention saves for its gradient"))
    return [if_finite(result, query, key, value), saved]


@rule("_scaled_dot_product_flash_attention_for_cpu_backward")
def attention_backward(
    upstream: Array,
    query: Array,
    key: Array,
    value: Array,
    _result: Array,
    _saved: Array,
    _dropout: float,
    is_causal: bool,
    attn_mask: Array | None,
    scale: float | None,
) -> list[Array]:
    grad, q, k, v = map(finite_part, (upstream, query, key, value))
    weights, heads, groups = _weights(q, k, is_causal, attn_mask, scale), q.shape[1], k.shape[1]
    pulls = matmul(grad, _turned(_for_each_head(v, heads)))
    scores = _scaled(softmax_backward(pulls, weights, -1, None), q.shape[-1], scale)
    grads = (
        matmul(scores, _for_each_head(k, heads)),
        _for_each_group(matmul(_turned(scores), q), groups),
        _for_each_group(matmul(_turned(weights), grad), groups),
    )
    return [if_finite(each, upstream, query, key, value) for each in grads]
