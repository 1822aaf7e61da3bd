"""`grad`, `after`, `initial` and the other calls that take a traced definition and give one."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection
from functools import partial

from symcheck.language import core
from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import types
from symcheck.language.ops.types import List, Tensor, Tuple, Type
from symcheck.language.reader.grammar import expressions, traced_defs
from symcheck.language.reader.names.meanings import Def, Meaning, Wrapped
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax.source import identifier
from symcheck.language.reader.traced import declarations

MOST_RANKS = 16
_AUTOCASTS = ("float16", "bfloat16")
_DEVICES = ("cpu", "cuda")


def _opened(
    scope: Scope, node: ast.Call, usage: str, count: int, keywords: Collection[str] = ()
) -> Wrapped:
    """The definition that is being wrapped."""
    if len(node.args) != count or any(keyword.arg not in keywords for keyword in node.keywords):
        raise Misuse(f"write this as in `{usage}`")
    inner = expressions.meaning(scope, node.args[0])
    if isinstance(inner, Def) and inner.decorator == "traced":
        return Wrapped(inner, core.Wrappers())
    if not isinstance(inner, Wrapped):
        name = usage.partition("(")[0]
        raise scope.error(
            node.args[0], f"`{name}` takes a function that is declared with `@traced`"
        )
    if inner.wrappers.asks:
        raise scope.error(node.args[0], f"`{inner.wrappers.asks}` goes around the other forms")
    return inner


def _named(
    scope: Scope, node: ast.expr, declared: declarations.Declared, usage: str
) -> tuple[str, Type]:
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
        raise scope.error(node, f"name the parameter in quotes, as in `{usage}`")
    with scope.blaming(node):
        return identifier(node.value), declarations.type_at(declared, identifier(node.value))


def _reading(inner: Wrapped, reading: core.Reading) -> Wrapped:
    readings = (*inner.wrappers.readings, reading)
    return Wrapped(inner.function, inner.wrappers._replace(readings=readings))


def _is_real(type: Type) -> bool:
    return (type.item if isinstance(type, Tensor) else type) == types.REAL


def _grad(scope: Scope, node: ast.Call) -> Wrapped:
    usage = 'grad(f, "parameter")'
    inner = _opened(scope, node, usage, 2, ["output", "along"])
    declared = traced_defs.read(inner.function)
    name, type = _named(scope, node.args[1], declared, usage)
    if isinstance(type, List | Tuple):
        advice = f'name a part, as in "{name}.{next(iter(_keys(type)), 0)}"'
        raise scope.error(node.args[1], f"`{name}` is {types.show(type)}; {advice}")
    if not _is_real(type):
        raise scope.error(node.args[1], f"`{name}` is {types.show(type)}, which has no gradient")
    if getattr(type, "pin", "") == "number" and name not in declared.state:
        raise scope.error(node.args[1], f"`{name}` is a Python float, which has no gradient")
    result, way = declarations.gives(declared, inner.wrappers), []
    for keyword in (each for each in node.keywords if each.arg == "output"):
        written = _written(scope, keyword.value)
        for key in str(written).split("."):
            keys = _keys(result)
            if isinstance(written, int) and -len(keys) <= written < 0 and keys[0] == "0":
                key = keys[written]
            if key not in keys or not isinstance(result, Tuple):
                message = f"{types.show(result)} has no output `{key}`{suggestion(key, keys)}"
                raise scope.error(keyword.value, message)
            way.append(keys.index(key))
            result = result.items[way[-1]]
    if not _is_real(result):
        advice = "; pick one with `output=`" if isinstance(result, Tuple) else ""
        what = f"a function that returns one Real or a tensor of them, not {types.show(result)}"
        raise scope.error(node.args[0], f"`grad` takes {what}{advice}")
    along = ""
    for keyword in (each for each in node.keywords if each.arg == "along"):
        along, weights = _named(scope, keyword.value, declared, 'along="parameter"')
        is_own = along in declared.signature.params and along not in (name, *declared.optional)
        if not is_own or not isinstance(weights, Tensor) or weights != result:
            what = f"another parameter with no default, of the type {types.show(result)}"
            raise scope.error(keyword.value, f"`along` names {what}")
    return _reading(inner, core.Reading("grad", core.Part("leaf", name), tuple(way), along))


def _keys(type: Type) -> list[str]:
    return list(declarations.members(type)) if isinstance(type, Tuple) else []


def _written(scope: Scope, node: ast.expr) -> object:
    """A string or `None`, or a number that is known before any run."""
    if isinstance(node, ast.Constant):
        return node.value
    value = expressions.value(scope, node).expr
    if not isinstance(value, core.Const):
        raise scope.error(node, "this must be a literal or a plain constant")
    return value.value


def _after(scope: Scope, node: ast.Call) -> Wrapped:
    usage = 'after(f, "parameter")'
    inner = _opened(scope, node, usage, 2)
    name, type = _named(scope, node.args[1], traced_defs.read(inner.function), usage)
    return _reading(inner, core.Reading("after", declarations.part_of(type, name)))


def _flag(name: str, scope: Scope, node: ast.Call) -> Wrapped:
    function, wrappers = _opened(scope, node, f"{name}(f)", 1)
    return Wrapped(function, wrappers._replace(**{name: True}))  # type: ignore[arg-type]


def _asking(name: str, scope: Scope, node: ast.Call) -> Wrapped:
    function, wrappers = _opened(scope, node, f"{name}(f)", 1)
    if wrappers.floating or wrappers.ranks:
        raise Misuse(f"`{name}` asks about an exact call in one process")
    return Wrapped(function, wrappers._replace(asks=name))  # type: ignore[arg-type]


def _on_ranks(scope: Scope, node: ast.Call) -> Wrapped:
    function, wrappers = _opened(scope, node, "on_ranks(f, 2)", 2, ["setup"])
    count = _written(scope, node.args[1])
    if type(count) is not int or not 1 <= count <= MOST_RANKS:
        raise scope.error(node.args[1], f"the number of ranks is from 1 to {MOST_RANKS}")
    if wrappers.ranks:
        raise Misuse("this function already runs on ranks")
    setup = _setup(scope, node.keywords[0].value) if node.keywords else None
    return Wrapped(function, wrappers._replace(ranks=count, setup=setup))


def _setup(scope: Scope, node: ast.expr) -> core.Setup:
    function = expressions.meaning(scope, node)
    if isinstance(function, Def) and function.decorator == "traced":
        declared = traced_defs.read(function)
        if not declared.signature.params and not declared.building:
            return core.Setup(declared.path, declared.keywords)
    raise scope.error(node, "`setup` is a `@traced` function with no parameters and no sizes")


def _floating(scope: Scope, node: ast.Call) -> Wrapped:
    options = {"autocast": (None, *_AUTOCASTS), "device": _DEVICES}
    usage = 'floating(f, autocast="bfloat16", device="cuda")'
    function, wrappers = _opened(scope, node, usage, 1, options)
    chosen = {}
    for keyword in node.keywords:
        name = keyword.arg or ""
        chosen[name] = _written(scope, keyword.value)
        if chosen[name] not in options[name]:
            allowed = " or ".join(f'"{each}"' for each in options[name] if each)
            raise scope.error(keyword.value, f"`{name}` is {allowed}")
    floating = (wrappers.floating or core.Floating())._replace(**chosen)  # type: ignore[arg-type]
    return Wrapped(function, wrappers._replace(floating=floating))


def _state(_scope: Scope, _node: ast.Call) -> Meaning:
    raise Misuse("`state()` is the default of a parameter of a traced function")


READERS: dict[str, Callable[[Scope, ast.Call], Meaning]] = {
    "grad": _grad,
    "after": _after,
    "on_ranks": _on_ranks,
    "floating": _floating,
    "state": _state,
    **{name: partial(_flag, name) for name in ("initial", "evaluating", "seeded")},
    **{name: partial(_asking, name) for name in ("defined", "accepts")},
}
