"""Functions under `functools.cache`, which carry a result from one run to the next."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cache
from inspect import getattr_static
from types import CodeType, FrameType, NoneType
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import unsupported

from ..standalone.isolation import CACHED
from .context import trace
from .outside.snapshots import objects_in, snapshot
from .values.scalars import SYMBOLS
from .values.tensors import SymbolicTensor, node_of

_UNCHANGING = (int, float, str, bytes, NoneType, Enum, type, torch.dtype, torch.device, *SYMBOLS)
_FILLED_BY_CALLS: set[Any] = set()  # and not by an import, whose entries the code may count on


@contextmanager
def emptied() -> Iterator[None]:
    """A trace must not take what a real run has drawn for a constant, nor leave symbols behind."""
    for each in _FILLED_BY_CALLS:
        each.cache_clear()
    filled = trace().cached
    try:
        yield
        for each, result, contents in filled:
            if contents != _contents(result):
                unsupported(f"changing what `{each.__name__}` has cached")
    finally:
        for each, result, _ in filled:
            if any(isinstance(part, (SymbolicTensor, *SYMBOLS)) for part in _parts(result)):
                each.cache_clear()


def note_result(frame: FrameType, result: object) -> None:
    if (found := _cache_of(frame)) is not None:
        _FILLED_BY_CALLS.update([found] * (found.cache_info().currsize == 0))
        trace().cached.append((found, result, _contents(result)))


def may_go_stale(frame: FrameType) -> bool:
    """At the start of a call, as of a cached `scale(self)` that reads `self.temperature`."""
    if _cache_of(frame) is None:
        return False
    used = (value for name, value in frame.f_locals.items() if name in _read_by(frame.f_code))
    return not all(map(_is_unchanging, used))


def _cache_of(frame: FrameType) -> Any:
    first, *rest = frame.f_code.co_qualname.split(".")
    found: Any = frame.f_globals.get(first)
    for name in rest:
        found = getattr_static(found, name, None)
    found = found.fget if type(found) is property else found
    found = found.__func__ if type(found) in (staticmethod, classmethod) else found
    return found if type(found) is CACHED else None


def _parts(result: object) -> list[object]:
    return objects_in(snapshot((result,)))


def _contents(result: object) -> object:
    tensors = (part for part in _parts(result) if isinstance(part, SymbolicTensor))
    return snapshot(result), [node_of(tensor).exact for tensor in tensors]


def _is_unchanging(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_unchanging, value))
    return isinstance(value, _UNCHANGING)


@cache
def _read_by(code: CodeType) -> frozenset[object]:
    """Python 3.13 loads two variables in one step."""
    loaded = (step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname)
    names = (name for each in loaded for name in (each if isinstance(each, tuple) else [each]))
    return frozenset((*names, *code.co_cellvars))
