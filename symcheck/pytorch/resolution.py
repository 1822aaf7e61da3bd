"""Replaces the `Traced` calls of a claim with calls of their models."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence

import torch

from symcheck.language import walk
from symcheck.language.core import Call, Expr, Place, Traced, Var
from symcheck.tensor.symbolic.terms import Term, const, polynomial, size

from .model import Model, model, unmodelled
from .preparation import fitting, prepared
from .signature import Untraceable, term_of

torch.set_num_threads(1)  # the tensors are tiny, and other workers want the cores
# `torch.compile` and `torch.jit.script` leave the code as it is written.
os.environ["TORCHDYNAMO_DISABLE"] = "1"
torch.jit._state.disable()


def resolved(root: walk.Root, calls: Sequence[Traced]) -> walk.Root:
    """The calls of one kind share a model, made for the sizes that any of them can have."""
    groups = defaultdict(list)
    for call in calls:
        groups[_kind(call)].append(call)
    models = {kind: _exact_model(group) for kind, group in groups.items()}

    def change(node: walk.Node) -> walk.Node:
        if not isinstance(node, Traced):
            return node
        return Call(models[_kind(node)].definition, node.args)

    return walk.transform(root, change)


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
    if call.wrappers.ranks:
        return unmodelled(signature, "`on_ranks` is not supported")
    reach = {name: _reach(name, [c.args[k] for c in calls]) for k, name in enumerate(call.sizes)}
    models, key = target.workspace.models, (_kind(call), repr(reach))
    if key not in models:
        with fitting(call, target):
            models[key] = model(signature, target, reach)
    found: Model = models[key]
    return found


def _reach(name: str, values: Sequence[Expr]) -> Term:
    """The one value that a size is given, or else the size with its least value.

    The model checks this, so a wrong guess costs a verdict and cannot make a false one."""
    terms = set(map(_in_sizes, values))
    if len(terms) == 1 and (only := next(iter(terms))).op == "const":
        return const(max(0, only.data))
    return size(name, min(map(_least, terms)))


def _in_sizes(value: Expr) -> Term:
    sizes = {node.name: size(node.name, 0) for node in walk.nodes(value) if isinstance(node, Var)}
    try:
        return term_of(value, sizes)
    except Untraceable:
        return size("", 0)


def _least(term: Term) -> int:
    coefficients = polynomial(term)
    return int(coefficients.get((), 0)) if min(coefficients.values()) >= 0 else 0
