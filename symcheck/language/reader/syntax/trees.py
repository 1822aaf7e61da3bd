"""Questions about a syntax tree: its statements, and the names that it reads and changes."""

from __future__ import annotations

import ast
from collections.abc import Iterator

LIST_METHODS = ("append", "extend", "insert", "reverse")


def statements_in(root: ast.AST, skip: tuple[type, ...] = ()) -> Iterator[ast.stmt]:
    """The statements under `root`, in source order. It does not enter those of the kinds `skip`."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node is not root and isinstance(node, ast.stmt):
            yield node
        if node is root or not isinstance(node, skip):
            for part in ("finalbody", "orelse", "handlers", "cases", "body"):
                pending += getattr(node, part, [])[::-1]


def targets(node: ast.AST) -> Iterator[str]:
    """The names that an assignment's target binds."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            yield part.id


def names_in(node: ast.AST) -> list[str]:
    return [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]


def changed(root: ast.FunctionDef | ast.For, in_place: bool = True) -> list[str]:
    """The variables that a function or a loop assigns, or changes in place."""
    names: list[str] = []
    for statement in (root, *statements_in(root, skip=(ast.FunctionDef,))):
        written: list[ast.expr] = []
        match statement:
            case ast.Assign():
                written = statement.targets
            case ast.AnnAssign() | ast.AugAssign() | ast.For():
                written = [statement.target]
            case ast.FunctionDef() if statement is not root:
                names.append(statement.name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=name), method))) if in_place:
                names += [name] * (method in LIST_METHODS)
        for part in (part for target in written for part in ast.walk(target)):
            match part:
                case ast.Name(id=name, ctx=ast.Store()):
                    names.append(name)
                case ast.Subscript(ast.Name(id=name), ctx=ast.Store()) if in_place:
                    names.append(name)
    return list(dict.fromkeys(names))


def may_return(statement: ast.If) -> bool:
    inner = statements_in(statement, skip=(ast.FunctionDef,))
    return any(isinstance(each, ast.Return) for each in inner)
