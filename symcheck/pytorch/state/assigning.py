"""What a statement or a call assigns, and to what, whichever way it is written."""

from __future__ import annotations

import ast
from collections.abc import Iterator

_OF_PAIRS = {"items", "named_buffers", "named_children", "named_modules"}
_SOME_KEY = ast.Name("")  # a variable of which nothing is known
SETTERS = {"setattr", "__setattr__", "__setitem__", "register_buffer", "register_parameter"}


def assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _unpacked(target, value)
        case ast.AnnAssign(target, value=ast.expr() as value) | ast.NamedExpr(target, value):
            yield target, value
        case ast.AugAssign(ast.Name() as target, op, value):
            yield target, ast.BinOp(ast.Constant(0), op, value)
        case ast.For(target, source) | ast.comprehension(target, source):
            yield from _items(target, source)
        case ast.withitem(source, ast.expr() as target):
            yield from _unpacked(target, _part_of(source))
        case ast.Match(source, cases):
            patterns = (part for each in cases for part in ast.walk(each.pattern))
            names = (getattr(each, "name", getattr(each, "rest", None)) for each in patterns)
            yield from ((ast.Name(name), _part_of(source)) for name in names if name)


def setting_by(call: ast.Call) -> tuple[ast.expr, ast.expr | None] | None:
    """The place that a call such as `setattr` sets, and the value if it is written out."""
    if (name := name_of(call)) not in SETTERS:
        return None
    named = {each.arg: each.value for each in call.keywords}
    is_unbound = len(call.args) == 3 and not name.startswith("register")
    receiver = getattr(call.func, "value", ast.Constant(None))
    holder, *rest = call.args if is_unbound else [receiver, *call.args]
    key = rest[0] if rest else named.get("name", _SOME_KEY)
    value = rest[1] if len(rest) > 1 else named.get("tensor", named.get("param"))
    return ast.Subscript(holder, key), value


def _part_of(source: ast.expr) -> ast.expr:
    """Like `source.to()`, what `as` binds may be the source or another object made from it."""
    return ast.Call(ast.Attribute(source, "to"), [], [])


def name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def each_item(source: ast.expr) -> ast.expr:
    """What a loop takes from it, written as `source[...]`."""
    return ast.Subscript(source, ast.Constant(...))


def _some_item(source: ast.expr) -> ast.expr:
    return ast.Subscript(source, _SOME_KEY)


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, value
        return
    written = value.elts if isinstance(value, ast.Tuple | ast.List) else []
    if _pair_up(target.elts, written):
        for pair in zip(target.elts, written):
            yield from _unpacked(*pair)
        return
    for part in target.elts:
        if isinstance(part, ast.Starred):
            yield part.value, ast.List([_some_item(value)])
        else:
            yield from _unpacked(part, _some_item(value))


def _pair_up(first: list[ast.expr], second: list[ast.expr]) -> bool:
    is_spread = any(isinstance(each, ast.Starred) for each in (*first, *second))
    return len(first) == len(second) and not is_spread


def _items(target: ast.expr, source: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    match target, source:
        case ast.Tuple(parts), ast.Call(ast.Name(id="zip"), sources) if _pair_up(parts, sources):
            for pair in zip(parts, sources):
                yield from _items(*pair)
        case ast.Tuple([count, part]), ast.Call(ast.Name(id="enumerate"), [inner, *_]):
            yield count, _some_item(ast.Call(ast.Name("range"), [], []))
            yield from _items(part, inner)
        case ast.Tuple([key, part]), ast.Call(ast.Attribute(attr=name)) if name in _OF_PAIRS:
            yield from _unpacked(key, _some_item(each_item(source)))
            yield from _unpacked(part, each_item(each_item(source)))
        case _:
            yield from _unpacked(target, each_item(source))
