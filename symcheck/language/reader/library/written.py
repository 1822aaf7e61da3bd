"""Arguments that must be known before a run, such as `dim` and `keepdim`."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import types
from symcheck.language.ops.builder import Typed


def integer(value: Typed, what: str = "`dim`") -> int:
    if not types.is_position(value.type) or not isinstance(value.expr, core.Const):
        raise Misuse(f"{what} must be a written integer")
    return int(value.expr.value)


def order(value: Typed | None) -> int:
    """The `p` of a norm."""
    found = 2 if value is None else value.constant
    if found not in (1, 2):
        raise Misuse("a norm takes p=1 or p=2")
    return 1 if found == 1 else 2


def flag(value: Typed | None, what: str = "`keepdim`") -> bool:
    if value is None:
        return False
    if value.type != types.BOOL or not isinstance(value.expr, core.Const):
        raise Misuse(f"{what} must be written as True or False")
    return bool(value.expr.value)


def dims(value: Typed | None) -> list[int] | None:
    return None if value is None else [integer(part) for part in spread([value])]


def spread(values: Sequence[Typed]) -> Sequence[Typed]:
    """The same for `f(a, b)` and `f((a, b))`."""
    if len(values) == 1 and values[0].parts is not None:
        return values[0].parts
    return values
