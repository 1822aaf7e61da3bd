"""What a method may leave in a tensor besides its values. The traced call is watched for that."""

from __future__ import annotations

import ast
import re
from functools import cache
from types import FunctionType

from .assigning import assignments
from .functions import syntax_of

_NOT_RECORDING = re.compile(r"\b(no_grad|inference_mode)(\(\))?$")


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
def may_record(function: FunctionType, lines: range) -> bool:
    """Whether what it stores in these lines may keep its graph."""
    syntax = syntax_of(function)
    if not syntax or "enable" in ast.unparse(syntax):
        return True
    blocks = (node for node in ast.walk(syntax) if isinstance(node, ast.With) and lines)
    around = (each for each in blocks if each.lineno <= lines[0] <= (each.end_lineno or 0))
    modes = [*syntax.decorator_list, *(item.context_expr for w in around for item in w.items)]
    return not any(_NOT_RECORDING.search(ast.unparse(mode)) for mode in modes)
