"""Puts unknowns in place of an instance's weights and state."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, cast

import torch

from symcheck.tensor.memory import Storage
from symcheck.tensor.symbolic import numbers
from symcheck.tensor.symbolic.arrays import Array, build
from symcheck.tensor.symbolic.cases import decide, unsupported
from symcheck.tensor.symbolic.signs import nonnegative
from symcheck.tensor.symbolic.terms import TRUE

from .. import private
from ..declarations.signature import Signature
from ..standalone import calling
from ..standalone.parts import NUMBERS, install, part_at
from ..state.holdings import Held, holdings_of
from ..state.lifetime import changes_of
from ..state.others import Others, changes_to, is_counted_with
from ..state.paths import Path
from ..target import is_users_object
from ..unknowns import Role, Unknown, widest
from .assumptions import note_assumptions
from .aten.dispatch import rebind
from .context import trace
from .outside.snapshots import objects_in, snapshot
from .values.scalars import symbol
from .values.tensors import (
    LARGEST_CONSTANT,
    SymbolicTensor,
    cell_of,
    fresh,
    is_dense,
    wrap,
)
from .watch import Watch, entry_of, kind_of, shape_of


def stand_ins(instance: object) -> dict[int, Any]:
    """For a deep copy: a symbolic tensor for each real one. Some are unknown, though not state."""
    replaced: dict[int, Any] = {}
    shared = sharing(instance)
    for path, held in holdings_of(instance).items():
        old = held.value
        if isinstance(old, torch.Tensor) and id(old) not in replaced:
            is_weight = isinstance(old, torch.nn.Parameter)
            differs = trace().imported.may_differ(old)
            if id(old) in shared:
                continue  # as a constant, it may be read but not changed
            if differs or old.numel() > LARGEST_CONSTANT:
                role: Role = "state" if is_weight and differs else "kept"
                new = _unknown(path, old, kind_of(old), role)
            else:
                cell = cell_of(old)
                new = wrap(Storage(cell.read(), cell.layout), old)
            needs = old.requires_grad
            replaced[id(old)] = torch.nn.Parameter(new, needs) if is_weight else new
            replaced[id(old)].requires_grad_(needs)
    return replaced


def ready(instance: object, signature: Signature, entry: str, has_tensors: bool) -> Watch:
    """`has_tensors` is false if its constructor has made none."""
    shared = sharing(instance)
    strided = [path for path, held in holdings_of(instance).items() if _is_strided(held.value)]
    is_trained = signature.plan.constructor is not None and not signature.wrappers.initial
    trace().hidden.is_trained = is_trained
    tied = _tied_in(instance) if has_tensors and signature.wrappers.initial else []
    if is_trained:
        _blank_weights(instance, getattr(torch, signature.plan.dtype), has_tensors)
    calling.readied(instance, signature.plan)
    for each in tied:
        each.cell.root.read_only = "a tensor whose entries the constructor has shared"
    holdings = holdings_of(instance)
    notes, others = trace().hidden.state, Others(instance, entry, holdings, signature.changed)
    slopes = [name for kind, name, *_ in signature.plan.readings if kind == "grad"]
    sources = [tuple(path.split(".")) for k, path in signature.plan.state.items() if k in slopes]
    with _unwatched():
        others.read_sources()
        unlike = note_assumptions(others, signature, sources) if is_trained else []
    settled = _install_unknowns(instance, signature, shared, others)
    for path in filter(settled.__contains__, strided):
        unsupported(f"`{'.'.join(path)}`, which is built with other strides than the usual,")
    for path, held in holdings.items() if sources else ():
        _stop_old_gradient(held.value, ".".join(path))
    with _unwatched():
        watch = Watch(others, settled, unlike, sources, bool(slopes))
    notes.is_stateful = any(is_users_object(kind) and changes_of(kind) for kind in others.kinds)
    if is_trained:
        notes.others, trace().hidden.path_of = [others], watch.path_of
    return watch


def _tied_in(instance: object) -> list[SymbolicTensor]:
    """Those that share entries, with another or by `expand`. A cast gives each its own."""
    with _unwatched():
        parts = objects_in(snapshot(instance))
    tensors = {id(each): each for each in parts if isinstance(each, SymbolicTensor)}.values()
    holders = Counter(id(each.cell.root) for each in tensors)
    return [x for x in tensors if holders[id(x.cell.root)] > 1 or 0 in x.layout_at_sample[1]]


def _stop_old_gradient(value: Any, name: str) -> None:
    """After `self.t = 2 * self.w`, only the first `backward` can pass through `t`."""
    if isinstance(value, SymbolicTensor) and value.grad_fn:
        what = f"a gradient through `{name}`, which keeps the constructor's graph,"
        cast(Any, value).register_hook(lambda _: unsupported(what))


def _is_strided(value: object) -> bool:
    if isinstance(value, SymbolicTensor):
        return not is_dense(value)
    with private.no_overrides():
        is_plain = isinstance(value, torch.Tensor) and value.layout is torch.strided
        return is_plain and not cast(torch.Tensor, value).is_contiguous()


@contextmanager
def _unwatched() -> Iterator[None]:
    """None of the user's code runs meanwhile, and watching for it doubles the time."""
    watcher = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(watcher)


