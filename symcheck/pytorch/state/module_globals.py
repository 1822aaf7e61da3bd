"""The globals that the methods of a class change."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from functools import cache
from types import FunctionType, ModuleType

from .aliases import Body, Path
from .changes import changes_in
from .methods import builders_of, own_methods_of, reached_by, syntax_of


def changing_globals(kinds: set[type], entry: str) -> Iterator[str]:
    """Those that a call may read, and that a method changes after construction."""
    changed = {
        name
        for kind in kinds
        for method, function in own_methods_of(kind)
        if method not in builders_of(kind)
        for name in _changed_by(function)
    }
    for function in reached_by(frozenset(kinds), entry) if changed else ():
        yield from sorted(changed & _globals_in(function, "LOAD_GLOBAL"))


@cache
def _changed_by(function: FunctionType) -> frozenset[str]:
    """By an assignment, or in place, as by `CONFIG["weight"] -= 0.1`."""
    values = {name: function.__globals__.get(name) for name in _globals_in(function, "LOAD_GLOBAL")}
    roots: dict[str, set[Path]] = {
        name: {(name,)}
        for name, value in values.items()
        if not (value is None or callable(value) or isinstance(value, ModuleType))
    }
    changes = changes_in(Body(function, roots, depth=1)) if roots and syntax_of(function) else ()
    return _globals_in(function, "STORE_GLOBAL") | {change.path[0] for change in changes}


@cache
def _globals_in(function: FunctionType, use: str) -> frozenset[str]:
    return frozenset(each.argval for each in dis.get_instructions(function) if each.opname == use)
