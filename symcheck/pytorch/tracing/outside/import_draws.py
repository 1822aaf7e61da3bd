"""Follows the random numbers that an import draws without a seed.

Comparing imports is not enough: nearly all agree on `FLIP = random.random() < 0.001`."""

from __future__ import annotations

import linecache
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ...nested import tensors_in
from ...target import is_users, numpy_state
from .flow import Line

_UNSEEDED = re.compile(
    r"(default_rng|Random|RandomState|\bseed)\((None)?\)|urandom|secrets\.|seed.*\b(time|getpid)\b"
)
_READING = re.compile(r"item|tolist|numpy|equal|allclose|__(bool|int|float|index|array|contains)__")
_SHAPED_LIKE = re.compile(r"\w+_like|new_\w+|copy_|fill_|zero_|constant_")  # their first argument


class ImportDraws(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        # The top-level lines at which one became a number, a branch or an array.
        self.lines: set[Line] = set()
        self._line: Line = ("", 0)
        self._is_seeded_by_chance = False  # as by `seed(time.time())`
        self._checks: list[Callable[[], None]] = []
        self._storages: set[torch.UntypedStorage] = set()
        self._seed = torch.default_generator.seed()

    def made(self, tensor: Tensor) -> bool:
        return not tensor.is_sparse and tensor.untyped_storage() in self._storages

    @contextmanager
    def following(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self._drawing_from(random, random.getstate))
            if numpy := sys.modules.get("numpy.random"):
                stack.enter_context(self._drawing_from(numpy, numpy_state))
            stack.enter_context(self)
            stack.callback(sys.settrace, sys.gettrace())
            sys.settrace(self._on_line)
            yield

    @contextmanager
    def _drawing_from(self, module: Any, state: Callable[[], object]) -> Iterator[None]:
        """Notes a draw from the module's generator before the import seeds it."""
        seed = module.seed
        seed()
        unseeded = [state()]

        def note() -> None:
            if unseeded:
                unseeded.append(state())
                self._note(unseeded.pop(0) != unseeded[0])

        def seeding(*args: Any, **kwargs: Any) -> None:
            note()
            seed(*args, **kwargs)
            unseeded[:] = [state()] if self._is_seeded_by_chance else []

        self._checks.append(note)
        with patch.object(module, "seed", seeding):
            yield
        note()

    def _on_line(self, frame: FrameType, _event: str, _details: object) -> Any:
        if not is_users(file := frame.f_code.co_filename):
            return None
        if frame.f_code.co_name == "<module>":
            for check in self._checks:
                check()
            self._line = file, frame.f_lineno or 0
        text = linecache.getline(file, frame.f_lineno or 0)
        self._note(unseeded := _UNSEEDED.search(text))
        self._is_seeded_by_chance |= bool(unseeded) and "seed" in text
        return self._on_line

    def _note(self, is_drawn: object) -> None:
        if is_drawn:
            self.lines.add(self._line)

    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        before = torch.get_rng_state()
        result = function(*args, **(kwargs or {}))
        name, given = function.__name__, _dense_in([*args, *(kwargs or {}).values()])
        is_drawn = any(map(self.made, given[1:] if _SHAPED_LIKE.fullmatch(name) else given))
        is_unseeded = torch.initial_seed() == self._seed or self._is_seeded_by_chance
        is_drawn |= is_unseeded and not before.equal(torch.get_rng_state())
        self._note(is_drawn and _READING.fullmatch(name))
        for each in given[:1] if name == "__setitem__" else _dense_in(result):
            storage = each.untyped_storage()
            if is_drawn:
                self._storages.add(storage)
                self._note(not each.is_floating_point())  # a mask may decide a shape
            elif name.endswith("_") and each.is_contiguous() and each.nbytes == storage.nbytes():
                self._storages.discard(storage)  # `nn.init.zeros_(layer.bias)`
        return result


def _dense_in(value: object) -> list[Tensor]:
    return [tensor for tensor in tensors_in(value) if not tensor.is_sparse]