def _blank_weights(instance: object, dtype: torch.dtype, has_tensors: bool) -> None:
    """To cast what is about to be unknown is slow. One that only a closure holds stays blank."""
    weights = {id(w): w for module in calling.modules_in(instance) for w in module.parameters()}
    held = {id(each.value) for each in holdings_of(instance).values()}
    with _unwatched():
        parts = list(objects_in(snapshot(instance))) if has_tensors else []
    for part in parts:
        if isinstance(part, SymbolicTensor) and id(part) not in held:
            weights.update({id(part): part} if isinstance(part, torch.nn.Parameter) else {})
    for weight in weights.values():
        if weight.is_floating_point() or id(weight) not in held:
            blank = Array(shape_of(weight), numbers.unmodelled("a weight out of reach"))
            rebind(weight, fresh(blank, dtype if weight.is_floating_point() else weight.dtype))


def sharing(instance: object) -> set[int]:
    """The tensors that share entries with another, as `w.t()` does with `w`."""
    by_storage: dict[int, set[int]] = {}
    for held in holdings_of(instance).values():
        if isinstance(tensor := held.value, SymbolicTensor):
            by_storage.setdefault(id(tensor.cell.root), set()).add(id(tensor))
        elif isinstance(tensor, torch.Tensor) and tensor.numel() and not tensor.is_sparse:
            with private.no_overrides():
                by_storage.setdefault(tensor.untyped_storage().data_ptr(), set()).add(id(tensor))
    return {each for group in by_storage.values() if len(group) > 1 for each in group}


def _install_unknowns(
    instance: object, signature: Signature, shared: set[int], others: Others
) -> set[Path]:
    """Gives the paths of all that is unknown, or that the claim passes."""
    plan, holdings = signature.plan, holdings_of(instance)
    given = {leaf.attribute for leaf in signature.leaves}
    declared = {path: part_at(instance, path) for path in plan.state.values()}
    settled: set[Path] = set()
    tensors: set[int] = set()
    for path, held in holdings.items():
        if not held.is_numeric:
            continue
        old, text = held.value, ".".join(path)
        is_tensor = isinstance(old, torch.Tensor)
        names = [p for p, value in declared.items() if p == text or (is_tensor and value is old)]
        kind = _kind_if_unknown(path, held, signature, names, others)
        if id(old) in tensors or given.intersection(names) or kind:
            settled.add(path)
            if id(old) in shared:
                unsupported(f"`{text}`, which shares its entries with another tensor,")
        if kind and id(old) not in tensors and not given.intersection(names):
            variance = _variance(path, held, others)
            # What merely escapes may never change, so no counterexample may set it.
            is_named = names or path in signature.changed.kinds
            is_sure = is_named or _is_changed(path, held, others, plan.evaluating)
            if kind != "Nat" and _starts_natural(old) and not names:  # it may only ever grow
                is_sure = is_sure and any(each.may_fall for each in others.changes(path, held))
            is_sure = is_sure and (variance != "may stay" or bool(names))
            role: Role = "state" if is_sure or isinstance(old, torch.nn.Parameter) else "kept"
            new = _unknown(path, old, kind, role, is_variance=variance == "stays")
            new = _without_value(new, text) if _may_be_infinite(path, held) else new
            rebind(old, new) if is_tensor else install(instance, text, new)
            tensors.update([id(old)] * is_tensor)
    for path, kind in signature.changed.kinds.items():
        if path[-1] == "grad" and path[:-1] in holdings:
            owner = holdings[path[:-1]].value
            owner.grad = _unknown(path, owner, kind, "state")
            settled.add(path)
    for text in declared.keys() - given:
        if not signature.wrappers.initial and not isinstance(declared[text], _MAY_BE_LEFT_OUT):
            unsupported(f"leaving out `{text}`, which is no number or tensor,")
    return settled | {tuple(text.split(".")) for text in given}


