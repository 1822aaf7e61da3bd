"""Plants a bug in a function of symcheck, in this process only.

Code is matched as syntax, so that layout and comments do not matter."""

import __future__

import ast
import inspect
import pkgutil
import textwrap
from contextlib import contextmanager
from types import CodeType
from typing import NamedTuple
from unittest import mock

from symcheck import solver
from symcheck.terms import term


class Bug(NamedTuple):
    function: str  # as in "terms.build:sqrt"
    old: str  # one expression or statement in it
    new: str

    def __str__(self):
        return f"{self.function}: {self.old} -> {self.new}"


def _parsed(text):
    [statement] = ast.parse(text).body
    return statement.value if isinstance(statement, ast.Expr) else statement


class _Swap(ast.NodeTransformer):
    def __init__(self, bug):
        self.old, self.new, self.done = ast.unparse(_parsed(bug.old)), _parsed(bug.new), False

    def visit(self, node):
        if (
            not self.done
            and isinstance(node, ast.expr | ast.stmt)
            and ast.unparse(node) == self.old
        ):
            self.done = True
            return self.new
        return self.generic_visit(node)


def _forget_terms():
    """Terms are shared and remembered, with whatever the code that made them concluded."""
    with mock.patch.object(term, "_TABLE_LIMIT", -1):
        term.trim()
    solver.reset()


@contextmanager
def planted(bug):
    function = inspect.unwrap(pkgutil.resolve_name(f"symcheck.{bug.function}"))
    swap = _Swap(bug)
    tree = swap.visit(ast.parse(textwrap.dedent(inspect.getsource(function))))
    assert swap.done, f"the code has changed, so this bug must be restated: {bug}"
    flags = __future__.annotations.compiler_flag
    module = compile(ast.fix_missing_locations(tree), "planted", "exec", flags)
    [code] = [constant for constant in module.co_consts if isinstance(constant, CodeType)]
    original, function.__code__ = function.__code__, code
    _forget_terms()
    try:
        yield
    finally:
        function.__code__ = original
        _forget_terms()
