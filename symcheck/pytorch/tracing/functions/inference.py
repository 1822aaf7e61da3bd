"""`torch.inference_mode()` is traced as `no_grad`. A call stops where the two may differ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from symcheck.tensor.memory import SERIALS
from symcheck.tensor.symbolic.cases import unsupported

from ...nested import tensors_in
from ..context import trace
from ..values.tensors import SymbolicTensor, note_recording

_SAVING_NOTHING = {"add", "sub", "rsub", "__rsub__", "cat", "stack", "__get__"}  # for a gradient


@contextmanager
def standing_in(is_on: bool) -> Iterator[None]:
    spans = trace().inference
    is_inside = bool(spans) and spans[-1][1] == math.inf
    if is_inside and not is_on:
        unsupported("`inference_mode(False)` inside that mode")
    if is_inside or not is_on:
        with torch.set_grad_enabled(not is_on):
            yield
        return
    spans.append((next(SERIALS), math.inf))
    try:
        with torch.no_grad():
            yield
    finally:
        spans[-1] = spans[-1][0], next(SERIALS)


def guarded(function: Callable[..., Any], name: str, args: Any, kwargs: dict[str, Any]) -> Any:
    """Once the mode has been entered. What it made may not be saved for a gradient or changed."""
    run = trace()
    given = [x for x in tensors_in([*args, *kwargs.values()]) if isinstance(x, SymbolicTensor)]
    is_inside = run.inference[-1][1] == math.inf
    roots = (each.cell.root for each in given)
    made = [root for root in roots if any(a < root.serial < b for a, b in run.inference)]
    if torch.is_grad_enabled() and (is_inside or (made and name not in _SAVING_NOTHING)):
        for each in given:
            note_recording(run, each)
        if name in ("requires_grad_", "__set__") or any(each.requires_grad for each in given):
            unsupported("recording gradients with a tensor from `inference_mode`")
    before = [root.node for root in made]
    result = function(*args, **kwargs)
    if not is_inside and any(root.node is not node for root, node in zip(made, before)):
        unsupported("changing a tensor from `inference_mode` outside it")
    return result
