"""Which methods write to what a call on `self` gives them, as that may be an attribute."""

from __future__ import annotations

import ast
from functools import cache
from types import FunctionType

from .aliases import Body, self_of
from .changes import changes_in, on_tensors
from .functions import syntax_of
from .methods import builders_of, own_methods_of
from .paths import Path


@cache
def writers_to_results(kind: type) -> frozenset[str]:
    """As `w = self(x); w *= 0.5` is, which halves a buffer if `forward` returns one."""
    later = (each for each in own_methods_of(kind) if each[0] not in builders_of(kind))
    return frozenset(name for name, function in later if _writes(function))


@cache
def _writes(method: FunctionType) -> bool:
    return bool(syntax_of(method)) and any(on_tensors(changes_in(_Results(method, {}, 1))))


class _Results(Body):
    def _follow(self, node: ast.AST) -> set[Path]:
        if isinstance(node, ast.Call) and _first_name(node.func) in self_of(self.function):
            return {("result",)}
        return super()._follow(node)


def _first_name(node: ast.expr) -> str:
    match node:
        case ast.Attribute(value) | ast.Subscript(value):
            return _first_name(value)
    return str(getattr(node, "id", ""))
