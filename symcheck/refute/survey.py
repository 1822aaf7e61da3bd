"""What a claim's text suggests to a search: its constants, and what each hypothesis reads."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from symcheck.exact.symbolic import Rational, bits, whole
from symcheck.language import core
from symcheck.language.walk import children

MAX_CONSTANTS = 24


def nodes(root: Any, *, calls: bool = False) -> Iterator[Any]:
    """Each node under `root` once, in source order. With `calls`, those of definitions too."""
    seen, stack = set(), [root]
    while stack:
        node = stack.pop()
        if id(node) in seen or isinstance(node, core.Use | core.Definition):
            continue
        seen.add(id(node))
        yield node
        if calls and isinstance(node, core.Call):
            stack.append(node.definition.body)
        stack += reversed(list(children(node)))


def mentions(root: Any) -> set[str]:
    """The names of the variables under `root`, bound there or not."""
    return {node.name for node in nodes(root) if isinstance(node, core.Var)}


class Survey:
    """Each part is worked out on first use, as an easy claim needs none of them."""

    def __init__(self, claim: core.Claim) -> None:
        self.claim = claim

    @cached_property
    def constants(self) -> list[Rational]:
        """The sizes of the numbers in the claim and its definitions, but for 0 and 1."""
        found = (
            whole(abs(Fraction(node.value)))
            for node in nodes(self.claim.body, calls=True)
            if isinstance(node, core.Const)
        )
        usable = [c for c in dict.fromkeys(found) if c not in (0, 1) and bits(c) < 200]
        return usable[:MAX_CONSTANTS]

    @cached_property
    def reads(self) -> dict[str, list[str]]:
        """The claim's variables that each hypothesis depends on."""
        variables = self.claim.variables
        sources = {name: {name} for name in variables}
        reads = {}

        def behind(expr: core.Expr) -> set[str]:
            return set().union(*(sources.get(name, ()) for name in mentions(expr)))

        def visit(node: Any) -> None:
            if isinstance(node, core.Assume):
                used = behind(node.condition)
                reads[node.name] = [name for name in variables if name in used]
            elif isinstance(node, core.Let):
                visit(node.value)
                sources[node.name] = behind(node.value)
            elif isinstance(node, core.Block | core.If):
                for child in children(node):
                    visit(child)

        visit(self.claim.body)
        return reads

    @cached_property
    def size_conditions(self) -> list[tuple[set[str], core.Expr]]:
        """The parts of hypotheses that speak of sizes alone, each with the sizes that it names."""
        sizes = set(self.claim.sizes)
        assumed = [s.condition for s in self.claim.body.steps if isinstance(s, core.Assume)]
        parts = [part for condition in assumed for part in _conjuncts(condition)] if sizes else []
        return [(names, part) for part in parts if set() < (names := mentions(part)) <= sizes]


def _conjuncts(condition: core.Expr) -> list[core.Expr]:
    if isinstance(condition, core.Shown):
        return _conjuncts(condition.value)
    if isinstance(condition, core.Prim) and condition.op == "and":
        return [part for arg in condition.args for part in _conjuncts(arg)]
    return [condition]
