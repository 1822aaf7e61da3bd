"""Compiles the user's functions again, so that each operator and call passes through a hook."""

from __future__ import annotations

import ast
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from math import isinf
from types import CodeType, FrameType
from typing import Any

from ...recompiling import Swap, functions_in, swaps_in
from ...target import is_users
from .shadows import SHORT

HOOK = "__symcheck_noise__"  # the name of an `arithmetic.Noise` among the builtins
_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
_OPERATORS |= {ast.MatMult: "matmul", ast.Mod: "mod"}
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le"}
_COMPARISONS |= {ast.Gt: "gt", ast.GtE: "ge"}
IN_PLACE = {f"i{name}" for name in _OPERATORS.values()}
_LIBRARIES = re.compile(r"-packages[/\\](scipy|sklearn|pandas)[/\\]")  # they are as NumPy is

_swaps: dict[tuple[str, int], tuple[object, list[Swap]]] = {}  # the first keeps the globals alive


def has_hooks(code: CodeType) -> bool:
    return HOOK in code.co_names


def _needs_hooks(file: str) -> bool:
    return is_users(file) and not _LIBRARIES.search(file)


def is_caller_unhooked() -> bool:
    """Whether the user's innermost function is as it was, as one from `exec` is."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
        if _needs_hooks(file) or file == "<string>":
            return not has_hooks(frame.f_code)
        if module.startswith("symcheck.") and not module.startswith(__package__):
            break
    return False


def hooked_in(run: Callable[[], object]) -> list[Swap]:
    """New code for the functions of each of the user's files that a run comes to."""
    spaces: dict[tuple[str, int], object] = {}

    def note(frame: FrameType, _event: str, _arg: object) -> None:
        spaces[frame.f_code.co_filename, id(frame.f_globals)] = frame.f_globals

    before = sys.gettrace()
    sys.settrace(note)
    try:
        with suppress(Exception, SystemExit):
            run()
    finally:
        sys.settrace(before)
    own = [key for key in spaces if _needs_hooks(key[0])]
    new = {key: spaces[key] for key in own if key not in _swaps}
    functions = functions_in(new.values())
    for key, space in new.items():
        inside = (each for each in functions if each.__globals__ is space)
        _swaps[key] = space, swaps_in(key[0], inside, _rewritten)
    return [swap for key in own for swap in _swaps[key][1]]


def _rewritten(module: ast.Module, _file: str) -> ast.Module:
    _Rewriter().visit(module)
    return ast.fix_missing_locations(module)


def _hook(name: str, at: ast.AST, *args: ast.expr) -> ast.expr:
    method = ast.Attribute(ast.Name(HOOK, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(method, list(args), []), at)


def _matched(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Starred):
        return ast.Starred(_matched(node.value), ast.Load())
    return _hook("matched", node, node)


class _Rewriter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.pattern) else super().visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        size = abs(node.value) if isinstance(node.value, float) else 0.0
        return node if isinf(size) or (size * SHORT).is_integer() else _hook("literal", node, node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        return _hook("operator", node, ast.Constant(name), node.left, node.right) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        before, name = deepcopy(node.target), ast.Constant(f"i{_OPERATORS[type(node.op)]}")
        before.ctx = ast.Load()
        after = _hook("operator", node, name, before, node.value)
        return ast.copy_location(ast.Assign([node.target], after), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        name = _COMPARISONS.get(type(node.ops[0])) if len(node.ops) == 1 else None
        sides = node.left, *node.comparators
        if name:
            return _hook("compared", node, ast.Constant(name), *sides)
        if not any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):  # `in`, or a chain
            node.left, *node.comparators = map(_matched, sides)
        return node

    def visit_Set(self, node: ast.Set) -> ast.AST:
        self.generic_visit(node)
        node.elts = list(map(_matched, node.elts))
        return node

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        self.generic_visit(node)
        node.elt = _matched(node.elt)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        node.keys = [key and _matched(key) for key in node.keys]
        return node

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        self.generic_visit(node)
        node.key = _matched(node.key)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.slice, ast.Slice | ast.Tuple | ast.Constant):
            node.slice = _matched(node.slice)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _hook("callee", node.func, node.func)
        return node
