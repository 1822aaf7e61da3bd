"""Rewrites a module so that its loops and comprehensions pass through `hooks.Hooks`.

Where nothing is symbolic, the rewritten code does what the original does. A loop becomes:

    def step(item):
        nonlocal row, total
        row = item
        total = total + row
    for row in HOOKS.loop(x, step, names):
        total = total + row

The hook runs `step` for the general step. It hands the loop only the items that run by themselves.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from . import scopes

HOOKS = "__symcheck_loops__"
CONSUMERS = ("sum", "max", "min", "any", "all", "list", "tuple", "prod")
_MAKE_TENSORS = ("tensor", "as_tensor", "new_tensor")
_CALLED = (
    *CONSUMERS,
    *_MAKE_TENSORS,
    *("range", "zip", "enumerate", "reversed", "map", "len"),
    *("split", "chunk", "unbind", "tolist"),
)
_READ_THEIR_FRAME = ("super", "locals", "vars", "dir")  # when they have no argument
_ITEM = "__item__"

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def rewritten(module: ast.Module, file: str) -> ast.Module:
    _Rewriter(file).visit(module)
    return ast.fix_missing_locations(module)


def _hook(name: str, at: ast.AST, *args: ast.expr) -> ast.Call:
    method = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(method, list(args), []), at)


def _takes(name: str) -> ast.arguments:
    return ast.arguments([], [ast.arg(name)], None, [], [], None, [])


def _name_of(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def _with_repeats(node: ast.expr) -> ast.expr:
    """`[first] + [rest] * (n - 1)`, where no name holds the list and so nothing changes it."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            node.left, node.right = _with_repeats(left), _with_repeats(right)
        case ast.BinOp(ast.List(), ast.Mult(), _) | ast.BinOp(_, ast.Mult(), ast.List()):
            return _hook("repeated", node, node.left, node.right)
    return node


def _is_movable(*nodes: ast.AST) -> bool:
    """Whether code means the same inside a function of its own."""
    for node in (each for root in nodes for each in ast.walk(root)):
        if isinstance(node, ast.Yield | ast.YieldFrom | ast.Await | ast.AsyncFor | ast.AsyncWith):
            return False
        if isinstance(node, ast.Global | ast.Nonlocal) or getattr(node, "is_async", False):
            return False
        name = getattr(node.func, "id", None) if isinstance(node, ast.Call) else None
        if name in ("eval", "exec") or (
            name in _READ_THEIR_FRAME and not getattr(node, "args", ())
        ):
            return False
    return True


class _Rewriter(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self.file = file
        self.loops: dict[ast.For, scopes.Names] = {}
        self.is_in_function = False

    def visit(self, node: ast.AST) -> Any:
        """Only the bodies of functions change."""
        if isinstance(node, ast.ClassDef | _Function):
            outer, self.is_in_function = self.is_in_function, not isinstance(node, ast.ClassDef)
            if isinstance(node, ast.FunctionDef):
                self.loops |= scopes.loops_of(node)
            if isinstance(node, ast.Lambda):
                node.body = self.visit(node.body)
            else:
                node.body = list(self._statements(node.body))
            self.is_in_function = outer
            return node
        if isinstance(node, ast.pattern):
            return node
        return super().visit(node) if self.is_in_function else self.generic_visit(node)

    def _statements(self, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        for new in map(self.visit, body):
            yield from new if isinstance(new, list) else [new]

    def _site(self, node: ast.expr) -> ast.Constant:
        return ast.Constant(f"{self.file}:{node.lineno}:{node.col_offset}")

    def visit_For(self, node: ast.For) -> ast.AST | list[ast.stmt]:
        names = self.loops.get(node) if _is_movable(node.target, *node.body) else None
        self.generic_visit(node)
        if names is None:
            return node
        name = f"__step_{node.lineno}_{node.col_offset}__"
        body: list[ast.stmt] = [ast.Nonlocal(list(names.assigned))] if names.assigned else []
        body.append(ast.Assign([deepcopy(node.target)], ast.Name(_ITEM, ast.Load())))
        body += [_AsStep().visit(deepcopy(each)) for each in node.body]
        step = ast.parse(f"def {name}({_ITEM}): pass").body[0]
        for part in ast.walk(step):
            ast.copy_location(part, node.iter)
        step.body = body  # type: ignore[attr-defined]
        kinds = ast.Constant(names.unread), ast.Constant(names.left)  # type: ignore[arg-type]
        node.iter = _hook("loop", node.iter, node.iter, ast.Name(name, ast.Load()), *kinds)
        return [step, node]

    def visit_List(self, node: ast.List) -> ast.AST:
        self.generic_visit(node)
        is_made = isinstance(node.ctx, ast.Load)
        return _hook("listed", node, node, self._site(node)) if is_made else node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        if not self._can_nest(node):
            return self.generic_visit(node)
        items = _hook("collected", node, self._nested(node, node.generators))
        return _hook("listed", node, items, self._site(node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, first = _name_of(node), next(iter(node.args), None)
        is_fed = name in CONSUMERS and isinstance(first, ast.GeneratorExp) and self._can_nest(first)
        if is_fed:
            node.args[0] = ast.Constant(None)
        elif first and name in _MAKE_TENSORS:
            node.args[0] = _with_repeats(first)
        self.generic_visit(node)
        if is_fed:
            node.args[0] = self._nested(first, first.generators)  # type: ignore[arg-type, union-attr]
        if name in _CALLED:
            node.func = _hook("callee", node.func, node.func)
        return _hook("listed", node, node, self._site(node)) if name == "list" else node

    def _can_nest(self, node: ast.expr) -> bool:
        return _is_movable(node) and not any(isinstance(n, ast.NamedExpr) for n in ast.walk(node))

    def _nested(
        self, whole: ast.ListComp | ast.GeneratorExp, clauses: list[ast.comprehension]
    ) -> ast.expr:
        """`HOOKS.generated(source, lambda items: (item for target in items if test))`."""
        clause, *later = clauses
        source = self.visit(clause.iter)
        item = self._nested(whole, later) if later else self.visit(whole.elt)
        tests = [self.visit(test) for test in clause.ifs]
        over = ast.comprehension(clause.target, ast.Name(_ITEM, ast.Load()), tests, 0)
        each = ast.Lambda(_takes(_ITEM), ast.GeneratorExp(item, [over]))
        return _hook("generated", whole, source, each, ast.Constant(bool(later)))


class _AsStep(ast.NodeTransformer):
    """Makes the body of a loop fit to be the body of a function."""

    def __init__(self) -> None:
        self.depth = 0  # of the loops inside it

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.ClassDef | _Function):
            return node
        if isinstance(node, ast.For | ast.While):
            self.depth += 1
            node.body = [self.visit(each) for each in node.body]
            self.depth -= 1
            node.orelse = [self.visit(each) for each in node.orelse]
            return node
        if isinstance(node, ast.Return) or (isinstance(node, ast.Break) and not self.depth):
            word = ast.Constant(type(node).__name__.lower())
            return ast.copy_location(ast.Expr(_hook("leaves", node, word)), node)
        if isinstance(node, ast.Continue) and not self.depth:
            return ast.copy_location(ast.Return(None), node)
        if isinstance(node, ast.AnnAssign):  # a nonlocal name may have no annotation
            plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
            return ast.copy_location(plain, node)
        return self.generic_visit(node)
