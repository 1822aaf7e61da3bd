"""Keeps ranks from sharing globals, as real ones do not. A regression test holds a copy."""

import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import torch
import torch.distributed as dist

NOT_THE_USERS = {"torch", "symcheck", "sympy", "mpmath", "numpy", "z3", "pytest", "_pytest"}
CACHED = type(functools.cache(id))


@contextmanager
def apart() -> Iterator[None]:
    """Takes back what a rank leaves in modules, classes and caches, such as its number."""
    modules = tuple(each for each in sys.modules.items() if isinstance(each[1], ModuleType))
    spaces = [(space, dict(vars(space))) for space in namespaces(modules)]
    held = [
        getattr(x, "__func__", x) if type(x) in (staticmethod, classmethod) else x
        for _, names in spaces
        for name, x in names.items()
        if not name.startswith("__")
    ]
    containers = [(each, each.copy()) for each in held if type(each) in (dict, list, set)]
    caches = [each for each in held if type(each) is CACHED]
    for cache in caches:
        cache.cache_clear()
    try:
        yield
    finally:
        for space, names in spaces:
            put_back_names(space, names)
        for container, old in containers:
            put_back_items(container, old)
        for cache in caches:
            cache.cache_clear()


@functools.lru_cache(maxsize=1)
def namespaces(modules: tuple[tuple[str, Any], ...]) -> list[Any]:
    """The project's modules, the installed ones that know of torch, and their classes."""
    signs = {id(torch), id(dist), id(dist.get_rank)}
    found = []
    for name, module in modules:
        package = name.partition(".")[0]
        if package not in NOT_THE_USERS and package not in sys.stdlib_module_names:
            names = getattr(module, "__dict__", {})
            file = names.get("__file__")
            is_projects = isinstance(file, str) and "-packages" not in file
            knows_torch = not signs.isdisjoint(map(id, names.values()))
            if names is not globals() and (is_projects or knows_torch):
                classes = (x for x in names.values() if issubclass(type(x), type))
                found += [module, *(x for x in classes if x.__module__ == name)]
    return found


def put_back_names(space: Any, old: dict[str, Any]) -> None:
    for name, value in list(vars(space).items()):
        if name in old and old[name] is not value:
            setattr(space, name, old[name])
        elif name not in old and not name.startswith("__") and not isinstance(value, ModuleType):
            delattr(space, name)


def put_back_items(container: Any, old: Any) -> None:
    now, before = (each.values() if type(each) is dict else each for each in (container, old))
    if len(now) != len(before) or any(a is not b for a, b in zip(now, before)):
        container.clear()
        (container.extend if type(old) is list else container.update)(old)
