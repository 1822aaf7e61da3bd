"""The table of rules: one for each primitive of the graph that has a model in floating point.

A rule takes a `Kernel`, and then the arguments of the operation's schema, with a `Value` for each
tensor and number. It computes as PyTorch's kernel does, step by step. Its result is then rounded to
the result's type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# plain: one step, on operands that are first cast to one type. fused: several steps in one kernel,
# which may keep any temporary in a half type. moving: the operands come as they are.
Kind = Literal["plain", "fused", "moving"]


class Rule(NamedTuple):
    function: Callable[..., Any]
    kind: Kind
    flags: tuple[int, ...]  # the positions of conditions and indices, which are not cast


RULES: dict[str, Rule] = {}


def rule(
    *names: str, kind: Kind = "fused", flags: tuple[int, ...] = ()
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        RULES.update(dict.fromkeys(names, Rule(function, kind, flags)))
        return function

    return register


def formulas(kind: Kind, table: dict[str, Callable[..., Any]]) -> None:
    RULES.update({name: Rule(function, kind, ()) for name, function in table.items()})
