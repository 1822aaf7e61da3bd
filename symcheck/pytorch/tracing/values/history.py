"""Whether a tensor records gradients, where that depends on the steps that a loop has taken.

A loop's result records if any of its paths makes it do so. Its node in autograd's graph is marked
with what to do if the code asks, as after `if t % 35 == 0: h = h.detach()`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

Doubt = Callable[[], object]
_KEY = "symcheck doubts"


def mark(tensor: Tensor, doubts: Sequence[Doubt]) -> None:
    """With no doubts, it surely records."""
    node: Any = tensor.grad_fn
    if node:
        node.metadata[_KEY] = doubts


def doubts_about(tensor: Tensor) -> list[Doubt]:
    """There are none if it does not record, or if one sure way leads from it to a leaf."""
    found: list[Doubt] = []
    pending: list[Any] = [tensor.grad_fn] if tensor.grad_fn else []
    seen = set(pending)
    while pending:
        node = pending.pop()
        behind = [each for each, _ in node.next_functions if each]
        if not node.metadata.get(_KEY, behind):
            return []
        if _KEY in node.metadata:
            found += node.metadata[_KEY]
        else:
            pending += (each for each in behind if each not in seen)
            seen.update(behind)
    return found
