"""Rewrites a loop with `break`, `continue`, `return` or `else` as statements without them.

The variables that this adds have names that no spec can write.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence

from symcheck.language import limits
from symcheck.language.errors import Misuse
from symcheck.language.reader.syntax.trees import statements_in

_JUMPS = (ast.Break, ast.Continue, ast.Return)


def has_jumps(loop: ast.For) -> bool:
    return bool(loop.orelse) or _jumps(loop)


def expanded(loop: ast.For) -> list[ast.stmt]:
    return _Loop(loop).statements()


def _jumps(statement: ast.stmt) -> bool:
    inner = statements_in(statement, skip=(ast.FunctionDef,))
    return not isinstance(statement, ast.FunctionDef) and any(isinstance(s, _JUMPS) for s in inner)


class _Loop:
    def __init__(self, loop: ast.For) -> None:
        self.loop = loop
        self.stop, self.found, self.item = (
            f"{name} {loop.lineno}:{loop.col_offset}" for name in ("stop", "found", "item")
        )
        self.returns: list[ast.Return] = []
        self.stops = False
        self.written = 0

    def statements(self) -> list[ast.stmt]:
        loop, body = self.loop, self._flow(self.loop.body)
        if not self.stops:
            return self._placed([ast.For(loop.target, loop.iter, body, []), *loop.orelse])
        going = ast.UnaryOp(ast.Not(), _read(self.stop))
        body = [ast.If(going, [ast.Assign([loop.target], _read(self.item)), *body], [])]
        before = [_assign(self.stop, ast.Constant(False))]
        after: list[ast.stmt] = [ast.If(going, loop.orelse, [])] if loop.orelse else []
        if self.returns:
            first = ast.Subscript(_read(self.found), ast.Constant(False), ast.Load())
            leave = ast.Return(first if any(each.value for each in self.returns) else None)
            before.append(_assign(self.found, ast.List([], ast.Load())))
            after.insert(0, ast.If(_read(self.found), [leave], []))
        plain = ast.For(ast.Name(self.item, ast.Store()), loop.iter, body, [])
        return self._placed([*before, plain, *after])

    def _flow(self, body: Sequence[ast.stmt]) -> list[ast.stmt]:
        """`body`, in which nothing follows a jump: the rest goes into each branch without one."""
        self.written += len(body)
        if self.written > limits.PARTS:
            raise Misuse(f"this loop has more than {limits.PARTS:,} parts when written out")
        for index, statement in enumerate(body):
            if isinstance(statement, _JUMPS):
                return [*body[:index], *self._jump(statement)]
            if isinstance(statement, ast.For) and has_jumps(statement):
                return [*body[:index], *self._flow([*expanded(statement), *body[index + 1 :]])]
            if isinstance(statement, ast.If) and _jumps(statement):
                rest = body[index + 1 :]
                branches = (
                    self._flow([*statement.body, *rest]),
                    self._flow([*statement.orelse, *rest]),
                )
                return [
                    *body[:index],
                    ast.copy_location(ast.If(statement.test, *branches), statement),
                ]
        return list(body)

    def _jump(self, jump: ast.Break | ast.Continue | ast.Return) -> list[ast.stmt]:
        if isinstance(jump, ast.Continue):
            return []
        self.stops = True
        made = [_assign(self.stop, ast.Constant(True))]
        if isinstance(jump, ast.Return):
            self.returns.append(jump)
            append = ast.Attribute(_read(self.found), "append", ast.Load())
            made.insert(0, ast.Expr(ast.Call(append, [jump.value or ast.Constant(True)], [])))
        return [ast.copy_location(statement, jump) for statement in made]

    def _placed(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        for statement in statements:
            if not hasattr(statement, "lineno"):
                ast.copy_location(statement, self.loop.iter)
            ast.fix_missing_locations(statement)
        return statements


def _read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)
