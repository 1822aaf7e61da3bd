"""One eager call, and what came of it."""

from __future__ import annotations

import dataclasses
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import torch

from symcheck.language.core import Place

from ..standalone.failures import is_rejection
from ..target import describe, workspace_in
from .data import Array, Code, Description, Outcome, Output, Way
from .describing import description
from .harm import harmless

MOST_ENTRIES = 4096  # that are kept of one result
MOST_PARTS, DEEPEST = 32, 3  # of a result's tuples and dicts
Given = dict[str, tuple[torch.Tensor, torch.Tensor]]  # each tensor, and the copy that is passed


class Callee:
    """The code that a target names, as the specs in `folder` see it. Raises `Unavailable`."""

    def __init__(self, folder: str, target: str) -> None:
        place = Place(folder, 0, 0, "")
        self._workspace = workspace_in(folder)
        self._found = self._workspace.load(target, place)
        self._owner = self._found if isinstance(self._found, type) else None
        holder, is_method, name = target.rpartition(".")
        if is_method and ":" in holder:
            kind = self._workspace.load(holder, place)
            is_static = isinstance(vars(kind).get(name), staticmethod | classmethod)
            self._owner = kind if isinstance(kind, type) and not is_static else self._owner

    def description(self) -> Description:
        return description(self._found, self._owner)

    @contextmanager
    def active(self) -> Iterator[None]:
        """All runs are made inside this."""
        with self._workspace.active(), harmless():
            # So torch says that it has broadcast the arguments of a loss against each other.
            warnings.filterwarnings("error", "Using a target size")
            yield

    def run(
        self, built_with: Mapping[str, object], args: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Outcome:
        """Each `Array` in the arguments is passed as a tensor."""
        torch.default_generator.manual_seed(0)  # `torch.manual_seed` formats the stack each time
        given: Given = {}
        built_with = _tensors(dict(built_with), given)
        try:
            instance = self._owner(**built_with) if self._owner else self._found
        except (Exception, SystemExit) as error:
            return Outcome("unbuilt", describe(error))
        args, keywords = _tensors(list(args), given), _tensors(dict(keywords), given)
        is_method = self._owner is not None and self._owner is not self._found
        module = instance if isinstance(instance, torch.nn.Module) and self._owner else None
        buffers = {name: b.clone() for name, b in module.named_buffers()} if module else {}
        generator = torch.get_rng_state()
        try:
            function = getattr(instance, self._found.__name__) if is_method else instance
            result = function(*args, **keywords)
        except (Exception, SystemExit) as error:
            return Outcome(kind_of(error), describe(error))
        parts = list(parts_of(result))
        outcome = Outcome("returned", "", [output_of(*part) for part in parts])
        outcome.is_finite = all(is_finite(part) for _, part in parts)
        outcome.is_random = not torch.equal(generator, torch.get_rng_state())
        outcome.gradients = {
            n: _gradient(parts, x) for n, (x, _) in given.items() if x.requires_grad
        }
        outcome.written = [name for name, pair in given.items() if not torch.equal(*pair)]
        if module is not None:
            outcome.state = [_shape_of(*each) for each in module.named_parameters()]
            outcome.holds_tensors = bool(outcome.state or buffers)
            outcome.state += [
                _shape_of(name, buffers[name])._replace(is_buffer=True)
                for name, buffer in module.named_buffers()
                if name in buffers and not torch.equal(buffer, buffers[name])
            ]
        return outcome


def kind_of(error: BaseException) -> Literal["rejected", "raised"]:
    return "rejected" if is_rejection(error) else "raised"


def parts_of(result: object, way: Way = ()) -> Iterator[tuple[Way, object]]:
    """The leaves of a result, as in `return loss, {"kl": kl}`."""
    kind = "tuple"
    parts: list[tuple[Any, object]] = []
    if isinstance(result, tuple | list):
        parts = list(enumerate(result))
    elif isinstance(result, Mapping):
        kind, parts = "dict", list(result.items())
    elif dataclasses.is_dataclass(result):
        kind = "record"
        parts = [(each.name, getattr(result, each.name)) for each in dataclasses.fields(result)]
    if not 0 < len(parts) <= MOST_PARTS or len(way) == DEEPEST:
        yield way, result
        return
    for key, part in parts:
        yield from parts_of(part, (*way, (kind, key if kind == "tuple" else str(key))))


def output_of(key: Way | str, part: object) -> Output:
    if isinstance(part, bool | int | float):
        part = torch.tensor(part, dtype=torch.float64 if isinstance(part, float) else None)
    if not isinstance(part, torch.Tensor) or part.is_complex() or part.is_sparse:
        return Output(key, None, "None" if part is None else "object")
    entries = part.detach().flatten()[:MOST_ENTRIES].tolist()
    return _shape_of(key, part)._replace(entries=entries)


def is_finite(part: object) -> bool:
    if isinstance(part, torch.Tensor):
        return part.is_sparse or bool(part.isfinite().all())
    return not isinstance(part, float) or math.isfinite(part)


def _shape_of(key: Way | str, tensor: torch.Tensor) -> Output:
    item = "Real" if tensor.is_floating_point() else "bool" if tensor.dtype == torch.bool else "int"
    return Output(key, tuple(tensor.shape), item, (), tensor.requires_grad)


def _tensors(value: Any, given: Given) -> Any:
    if isinstance(value, Array):
        tensor = torch.tensor(value.entries).to(getattr(torch, value.dtype)).reshape(value.shape)
        copy = tensor.requires_grad_(
            value.records
        ).clone()  # no leaf, as a network's output is none
        given[value.name] = tensor, copy
        return copy
    if isinstance(value, Code):
        return eval(value, {"torch": torch})
    if isinstance(value, dict):
        return {key: _tensors(part, given) for key, part in value.items()}
    return [_tensors(part, given) for part in value] if isinstance(value, list) else value


def _gradient(
    parts: Sequence[tuple[object, object]], leaf: torch.Tensor
) -> Literal["absent", "present", "unsupported"]:
    sums = [
        part.sum() for _, part in parts if isinstance(part, torch.Tensor) and part.requires_grad
    ]
    if not sums:
        return "absent"
    try:
        (slope,) = torch.autograd.grad(sums, leaf, allow_unused=True, retain_graph=True)
    except Exception as error:
        return "unsupported" if "not implemented" in str(error) else "present"
    return "absent" if slope is None else "present"
