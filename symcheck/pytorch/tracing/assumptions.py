"""What a proof takes for granted of the attributes that other methods may change."""

from __future__ import annotations

from collections.abc import Iterator

import torch

from symcheck.tensor.symbolic.terms import FALSE, const

from ..declarations.signature import Signature
from ..state.holdings import Held, Holdings
from ..state.others import Likeness, Others, changes_to
from ..state.paths import Path
from ..state.replacements import Trait
from .context import trace
from .values.tensors import (
    SymbolicTensor,
)
from .watch import entry_of, kind_of, shape_of


def note_assumptions(others: Others, signature: Signature, sources: list[Path]) -> list[str]:
    """Notes what a proof takes for granted. Gives the attributes for which it may not do so."""
    notes, unlike = trace().hidden.state, list[str]()
    declared = set(signature.plan.state.values())
    unlike += [*others.changed_elsewhere(), *_holding_gradients(others.holdings)]
    notes.assumed |= dict.fromkeys((*others.switched(sources), *others.swapped()), "as constructed")
    if others.may_read("grad"):  # any earlier `backward` has left one
        weights = (p for p, h in others.holdings.items() if isinstance(h.value, torch.nn.Parameter))
        notes.changed += [((*path, "grad"), "Real") for path in weights]
        unlike += ["grad"] * others.may_ask_kind_of("grad")
    for name, is_by_call in others.replaced():
        if name not in declared:
            notes.assumed[name] = "as constructed"
            notes.set_by_call += [name] * is_by_call
    doubtful = _may_turn_infinite(others)
    for path, held in others.holdings.items():
        name, is_tensor = ".".join(path), isinstance(held.value, torch.Tensor)
        if is_tensor and name in declared and _likeness(path, held, others) == "unlike":
            notes.assumed[name] = "as declared, sharing neither entries nor a graph"
        elif held.is_numeric and name not in declared:
            likeness = _likeness(path, held, others)
            is_expected = likeness == "expected" or others.is_replaced_blindly(path, held)
            if likeness == "unlike":
                unlike.append(held.attribute)
                continue
            taken = ["finite"] * (path in doubtful)
            taken += [f"of the constructed {'shape' if is_tensor else 'type'}"] * is_expected
            if taken and others.may_read(held.attribute):
                notes.assumed[name] = " and ".join(taken)
        if sources and others.may_keep_graph(path, held) and others.may_read(held.attribute):
            notes.assumed[f"{name}.grad_fn"] = "as constructed"
    if others.may_tie():
        notes.assumed["parameters()"] = "tied only as constructed"
    return unlike


def _likeness(path: Path, held: Held, others: Others) -> Likeness:
    """Whether an unknown like it stands for all that a method may leave there."""
    if not others.replacements(path, held):
        return "evident"
    kind, shape = kind_of(held.value), shape_of(held.value)
    needed: set[Trait] = {"flag"} if kind == "bool" else set()
    if not isinstance(held.value, torch.Tensor):
        return others.likeness(path, needed | {"number"})
    needed.add("tensor" if shape else "scalar")
    if kind == "int" and "any" in changes_to(path, held):
        needed.add("in place")  # `self.count = self.count + 0.5` makes it a float
    if any(map(others.may_read, ("requires_grad", "grad_fn", "is_leaf"))):
        needed.add("in place")  # the call can tell a tensor that autograd has recorded
    return others.likeness(path, needed, is_single=all(size is const(1) for size in shape))


def _may_turn_infinite(others: Others) -> set[Path]:
    """Python raises where a tensor's step gives NaN, so a number needs an infinity by name."""
    state = {
        path: held
        for path, held in others.holdings.items()
        if held.is_numeric and not isinstance(held.value, torch.nn.Parameter)
    }
    doubts = {p: [each.doubts for each in others.changes(p, held)] for p, held in state.items()}
    found = {
        path
        for path, held in state.items()
        for each in doubts[path]
        if each.names_infinity or (each.is_partial and isinstance(held.value, torch.Tensor))
    }
    read = {name for listed in doubts.values() for each in listed for name in each.sources}
    sources = (held for held in state.values() if held.attribute in read)
    names = {held.attribute for held in sources if entry_of(held.value).bad is not FALSE}
    while True:
        names |= {state[path].attribute for path in found}
        more = {path for path in state for each in doubts[path] if each.sources & names}
        if more <= found:
            return found
        found |= more


def _holding_gradients(holdings: Holdings) -> Iterator[str]:
    """After `self.w.grad = self.flat[:3]`, each `backward` writes to `flat`."""
    tensors = [held for held in holdings.values() if isinstance(held.value, SymbolicTensor)]
    slopes = (held.value.grad for held in tensors if held.value.is_leaf)
    roots = {id(each.cell.root) for each in slopes if isinstance(each, SymbolicTensor)}
    return (held.attribute for held in tensors if id(held.value.cell.root) in roots)
