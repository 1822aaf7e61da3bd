"""The table of rules: one for each primitive of the graph that has a model in floating point.

A rule takes a `Kernel`, and then the arguments of the operation's schema, with a `FloatArray` for
each tensor and number. It computes as PyTorch's kernel does, step by step. Its result is then
rounded to the result's type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# plain: one step, in the common type of the operands. The result may have another, as for `out=`.
# fused: the same with several steps, which may keep any temporary in a half type.
# casting: the operand is first cast to the result's type, as for `sum(dtype=...)`.
# moving: the operands come as they are.
Kind = Literal["plain", "fused", "casting", "moving"]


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
