"""Well-known unstable forms, each with a form that is the same function over the reals."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..graph import Node, Scalar
from .rules import elementwise, layers, reductions
from .values import Kernel, Value


class Stable(NamedTuple):
    advice: str
    source: Node  # the `x` of the advice
    compute: Callable[[Kernel, Value], Value]


def _made_by(node: Any, *primitives: str) -> bool:
    return isinstance(node, Node) and node.primitive in primitives


def _is_one(arg: Any) -> bool:
    return isinstance(arg, Scalar) and arg.value == 1


def _plus_one(node: Node) -> Node | None:
    """The y of `1 + y`."""
    is_sum = _made_by(node, "add") and _is_one(node.args[1]) and _is_one(node.keywords["alpha"])
    return node.args[0] if is_sum else None


def _axis_of_total(total: Any, keepdim: bool | None = None) -> int | None:
    """For `exp(x).sum(axis)`."""
    if not _made_by(total, "sum") or not _made_by(total.args[0], "exp"):
        return None
    dims, kept = (*total.args[1:], None, False)[:2] if len(total.args) > 1 else (None, False)
    axes = total.args[0].exact.axes(dims)
    is_kept = bool(kept) or len(total.args[0].shape) == 1
    return axes[0] if len(axes) == 1 and (keepdim is None or is_kept) else None


def _softmax(node: Any) -> tuple[Node, int] | None:
    if _made_by(node, "_softmax"):
        return node.args[0], node.args[1]
    if (
        not _made_by(node, "div")
        or node.keywords.get("rounding_mode")
        or not _made_by(node.args[0], "exp")
    ):
        return None
    weights, total = node.args
    axis = _axis_of_total(total, keepdim=True)
    is_same = axis is not None and total.args[0].args[0] is weights.args[0]
    return (weights.args[0], axis) if is_same and axis is not None else None


def stable_form(node: Node) -> Stable | None:
    if node.primitive == "div" and (found := _softmax(node)):
        x, axis = found
        return Stable(
            f"x.softmax({axis}) for exp(x) / exp(x).sum({axis})",
            x,
            lambda k, v: layers.softmax(k, v, axis),
        )
    if node.primitive not in ("log", "log1p"):
        return None
    inner = node.args[0]
    shifted = inner if node.primitive == "log1p" else _plus_one(inner)
    if shifted and _made_by(shifted, "exp"):
        return Stable(
            "-F.logsigmoid(-x) for log(1 + exp(x))",
            shifted.args[0],
            lambda k, v: -elementwise.log_sigmoid(-v),
        )
    if node.primitive == "log1p":
        return None
    if found := _softmax(inner):
        x, dim = found
        return Stable(
            f"x.log_softmax({dim}) for log(softmax(x))",
            x,
            lambda k, v: layers.log_softmax(k, v, dim, False),
        )
    if (along := _axis_of_total(inner)) is not None:
        x = inner.args[0].args[0]
        return Stable(
            f"x.logsumexp({along}) for log(exp(x).sum({along}))",
            x,
            lambda k, v: _logsumexp(k, v, along),
        )
    if _made_by(inner, "sigmoid"):
        return Stable(
            "F.logsigmoid(x) for log(sigmoid(x))",
            inner.args[0],
            lambda k, v: elementwise.log_sigmoid(v),
        )
    is_rest = _made_by(inner, "rsub") and _is_one(inner.args[1]) and _is_one(_alpha(inner))
    if is_rest and _made_by(inner.args[0], "sigmoid"):
        x = inner.args[0].args[0]
        return Stable(
            "F.logsigmoid(-x) for log(1 - sigmoid(x))", x, lambda k, v: elementwise.log_sigmoid(-v)
        )
    return None


def _logsumexp(k: Kernel, x: Value, axis: int) -> Value:
    return reductions.logsumexp(replace(k, node=k.node.operands[0]), x, axis, keepdim=False)


def _alpha(node: Node) -> Any:
    keywords: Mapping[str, Any] = node.keywords
    return keywords["alpha"] if "alpha" in keywords else node.args[2]
