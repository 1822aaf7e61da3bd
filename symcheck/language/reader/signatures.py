"""What a function takes, and how the arguments of a call are matched to that."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from symcheck.language.errors import Misuse, count, suggestion
from symcheck.language.ops import types
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.types import Type
from symcheck.language.reader import type_syntax
from symcheck.language.reader.scope import Scope
from symcheck.language.reader.things import Size, Thing


class Layout(NamedTuple):
    """The names of the parameters. Those from `first_named` to `positional` go either way."""

    names: tuple[str, ...]
    positional: int
    first_named: int = 0


def parameters(node: ast.Lambda | ast.FunctionDef) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]


def layout(node: ast.Lambda | ast.FunctionDef) -> Layout:
    args = node.args
    if args.vararg or args.kwarg:
        raise Misuse("`*args` and `**kwargs` are not part of the spec language")
    names = tuple(arg.arg for arg in parameters(node))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise Misuse(f"there are two parameters named `{twice}`")
    return Layout(names, len(names) - len(args.kwonlyargs), len(args.posonlyargs))


def defaults(node: ast.Lambda | ast.FunctionDef) -> dict[str, ast.expr]:
    args = node.args
    last = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
    named = zip(args.kwonlyargs, args.kw_defaults, strict=True)
    return {arg.arg: default for arg, default in [*last, *named] if default is not None}


def arrange(
    name: str,
    layout: Layout,
    args: Sequence[Thing],
    keywords: Mapping[str, Thing],
    default: Callable[[str], Thing | None],
) -> list[Thing]:
    """One argument for each parameter."""
    if len(args) > layout.positional:
        raise Misuse(f"`{name}` takes {count(layout.positional, 'argument')}, not {len(args)}")
    given = dict(zip(layout.names, args, strict=False))
    for keyword, arg in keywords.items():
        if keyword not in layout.names[layout.first_named :]:
            advice = suggestion(keyword, layout.names[layout.first_named :])
            raise Misuse(f"`{name}` takes no argument named `{keyword}`{advice}")
        if keyword in given:
            raise Misuse(f"`{name}` is given `{keyword}` twice")
        given[keyword] = arg
    result = []
    for parameter in layout.names:
        found = given[parameter] if parameter in given else default(parameter)
        if found is None:
            raise Misuse(f"`{name}` needs the argument `{parameter}`")
        result.append(found)
    return result


def read(scope: Scope, node: ast.FunctionDef, receiver: Type | None = None) -> Signature:
    """Reads the annotations in an open scope. `receiver` is the type of a method's `self`."""
    layout(node)
    if getattr(node, "type_params", None):
        raise Misuse('declare a type variable as `T = TypeVar("T")`')
    params: dict[str, Type] = {}
    for arg in parameters(node):
        if arg.annotation is not None:
            type = type_syntax.declared(scope, arg.annotation)
        elif receiver is not None and not params:
            type = receiver
        else:
            raise scope.error(
                arg, f"the parameter `{arg.arg}` needs a type, as in `{arg.arg}: Real`"
            )
        if type == types.NONE and not scope.is_traced:
            raise scope.error(arg, "`None` is not a type of values")
        if type in (types.INT, types.NAT) and isinstance(scope.home.names.get(arg.arg), Size):
            scope.size(arg.arg)
        params[arg.arg] = type
    taken = set(scope.sizes)
    scope.is_result = True
    result = None if node.returns is None else type_syntax.declared(scope, node.returns)
    scope.is_result = False
    for arg in parameters(node):
        if arg.arg in scope.sizes and params[arg.arg] not in (types.INT, types.NAT):
            message = f"`{arg.arg}` is a size here, so a parameter of that name must be int or Nat"
            raise scope.error(arg, message)
    sizes = tuple(name for name in scope.sizes if name in taken or name in params)
    return Signature(node.name, params, result, sizes, tuple(scope.types))
