"""What a method may leave in a tensor besides its values. The traced call is watched for that."""

from __future__ import annotations

import ast
from functools import cache
from types import FunctionType

from .assigning import assignments
from .methods import syntax_of


@cache
def may_tie(function: FunctionType) -> bool:
    """As `q.data = p.data` does for weights that a loop takes from `parameters()`."""
    for node in ast.walk(syntax_of(function) or ast.Pass()):
        if isinstance(node, ast.keyword) and node.arg == "assign":  # of `load_state_dict`
            return True
        for target, value in assignments(node):
            if getattr(target, "attr", "") == "data" and _is_no_copy(value):
                return True
    return False


def _is_no_copy(value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Attribute(part, "detach" | "view" | "view_as" | "t" | "to" | "reshape")):
            return _is_no_copy(part)
    return isinstance(value, ast.Name | ast.Attribute | ast.Subscript)


@cache
def may_record(function: FunctionType) -> bool:
    """Whether what it stores may keep its graph."""
    text = ast.unparse(syntax_of(function) or ast.Pass())
    return "no_grad" not in text and "inference_mode" not in text
