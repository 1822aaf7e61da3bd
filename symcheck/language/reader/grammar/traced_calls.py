"""Reading a call of a definition that stands for PyTorch code."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.ops import types
from symcheck.language.ops.builder import Typed
from symcheck.language.ops.convert import convert
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import Tuple
from symcheck.language.reader.grammar import calls, expressions, traced_defs
from symcheck.language.reader.names.meanings import Def, Meaning, Unusable, Wrapped
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.traced import declarations, leaves
from symcheck.language.reader.traced.passing import Passing

_LEFT_OUT = Unusable("")


def call(
    scope: Scope,
    node: ast.expr,
    callee: Def | Wrapped,
    args: Sequence[Meaning],
    keywords: calls.Keywords,
) -> Typed:
    function, around = (callee, core.Wrappers()) if isinstance(callee, Def) else callee
    declared = traced_defs.read(function)
    given, defaulted = _arranged(scope, function, declared, args, keywords)
    params = {name: declared.signature.params[name] for name in given}
    for name in params.keys() - declared.state.keys():
        params[name] = leaves.on_ranks(params[name], around.ranks, is_argument=True)
    signature = declared.signature._replace(params=params)
    gives = declarations.gives(declared, around)
    left_out = [declared.signature.params[name] for name in declared.state if name not in given]
    needed = signature._replace(result=Tuple((declared.result, gives, *left_out))).shaping()
    needed |= set(declared.building)
    shapes = [pair for name in given for pair in leaves.shapes(params[name], given[name])]

    def fallback(name: str) -> Poly | None:
        return leaves.solution(name, shapes) or scope.size(name) if name in needed else None

    instance = calls.instance_for(scope, node, signature, list(given.values()), fallback)
    defaults = {n: traced_defs.written_default(function, d) for n, d in declared.written.items()}
    passing = Passing(scope.b, function, declared, around, instance, defaults, defaulted)
    values = dict(zip(given, instance.args, strict=True))
    result = instance.of(leaves.on_ranks(gives, around.ranks, is_argument=False))
    expr = passing.call(values, given)
    if around.asks:
        return Typed(expr, types.BOOL)
    what = f"the result of `{function.name}`"
    return convert(scope.b, Typed(expr, leaves.unchecked(result)), result, what)


def _arranged(
    scope: Scope,
    function: Def,
    declared: declarations.Declared,
    args: Sequence[Meaning],
    keywords: calls.Keywords,
) -> tuple[dict[str, Meaning], set[str]]:
    """The arguments that are passed, and which of them are written defaults."""
    defaulted = set()

    def default(name: str) -> Meaning | None:
        if name not in declared.written:
            return _LEFT_OUT if name in declared.optional else None
        defaulted.add(name)
        return expressions.default(scope, function.home, declared.written, name)

    layout = signatures.layout(function.node)
    meanings = signatures.arrange(function.name, layout, args, keywords, default)
    pairs = zip(layout.names, meanings, strict=True)
    return {name: meaning for name, meaning in pairs if meaning is not _LEFT_OUT}, defaulted
