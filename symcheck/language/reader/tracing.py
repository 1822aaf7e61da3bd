"""Definitions that stand for PyTorch code. Nothing here imports or runs that code."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Value
from symcheck.language.ops.convert import convert
from symcheck.language.ops.types import Tensor, Tuple, Type
from symcheck.language.reader import calls, definitions, expressions
from symcheck.language.reader.scope import Frame, Scope
from symcheck.language.reader.things import Def, Gradient, Thing


class Target(NamedTuple):
    path: str
    keywords: tuple[tuple[str, object], ...]


def target(function: Def) -> Target:
    return function.once("target", lambda: _read(function))


def call(
    scope: Scope,
    node: ast.expr,
    callee: Def | Gradient,
    args: Sequence[Thing],
    keywords: calls.Keywords,
) -> Value:
    function, gradient = (callee, None) if isinstance(callee, Def) else callee
    path, options = target(function)
    declared = definitions.signature(function)
    given = definitions.arranged(scope, function, args, keywords)
    instance = calls.instance_for(scope, node, declared, given)
    fixed = {name: size for name, size in instance.sizes.items() if size is not None}
    own = {name: sizes.size(name) for name in fixed}

    def lowered(type: Type) -> core.Type:
        return types.lower_input(types.substitute(type, own, {}), {})

    assert declared.result is not None
    expr = core.Traced(
        function.name,
        path,
        options,
        tuple(fixed),
        tuple(core.Param(name, lowered(type)) for name, type in declared.params.items()),
        lowered(declared.result),
        gradient,
        (*[size.expr() for size in fixed.values()], *[arg.expr for arg in instance.args]),
        function.home.source.whole(function.node),
    )
    result = instance.of(declared.result if gradient is None else declared.params[gradient])
    what = f"the result of `{function.name}`"
    return convert(scope.b, Value(expr, _unchecked(result)), result, what)


def _read(function: Def) -> Target:
    scope, node = Scope(Frame(), function.home), function.node
    match node.decorator_list[0]:
        case ast.Call(args=[ast.Constant(value=str(path))], keywords=keywords) if _is_path(path):
            pass
        case decorator:
            raise scope.error(decorator, 'write this as in `@traced("module:name")`')
    for statement in node.body:
        is_blank = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if not is_blank and not isinstance(statement, ast.Pass):
            raise scope.error(statement, "the body of a traced function is `...`")
    declared = definitions.signature(function)
    if declared.result is None:
        raise Misuse("a traced function needs a result type")
    results = declared.result.items if isinstance(declared.result, Tuple) else [declared.result]
    for type in [*declared.params.values(), *results]:
        if not types.is_number(type.item if isinstance(type, Tensor) else type):
            raise Misuse(f"a traced function works on numbers and tensors, not {types.show(type)}")
    for name in sorted(declared.shaping() - set(declared.sizes)):
        raise Misuse(f"no parameter of `{function.name}` fixes the size `{name}`")
    options = {}
    for keyword in keywords:
        if keyword.arg is None or keyword.arg in options:
            raise scope.error(keyword, "give each keyword once, by name")
        options[keyword.arg] = _option(scope, keyword.value)
    return Target(path, tuple(options.items()))


def _is_path(text: str) -> bool:
    return re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", text) is not None


def _option(scope: Scope, node: ast.expr) -> object:
    """A keyword's value, as Python would hold it."""
    if isinstance(node, ast.Constant) and not isinstance(node.value, int | float):
        return node.value
    if isinstance(node, ast.Tuple | ast.List):
        items = [_option(scope, item) for item in node.elts]
        return tuple(items) if isinstance(node, ast.Tuple) else items
    value = expressions.value(scope, node)
    written = [value] if value.parts is None else value.parts
    numbers = [part.expr.value for part in written if isinstance(part.expr, core.Const)]
    if len(numbers) < len(written) or any(not -1e300 < number < 1e300 for number in numbers):
        raise scope.error(node, "a keyword of `@traced` must be a literal or a plain constant")
    plain = [float(number) if isinstance(number, Fraction) else number for number in numbers]
    return (
        plain[0]
        if value.parts is None
        else tuple(plain)
        if isinstance(value.type, Tuple)
        else plain
    )


def _unchecked(type: Type) -> Type:
    """What the code is known to return: its integers may be any."""
    if isinstance(type, Tensor):
        return Tensor(_unchecked(type.item), type.shape)
    if isinstance(type, Tuple):
        return Tuple(tuple(map(_unchecked, type.items)), type.record)
    return types.INT if types.is_integer(type) and type != types.BOOL else type
