"""The definition, in the core language, that stands for one traced function or gradient."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from symcheck.language.core import Block, Const, Definition, Modelled, Prim, Var
from symcheck.tensor.emit import Emitter
from symcheck.tensor.outcomes import Branch, Raises, Returns, Tree, Uncovered, leaves
from symcheck.tensor.symbolic.cases import Origin
from symcheck.tensor.symbolic.terms import Term

from .explore import explore
from .replay.agreement import Agreement
from .replay.calling import Misfit
from .signature import Signature
from .target import Target

_NO_GROUP = "process group has not been initialized"


class Model(NamedTuple):
    signature: Signature
    tree: Tree  # one `Uncovered` if the trace disagrees with a real run
    definition: Definition


def model(signature: Signature, target: Target, reach: Mapping[str, Term]) -> Model:
    """`reach` gives each size as a constant, or with its least value. Others are not modelled.

    Raises `Misfit`."""
    agreement = Agreement(signature, target)
    with target.workspace.active():
        tree = _without_tracer_errors(explore(signature, target, reach), agreement)
        _check_fit(tree)
        definition = _definition(signature, tree, reach)
        sizes = agreement.disagreement(definition, tree, reach)
    if sizes is None:
        return Model(signature, tree, definition)
    reason = f"the trace of {target.name} disagrees with a real run" + (sizes and f" at {sizes}")
    return unmodelled(signature, reason)


def unmodelled(signature: Signature, reason: str) -> Model:
    tree = Uncovered(Origin(reason, signature.place))
    return Model(signature, tree, _definition(signature, tree, {}))


def _check_fit(tree: Tree) -> None:
    """Code that returns `None` for an empty batch has a fault. If it never returns what is
    declared, the fault is in the declaration."""
    ends = leaves(tree)
    returns = any(isinstance(end, Returns) for end in ends)
    for end in reversed(ends):
        if isinstance(end, Raises) and _NO_GROUP in end.origin.reason:
            raise Misfit("it needs a process group, which `on_ranks` gives")
        if isinstance(end, Raises) and end.is_misfit and not returns:
            raise Misfit(end.origin.reason)


def _without_tracer_errors(tree: Tree, agreement: Agreement) -> Tree:
    if isinstance(tree, Branch):
        then, otherwise = (_without_tracer_errors(side, agreement) for side in tree[1:])
        return Branch(tree.condition, then, otherwise)
    if isinstance(tree, Raises) and not agreement.raises_too(tree):
        return Uncovered(Origin(f"only when traced, {tree.origin.reason}", tree.origin.place))
    return tree


def _definition(signature: Signature, tree: Tree, reach: Mapping[str, Term]) -> Definition:
    guards = []
    for name, term in reach.items():
        exact = term.op == "const"
        if exact or term.data[1]:
            bound = Const(term.data if exact else term.data[1])
            test = Prim("eq" if exact else "le", (bound, Var(name)))
            guards.append(Modelled(test, f"this value of {name} was not traced", signature.place))
    body = Emitter(signature.result, signature.place).tree(tree)
    names = (leaf.name + "#" * (leaf.name in signature.sizes) for leaf in signature.leaves)
    params = (*signature.sizes, *names)
    return Definition(
        signature.name, params, Block(tuple(guards), body), signature.place, signature.result
    )
