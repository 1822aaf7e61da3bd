"""Whether code might do something else if it were given 2 in place of 2.0.

`torch.full((n,), fill)` is then a tensor of integers, which cuts off what is written to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symcheck.tensor.graph import Node, Scalar
from symcheck.tensor.symbolic.drift import reads_argument

# They give the same values on integers as on floats.
_BLIND = {"add", "sub", "rsub", "mul", "neg", "abs", "where", "maximum", "minimum", "clamp", "sum"}
_BLIND |= {"unsqueeze", "squeeze", "view", "expand", "slice", "select", "clone", "detach", "cat"}
_ENDING = {"div", "sqrt", "exp", "log", "eq", "ne", "lt", "le", "gt", "ge"}  # in another type
_WRAPPING = {"uint8", "int8", "int16"}


def tells_ints(nodes: Iterable[Node], reads_dtypes: bool) -> bool:
    """`nodes` are in the order of their making."""
    integers: set[Node] = set()  # the float tensors that would hold integers
    for node in nodes:
        operands = node.operands
        if not any(map(integers.__contains__, operands)) and not any(_arguments_of(node)):
            continue
        floats = [each for each in operands if "float" in each.dtype and each not in integers]
        is_plain = node.primitive in _BLIND or node.primitive in _ENDING
        if not is_plain and operands and (operands[0] in integers or not floats):
            return True
        if not floats and node.primitive not in _ENDING:
            integers.add(node)
            if reads_dtypes or any(each.dtype in _WRAPPING for each in operands):
                return True
    return False


def _arguments_of(node: Node) -> Iterator[bool]:
    """For each Python number that it is made of, whether a float argument may be in it."""
    if node.primitive == "opaque":  # as `torch.tensor([w, 1])` is
        yield reads_argument(node.exact.entry.term)
    for arg in (*node.args, *node.keywords.values()):
        yield isinstance(arg, Scalar) and arg.kind is float and reads_argument(arg.exact.term)
