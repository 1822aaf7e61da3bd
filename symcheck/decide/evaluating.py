"""The exact value of an expression, as text."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symcheck import exact, pytorch
from symcheck.exact.large.bulk import Bulk
from symcheck.language.core import Expr, Quantifier, Type
from symcheck.language.formats import FORMATS


class NoValue(Exception):
    """The expression is undefined, or its value is out of reach. The text says which."""


def evaluate(expr: Expr, kind: Type | None = None) -> str:
    """`kind`, if it is known, names the fields of records."""
    try:
        if pytorch.is_traced(expr):  # in the first form in which its code runs
            expr = pytorch.forms(expr, list(FORMATS)).variants[0].claim
        value = Bulk().function([], pytorch.resolve(expr))([exact.Tally(settle=_settle)])
        return exact.value_text(value, kind, _number_text)
    except exact.Undefined as error:
        place = error.place
        subject = " ".join(place.text.split()) if place else "the expression"
        where = f" (at {place.file}:{place.line})" if place and place.file[0] != "<" else ""
        raise NoValue(f"{subject} is undefined: {error.message}{where}") from None
    except pytorch.Unavailable as error:
        raise NoValue(error.message) from None
    except exact.Stop as error:
        raise NoValue(f"gave up: {error.message}") from None
    except (RecursionError, MemoryError):
        raise NoValue("gave up: the expression is too large") from None


def _number_text(number: exact.Number) -> str:
    try:
        return exact.number_text(number)
    except exact.Undecided as error:
        about = exact.decimal_text(number, 15)
        raise exact.Undecided(f"{error.message}; it is about {about}") from None


def _settle(node: Quantifier, kind: Type, scope: exact.Inputs) -> Sequence[exact.Value]:
    """Few expressions quantify over an infinite type, and only those load the searches."""
    from symcheck.decide.inquiry import proves_quickly
    from symcheck.refute import settle

    return settle(node, kind, scope, proves_quickly, math.inf)
