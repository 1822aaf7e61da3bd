"""The exact value of an expression, as text."""

from __future__ import annotations

from symcheck import exact
from symcheck.language.core import Expr, Type


class NoValue(Exception):
    """The expression is undefined, or its value is out of reach. The text says which."""


def evaluate(expr: Expr, kind: Type | None = None) -> str:
    """`kind`, if it is known, names the fields of records."""
    try:
        return exact.value_text(exact.evaluate(expr), kind)
    except exact.Undefined as error:
        subject = " ".join(error.place.text.split()) if error.place else "the expression"
        raise NoValue(f"{subject} is undefined: {error.message}") from None
    except exact.Stop as error:
        raise NoValue(f"gave up: {error.message}") from None
    except (RecursionError, MemoryError):
        raise NoValue("gave up: the expression is too large") from None
