"""Names the operation at which a run in floating point first goes wrong."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import CodeType
from typing import Any, NamedTuple

import torch
from torch import Tensor

from symcheck.language.core import Place

from ... import private
from ...target import is_users, place_at, running_place
from .shadows import Operand, Step, address

_LOST = 0.25  # the relative error at which a number has lost its meaning
_NOTABLE = 8  # a step that multiplies the relative error by less is no culprit


class Event(NamedTuple):
    gravity: float  # inf if it ruins a number; else by how much it multiplies the error
    is_infinite: bool
    text: str
    place: Place | None
    operation: str
    is_misled: bool = False  # whether an operand had lost its meaning already


class Blame:
    """Each tensor remembers the events that it was computed from."""

    def __init__(self, locate: Callable[[], tuple[Place | None, bool]]) -> None:
        self.locate = locate  # the user's line, and whether its gradient is being computed
        self.events: list[Event] = []
        self.behind: dict[int, frozenset[int]] = {}

    def watch(self, step: Step) -> None:
        inherited = frozenset[int]().union(*(self.behind.get(x.address, ()) for x in step.operands))
        if step.result.numel() and (event := self._event(step)):
            inherited |= {len(self.events)}
            self.events.append(event)
        self.behind[address(step.result)] = inherited

    def events_behind(self, results: list[Tensor]) -> list[Event]:
        numbers = frozenset[int]().union(*(self.behind.get(address(each), ()) for each in results))
        return [self.events[number] for number in sorted(numbers)]

    def lines(self, results: list[Tensor]) -> list[str]:
        """The first operation that gives NaN or an infinity, after the first that lost a number."""
        events = self.events_behind(results)
        end = next((k for k, event in enumerate(events) if event.is_infinite), len(events))
        worst = max(events[:end], key=lambda event: event.gravity, default=None)
        if end < len(events):
            is_cause = worst and worst.gravity == math.inf and events[end].is_misled
            return [event.text for event in (worst if is_cause else None, events[end]) if event]
        return [worst.text] if worst else []

    def _event(self, step: Step) -> Event | None:
        result, copy = step.result.detach().double(), step.copy
        sources = [
            x
            for x in step.operands
            if isinstance(x.value, Tensor) and x.value.is_floating_point() and x.value.numel()
        ]
        values = [x.value.double() for x in sources]
        dtype = str(step.result.dtype).removeprefix("torch.")
        is_new = (
            result.isnan() if not any(x.isnan().any() for x in values) else result.isnan() & False
        )
        if all(x.isfinite().all() for x in values):
            is_new |= result.isinf() & (copy.isfinite() | _is_pole(step))
        if is_new.any():
            at = int(is_new.flatten().int().argmax())
            was_near = all(_error(x.value, x.copy).max() < _LOST for x in sources)
            is_large = copy.flatten()[at].isfinite() or step.name.startswith("exp")
            overflows = was_near and result.flatten()[at].isinf() and is_large
            what = f"overflows {dtype}" if overflows else f"gives {_text(result.flatten()[at])}"
            return Event(math.inf, True, *self._told(step, at, what), not was_near)
        errors = _error(result, copy).flatten()
        at = int(errors.argmax())
        before = max(
            [
                torch.finfo(step.result.dtype).eps / 2,
                *(_error(x.value, x.copy).max().item() for x in sources),
            ]
        )
        if errors[at] >= _LOST > before or errors[at] > _NOTABLE * before:
            is_tiny = copy.flatten()[at].abs() < torch.finfo(step.result.dtype).tiny
            cancels = step.name.rstrip("_") in ("add", "sub", "rsub", "addmm") and not is_tiny
            what = "cancels" if cancels else "underflows" if is_tiny else "loses digits"
            gravity = math.inf if errors[at] >= _LOST else errors[at].item() / before
            return Event(gravity, False, *self._told(step, at, f"{what} in {dtype}"))
        return None

    def _told(self, step: Step, at: int, what: str) -> tuple[str, Place | None, str]:
        place, is_backward = self.locate()
        where = f"{place.file}:{place.line}: " if place else ""
        name = step.name.strip("_").replace("to_copy", "cast")
        operands = ", ".join(filter(None, (_operand(x, step.result, at) for x in step.operands)))
        value = _pair(step.result.flatten()[at], step.copy.flatten()[at])
        source = f"\n  {place.text.strip()}" if place and place.text.strip() else ""
        step_text = f"`{name}` {what}: {name}({operands}) = {value}"
        return (
            f"{where}{'in the gradient, ' * is_backward}{step_text}{source}",
            place,
            _operation(name),
        )


def running_line(boundary: CodeType) -> tuple[Place | None, bool]:
    """The user's line that runs under a function of ours, and whether its gradient does."""
    made_at = [frame for frame in private.frames_of_running_gradient() if is_users(frame[0])]
    place = running_place(boundary)
    return place or (place_at(*made_at[-1]) if made_at else None), bool(made_at)


def _operation(name: str) -> str:
    """In a backward pass the user wrote `sqrt`, and not the `div` that its gradient runs."""
    step = private.running_backward_step()
    if step is None:
        return f"`{name}`"
    return f"the gradient of `{step.name().partition('Backward')[0].lower()}`"


def _is_pole(step: Step) -> bool:
    """An infinity that a mask brings in is no event, but that of log(0) is."""
    return not any(isinstance(x.value, float) and math.isinf(x.value) for x in step.operands)


def _error(value: Tensor, copy: Tensor) -> Tensor:
    value = value.double()
    return ((value - copy).abs() / torch.maximum(value.abs(), copy.abs())).nan_to_num(0, 0, 0)


def _text(number: Any, digits: int = 6) -> str:
    return f"{float(number):.{digits}g}".replace("nan", "NaN")


def _pair(value: Tensor, copy: Tensor) -> str:
    is_off = _error(value, copy) > 0.01 or bool(value.isfinite()) != bool(copy.isfinite())
    return _text(value, 8) + f", not {_text(copy)}" * bool(is_off)


def _operand(operand: Operand, result: Tensor, at: int) -> str:
    value, copy, _ = operand
    if not isinstance(value, Tensor):
        return _text(value) if isinstance(value, float) or type(value) is int else ""
    if not value.numel():
        return "nothing"
    if value.numel() > 1 and not _broadcasts(value, result):
        low, high = _text(value.double().min()), _text(value.double().max())
        return f"{value.numel():,} entries " + (
            f"of {low}" if low == high else f"from {low} to {high}"
        )
    picked = [
        x.double().flatten()[0] if x.numel() == 1 else x.double().expand(result.shape).flatten()[at]
        for x in (value, copy)
    ]
    return _pair(*picked).replace(", not", " for")


def _broadcasts(value: Tensor, result: Tensor) -> bool:
    pairs = zip(reversed(value.shape), reversed(result.shape), strict=False)
    return value.dim() <= result.dim() and all(size in (1, full) for size, full in pairs)
