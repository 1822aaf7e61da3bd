"""The table of operations.

A rule takes the arguments of the operation's schema. A tensor or a scalar arrives as an `Array`
and a `SymInt` as a `SymTerm`. PyTorch itself works out the result's dtype, and raises the errors
that do not depend on a size or an entry. A rule must raise the others.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Rule = TypeVar("Rule", bound=Callable[..., Any])

RULES: dict[str, Callable[..., Any]] = {}


def rule(*names: str) -> Callable[[Rule], Rule]:
    """Registers a rule for one overload ("max.dim") or for all the others ("max")."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register
