"""Replaces the `Traced` calls of a claim with calls of their models."""

from __future__ import annotations

import inspect
import os
from collections import defaultdict
from collections.abc import Sequence

import torch

from symcheck.language import walk
from symcheck.language.core import Call, Definition, Expr, Traced, Var
from symcheck.tensor.symbolic.terms import Term, const, polynomial, size

from .errors import Unavailable
from .model import model
from .signature import Signature, Untraceable, term_of
from .target import Target, workspace_of

torch.set_num_threads(1)  # the tensors are tiny, and other workers want the cores
# `torch.compile` and `torch.jit.script` leave the code as it is written.
os.environ["TORCHDYNAMO_DISABLE"] = "1"
torch.jit._state.disable()


def resolved(root: walk.Root, calls: Sequence[Traced]) -> walk.Root:
    """The calls of one function share a model, made for the sizes that any of them can have."""
    groups = defaultdict(list)
    for call in calls:
        groups[call.place, call.gradient].append(call)
    models = {key: _model_of(group) for key, group in groups.items()}

    def change(node: walk.Node) -> walk.Node:
        if not isinstance(node, Traced):
            return node
        return Call(models[node.place, node.gradient], node.args)

    return walk.transform(root, change)


def _model_of(calls: Sequence[Traced]) -> Definition:
    call = calls[0]
    signature = Signature.of(call)
    try:
        signature.validate()
    except Untraceable as error:
        raise Unavailable(f"`{call.name}` cannot be traced: {error}", call.place) from None
    reach = {name: _reach(name, [c.args[k] for c in calls]) for k, name in enumerate(call.sizes)}
    workspace = workspace_of(call.place)
    key = call.target, repr(signature), repr(reach)
    if key not in workspace.models:
        target = Target(call.target, workspace.load(call.target, call.place), workspace)
        _check_arguments(target, signature)
        workspace.models[key] = model(signature, target, reach)
    return workspace.models[key]


def _check_arguments(target: Target, signature: Signature) -> None:
    """A declaration that does not fit the code is a mistake in the spec, not a fault to report."""
    try:
        taken = inspect.signature(target.function, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # compiled code does not say what it takes
    args = () if isinstance(target.function, type) else signature.params
    try:
        taken.bind(*args, **signature.keywords)
    except TypeError as error:
        message = f"{target.name} cannot be called as `{signature.name}` declares: {error}"
        raise Unavailable(message, signature.place) from None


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
