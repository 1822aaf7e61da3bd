"""Notices when a run depends on more than its arguments, so that its trace cannot be trusted."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

from ..symbolic.cases import unsupported
from ..target import is_users

# What PyTorch raises, at the sample sizes or because a tensor or a size is symbolic.
_SUSPECT = (RuntimeError, TypeError, ValueError, IndexError)


@contextmanager
def pure(modules: Sequence[ModuleType]) -> Iterator[None]:
    randomness, counters = _random_state(), _numbers_in(modules)
    with _errors_in_user_code() as errors:
        yield
    if errors:
        unsupported(f"catching a {errors[0].__name__}")
    if randomness != _random_state():
        unsupported("drawing random numbers")
    after = _numbers_in(modules)
    for name, value in counters.items():
        if after.get(name) is not value:
            unsupported(f"changing the global `{name[1]}`")


def _random_state() -> object:
    numpy = sys.modules.get("numpy.random")
    return random.getstate(), numpy and repr(numpy.get_state()[1:3])


def _numbers_in(modules: Sequence[ModuleType]) -> dict[tuple[int, str], object]:
    return {
        (id(module), name): value
        for module in modules
        for name, value in vars(module).items()
        if type(value) in (int, float)
    }


@contextmanager
def _errors_in_user_code() -> Iterator[list[type]]:
    errors: list[type] = []

    def on_event(_frame: FrameType, event: str, details: Any) -> Any:
        if event == "exception" and issubclass(details[0], _SUSPECT):
            errors.append(details[0])
        return on_event

    def on_call(frame: FrameType, _event: str, _details: Any) -> Any:
        if not is_users(frame.f_code.co_filename):
            return None
        frame.f_trace_lines = False
        return on_event

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield errors
    finally:
        sys.settrace(previous)
