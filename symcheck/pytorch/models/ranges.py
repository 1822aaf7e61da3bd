"""The ranges that a claim's hypotheses give to the arguments of its calls.

After `x >= 0`, a model need not ask whether `(pooled(x) * x).sum() + 1` is 0. It checks the range
instead, so a wrong guess here costs a verdict and cannot make a false one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from symcheck.language import walk
from symcheck.language.core import Assume, Claim, Traced, Var
from symcheck.tensor.floats.analysis import Analysis
from symcheck.tensor.floats.claims.premises import Premises
from symcheck.tensor.outcomes import Tree, essence, possible
from symcheck.tensor.symbolic.arrays import indices_of
from symcheck.tensor.symbolic.bounds import Bounds
from symcheck.tensor.symbolic.folds import fold
from symcheck.tensor.symbolic.scalars import less, not_, or_
from symcheck.tensor.symbolic.spans import Span
from symcheck.tensor.symbolic.terms import ZERO, SymTerm, const, node

from ..declarations.signature import Signature, shape_of

_LARGEST_END = 1000  # a further one is that of a float type

Ranges = tuple[tuple[str, float, float], ...]  # each end is an integer or an infinity


def with_ranges(claim: Claim) -> Claim:
    """Tells the calls of the hypotheses that come before the first of them. A call whose value
    goes into a proof is left alone, as the faults that it has passed are of use there."""
    steps = claim.body.steps
    first = next((k for k, step in enumerate(steps) if _has_quiet_call(step)), 0)
    if not any(isinstance(step, Assume) for step in steps[:first]) or walk.is_floating(claim):
        return claim
    premises = Premises(claim, {}, analysis := Analysis())
    premises.follow(steps[:first])

    def ranges(call: Traced) -> Iterator[tuple[str, float, float]]:
        for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True):
            if isinstance(arg, Var) and arg.name in premises.leaves:
                span = analysis.of(premises.leaves[arg.name].entry).value
                if (ends := (_floor(span.low), -_floor(-span.high))) != (-math.inf, math.inf):
                    yield param.name, *ends

    def told(node: walk.Node) -> walk.Node:
        return replace(node, ranges=tuple(ranges(node))) if is_quiet(node) else node

    later = (walk.transform(step, told, walk.is_shared) for step in steps[first:])
    return replace(claim, body=replace(claim.body, steps=(*steps[:first], *later)))


def _floor(end: float) -> float:
    return math.floor(end) if abs(end) <= _LARGEST_END else -math.inf


def _has_quiet_call(step: walk.Node) -> bool:
    return any(map(is_quiet, walk.nodes(step, walk.is_shared)))


def is_quiet(call: walk.Node) -> bool:
    """Whether it is a call of which a proof needs little but that it does not fail."""
    if not isinstance(call, Traced):
        return False
    readings = call.wrappers.readings
    return not needs_value(call) or any(each.kind == "after" for each in readings[-1:])


def needs_value(call: Traced) -> bool:
    return call.is_read and not call.wrappers.asks


def narrowed(
    tree: Tree, ranges: Ranges, signature: Signature, reach: Mapping[str, SymTerm]
) -> tuple[Tree, list[SymTerm]]:
    """A tree that is right wherever the conditions hold."""
    leaves = {leaf.name: leaf for leaf in signature.leaves if leaf.kind == "Real"}
    ends = {name: (low, high) for name, low, high in ranges if name in leaves}
    narrow = possible(tree, Bounds({name: Span.between(*pair) for name, pair in ends.items()}))
    if essence(narrow) == essence(tree):
        return tree, []
    conditions = []
    for name, (low, high) in ends.items():
        position = indices_of(shape_of(leaves[name].type, reach))
        entry = node("input", "real", (ZERO, *position), (name, "Real"))
        outside = [less(entry, const(int(low)))] if math.isfinite(low) else []
        outside += [less(const(int(high)), entry)] if math.isfinite(high) else []
        conditions.append(not_(fold("any", position, or_(*outside))))
    return narrow, conditions
