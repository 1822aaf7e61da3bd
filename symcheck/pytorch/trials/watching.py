"""Runs the lines that a finding gives to paste, and sees which line of the user's is at fault."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import torch

from symcheck.language.core import Place

from .. import private
from ..nested import tensors_in
from ..refuter.noise.blame import Blame, running_line
from ..refuter.noise.shadows import Shadows
from ..target import describe, place_of_error, workspace_in
from .data import Sight
from .harm import harmless
from .running import is_finite, kind_of, output_of, parts_of

SHOWN = 160  # characters of a result


class _Watcher(private.DispatchMode):
    """Notes the line that last ran an operation, and the first that wrote to an input."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.inputs: list[tuple[torch.Tensor, torch.Tensor]] = []  # each with a copy
        self.last: Place | None = None
        self.written: Place | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.last = running_line(_run.__code__)[0] or self.last
        result = func(*args, **(kwargs or {}))
        is_first = private.is_mutating(func) and self.written is None
        if is_first and not all(torch.equal(*pair) for pair in self.inputs):
            self.written = self.last
        return result


def watch(folder: str, setup: Sequence[str], action: Sequence[str]) -> Sight:
    """Runs `setup`, which makes the inputs, then `action`, whose last line prints a value."""
    with workspace_in(folder).active():
        watcher = _Watcher()
        try:
            names = _made(setup)  # a constructor may turn its tensors away
            watcher.inputs = [(x, x.detach().clone()) for x in tensors_in(list(names.values()))]
            result = _run(action, names, watcher)
        except (Exception, SystemExit) as error:
            place = place_of_error(error) or watcher.last
            return Sight(kind_of(error), describe(error), [], False, *_where(place))
        parts = list(parts_of(result))
        finite = all(is_finite(part) for _, part in parts)
        blamed = _where(watcher.written) if finite else _culprit(setup, action)
    return Sight("returned", _shown(result), [output_of(*part) for part in parts], finite, *blamed)


def _made(setup: Sequence[str]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec("\n".join(setup), names)
    return names


def _run(action: Sequence[str], names: dict[str, Any], mode: AbstractContextManager[Any]) -> Any:
    *statements, last = action
    printed = ast.unparse(ast.parse(last).body[0].value.args[0])  # type: ignore[attr-defined]
    # Anomaly mode keeps, for each step of the backward pass, the line that it is for.
    with harmless(), torch.autograd.set_detect_anomaly(True, check_nan=False), mode:
        exec("\n".join(statements), names)
        return eval(printed, names)


def _culprit(setup: Sequence[str], action: Sequence[str]) -> tuple[Any, ...]:
    """The file, line and operation that first give NaN or an infinity, from a second run."""
    blame = Blame(lambda: running_line(_run.__code__))
    with suppress(Exception, SystemExit):
        parts = parts_of(_run(action, _made(setup), Shadows(watch=blame.watch)))
        events = blame.events_behind(tensors_in([p for _, p in parts if not is_finite(p)]))
        first = next(event for event in events if event.is_infinite)
        return *_where(first.place), first.operation
    return ()


def _where(place: Place | None) -> tuple[str, int]:
    return (place.file, place.line) if place else ("", 0)


def _shown(result: object) -> str:
    text = re.sub(r",\s*(grad_fn=<.*?>|dtype=torch\.\w+|requires_grad=True)", "", repr(result))
    text = " ".join(text.split())
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}..."
