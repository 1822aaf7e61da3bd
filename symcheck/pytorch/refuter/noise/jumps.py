"""Steps that jump, on numbers that lie within rounding of the jump.

Over the reals `x / 3 * 3 == x`, which is false in every run with noise. So in further runs,
what is near a jump is put on it. If that changes the result, the input decides nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

# The names serve PyTorch, NumPy and Python alike.
COMPARISONS = re.compile(r"(eq|ne|lt|le|gt|ge|(not_|array_)?equal|(less|greater)(_equal)?)_?$")
AT_HALVES = re.compile(
    r"^(sign|sgn|signbit|heaviside|floor|ceil|trunc|a?round|rint|frac|int|bool|astype|_to_copy)_?$"
    r"|nonzero|logical_|any$|all$"
)
ORDERS = re.compile(r"arg(max|min|sort)|sort|topk|unique|kthvalue|median|^(cum)?(max|min)$|^mode$")
_TELLING_SINGULAR = re.compile(r"slogdet|(inv|solve|factor)_ex")
_NEAR = 8  # times the distance of a number from its copy


def on_jumps(name: str, args: Any, copies: list[Any], unseen: float) -> list[Any]:
    """The copies of the arguments, put on the jumps. `unseen` is noise that the originals share."""
    left = copies[0] if copies else None
    if not isinstance(left, Tensor) or not left.is_floating_point():
        return copies
    with suppress(RuntimeError):  # `equal` takes shapes that do not fit
        noise = abs(left - args[0]) + unseen
        if AT_HALVES.search(name):
            jump = torch.where(abs(left) <= _NEAR * noise, 0, (2 * left).round() / 2)
        elif COMPARISONS.match(name):
            jump = torch.as_tensor(copies[1], dtype=torch.float64)
            noise = noise + abs(jump - torch.as_tensor(args[1], dtype=torch.float64))
        else:
            return copies
        return [torch.where(abs(left - jump) <= _NEAR * noise, jump, left), *copies[1:]]
    return copies


def hides_singular(name: str, operands: Sequence[Any], outputs: list[Tensor], share: float) -> bool:
    """Whether a matrix passes for invertible within this share of being singular.

    The sign of the determinant of `outer(x, x)` is 0, but 1 or -1 after any noise."""
    if not _TELLING_SINGULAR.search(name) or not (matrix := operands[0]).numel():
        return False
    is_regular = outputs[0] != 0 if "slogdet" in name else outputs[-1] == 0
    values = torch.linalg.svdvals(matrix.nan_to_num(0, 0, 0))
    is_near = (values[..., -1] <= _NEAR * share * values[..., 0]) & matrix.isfinite().all()
    return bool((is_regular & is_near).any())


def has_near_tie(originals: Sequence[Any], copies: Sequence[Any], unseen: float) -> bool:
    """Whether noise alone may keep two of their entries apart, so that their order is not known."""
    x, copy = (
        torch.cat([torch.as_tensor(each, dtype=torch.float64).flatten() for each in given])
        for given in (originals, copies)
    )
    ordered, positions = copy.sort()
    noise = _NEAR * ((copy - x).abs()[positions] + unseen)
    gaps = ordered.diff()
    return bool(((gaps > 0) & (gaps <= noise[1:] + noise[:-1])).any())
