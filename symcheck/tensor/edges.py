"""Integers that rounding decides, though no real input is involved.

In float32, `(torch.tensor(100) * 0.53).long()` is 52. So where such a float is exactly on an edge,
a proof must cover the integers on both sides."""

from __future__ import annotations

import math
from collections.abc import Callable

from .graph import Node, Scalar
from .symbolic import numbers
from .symbolic.arrays import Array, pointwise
from .symbolic.numbers import Number, choose
from .symbolic.scalars import and_, not_
from .symbolic.unknowns import Kernel, opaque

_SHORT = 2**12  # a factor of so few binary digits, such as 0.75, leaves a count exact
_CASTS = ("_to_copy", "clone", "alias", "detach")
_NEAREST = ("div", "sqrt")  # of exact operands, they give a whole number exactly
_ROUNDING = {*_NEAREST, "reciprocal", "rsqrt", "mean", "linspace", "pow", "exp", "sin", "cos"}
_ROUNDING |= {"log", "log2", "log10", "log1p"}

# The result just beside the edge, from the float and the exact result.
_BESIDE: dict[str, Callable[[Number, Number], Number]] = {
    "floor": lambda _x, exact: exact - 1,
    "ceil": lambda _x, exact: exact + 1,
    "trunc": lambda x, exact: exact - numbers.sign(x),
    "round": lambda x, exact: 2 * x - exact,
}


def on_either_side(primitive: str, operand: Node, result: Array) -> Array:
    """`result` is the exact value of the primitive, which is "trunc" for a cast to an integer."""
    if primitive not in _BESIDE or not _may_be_rounded(operand):
        return result
    kernel = Kernel("no", ("rounding_moves", primitive, operand.place.line))

    def entry(x: Number, exact: Number) -> Number:
        gap = numbers.absolute(x - exact)
        is_on_edge = numbers.equal(gap, 0.5 if primitive == "round" else 0)
        moves = and_(is_on_edge, not_(x.zero), opaque(kernel, "bool", x.term))
        return choose(moves, _BESIDE[primitive](x, exact), exact)

    return pointwise(entry, operand.exact, result)


def _may_be_rounded(node: Node) -> bool:
    while node.primitive in _CASTS and node.args[0].dtype in (node.dtype, "float32"):
        node = node.args[0]
    steps = _float_steps(node)
    if any(step.primitive == "input" for step in steps):
        return False  # the claim is about exact reals
    is_nearest = node.primitive in _NEAREST
    rounded = (step for step in steps if not (is_nearest and step is node))
    return any(step.primitive in _ROUNDING for step in rounded) or any(map(_has_long_float, steps))


def _float_steps(root: Node) -> list[Node]:
    """Back to the integers and masks that it is made of. `ones_like(x)` reads no entry of `x`."""
    steps, seen = [root], {root}
    for step in steps:
        is_filled = step.primitive.startswith("new_") or step.primitive.endswith("_like")
        for operand in [] if is_filled else step.operands:
            if "float" in operand.dtype and operand not in seen:
                seen.add(operand)
                steps.append(operand)
    return steps


def _has_long_float(node: Node) -> bool:
    def is_long(arg: object) -> bool:
        if isinstance(arg, Scalar):
            return is_long(arg.value) if arg.value is not None else arg.exact.term.sort == "real"
        return type(arg) is float and math.isfinite(arg) and math.frexp(arg)[0] * _SHORT % 1 != 0

    return any(map(is_long, node.args))
