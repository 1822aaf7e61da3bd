"""The definition, in the core language, that stands for one traced function or gradient."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from symcheck.language.core import (
    Block,
    Const,
    Definition,
    Expr,
    Modelled,
    Prim,
    ScalarType,
    Step,
    Traced,
    Var,
)
from symcheck.tensor.emit import Emitter
from symcheck.tensor.outcomes import (
    Branch,
    Raises,
    Returns,
    Tree,
    Uncovered,
    answering,
    in_sequence,
    leaves,
    without_values,
)
from symcheck.tensor.symbolic.cases import Origin
from symcheck.tensor.symbolic.terms import SymTerm, size

from ..comparing.agreement import Agreement
from ..declarations.signature import Signature
from ..standalone.parts import Misfit
from ..state.coverage import Findings
from ..state.notes import StateNotes
from ..target import Target, describe
from ..tracing import Notes
from ..tracing.functions.initialisers import simpler_initialisers
from ..unknowns import Unknown
from .explore import explore
from .ranges import narrowed

_NO_GROUP = "process group has not been initialized"


class Model(NamedTuple):
    signature: Signature
    tree: Tree  # one `Uncovered` if the trace disagrees with a real run
    definition: Definition  # of the sizes, the leaves, and a function for each of `unknowns`
    unknowns: tuple[Unknown, ...] = ()
    weights: int = 0  # how many entries those have at the least
    has_values: bool = True  # else too few real runs were compared with them, and none may be read


@dataclass(eq=False)
class Exploration:
    """What the code does in one form."""

    tree: Tree
    notes: Notes

    @property
    def is_complete(self) -> bool:
        return not any(isinstance(end, Uncovered) for end in leaves(self.tree))


def explored(signature: Signature, target: Target, reach: Mapping[str, SymTerm]) -> Exploration:
    """`reach` gives each size as a constant, or with its least value. Others are not modelled."""
    with target.workspace.active():
        while True:
            tree = explore(signature, target, reach, notes := Notes())
            changed, remembered = left_behind(signature, target, reach, notes)
            if changed == signature.changed:
                break
            signature = replace(signature, changed=changed)
        if remembered:
            how = notes.state.remembered_as
            reason = f"the call may read `{remembered}`, which {how or 'changes'}; "
            reason += "only `initial` is covered"
            reason += "" if how else ", or a number or a tensor that is declared with `state()`"
            return Exploration(Uncovered(Origin(reason, signature.place)), notes)
        return Exploration(_without_tracer_errors(tree, Agreement(signature, target)), notes)


def left_behind(
    signature: Signature, target: Target, reach: Mapping[str, SymTerm], notes: Notes
) -> tuple[Findings, str]:
    """What earlier calls may have changed. They may have had other sizes, and the other mode."""
    whole = {name: size(name, 0) for name in reach}
    state = notes.state
    if state.is_stateful and not signature.wrappers.initial:
        for evaluating in dict.fromkeys([signature.plan.evaluating, False]):
            if whole != reach or evaluating != signature.plan.evaluating:
                plan = signature.plan._replace(evaluating=evaluating)
                state.add(_earlier_call(replace(signature, plan=plan), target, whole))
    unseen = state.set_by_call if state.is_cut_short else []
    return state.findings(signature.changed), next(filter(None, [state.remembered, *unseen]), "")


def _earlier_call(signature: Signature, target: Target, sizes: Mapping[str, SymTerm]) -> StateNotes:
    """One exploration serves each form and reading. A line that only another would run is read."""
    plan, known = signature.plan, target.workspace.models
    call = signature.place, plan.evaluating, plan.ranks, plan.setup, signature.leaves
    if (key := ("earlier", repr((*call, signature.changed)))) not in known:
        explore(signature, target, sizes, notes := Notes())
        known[key] = notes.state
    found: StateNotes = known[key]
    return found


def model(
    signature: Signature,
    target: Target,
    reach: Mapping[str, SymTerm],
    found: Exploration,
    is_read: bool = True,
) -> Model:
    """Raises `Misfit`."""
    check_fit(tree := found.tree)
    made = emitted(signature, tree, reach)
    with target.workspace.active(), simpler_initialisers(target.workspace.modules()):
        agreement = Agreement(signature, target, found.notes.thresholds)
        sizes = agreement.disagreement(made.definition, made.unknowns, tree, reach, is_read)
    if sizes is None:
        weights = min(agreement.weights, default=0)
        return made._replace(weights=weights, has_values=not agreement.has_skipped)
    reason = f"the trace of {target.name} disagrees with a real run" + (sizes and f" at {sizes}")
    return unmodelled(signature, f"{reason}, by rounding or by a fault in symcheck")


def adapted(whole: Model, call: Traced, reach: Mapping[str, SymTerm]) -> Model:
    """The model of `defined(f)`, `accepts(f)` or `finite(f(...))`, from that of `f`. These leave
    out the value, which for a deep network takes minutes to lower."""
    signature = whole.signature
    tree, conditions = narrowed(whole.tree, call.ranges, signature, reach)
    if question := call.wrappers.asks:
        signature = replace(signature, result=ScalarType("bool"))
        return emitted(signature, answering(question, tree), reach, conditions)
    tree = in_sequence(tree if call.is_read else without_values(tree))
    made = emitted(signature, tree, reach, conditions)
    return made._replace(weights=whole.weights if made.unknowns else 0)


def refusal(signature: Signature, target: Target, tree: Tree) -> str:
    """The error over a type, if any, in a form that was not traced. `tree` is another form's."""
    returning = [end for end in leaves(tree) if isinstance(end, Returns)]
    with target.workspace.active():
        error = Agreement(signature, target).type_error(returning[-1].sizes) if returning else None
    return "" if error is None else f"the code raises {describe(error)}"


def unmodelled(signature: Signature, reason: str) -> Model:
    tree = Uncovered(Origin(reason, signature.place))
    return emitted(signature, tree, {})


def check_fit(tree: Tree) -> None:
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
    if not isinstance(tree, Raises):
        return tree
    is_at_hand = all(fact.fixed for fact in tree.case.facts)  # any input of its sizes will do
    if (tree.is_over_type or is_at_hand) and (error := agreement.type_error(tree.sizes)):
        origin = Origin(f"the code raises {describe(error)}", tree.origin.place)
        return tree._replace(origin=origin, is_over_type=True)
    if not agreement.raises_too(tree):
        return Uncovered(Origin(f"only when traced, {tree.origin.reason}", tree.origin.place))
    return tree._replace(is_over_type=False)


def emitted(
    signature: Signature,
    tree: Tree,
    reach: Mapping[str, SymTerm],
    conditions: Sequence[SymTerm] = (),
) -> Model:
    guards: list[Step] = []
    for name, term in reach.items():
        exact = term.op == "const"
        if exact or term.data[1]:
            bound = Const(term.data if exact else term.data[1])
            test: Expr = Prim("eq" if exact else "le", (bound, Var(name)))
            guards.append(Modelled(test, f"this value of {name} was not traced", signature.place))
    emitter = Emitter(signature.result, signature.place)
    for condition in conditions:
        test = emitter.scoped(condition, {})
        reason = "the range of an argument was not proved"
        emitter.steps.append(Modelled(test, reason, signature.place))
    guards += emitter.steps
    body = Block(tuple(guards), emitter.tree(tree))
    names = (leaf.name + "#" * (leaf.name in signature.sizes) for leaf in signature.leaves)
    params = (*signature.sizes, *names, *emitter.applied)
    definition = Definition(signature.name, params, body, signature.place, signature.result)
    return Model(signature, tree, definition, tuple(emitter.applied.values()))
