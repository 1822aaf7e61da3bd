"""The sizes that a claim's calls can have, so that no others are traced.

A model checks its sizes, so a wrong guess here costs a verdict and cannot make a false one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcheck.language import walk
from symcheck.language.core import Assume, Claim, Const, Expr, Prim, Traced, Var
from symcheck.tensor.symbolic.terms import Polynomial, SymTerm, const, polynomial, size

from ..declarations.signature import Untraceable, term_of

_GREATEST_LEAST = 3  # under `n >= 1000`, the model is still compared with eager runs at small sizes


def with_least_sizes(claim: Claim) -> Claim:
    """Tells each call of the hypotheses before it: after `n > 0`, it needs no case for `n == 0`."""
    least: dict[str, int] = {}

    def told(node: walk.Node) -> walk.Node:
        return replace(node, least=tuple(least.items())) if isinstance(node, Traced) else node

    steps = []
    for step in claim.body.steps:
        steps.append(walk.transform(step, told, walk.is_shared) if least else step)
        for name, bound in _lower_bounds(step.condition) if isinstance(step, Assume) else ():
            if name in claim.sizes:
                least[name] = min(max(bound, least.get(name, 0)), _GREATEST_LEAST)
    return replace(claim, body=replace(claim.body, steps=tuple(steps))) if least else claim


def _lower_bounds(condition: Expr) -> Iterator[tuple[str, int]]:
    match condition:
        case Prim("and", parts):
            for part in parts:
                yield from _lower_bounds(part)
        case Prim("le" | "lt" as op, (Const(int(bound)), Var(name))):
            yield name, bound + (op == "lt")


def reach_of(calls: Sequence[Traced]) -> dict[str, SymTerm]:
    """For each size of their declaration: its one value, or else the size with its least value."""
    reach = {}
    for position, name in enumerate(calls[0].sizes):
        terms = {_in_sizes(call.args[position], dict(call.least)) for call in calls}
        if len(terms) == 1 and (only := next(iter(terms))).op == "const":
            reach[name] = const(max(0, only.data))
        else:
            reach[name] = size(name, min(map(_least, terms)))
    return reach


def _in_sizes(value: Expr, least: dict[str, int]) -> SymTerm:
    """Each of the claim's sizes is written as its least value, and what is above that."""
    names = (node.name for node in walk.nodes(value) if isinstance(node, Var))
    try:
        return term_of(value, {name: size(name, 0) + least.get(name, 0) for name in names})
    except Untraceable:
        return size("", 0)


def _least(term: SymTerm) -> int:
    coefficients = polynomial(term)
    return max(0, int(coefficients.get((), 0))) if _only_grows(coefficients) else 0


def _only_grows(coefficients: Polynomial) -> bool:
    return all(factor >= 0 for monomial, factor in coefficients.items() if monomial)