def _variance(path: Path, held: Held, others: Others) -> Literal["stays", "may stay", "other"]:
    """Batch norm keeps it from turning negative, but not with a momentum outside 0 to 1."""
    changes = others.changes(path, held)
    if "variance" not in changes_to(path, held) or any(
        each.is_sure and each.how != "variance" for each in changes
    ):
        return "other"
    place = (*path[:-1], "momentum")
    if beside := others.holdings.get(place):
        if type(beside.value) in (int, float) and not 0 <= beside.value <= 1:
            return "other"
        if others.changes(place, beside) or others.let_escape(place, beside):
            return "may stay"
    elif hasattr(held.owners[-1][1], "momentum"):  # a property
        return "may stay"
    is_alone = changes_to(path, held) == {"variance"} and not others.let_escape(path, held)
    return "stays" if is_alone else "may stay"


def _is_changed(path: Path, held: Held, others: Others, is_evaluating: bool) -> bool:
    """`self.t.fill_(1.0)` does not change a tensor of ones. An override of `train` has the last
    word after `.eval()`."""
    built = entry_of(held.value).term
    changes = [each for each in others.changes(path, held) if each.is_sure]
    if is_evaluating and any(each.method in ("train", "eval") for each in changes):
        return False
    return any(built.op != "const" or built.data != each.literal for each in changes)


def _may_be_infinite(path: Path, held: Held) -> bool:
    """As a running minimum is at first. An unknown stands for finite numbers alone."""
    if isinstance(held.value, torch.nn.Parameter):
        return False
    return "infinite" in changes_to(path, held) or entry_of(held.value).bad is TRUE


def _without_value(like: Any, text: str) -> Any:
    lost = numbers.unmodelled(f"`{text}`, which may be infinite and is not given by `state()`,")
    if isinstance(like, torch.Tensor):
        return fresh(Array(shape_of(like), lost), like.dtype)
    return symbol(float, lost)


_MAY_BE_LEFT_OUT = (torch.Tensor, torch.nn.Module, *NUMBERS)


def _kind_if_unknown(
    path: Path, held: Held, signature: Signature, names: list[str], others: Others
) -> str:
    if signature.wrappers.initial:
        return ""
    own, is_built = kind_of(held.value), signature.plan.constructor is not None
    left_out = [signature.left_out[name] for name in names if name in signature.left_out]
    seen = [signature.changed.kinds[path]] if path in signature.changed.kinds else []
    if is_built and isinstance(held.value, torch.nn.Parameter):
        return own
    hows = {each.how for each in others.changes(path, held)}
    if is_built and others.let_escape(path, held):
        hows.add("any")
    if not (left_out or seen or (is_built and hows)):
        return ""
    if own in ("Real", "bool"):
        return widest(own, *seen)
    if left_out:
        return widest("Nat", *left_out, *seen)
    if hows and _stays_natural(path, others, {*signature.plan.state.values()}):
        return widest("Nat", *seen)
    has_fraction = any("fraction" in each.expected for _, each in others.replacements(path, held))
    is_index = is_counted_with(held) and not has_fraction
    is_whole = "any" not in hows or isinstance(held.value, torch.Tensor) or is_index
    return widest("int" if is_whole else "Real", *seen)


def _starts_natural(value: Any) -> bool:
    return kind_of(value) == "int" and nonnegative(entry_of(value).term)


def _stays_natural(path: Path, others: Others, declared: set[str]) -> bool:
    """As `self.step += self.every` does, unless a claim or a method can set `every`."""

    def is_fixed(stride: Path) -> bool:
        held = others.holdings.get(stride)
        if not held or not held.is_numeric or ".".join(stride) in declared:
            return False
        if isinstance(held.value, torch.nn.Parameter):
            return False
        is_kept = not others.changes(stride, held) and not others.let_escape(stride, held)
        return is_kept and stride not in others.found.kinds and _starts_natural(held.value)

    held = others.holdings[path]
    strides = None if others.let_escape(path, held) else others.strides(path, held)
    return strides is not None and _starts_natural(held.value) and all(map(is_fixed, strides))


def _unknown(path: Path, like: Any, kind: str, role: Role, is_variance: bool = False) -> Any:
    shape, label = shape_of(like), ".".join(path)
    params = ("Nat",) * len(shape)
    unknown = Unknown(role, label, kind, params, rank=len(shape), is_variance=is_variance)
    value = build(shape, lambda position: trace().hidden.entry(unknown, *position))
    if isinstance(like, torch.Tensor):
        return fresh(
            value.map(numbers.absolute) if is_variance else value, like.dtype, unknown.name
        )
    if kind == "bool":
        return decide(value.entry.value)
    return symbol(float if kind == "Real" else int, value.entry)
