"""Calls whose arguments are not evaluated first: `implies`, the quantifiers and the wrappers."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Literal

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, scalars, types
from symcheck.language.ops.builder import Region, Typed, literal
from symcheck.language.ops.nature import PLAIN
from symcheck.language.ops.types import BOOL, Type
from symcheck.language.reader.grammar import calls, expressions, type_syntax, wrappers
from symcheck.language.reader.names.meanings import Closure, Meaning
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import signatures

Kind = Literal["exists", "forall"]


def _two(node: ast.Call, usage: str) -> list[ast.expr]:
    if len(node.args) != 2 or node.keywords:
        raise Misuse(f"write this as in `{usage}`")
    return node.args


def _implies(scope: Scope, node: ast.Call) -> Typed:
    premise, conclusion = (expressions.condition(scope, n) for n in _two(node, "implies(a, b)"))
    return scalars.connect("or", [scalars.negate(premise), conclusion]).being(PLAIN)


def _quantifier(kind: Kind, scope: Scope, node: ast.Call) -> Typed:
    domain, body = _two(node, f"{kind}(Real, lambda x: ...)")
    type = type_syntax.read(scope, domain)
    predicate = expressions.meaning(scope, body)
    if isinstance(predicate, Typed):
        predicate = scope.b.share(predicate)
    hints = [""]
    if isinstance(predicate, Closure):
        names = signatures.layout(predicate.node).names
        hints = [name for name in names if name not in predicate.defaults] or hints

    def holds(chosen: list[Typed]) -> Typed:
        if len(chosen) == len(hints):
            result = calls.apply(scope, node, predicate, chosen, {})
            return scalars.truth(calls.as_value(scope, result, None, node))
        return _over(kind, scope, node, type, hints[len(chosen)], lambda x: holds([*chosen, x]))

    return holds([]).being(PLAIN)


def _over(
    kind: Kind, scope: Scope, node: ast.Call, type: Type, hint: str, body: Callable[[Typed], Typed]
) -> Typed:
    b = scope.b
    with Region(b) as region:
        name = b.fresh(hint)
        condition = region.close(body(b.variable(name, type).being(PLAIN.item()))).expr
    place = scope.source.place(node)
    if type == BOOL or isinstance(type, types.Fin):
        flags = lists.list_of(b, [literal(False), literal(True)]).expr
        values = core.Range(type.size.expr()) if isinstance(type, types.Fin) else flags
        each = core.Comprehension((core.For(name, values),), condition)
        return Typed(core.Reduce("any" if kind == "exists" else "all", each, place), BOOL)
    if any(isinstance(part, types.Float) for part in types.parts(type)):
        raise Misuse(f"`{kind}` cannot range over a float type; make it a parameter of the claim")
    scope.frame.quantifies |= types.holds(type, types.Abstract)
    lowered = types.lower_input(type, scope.frame.keys)
    return Typed(core.Quantifier(kind, name, lowered, condition, place), BOOL)


READERS: dict[str, Callable[[Scope, ast.Call], Meaning]] = {
    "implies": _implies,
    "exists": partial(_quantifier, "exists"),
    "forall": partial(_quantifier, "forall"),
    **wrappers.READERS,
}
