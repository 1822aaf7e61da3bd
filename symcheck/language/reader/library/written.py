"""Arguments that must be known before a run, such as `dim` and `keepdim`."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import types
from symcheck.language.ops.builder import Value


def integer(value: Value, what: str = "`dim`") -> int:
    is_integer = types.is_integer(value.type) and value.type != types.BOOL
    if not is_integer or not isinstance(value.expr, core.Const):
        raise Misuse(f"{what} must be a written integer")
    return int(value.expr.value)


def order(value: Value | None) -> int:
    """The `p` of a norm."""
    found = 2 if value is None else getattr(value.expr, "value", None)
    if found not in (1, 2):
        raise Misuse("a norm takes p=1 or p=2")
    return 1 if found == 1 else 2


def flag(value: Value | None, what: str = "`keepdim`") -> bool:
    if value is None:
        return False
    if value.type != types.BOOL or not isinstance(value.expr, core.Const):
        raise Misuse(f"{what} must be written as True or False")
    return bool(value.expr.value)


def dims(value: Value | None) -> list[int] | None:
    return None if value is None else [integer(part) for part in spread([value])]


def spread(values: Sequence[Value]) -> Sequence[Value]:
    """The same for `f(a, b)` and `f((a, b))`."""
    if len(values) == 1 and values[0].parts is not None:
        return values[0].parts
    return values
