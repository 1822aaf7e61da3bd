"""The one symbolic form, and the lowering of claims into it."""

from .binders import Function, at, bind, every, rebuild, substitute, unroll
from .build import TooLarge
from .interpret import Event
from .lowering import GOALS, Lowered, lower
from .recurrences import EXPANSION, LOOP, Recurrence
from .show import show
from .term import Sign, Sort, Symbol, Term, subterms
from .values import Unsupported

__all__ = [
    "EXPANSION",
    "GOALS",
    "LOOP",
    "Event",
    "Function",
    "Lowered",
    "Recurrence",
    "Sign",
    "Sort",
    "Symbol",
    "Term",
    "TooLarge",
    "Unsupported",
    "at",
    "bind",
    "every",
    "lower",
    "rebuild",
    "show",
    "substitute",
    "subterms",
    "unroll",
]
