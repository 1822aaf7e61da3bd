"""A claim or a definition as labelled lines of mathematics, made from its source."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from .mathml import element, expression, fenced, joined, name, operator, pieces, row, type_of


class Line(NamedTuple):
    word: str  # "for all", "if", "then", ...
    formulas: list[Markup]  # a page may break the line between them
    hypothesis: str = ""
    depth: int = 0


def of_claim(source: str, sizes: list[str]) -> list[Line]:
    try:
        claim = _function(source)
        variables = [row(joined(map(name, sizes)), operator("∈"), name("Nat"))] if sizes else []
        variables += [
            row(name(param.arg), operator("∈"), type_of(param.annotation))
            for param in claim.args.args
            if param.arg not in sizes
        ]
        return [Line("for all", variables)] * bool(variables) + list(_steps(claim.body, 0))
    except (SyntaxError, RecursionError):  # too deep to typeset; the source is shown anyway
        return []


@functools.cache
def of_definition(source: str) -> list[Line]:
    try:
        definition = _function(source)
        params = joined(name(param.arg) for param in definition.args.args)
        head = row(name(definition.name), fenced(params), operator("="))
        steps = list(_steps(definition.body, 1))
    except (SyntaxError, RecursionError):
        return []
    if steps and steps[-1].word == "gives" and all(step.word == "let" for step in steps[:-1]):
        lets = [step._replace(word="with") for step in steps[:-1]]
        return [Line("", [head, *steps[-1].formulas]), *lets]
    return [Line("", [head]), *steps] if steps else []


def _function(source: str) -> ast.FunctionDef:
    match ast.parse(source).body:
        case [ast.FunctionDef() as function]:
            return function
    raise SyntaxError("not a function")


def _returned(body: list[ast.stmt]) -> ast.expr | None:
    """Statements that only choose what to return, as one expression."""
    match body:
        case [ast.Return(value), *_]:
            return value
        case [ast.If(condition, [ast.Return(ast.expr() as value)], otherwise), *rest]:
            other = _returned(otherwise + rest)
            return other and ast.IfExp(condition, value, other)
    return None


def _steps(body: list[ast.stmt], depth: int) -> Iterator[Line]:
    for position, step in enumerate(body):
        if isinstance(step, ast.If) and (cases := _returned(body[position:])):
            yield Line("gives", [expression(cases)], depth=depth)
            return
        match step:
            case ast.Assert(condition):
                yield Line("then", pieces(condition), depth=depth)
            case ast.Return(ast.expr() as value):
                yield Line("gives", [expression(value)], depth=depth)
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                equation = row(expression(target), operator("="), expression(value))
                yield Line("let", [equation], depth=depth)
            case ast.Expr(ast.Call(ast.Name("assume"), unnamed, named)):
                for condition in unnamed:
                    yield Line("if", pieces(condition), depth=depth)
                for keyword in named:
                    yield Line("if", pieces(keyword.value), keyword.arg or "", depth)
            case ast.Expr(ast.Call() as hint):
                yield Line("by", [expression(hint)], depth=depth)
            case ast.If(condition, then, otherwise):
                yield Line("when", [expression(condition)], depth=depth)
                yield from _steps(then, depth + 1)
                if otherwise:
                    yield Line("otherwise", [], depth=depth)
                    yield from _steps(otherwise, depth + 1)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case _:
                yield Line("", [element("mtext", ast.unparse(step))], depth=depth)
