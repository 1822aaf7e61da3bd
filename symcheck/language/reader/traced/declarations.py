"""What a `@traced` declaration says, and the paths that name its parts, such as "batch.logits"."""

from __future__ import annotations

import ast
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import types
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.types import List, Tuple, Type


class Declared(NamedTuple):
    path: str
    keywords: tuple[tuple[str, object], ...]
    signature: Signature  # with the sizes that only the keywords name
    result: Type
    building: tuple[str, ...]  # the sizes in the keywords
    state: dict[str, str]  # each `state()` parameter, and the path of its attribute
    written: dict[str, ast.expr]  # the defaults, but for `state()` and `...`
    optional: frozenset[str]  # the parameters whose default is `state()` or `...`


def gives(declared: Declared, wrappers: core.Wrappers) -> Type:
    """The type of the value on one rank."""
    if not wrappers.readings:
        return declared.result
    return type_at(declared, wrappers.readings[-1].part.name)


def type_at(declared: Declared, path: str) -> Type:
    name, *keys = path.split(".")
    params = declared.signature.params
    if name not in params:
        advice = suggestion(name, params) or f"; it has {', '.join(params) or 'none'}"
        raise Misuse(f"`{declared.signature.name}` has no parameter `{name}`{advice}")
    type = params[name]
    for key in keys:
        parts = members(type) if isinstance(type, Tuple) else {}
        if isinstance(type, List) and key.isdecimal():
            parts = {key: type.item}
        if key not in parts:
            raise Misuse(f"{types.show(type)} has no part `{key}`{suggestion(key, parts)}")
        type = parts[key]
    return type


def part_of(type: Type, name: str) -> core.Part:
    """How to read a value of this type from what the code has made."""
    if type in (types.NONE, types.OBJECT):
        return core.Part("None" if type == types.NONE else "object", name)
    if isinstance(type, List):
        return core.Part("list", name, (part_of(type.item, joined(name, "*")),))
    if not isinstance(type, Tuple):
        return core.Part("leaf", name)
    parts = (part_of(item, joined(name, key)) for key, item in members(type).items())
    kind = "tuple" if not type.record else "dict" if type.record.is_dict else "record"
    return core.Part(kind, name, tuple(parts))  # type: ignore[arg-type]


def members(type: Tuple) -> dict[str, Type]:
    keys = type.record.fields if type.record else map(str, range(len(type.items)))
    return dict(zip(keys, type.items, strict=True))


def joined(name: str, key: object) -> str:
    return f"{name}.{key}" if name else str(key)
