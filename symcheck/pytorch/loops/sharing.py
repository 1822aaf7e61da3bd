"""Tensors that share their entries. A column is a value, and would miss a write by another name."""

from __future__ import annotations

from torch import Tensor

from symcheck.tensor.memory import Storage, Twins
from symcheck.tensor.symbolic.cases import unsupported

from ..tracing.values.tensors import SymbolicTensor
from . import kinds
from .survey import Survey


def check_sharing(survey: Survey) -> None:
    """A tensor that a later step writes to must not be held under another name meanwhile."""
    endings = survey.endings()
    written = {name for ending in endings for name in ending.written}
    problem = "keeping a tensor that a later step writes to"
    for slot in survey.kinds:
        tensors = [
            each
            for each in kinds.flat(kinds.kind_of(survey.starts[slot]), survey.starts[slot])
            if isinstance(each, Tensor)
        ]
        if any(isinstance(t, SymbolicTensor) and t.cell.root in survey.stores for t in tensors):
            unsupported(problem)
        if slot not in survey.misfits and written & {name for name, _ in survey.names(slot)}:
            unsupported(problem)
    left = {name: slot for slot in survey.left for name, _ in survey.names(slot)}
    for ending in endings:
        kept = [(name, root) for name, root in ending.roots if name not in left]
        for name, root in kept:
            is_shared = sum(root == other for _, other in kept) > 1
            is_private = not is_shared and (isinstance(root, int) or root == name)
            if root in survey.stores or (name in written and not is_private):
                unsupported(problem)
        for name, root in ending.roots:
            if name in left and root in survey.stores:
                survey.left[left[name]] = None


def may_repeat(survey: Survey, name: str) -> bool:
    for ending in survey.endings():
        roots = [root for each, root in ending.roots if each == name]
        if len(set(roots)) < len(roots) or not all(isinstance(root, int) for root in roots):
            return True
    return False


def link(survey: Survey, tensors: dict[str, SymbolicTensor]) -> None:
    """A result is a new tensor, where the real one may be a view: of an argument, say."""
    links = [(name, root) for ending in survey.endings() for name, root in ending.roots]
    if any(isinstance(root, str) for _, root in links):  # a carried tensor may stay as it is
        starts = survey.start_values().items()
        links += [(name, each.cell.root) for name, each in starts if type(each) is SymbolicTensor]
    groups: list[set[object]] = []
    for pair in links:
        met = [group for group in groups if not group.isdisjoint(pair)]
        groups = [group for group in groups if group not in met] + [set(pair).union(*met)]
    for group in groups:
        roots = [each for each in group if isinstance(each, Storage)]
        roots += [tensor.cell.root for name, tensor in tensors.items() if name in group]
        if len(roots) > 1:
            _make_twins(roots)


def _make_twins(roots: list[Storage]) -> None:
    old = [root.twins for root in roots if root.twins and len(root.twins.members) > 1]
    twins = Twins(are_from_loop=all(each.are_from_loop for each in old))
    twins.members.update([*roots, *(member for each in old for member in each.members)])
    for member in twins.members:
        member.twins = twins
