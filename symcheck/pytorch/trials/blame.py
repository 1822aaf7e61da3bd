"""Runs the lines that a finding gives to paste, and sees which line of the user's is at fault."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .. import private
from ..target import describe, is_users, place_of_error, running_place, workspace_in
from .data import Sight
from .harm import harmless
from .running import is_finite, kind_of, parts_of, value_of

SHOWN = 160  # characters of a result
_FRAME = re.compile(r'File "(.*)", line (\d+)')
# The infinities that these make are meant, as in `masked_fill(mask, -inf)`.
_FILLING = re.compile(r"full|fill|scalar_tensor|lift_fresh|empty")


class Origin(NamedTuple):
    file: str
    line: int
    operation: str
    is_meant: bool = False


class Watcher(private.DispatchMode):
    """Follows each NaN and infinity from the operation that made it, and notes writes."""

    def __init__(self, inputs: Sequence[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._inputs = [(tensor, tensor.detach().clone()) for tensor in inputs]
        self._origins: dict[int, tuple[Origin, torch.Tensor]] = {}  # the tensor keeps its address
        self.written: Origin | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        inherited = self.origin_of([args, kwargs])
        result = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        if private.is_mutating(func) and self.written is None and self._has_written():
            self.written = _here(name)
        for tensor in _tensors_in(result):
            if not is_finite(tensor):
                is_new = inherited is None or (inherited.is_meant and tensor.isnan().any())
                origin = _here(name) if is_new or inherited is None else inherited
                self._origins[_address(tensor)] = origin, tensor
        return result

    def origin_of(self, value: object) -> Origin | None:
        tainted = (_address(tensor) for tensor in _tensors_in(value) if not is_finite(tensor))
        origins = [self._origins[address][0] for address in tainted if address in self._origins]
        return min(origins, key=lambda origin: origin.is_meant, default=None)

    def _has_written(self) -> bool:
        return not all(torch.equal(now, before) for now, before in self._inputs)


def watch(folder: str, setup: Sequence[str], action: Sequence[str]) -> Sight:
    """Runs `setup`, which makes the inputs, then `action`, whose last line prints a value."""
    names: dict[str, Any] = {}
    *statements, last = action
    printed = ast.unparse(ast.parse(last).body[0].value.args[0])  # type: ignore[attr-defined]
    with workspace_in(folder).active():
        warnings.simplefilter("ignore")
        exec("\n".join(setup), names)
        watcher = Watcher(
            _tensors_in([value for name, value in names.items() if name != "__builtins__"])
        )
        try:
            # Anomaly mode keeps, for each step of the backward pass, the line that it is for.
            with harmless(), torch.autograd.set_detect_anomaly(True, check_nan=False), watcher:
                exec("\n".join(statements), names)
                result = eval(printed, names)
        except (Exception, SystemExit) as error:
            place = place_of_error(error)
            where = (place.file, place.line) if place else _forward_of(str(error))
            return Sight(kind_of(error), describe(error), [], False, *where)
    parts = list(parts_of(result))
    finite = all(is_finite(part) for _, part in parts)
    sight = Sight("returned", _shown(result), [value_of(*part) for part in parts], finite)
    origin = watcher.written if finite else watcher.origin_of([part for _, part in parts])
    if origin is not None:
        sight.file, sight.line, sight.operation = origin[:3]
    return sight


def _here(operation: str) -> Origin:
    is_meant = _FILLING.search(operation) is not None
    node = private.running_backward_step()
    if node is not None:
        name = re.sub(r"Backward\d*$", "", node.name()).lower()
        stack = "".join(node.metadata.get("traceback_", ()))
        return Origin(*_forward_of(stack), f"the gradient of `{name}`")
    place = running_place(watch.__code__)
    where = (place.file, place.line) if place else ("", 0)
    return Origin(*where, f"`{operation.strip('_')}`", is_meant)


def _forward_of(stack: str) -> tuple[str, int]:
    """The innermost line of the user's in a stack that `watch` is a part of."""
    frames = _FRAME.findall(stack.rpartition(__file__)[2])
    own = [(file, int(line)) for file, line in frames if is_users(file)]
    return own[-1] if own else ("", 0)


def _tensors_in(value: object) -> list[torch.Tensor]:
    if isinstance(value, list | tuple | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [tensor for part in parts for tensor in _tensors_in(part)]
    return [value] if isinstance(value, torch.Tensor) and not value.is_sparse else []


def _address(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _shown(result: object) -> str:
    text = re.sub(r",\s*(grad_fn=<.*?>|dtype=torch\.\w+|requires_grad=True)", "", repr(result))
    text = " ".join(text.split())
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}..."
