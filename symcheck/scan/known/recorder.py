"""Notes the calls that a program makes to some functions.

`scan -- COMMAND` puts a copy of this file on the program's path as `sitecustomize.py`. It runs in
whatever Python the command starts, so it imports the standard library alone.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from types import FrameType
from typing import Any

MOST_CALLS = 40  # that are noted of one function, in one process
MOST_ITEMS = 8  # of a list
METHODS = ("forward", "__call__", "__init__")
OTHER = {"other": True}


class Recorder:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        with open(os.path.join(folder, "watched.json"), encoding="utf-8") as file:
            self._targets = {(path, name): target for path, name, target in json.load(file)}
        self._names = {name for _, name in self._targets} | set(METHODS)
        self._found: dict[object, str | None] = {}  # by code, or by class
        self._counts: dict[str, int] = {}
        self._built: dict[int, dict[str, Any]] = {}
        self._running: dict[FrameType, dict[str, Any]] = {}

    def __call__(self, frame: FrameType, event: str, result: object) -> None:
        if event == "call" and frame.f_code.co_name in self._names:
            try:
                self._enter(frame)
            except Exception:  # the program must run as it would without us
                return
        elif event == "return" and frame in self._running:
            call = self._running.pop(frame)
            if result is not None:  # else it raised, as in a test of its checks
                path = os.path.join(self._folder, f"{os.getpid()}.jsonl")
                with open(path, "a", encoding="utf-8") as file:
                    file.write(json.dumps(call) + "\n")

    def _enter(self, frame: FrameType) -> None:
        code = frame.f_code
        names = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        instance = frame.f_locals[names.pop(0)] if code.co_name in METHODS else None
        target = self._target(code if instance is None else type(instance))
        if target is None or self._counts.get(target, 0) >= MOST_CALLS:
            return
        above = frame.f_back
        is_inner = above and above.f_code.co_name == code.co_name  # as in `super().forward(x)`
        if instance is not None and is_inner and above.f_locals.get("self") is instance:  # type: ignore[union-attr]
            return
        values = {name: described(frame.f_locals[name]) for name in names}
        if code.co_name == "__init__":
            self._built[id(instance)] = values
        elif values:
            self._counts[target] = self._counts.get(target, 0) + 1
            built = self._built.get(id(instance), {})
            self._running[frame] = {"target": target, "built": built, "arguments": values}

    def _target(self, thing: Any) -> str | None:
        if thing not in self._found:
            if isinstance(thing, type):
                file, name = getattr(sys.modules[thing.__module__], "__file__", ""), thing.__name__
            else:
                file, name = thing.co_filename, thing.co_name
            self._found[thing] = self._targets.get((os.path.realpath(file or ""), name))
        return self._found[thing]


def described(value: Any, depth: int = 0) -> dict[str, Any]:
    torch = sys.modules.get("torch")
    if value is None or type(value) in (bool, int, float, str):
        return {"literal": value}
    if torch is not None and isinstance(value, torch.Tensor):
        return {"tensor": _tensor(torch, value.detach())} if value.numel() else OTHER
    if isinstance(value, (list, tuple)) and 0 < len(value) <= MOST_ITEMS and not depth:
        return {"list": [described(item, 1) for item in value]}
    if isinstance(value, dict) and not depth:
        return {"dict": {k: described(v, 1) for k, v in value.items() if isinstance(k, str)}}
    return OTHER


def _tensor(torch: Any, tensor: Any) -> dict[str, Any]:
    kind = (
        "float" if tensor.is_floating_point() else "bool" if tensor.dtype == torch.bool else "int"
    )
    x = tensor.float()

    def axes_summing_to_one(entries: Any) -> list[int]:
        axes = [axis for axis in (-1, 1) if axis < x.dim() > 1 and x.shape[axis] > 1]
        return [axis for axis in axes if (entries.sum(axis) - 1).abs().max() < 1e-3]

    return {
        "shape": list(tensor.shape),
        "kind": kind,
        "low": x.min().item(),
        "high": x.max().item(),
        "is_binary": bool(((x == 0) | (x == 1)).all()),
        "is_sign": bool((x.abs() == 1).all()),
        "sums": axes_summing_to_one(x),
        "norms": axes_summing_to_one(x * x),
    }


def _start() -> None:
    """Starts recording, then lets a `sitecustomize` that this one hides run as well."""
    folder = os.path.dirname(os.path.abspath(__file__))
    recorder = Recorder(folder)
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours
    threading.setprofile(recorder)
    sys.setprofile(recorder)


if __name__ == "sitecustomize":
    _start()
