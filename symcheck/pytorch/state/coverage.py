"""Which lines the runs of a call have gone through. What those change is seen as they run.

Any other line may run in another call, as in `if reset: clear(self.center)`, so it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import torch

from .aliases import Body, Site
from .changes import Change, changes_in, on_tensors
from .escapes import Escape, tensors_given_away
from .functions import syntax_of
from .paths import IN, Path, bare

_MOST_ITEMS = 100  # that are looked at in a local container

Line = tuple[Path | None, str, int]  # the held object that is `self` there, a file, a line


class Findings(NamedTuple):
    """What the runs so far have shown, and the next ones must allow for."""

    kinds: Mapping[Path, str] = {}  # of the unknown for each attribute that a call changes
    handed: frozenset[Path] = frozenset()  # the tensors that a line which has not run may change
    lines: frozenset[Line] | None = None  # None takes each method that the call names to run whole


def has_run(lines: frozenset[Line], holder: Path | None, site: Site) -> bool:
    return any((holder, site.file, number) in lines for number in site.lines)


@dataclass
class Coverage:
    lines: set[Line] = field(default_factory=set)  # of the runs whose changes have been looked at
    running: set[Line] = field(default_factory=set)
    # For each function, the held tensors that each local variable has been or has contained.
    variables: dict[FunctionType, dict[str, set[Path]]] = field(default_factory=dict)

    def note(self, frame: FrameType, path_of: Callable[[object], Path | None]) -> None:
        """Before a line of the user's code. `path_of` knows held objects, and views of tensors."""
        code, values = frame.f_code, frame.f_locals
        holder = path_of(values.get(code.co_varnames[0])) if code.co_argcount else None
        self.running.update((each, code.co_filename, frame.f_lineno) for each in (None, holder))
        for name, value in values.items():
            for path in filter(None, map(path_of, _held_directly(value))):
                held = path if isinstance(value, torch.Tensor) else (*path, IN)
                key = code, code.co_filename  # equal code in two files is one code object to a dict
                function = _FUNCTIONS.setdefault(key, _function(code, frame.f_globals))
                self.variables.setdefault(function, {}).setdefault(name, set()).add(held)

    def add(self, other: Coverage) -> None:
        self.lines |= other.lines
        for function, variables in other.variables.items():
            for name, paths in variables.items():
                self.variables.setdefault(function, {}).setdefault(name, set()).update(paths)

    def handed(self) -> Iterator[Path]:
        """As a mask is, by a layer that is given it and has `if flip: mask.neg_()`."""
        lines = frozenset(self.lines)
        for function, variables in self.variables.items():
            if not syntax_of(function):
                continue  # a comprehension or a lambda is read with the function around it
            body = Body(function, variables, depth=0)
            found: list[Change | Escape] = [
                *on_tensors(changes_in(body)),
                *tensors_given_away(body),
            ]
            unrun = [e.path for e in found if not all(has_run(lines, None, s) for s in e.sites)]
            for path in map(bare, set().union(*variables.values())):
                if any(each[: len(path)] == path and each[-1] != "grad" for each in unrun):
                    yield path


def _held_directly(value: Any) -> Iterator[object]:
    if type(value) in (list, tuple, dict):
        items = list(value.values() if type(value) is dict else value)[:_MOST_ITEMS]
        yield from (item for item in items if isinstance(item, torch.Tensor))
    elif isinstance(value, torch.Tensor):
        yield value


_FUNCTIONS: dict[tuple[CodeType, str], FunctionType] = {}


def _function(code: CodeType, scope: dict[str, Any]) -> FunctionType:
    return FunctionType(code, scope, closure=tuple(CellType() for _ in code.co_freevars))
