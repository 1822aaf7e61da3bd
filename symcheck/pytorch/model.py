"""The definition, in the core language, that stands for one traced function or gradient."""

from __future__ import annotations

from collections.abc import Mapping

from symcheck.language.core import Block, Const, Definition, Modelled, Prim, Var
from symcheck.tensor.emit import Emitter
from symcheck.tensor.outcomes import Branch, Raises, Tree, Uncovered
from symcheck.tensor.symbolic.cases import Origin
from symcheck.tensor.symbolic.terms import Term

from .explore import explore
from .replay.agreement import Agreement
from .signature import Signature
from .target import Target


def model(signature: Signature, target: Target, reach: Mapping[str, Term]) -> Definition:
    """`reach` gives each size as a constant, or with its least value. Others are not modelled."""
    agreement = Agreement(signature, target)
    with target.workspace.active():
        tree = _without_tracer_errors(explore(signature, target, reach), agreement)
        definition = _definition(signature, tree, reach)
        sizes = agreement.disagreement(definition, tree, reach)
    if sizes is None:
        return definition
    reason = f"the trace of {target.name} disagrees with a real run" + (sizes and f" at {sizes}")
    return _definition(signature, Uncovered(Origin(reason, signature.place)), reach)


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
    names = (p.name + "#" * (p.name in signature.sizes) for p in signature.params)
    params = (*signature.sizes, *names)
    return Definition(
        signature.name, params, Block(tuple(guards), body), signature.place, signature.result
    )
