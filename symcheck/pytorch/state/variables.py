"""State that an instance keeps in variables: globals, and those of its closures."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType, SimpleNamespace

from ..standalone.isolation import CACHED
from ..target import is_users_object
from .aliases import Body, Site
from .changes import changes_in
from .escapes import Escape, escapes_in, escapes_of
from .foreign import FIXED
from .functions import captured_by, imported_in, syntax_of, variables_in
from .holdings import Held, holdings_of, is_array
from .lifetime import changes_of
from .paths import MEMBER, Path
from .stores import stores_in


def changing_globals(
    later: list[FunctionType],
    own: Container[object],
    is_traced: Callable[[FunctionType, Site], bool],
) -> Iterator[tuple[str, object]]:
    """The globals that one of the `later` functions may change, each with the object if that is
    changed in place. What a method sets in the instance's `own` classes is seen as an attribute."""
    for function in later:
        yield from ((name, None) for name in variables_in(function, "STORE_GLOBAL"))
        values = {name: function.__globals__.get(name) for name in variables_in(function)}
        values |= imported_in(function)
        if "." in function.__qualname__:
            values = {k: v for k, v in values.items() if not (isinstance(v, type) and v in own)}
        for name in _changed_in_place(function, values):
            yield name, values[name]
        for name in _given_away(function, values, later, is_traced):
            yield name, values[name]


def changes_its_closure(function: FunctionType, held: Container[int]) -> bool:
    """As a schedule with `nonlocal step` does. What the instance holds itself is seen there."""
    values = {name: each for name, each in captured_by(function).items() if id(each) not in held}
    assigned = variables_in(function, "STORE_DEREF").intersection(function.__code__.co_freevars)
    return bool(assigned or _changed_in_place(function, values))


class _Variables(Body):
    """A cached function stands for what it returns, which is the same object at each call."""

    def _follow(self, node: ast.AST) -> set[Path]:
        match node:
            case ast.Call(ast.Name(id=name)) if type(self.function.__globals__.get(name)) is CACHED:
                return set(self.aliases.get(name, ()))
        return super()._follow(node)


def _may_change(value: object) -> bool:
    if isinstance(value, ModuleType | type):
        return is_users_object(value)
    if type(value) is FunctionType:
        return bool(vars(value))  # as after `schedule.rate = 1.0`
    return type(value) is CACHED or not (isinstance(value, FIXED) or inspect.isroutine(value))


def _uses(function: FunctionType, values: Mapping[str, object]) -> tuple[set[Path], list[Escape]]:
    """What it changes and lets escape of these variables."""
    return _uses_of(function, frozenset(k for k, value in values.items() if _may_change(value)))


@cache
def _uses_of(function: FunctionType, names: frozenset[str]) -> tuple[set[Path], list[Escape]]:
    if not names or not syntax_of(function):
        return set(), []
    body = _Variables(function, {name: {(name,)} for name in names}, depth=1)
    escapes = [each for each in escapes_in(body) if each.reach != "named"]
    return {change.path for change in changes_in(body)}, escapes


def _changed_in_place(function: FunctionType, values: Mapping[str, object]) -> set[str]:
    """Those of these variables, as `CONFIG` is by `CONFIG["weight"] -= 0.1`."""
    paths = _uses(function, values)[0]
    return {
        name for name, *keys in paths if keys and not (is_array(values[name]) and MEMBER in keys)
    }


def _given_away(
    function: FunctionType,
    values: Mapping[str, object],
    later: list[FunctionType],
    is_traced: Callable[[FunctionType, Site], bool],
) -> Iterator[str]:
    for escape in _uses(function, values)[1]:
        name = escape.path[0]
        if is_traced(function, escape.sites[0]):
            continue
        holdings = holdings_of(SimpleNamespace(**{name: values[name]}), is_thorough=True)
        if type(values[name]) is CACHED or any(
            _is_exposed(escape, *each, later) for each in holdings.items()
        ):
            yield name


def _is_exposed(escape: Escape, path: Path, held: Held, later: list[FunctionType]) -> bool:
    """A call such as `SCHEDULE.step()` exposes it to the methods of the objects that hold it."""
    if is_array(held.value) and escape.covers(path, is_tensor=True):
        return True
    stores = stores_in(later) if escape.is_above(path) else ()
    own = (kind for _, kind in held.owners if is_users_object(kind))
    return any(each.may_set(path[-1], held.is_item) for each in stores) or any(
        changes_of(kind) or any(each.reach != "tensor" for each in escapes_of(kind)) for kind in own
    )
