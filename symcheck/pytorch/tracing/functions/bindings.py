"""Finds the globals that hold certain objects, such as `sqrt` after `from math import sqrt`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from types import ModuleType
from typing import Any


def bindings_of(
    ids: Iterable[int], modules: Iterable[ModuleType]
) -> list[tuple[dict[str, Any], str, Any]]:
    """The namespace, name and value of each."""
    wanted = frozenset(ids)
    known, found = _known(wanted), []
    for names in map(vars, modules):
        if (key := (id(names), len(names))) not in known:
            known[key] = names, [name for name, value in names.items() if id(value) in wanted]
        for name in known[key][1]:
            found += [(names, name, names[name])] if id(names.get(name)) in wanted else []
    return found


@cache
def _known(_ids: frozenset[int]) -> dict[tuple[int, int], tuple[object, list[str]]]:
    """A module is searched again only when it has gained a name. Each traced run asks, and MONAI
    brings two thousand. A call that binds an old name anew is impure, and has no model anyway."""
    return {}
