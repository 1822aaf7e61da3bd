"""Reading claims, their hypotheses and their hints."""

from __future__ import annotations

import ast
from functools import partial
from typing import Literal, NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import nature, sizes, types
from symcheck.language.ops.builder import NOTHING, Region, Typed
from symcheck.language.ops.inference import Signature
from symcheck.language.reader.grammar import (
    calls,
    definitions,
    expressions,
    statements,
    type_syntax,
)
from symcheck.language.reader.names.meanings import Builtin, ClaimDef
from symcheck.language.reader.names.scope import Frame, Scope, in_new_frame
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.syntax.source import identifier
from symcheck.language.walk import hypotheses


class Checked(NamedTuple):
    claim: core.Claim
    signature: Signature  # with the sizes that only the body names
    frame: Frame


def read(declaration: ClaimDef) -> Checked:
    return declaration.once("claim", lambda: in_new_frame(partial(_read, declaration)))


def parameters(scope: Scope, signature: Signature) -> None:
    """Brings a claim's sizes and parameters into `scope`."""
    scope.sizes = {name: sizes.size(name) for name in signature.sizes}
    for name, type in signature.params.items():
        size = scope.sizes.get(name)
        variable = scope.b.variable(name, types.NAT if size else type, size)
        scope.variables[name] = variable.being(nature.PARAMETER)


def assume(scope: Scope, node: ast.Call) -> None:
    if scope.hypotheses is None:
        raise Misuse("`assume` belongs in a claim's own body")
    if scope.in_loop:
        raise Misuse("`assume` cannot stand in a loop; write `assume(all(... for ...))` before it")
    if not node.args and not node.keywords:
        raise Misuse("`assume` needs a condition")
    for arg in node.args:
        if isinstance(arg, ast.Constant) and isinstance(arg.value, str):
            raise scope.error(arg, "name a hypothesis by a keyword, as in `assume(h=x > 0)`")
        _hypothesis(scope, " ".join(scope.source.text(arg).split()), arg)
    for keyword in node.keywords:
        if keyword.arg is None:
            raise scope.error(keyword, "`**` in a call is not part of the spec language")
        if keyword.arg in scope.hypotheses:
            raise scope.error(keyword, f"there are two hypotheses named `{keyword.arg}`")
        scope.hypotheses.add(keyword.arg)
        _hypothesis(scope, keyword.arg, keyword.value)


def use(scope: Scope, node: ast.Call, declaration: ClaimDef) -> None:
    """A call of a theorem."""
    if scope.hypotheses is None or scope.in_loop:
        raise Misuse("a theorem is called only in a claim's own body, outside its loops")
    theorem, signature, frame = read(declaration)
    if theorem.kind != "theorem":
        raise Misuse(f"`{theorem.name}` is declared false, so it cannot be a hint")
    with Region(scope.b) as region:
        given = definitions.arranged(scope, declaration, *calls.arguments(scope, node))
        instance = calls.instance_for(
            scope, node, signature, given, lambda name: scope.fixed_size(name) or sizes.ZERO
        )
        values = {name: (size or sizes.ZERO).expr() for name, size in instance.sizes.items()}
        for name in signature.sizes:
            if name in signature.params:
                scope.b.require_natural(instance.sizes[name] or sizes.ZERO, "a size is {}")
        values |= {
            name: arg.expr for name, arg in zip(signature.params, instance.args, strict=True)
        }
    if frame.quantifies:
        # Its quantifiers name its own type variables, which must then be this claim's.
        for variable, key in frame.keys.items():
            types.lower(variable, scope.frame.keys)
            if instance.types.get(variable) != variable or scope.frame.keys[variable] != key:
                return
    args = core.TupleOf(tuple(values[name] for name in theorem.variables))
    closed = region.close(Typed(args, types.NONE))
    scope.b.emit(core.Use(theorem, closed.expr, scope.source.place(node)))


