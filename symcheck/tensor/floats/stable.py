"""Well-known unstable forms, each with a form that is the same function over the reals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ..graph import Node, Scalar
from .rules import elementwise, layers, reductions
from .values import FloatArray, Kernel


class Stable(NamedTuple):
    advice: str
    sources: tuple[Node, ...]  # the `x` and the `y` of the advice
    compute: Callable[..., FloatArray]  # from a `Kernel`, and a `FloatArray` for each source


def stable_form(node: Node) -> Stable | None:
    if node.primitive == "div":
        return _of_quotient(node)
    if node.primitive == "log":
        return _of_logarithm(node.args[0])
    if node.primitive == "log1p" and (x := _under(node.args[0], "exp")):
        return _softplus(x)
    if x := _under(_with_one(node, "sub"), "exp"):
        return Stable("x.expm1() for exp(x) - 1", (x,), lambda k, v: k.call("expm1", v))
    return _variance(node)


def _of_quotient(node: Node) -> Stable | None:
    if found := _softmax(node):
        x, axis = found
        advice = f"x.softmax({axis}) for exp(x) / exp(x).sum({axis})"
        return Stable(advice, (x,), lambda k, v: layers.softmax(k, v, axis))
    top, bottom = _under(node, "div"), _under(_with_one(node.args[1], "add"), "exp")
    if bottom and bottom is _under(top, "exp"):
        return Stable("x.sigmoid() for exp(x) / (1 + exp(x))", (bottom,), lambda _, v: v.sigmoid())
    return None


def _of_logarithm(inner: Node) -> Stable | None:
    if x := _under(_with_one(inner, "add"), "exp"):
        return _softplus(x)
    if found := _softmax(inner):
        x, dim = found
        advice = f"x.log_softmax({dim}) for log(softmax(x))"
        return Stable(advice, (x,), lambda k, v: layers.log_softmax(k, v, dim, False))
    if (x := _under(_under(inner, "sum", "mean"), "exp")) and (axis := _axis(inner)) is not None:
        advice = f"x.logsumexp({axis}) for log(exp(x).sum({axis}))"
        if inner.primitive == "mean":
            advice = f"x.logsumexp({axis}) - log(x.shape[{axis}]) for log(exp(x).mean({axis}))"
        return Stable(advice, (x,), lambda k, v: _log_total(replace(k, node=inner), v, axis))
    if x := _under(inner, "sigmoid"):
        advice = "F.logsigmoid(x) for log(sigmoid(x))"
        return Stable(advice, (x,), lambda _, v: elementwise.log_sigmoid(v))
    if x := _under(_with_one(inner, "rsub"), "sigmoid"):
        advice = "F.logsigmoid(-x) for log(1 - sigmoid(x))"
        return Stable(advice, (x,), lambda _, v: elementwise.log_sigmoid(-v))
    if (x := _under(_under(inner, "add"), "exp")) and (y := _under(inner.args[1], "exp")):
        advice = "torch.logaddexp(x, y) for log(exp(x) + exp(y))"
        return Stable(advice, (x, y), elementwise.logaddexp)
    return None


def _softplus(x: Node) -> Stable:
    advice = "-F.logsigmoid(-x) for log(1 + exp(x))"  # `F.softplus` is x itself from 20 on
    return Stable(advice, (x,), lambda _, v: -elementwise.log_sigmoid(-v))


def _log_total(k: Kernel, x: FloatArray, axis: int) -> FloatArray:
    """`k.node` is the sum or the mean."""
    total = reductions.logsumexp(k, x, axis, keepdim=False)
    return total - k.value(x.count(axis)).log() if k.node.primitive == "mean" else total


def _variance(node: Node) -> Stable | None:
    first = _under(node, "sub")
    second = _squared(node.args[1]) if first else None
    x = _squared(_under(first, "mean"))
    if not (x and first and second and x is _under(second, "mean")):
        return None
    dims = _dims(first)
    if dims != _dims(second) or first.shape != second.shape:
        return None

    def compute(k: Kernel, v: FloatArray) -> FloatArray:
        return reductions.var(k, v, dims, k.value(0), keepdim=True).reshape(first.shape)

    return Stable("x.var(correction=0) for mean(x * x) - mean(x) ** 2", (x,), compute)


# Reading the graph.


def _is(arg: Any, number: int) -> bool:
    return isinstance(arg, Scalar) and arg.value == number


def _under(node: Any, *primitives: str) -> Node | None:
    """The first operand of such an operation, if it has no option that changes its meaning."""
    if not isinstance(node, Node) or node.primitive not in primitives:
        return None
    alphas = [node.keywords["alpha"]] if "alpha" in node.keywords else []
    alphas += node.args[2:] if node.primitive == "rsub" else ()
    is_plain = all(_is(alpha, 1) for alpha in alphas) and not node.keywords.get("rounding_mode")
    return node.args[0] if is_plain and isinstance(node.args[0], Node) else None


def _with_one(node: Any, primitive: str) -> Node | None:
    """The y of `y + 1`, `y - 1` or `1 - y`."""
    y = _under(node, primitive)
    return y if y and _is(node.args[1], 1) else None


def _squared(node: Any) -> Node | None:
    x = _under(node, "mul", "pow")
    is_square = x and (node.args[1] is x if node.primitive == "mul" else _is(node.args[1], 2))
    return x if is_square else None


def _dims(reduction: Node) -> list[int]:
    return list(reduction.args[0].exact.axes((*reduction.args, None)[1]))


def _axis(reduction: Node) -> int | None:
    return dims[0] if len(dims := _dims(reduction)) == 1 else None


def _softmax(node: Node) -> tuple[Node, int] | None:
    if node.primitive == "_softmax":
        return node.args[0], node.args[1]
    x = _under(_under(node, "div"), "exp")
    if not x or x is not _under(_under(total := node.args[1], "sum"), "exp"):
        return None
    is_kept = len(total.shape) == len(x.shape) or len(x.shape) == 1
    return (x, axis) if is_kept and (axis := _axis(total)) is not None else None
