"""State that an instance keeps in variables: globals, and those of its closures."""

from __future__ import annotations

import dis
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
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
        yield from sorted(changed & _variables_in(function, "LOAD_GLOBAL"))


def changes_its_closure(function: FunctionType, held: Container[int]) -> bool:
    """As a schedule with `nonlocal step` does. What the instance holds itself is seen there."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    values = {}
    for name, cell in cells.items():
        with suppress(ValueError):  # an empty cell
            values.update({} if id(cell.cell_contents) in held else {name: cell.cell_contents})
    assigned = cells.keys() & _variables_in(function, "STORE_DEREF")
    return bool(assigned or _changed_in_place(function, values))


@cache
def _changed_by(function: FunctionType) -> frozenset[str]:
    values = {
        name: function.__globals__.get(name) for name in _variables_in(function, "LOAD_GLOBAL")
    }
    return _variables_in(function, "STORE_GLOBAL") | _changed_in_place(function, values)


def _changed_in_place(function: FunctionType, values: Mapping[str, object]) -> set[str]:
    """Those of these variables, as `CONFIG` is by `CONFIG["weight"] -= 0.1`."""
    roots: dict[str, set[Path]] = {
        name: {(name,)}
        for name, value in values.items()
        if not (value is None or callable(value) or isinstance(value, ModuleType))
    }
    changes = changes_in(Body(function, roots, depth=1)) if roots and syntax_of(function) else ()
    return {change.path[0] for change in changes}


@cache
def _variables_in(function: FunctionType, use: str) -> frozenset[str]:
    return frozenset(each.argval for each in dis.get_instructions(function) if each.opname == use)
