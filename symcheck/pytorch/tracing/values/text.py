"""The text of a symbolic size or entry is a placeholder, fit only for a message."""

from __future__ import annotations

import ast
import linecache
import sys
from functools import cache
from itertools import takewhile
from traceback import walk_stack

from torch.nn import functional

from symcheck.tensor.symbolic.cases import current

from ...target import is_users
from ..context import Trace

_STORING = frozenset({"append", "add", "extend", "insert", "update", "setdefault", "write"})


def placeholder(text: str) -> str:
    """Note in the run if the text goes anywhere but into a call such as `print` or `warn`."""
    run = current.get(None)
    if isinstance(run, Trace) and not _is_for_torch():
        place = run.locate()
        source = "".join(linecache.getlines(place.file))
        run.reads_text |= place.line not in _message_lines(source)
    return text


def _is_for_torch() -> bool:
    """As for the warning of `F.mse_loss` that its operands differ in shape."""
    files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    return functional.__file__ in takewhile(lambda file: not is_users(file), files)


@cache
def _message_lines(source: str) -> frozenset[int]:
    """The lines that hold nothing but a call whose result is dropped."""
    messages: set[int] = set()
    others: set[int] = set()
    for statement in ast.walk(ast.parse(source)):
        if isinstance(statement, ast.Expr) and _is_message(statement.value):
            messages.update(range(statement.lineno, (statement.end_lineno or 0) + 1))
        elif isinstance(statement, ast.stmt):
            others.add(statement.lineno)
    return frozenset(messages - others)


def _is_message(call: ast.expr) -> bool:
    if not isinstance(call, ast.Call) or getattr(call.func, "attr", None) in _STORING:
        return False
    compared = [
        part for test in ast.walk(call) if isinstance(test, ast.Compare) for part in ast.walk(test)
    ]
    return not any(map(_is_text, compared))


def _is_text(node: ast.AST) -> bool:
    names = getattr(node, "id", None), getattr(node, "attr", None)
    return isinstance(node, ast.JoinedStr) or not {"str", "repr", "format"}.isdisjoint(names)
