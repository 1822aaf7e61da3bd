"""What stands behind each `core.Opaque`. Traced code adds the kernels that PyTorch runs.

Those round, so they are a guide for the search alone: what they refute is then run for real.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from symcheck.exact.errors import Undecided
from symcheck.exact.values import Tensor, Value

# Each takes its options and the operands, and gives the entries of the result.
KERNELS: dict[str, Callable[..., Sequence[Value]]] = {
    "listed": lambda options, position: [options[0][position]],  # an entry of a constant table
    "no": lambda *_: [False],  # whether rounding moves a number over an edge
}


def run(name: str, options: tuple[object, ...], shape: tuple[int, ...], *args: Value) -> Value:
    if name not in KERNELS:
        raise Undecided(f"nothing here computes `{name}`")
    entries = KERNELS[name](options, *args) if math.prod(shape) else []
    return Tensor(shape, list(entries)) if shape else entries[0]
