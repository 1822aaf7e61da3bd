"""Replaces the `Traced` calls of a claim with calls of their models."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import torch

from symcheck.language import walk
from symcheck.language.core import Call, Claim, Const, Expr, Form, Place, Traced, Var
from symcheck.tensor.graph import ancestors
from symcheck.tensor.outcomes import Returns, Tree, completed, leaves
from symcheck.tensor.symbolic.terms import SymTerm

from .. import private, scripting
from ..declarations.preparation import fitting, prepared
from ..errors import Unavailable
from ..hiding import Input, with_unknowns
from .model import Exploration, Model, adapted, explored, model, unmodelled
from .ranges import is_quiet, needs_value
from .reach import reach_of

WIDE = 20_000  # weights, from which one exact run of a model takes seconds

torch.set_num_threads(1)  # the tensors are tiny, and other workers want the cores
private.disable_compiling()
private.disable_scripting(scripting.as_python)


def resolved(root: walk.Root, calls: Sequence[Traced]) -> walk.Root:
    """The calls of one kind share a model, made for the sizes that any of them can have."""
    models = _models(calls)
    if not any(each.unknowns for each in models.values()):

        def change(node: walk.Node) -> walk.Node:
            is_call = isinstance(node, Traced)
            return Call(models[_asked(node)].definition, node.args) if is_call else node

        return walk.transform(root, change)
    if isinstance(root, Claim):
        return cast(walk.Root, _hiding(root, models)[0])
    call = next(call for call in calls if models[_asked(call)].unknowns)
    reason = f"`{call.name}` has no one value, as it reads weights, state or random numbers"
    raise Unavailable(reason, call.place)


def hidden_inputs(claim: Claim) -> list[Input]:
    """The parameters that `resolved` adds."""
    models = _models(walk.traced(claim))
    if not any(each.unknowns for each in models.values()):
        return []
    return _hiding(claim, models)[1]


def _hiding(claim: Claim, models: dict[object, Model]) -> tuple[Claim, list[Input]]:
    return with_unknowns(claim, lambda call: models[_asked(call)])


def has_many_weights(claim: Claim) -> bool:
    return any(each.weights > WIDE for each in _models(walk.traced(claim)).values())


def _models(calls: Sequence[Traced]) -> dict[object, Model]:
    models: dict[object, Model] = {}
    for group in _groups(calls).values():
        whole = _exact_model(group)
        for key, call in {_asked(call): call for call in group}.items():
            models[key] = _adapted(whole, call, reach_of(group)) if is_quiet(call) else whole
    return models


def _adapted(whole: Model, call: Traced, reach: dict[str, SymTerm]) -> Model:
    known, key = prepared(call)[1].workspace.models, (whole.definition, _asked(call))
    if key not in known:
        known[key] = adapted(whole, call, reach)
    found: Model = known[key]
    return found


def _asked(call: Traced) -> object:
    return _kind(call), call.wrappers.asks, call.is_read, call.ranges


def explorations(calls: Sequence[Traced]) -> list[Exploration]:
    """What the code of each call does in the call's own form. Raises `Unavailable`."""
    found = {kind: _explored(group) for kind, group in _groups(calls).items()}
    return [found[_kind(call)] for call in calls]


def operations(claim: Claim) -> list[tuple[str, Place]]:
    ends = (end for each in explorations(walk.traced(claim)) for end in leaves(each.tree))
    results = (node for end in ends if isinstance(end, Returns) for node in end.results)
    return [(node.primitive, node.place) for node in ancestors(results)]


def _groups(calls: Sequence[Traced]) -> dict[tuple[Place, str], list[Traced]]:
    groups = defaultdict(list)
    for call in calls:
        groups[_kind(call)].append(call)
    return groups


def _exact_model(calls: Sequence[Traced]) -> Model:
    if calls[0].wrappers.floating:
        return unmodelled(prepared(calls[0])[0], "`floating` has no exact value")
    return model_of(calls)


def _kind(call: Traced) -> tuple[Place, str]:
    return call.place, repr(prepared(call)[0])


def model_of(calls: Sequence[Traced]) -> Model:
    """For calls that differ in their values alone. Raises `Unavailable`."""
    call = calls[0]
    signature, target = prepared(call)
    reach = reach_of(calls)
    models, key = target.workspace.models, (_kind(call), repr(reach))
    is_read = any(map(needs_value, calls))
    if key not in models or (is_read and not models[key].has_values):
        own = _explored(calls)
        tree = own.tree
        for form in call.form.instead:
            tree = completed(tree, partial(_tree_in, form, calls))
        with fitting(call, target):
            models[key] = model(signature, target, reach, replace(own, tree=tree), is_read)
    found: Model = models[key]
    return found


def _tree_in(form: Form, calls: Sequence[Traced]) -> Tree:
    """Of calls that share a model. They may not in this form, if they pass different literals."""
    general = (replace(call, form=form, args=tuple(map(_unwritten, call.args))) for call in calls)
    return _explored([next(general)], reach_of(calls)).tree


def _unwritten(arg: Expr) -> Expr:
    return Var("") if isinstance(arg, Const) else arg


def _explored(calls: Sequence[Traced], reach: dict[str, SymTerm] | None = None) -> Exploration:
    call, reach = calls[0], reach or reach_of(calls)
    if call.form.instead:
        call = replace(call, form=call.form._replace(instead=()))
    signature, target = prepared(call)
    known, key = target.workspace.models, ("explored", _kind(call), repr(reach))
    if key not in known:
        with fitting(call, target):
            known[key] = explored(signature, target, reach)
    found: Exploration = known[key]
    return found
