"""Where a zero may be -0.0, which exact values forget: `1 / relu(-0.0)` is minus infinity."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .graph import Node, Scalar, ancestors
from .symbolic.numbers import number
from .symbolic.signs import nonnegative, positive

Test = Callable[[Any], bool]

ONCE = Scalar(int, 1, number(1))
_NEVER = {
    *("input", "abs", "exp", "exp2", "sigmoid", "softplus", "_softmax", "hypot", "one_hot"),
    *("linalg_vector_norm", "norm", "var.correction", "std.correction", "eye", "zero"),
    *("zeros", "zeros_like", "new_zeros", "ones", "ones_like", "new_ones"),
}
# Each entry of the result is an entry of an operand, or has the sign of one.
_PASSING = {
    *("alias", "detach", "clone", "_to_copy", "copy", "fill", "write", "scalar_tensor"),
    *("view.default", "_unsafe_view", "unsqueeze", "squeeze", "permute", "transpose", "t"),
    *("expand", "select", "slice", "diagonal", "unbind", "split", "split_with_sizes"),
    *("cat", "stack", "flip", "roll", "repeat", "index", "gather", "index_select"),
    *("where", "masked_fill", "full", "full_like", "new_full", "sqrt", "sum", "mean", "cumsum"),
    *("relu", "clamp", "clamp_min", "clamp_max", "maximum", "minimum", "amax", "amin"),
    *("max.dim", "min.dim", "max.default", "min.default"),
}


def may_be_minus_zero(*operands: Node) -> bool:
    risky: set[Node] = set()

    def test(value: Any) -> bool:
        if isinstance(value, Scalar):
            return value.kind is float and not _is_plain(value.value)
        return any(map(test, value)) if type(value) in (list, tuple) else _among(value, risky)

    for node in ancestors(operands):
        if "float" in node.dtype and not _is_safe(node, test):
            risky.add(node)
    return not risky.isdisjoint(operands)


def _among(value: Any, nodes: set[Node]) -> bool:
    return isinstance(value, Node) and value in nodes


def _is_plain(value: float | None) -> bool:
    return value is not None and (value != 0 or math.copysign(1, value) > 0)


def _is_safe(node: Node, may_be: Test) -> bool:
    name, args = node.primitive, node.args
    if name in _NEVER or _is_never_zero(node):
        return True
    if name == "constant":
        return all(map(_is_plain, args))
    if name in ("add", "sub"):  # only a sum of two -0.0 is -0.0
        is_plain = name == "add" and node.keywords.get("alpha", ONCE).value == 1
        return not may_be(args[0]) or (is_plain and not may_be(args[1]))
    if name == "pow" and isinstance(args[1], Scalar) and args[1].value in (2, 4):
        return True
    if name in ("mul", "div", "pow", "mm", "bmm", "mv", "dot"):
        is_square = name in ("mul", "dot") and args[0] is args[1]
        return is_square or (all(map(_is_nonnegative, args[:2])) and not may_be(args))
    return name in _PASSING and not may_be(args)


def _is_never_zero(node: Node) -> bool:
    term = node.exact.entry.term
    return positive(term) or positive(-term)


def _is_nonnegative(value: Node | Scalar) -> bool:
    number = value.exact if isinstance(value, Scalar) else value.exact.entry
    return nonnegative(number.term)