def _hypothesis(scope: Scope, name: str, node: ast.expr) -> None:
    condition = expressions.stated(scope, node)
    scope.b.emit(core.Assume(name, condition.expr, scope.source.place(node)))


def _read(declaration: ClaimDef, frame: Frame) -> Checked:
    node, scope = declaration.node, Scope.opened(declaration.home, frame)
    if declaration.clash:
        raise Misuse(declaration.clash)
    kind, needs, exact = _decorator(scope, node)
    signature = type_syntax.signature(scope, node)
    if signature.result not in (None, types.NONE):
        raise scope.error(node.returns or node, "a claim returns nothing; it asserts")
    for default in signatures.defaults(node).values():
        raise scope.error(default, "a claim holds for every value, so it takes no default")
    params = []
    for arg in signatures.parameters(node):
        with scope.blaming(arg):
            type = types.NAT if arg.arg in signature.sizes else signature.params[arg.arg]
            params.append(core.Param(arg.arg, types.lower_input(type, scope.frame.keys)))
    statements.declare_locals(scope, node)
    parameters(scope, signature)
    scope.parameters = set(signature.params)
    scope.hypotheses = set()

    def leave(statement: ast.Return | None) -> Typed:
        match statement:
            case None | ast.Return(value=None | ast.Constant(value=None)):
                return NOTHING
        raise Misuse("a claim returns nothing; did you mean `assert`?")

    with Region(scope.b) as region:
        result = statements.block(scope, node.body, leave)
    statements.check_reached(scope, node)
    if not scope.frame.asserts:
        raise Misuse(f"`{node.name}` has no `assert`, so it claims nothing")
    claim = core.Claim(
        node.name,
        kind,
        tuple(scope.sizes),
        tuple(params),
        core.Block(tuple(region.steps), result.expr),
        tuple(needs),
        ast.get_docstring(node) or "",
        scope.source.whole(node),
        exact,
    )
    if needs:
        named = [hypothesis.name for hypothesis in hypotheses(claim)]
        for name, written in needs.items():
            if name not in named:
                advice = suggestion(name, named) or f"; it has {', '.join(named) or 'none'}"
                raise scope.error(written, f"`{node.name}` has no hypothesis `{name}`{advice}")
    node.body = []  # it is read only once, and is most of a large file's memory
    return Checked(claim, signature._replace(sizes=claim.sizes), scope.frame)


def _decorator(
    scope: Scope, node: ast.FunctionDef
) -> tuple[Literal["theorem", "refuted"], dict[str, ast.expr], bool]:
    """The kind of claim, the names in `needs`, and `exact`."""
    if len(node.decorator_list) > 1:
        raise scope.error(node.decorator_list[1], "a claim has one decorator")
    decorator = node.decorator_list[0]
    meaning = expressions.meaning(
        scope, decorator.func if isinstance(decorator, ast.Call) else decorator
    )
    if not isinstance(meaning, Builtin):
        raise scope.error(decorator, "this is not symcheck's `theorem` or `refuted`")
    kind: Literal["theorem", "refuted"] = "theorem" if meaning.name == "theorem" else "refuted"
    usage = '`@theorem(needs=["h"], exact=True)`'
    if kind == "refuted":
        usage = "`@refuted`, with no arguments"
    needs: dict[str, ast.expr] = {}
    exact = False
    for argument in (
        [*decorator.args, *decorator.keywords] if isinstance(decorator, ast.Call) else ()
    ):
        match argument:
            case ast.keyword("needs", ast.List(items) | ast.Tuple(items)) if kind == "theorem":
                for item in items:
                    if not isinstance(item, ast.Constant) or not isinstance(item.value, str):
                        raise scope.error(item, "`needs` lists hypotheses by name, in quotes")
                    needs[identifier(item.value)] = item
            case ast.keyword("exact", ast.Constant(bool(flag))) if kind == "theorem":
                exact = flag
            case _:
                raise scope.error(decorator, f"write this as in {usage}")
    return kind, needs, exact
