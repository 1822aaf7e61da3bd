"""Integers and masks that rounding decides: where no real input is involved, or in a constant.

In float32, `(torch.tensor(100) * 0.53).long()` is 52. So where such a float is exactly on an edge,
a proof must cover the results on both sides."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from .graph import Node, Scalar
from .symbolic import numbers
from .symbolic.arrays import Array, array, pointwise
from .symbolic.constants import is_moved
from .symbolic.drift import Grade, reads_argument
from .symbolic.numbers import Number, Operand, absolute, choose, equal, sign
from .symbolic.scalars import and_, not_
from .symbolic.terms import TRUE, SymTerm
from .symbolic.unknowns import Kernel, opaque

_SHORT = 2**12  # a factor of so few binary digits, such as 0.75, leaves a count exact
_CASTS = ("_to_copy", "clone", "alias", "detach")
_NEAREST = ("div", "sqrt", "mean")  # of exact operands, they give the float nearest to the result
_WRITTEN = ("constant", "full", "full_like", "new_full", "scalar_tensor")
_ROUNDING = {*_NEAREST, "reciprocal", "rsqrt", "linspace", "pow", "exp", "sin", "cos"}
_ROUNDING |= {"log", "log2", "log10", "log1p"}


def _is_multiple(x: Number, y: Number) -> SymTerm:
    return equal(numbers.floor(x / y), x / y)


# From the operands and the exact result: whether they are on an edge, and the result beside it.
_Edge = Callable[..., tuple[SymTerm, Operand]]
_OF_ONE: dict[str, _Edge] = {
    "floor": lambda x, exact: (equal(x, exact), exact - 1),
    "ceil": lambda x, exact: (equal(x, exact), exact + 1),
    "trunc": lambda x, exact: (equal(x, exact), exact - sign(x)),
    "round": lambda x, exact: (equal(absolute(x - exact), 0.5), 2 * x - exact),
}
_COMPARISONS: dict[str, _Edge] = dict.fromkeys(
    ("eq", "ne", "lt", "le", "gt", "ge"), lambda x, y, exact: (equal(x, y), exact.zero)
)
_DIVISIONS: dict[str, _Edge] = {
    "floor_divide": lambda x, y, exact: (_is_multiple(x, y), exact - 1),
    "trunc_divide": lambda x, y, exact: (_is_multiple(x, y), exact - sign(exact)),
    "remainder": lambda x, y, _exact: (_is_multiple(x, y), y),
    "fmod": lambda x, y, _exact: (_is_multiple(x, y), absolute(y) * sign(x)),
}
_EDGES = {**_OF_ONE, **_COMPARISONS, **_DIVISIONS}


def on_either_side(step: str, operands: Sequence[Node | Scalar], result: Array) -> Array:
    """`result` is the exact value of a step, which is "trunc" for a cast to an integer."""
    if step not in _EDGES or not _may_move(step, operands):
        return result
    nodes = [each for each in operands if isinstance(each, Node)]
    kernel = Kernel("no", ("rounding_moves", step, *(node.place.line for node in nodes)))
    may_cancel = any(map(_may_cancel, nodes))

    def entry(*values: Number) -> Number:
        is_on_edge, beside = _EDGES[step](*values)
        may_move = TRUE if may_cancel else not_(values[0].zero)
        moves = opaque(kernel, "bool", *(each.term for each in values[:-1]))
        return choose(and_(is_on_edge, may_move, moves), beside, values[-1])

    given = (each.exact if isinstance(each, Node) else array(each.exact) for each in operands)
    return pointwise(entry, *given, result)


def _may_move(step: str, operands: Sequence[Node | Scalar]) -> bool:
    nodes = [each for each in operands if isinstance(each, Node)]
    if (step not in _COMPARISONS or len(nodes) == 1) and any(map(_has_moved_constant, nodes)):
        return True
    worst = max(map(_grade, operands))
    if worst is Grade.NEAREST:  # `1 // 0.1` is 9, but `3 / 10 == 0.3` within one type
        types = {_uncast(each).dtype for each in nodes}
        return step in _DIVISIONS or sum("float" in each for each in types) > 1
    return worst is Grade.LOOSE


def _grade(value: Node | Scalar) -> Grade:
    if isinstance(value, Scalar):
        if not value.exact.term.fixed or reads_argument(value.exact.term):
            return Grade.FROM_TENSOR
        return Grade.NEAREST if _is_long(value) else Grade.EXACT
    if "float" not in value.dtype:
        return Grade.EXACT
    last, *earlier = _float_steps(_uncast(value))
    if any(step.primitive == "input" for step in (last, *earlier)):
        return Grade.FROM_TENSOR  # the claim is about exact reals
    if any(map(_rounds, earlier)):
        return Grade.LOOSE
    is_plain = last.primitive in _NEAREST and not any(map(_is_long, last.args))
    if is_plain or (last.primitive in _WRITTEN and _rounds(last)):
        return Grade.NEAREST
    return Grade.LOOSE if _rounds(last) else Grade.EXACT


def _has_moved_constant(node: Node) -> bool:
    """`(x * (1 - 0.9)).floor()` is 0 at x = 10, though the factor means 1/10."""
    for step in _float_steps(node) if "float" in node.dtype else ():
        given = (*step.args, *step.keywords.values())
        values = (arg.value if isinstance(arg, Scalar) else arg for arg in given)
        dtype = "float32" if (step.primitive, step.dtype) == ("constant", "float32") else "float64"
        if any(type(value) is float and is_moved(value, dtype) for value in values):
            return True
    return False


def _uncast(node: Node) -> Node:
    while node.primitive in _CASTS and node.args[0].dtype in (node.dtype, "float32"):
        node = node.args[0]
    return node


def _may_cancel(node: Node) -> bool:
    """`torch.tensor(100) * 0.53 - 53` is not 0."""
    steps = (step for step in _float_steps(node) if step.primitive in ("sub", "rsub"))
    return any(_grade(each) is not Grade.EXACT for step in steps for each in step.operands)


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


def _rounds(step: Node) -> bool:
    return step.primitive in _ROUNDING or any(map(_is_long, step.args))


def _is_long(arg: object) -> bool:
    if isinstance(arg, Scalar):
        return _is_long(arg.value) if arg.value is not None else arg.exact.term.sort == "real"
    return type(arg) is float and math.isfinite(arg) and math.frexp(arg)[0] * _SHORT % 1 != 0
