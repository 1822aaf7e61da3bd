"""What a function takes, and how the arguments of a call are matched to that."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from symcheck.language.errors import Misuse, count, suggestion

Argument = TypeVar("Argument")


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
    args: Sequence[Argument],
    keywords: Mapping[str, Argument],
    default: Callable[[str], Argument | None],
) -> list[Argument]:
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
