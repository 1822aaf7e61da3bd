"""Notices when a run depends on more than its arguments, so that its trace cannot be trusted."""

from __future__ import annotations

import dis
import os
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, singledispatch
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from symcheck.tensor.symbolic.cases import current, unsupported

from ..target import is_users, load_numpy_random, numpy_state
from . import caches
from .context import Trace, trace
from .outside.snapshots import snapshot
from .values.scalars import SYMBOLS

# What PyTorch raises, at the sample sizes or because a tensor or a size is symbolic.
_SUSPECT = (RuntimeError, TypeError, ValueError, IndexError)
_ASKING_TYPES = {"isinstance", "type", "is_tensor", "isscalar", "hasattr", "getattr", "__class__"}
# A hook on the node that adds to a weight's `.grad` is lost when the weight is cast.
_WALKING_THE_GRAPH = {"next_functions", "get_gradient_edge"}
_DISPATCH = singledispatch(id).dispatch.__code__
_DRAWING = "drawing from Python's `random` or from NumPy (torch's draws are covered)"


@contextmanager
def pure(function: object) -> Iterator[None]:
    """Around one call of `function`."""
    randomness, environment, before = _random_state(), dict(os.environ), snapshot(function)
    with caches.emptied(), watching() as faults:
        yield
    if faults:
        unsupported(faults[0])
    if trace().reads_text:
        unsupported("using the text of a size or of an entry")
    if randomness != _random_state():
        unsupported(_DRAWING)
    if environment != dict(os.environ):
        unsupported("changing an environment variable")
    after = snapshot(function)
    for place in before | after:
        if before.get(place) != after.get(place):
            name, _ = before.get(place) or after[place]
            unsupported(f"changing `{name}`, which outlives the call,")


@cache
def _tests_identity(code: CodeType) -> bool:
    """Whether it has `is True`, `is False` or maybe `case bool():`, which no symbol passes."""
    return any(
        b.opname == "MATCH_CLASS" or (b.opname == "IS_OP" and isinstance(a.argval, bool))
        for a, b in pairwise(dis.get_instructions(code))
    )


@cache
def _compares_class(code: CodeType) -> bool:
    """As `n.__class__ is int` does, which is false of a symbol."""
    steps = dis.get_instructions(code) if "__class__" in code.co_names else ()
    names = " ".join(step.argval for step in steps if isinstance(step.argval, str))
    return bool(re.search(r"__class__ (torch )?(int|float|bool|Tensor)\b", names))


@cache
def _thresholds(code: CodeType) -> frozenset[int]:
    """The integers that it compares something with."""
    steps = pairwise(dis.get_instructions(code))
    compared = (a for a, b in steps if b.opname == "COMPARE_OP" and a.opname.startswith("LOAD_"))
    return frozenset(step.argval for step in compared if type(step.argval) is int)


def _random_state() -> object:
    load_numpy_random()  # or the call might do so first
    return random.getstate(), numpy_state()


@contextmanager
def watching() -> Iterator[list[str]]:
    """Notes the errors that pass through the user's code, and its calls into `random`, by which
    NumPy too seeds a new generator."""
    faults: list[str] = []

    def on_event(frame: FrameType, event: str, details: Any) -> Any:
        if event == "exception" and issubclass(details[0], _SUSPECT):
            faults.append(f"catching a {details[0].__name__}")
        elif event == "return" and isinstance(current.get(None), Trace):
            caches.note_result(frame, details)
        elif event == "line" and (path_of := trace().hidden.path_of):
            trace().hidden.state.coverage.note(frame, path_of)
        return on_event

    def on_call(frame: FrameType, _event: str, _details: Any) -> Any:
        if is_users(frame.f_code.co_filename):
            frame.f_trace_lines = False
            if "OverflowError" in frame.f_code.co_names:  # exact numbers never raise it
                faults.append("catching an OverflowError")
            if not _WALKING_THE_GRAPH.isdisjoint(frame.f_code.co_names):
                faults.append("walking the graph of autograd")
            if caches.may_go_stale(frame):
                faults.append(f"caching `{frame.f_code.co_name}`, whose argument may change,")
            if _compares_class(frame.f_code):
                faults.append("`__class__` in place of `type` or `isinstance`")
            if isinstance(run := current.get(None), Trace):
                frame.f_trace_lines = run.hidden.path_of is not None
                run.tests_identity |= _tests_identity(frame.f_code)
                run.asks_types |= not _ASKING_TYPES.isdisjoint(frame.f_code.co_names)
                run.catches_division |= "ZeroDivisionError" in frame.f_code.co_names
                run.thresholds |= _thresholds(frame.f_code)
            return on_event
        if frame.f_code is _DISPATCH and frame.f_locals["cls"] in SYMBOLS:
            faults.append("`singledispatch` on a size or a number")
        caller = frame.f_back if frame.f_globals is vars(random) else None
        if caller and is_users(caller.f_code.co_filename):
            faults.append(_DRAWING)
        return None

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield faults
    finally:
        sys.settrace(previous)
