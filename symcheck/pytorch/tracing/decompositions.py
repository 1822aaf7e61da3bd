"""Operations with no rule of their own, written in others by PyTorch."""

from __future__ import annotations

from typing import Any

from ..private import Operation


def decomposed(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The operation's result, or `NotImplemented`. The dispatcher is active."""
    return op.decompose(*args, **kwargs)
