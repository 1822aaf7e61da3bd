"""One function: its syntax, and what the names in it stand for."""

from __future__ import annotations

import ast
import dis
import inspect
import linecache
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from tokenize import TokenError
from types import FunctionType

from ..target import is_users_object


@cache
def syntax_of(function: FunctionType) -> ast.FunctionDef | None:
    """`inspect.getsourcelines` would first look at every module, and MONAI brings thousands."""
    file, start = function.__code__.co_filename, function.__code__.co_firstlineno
    linecache.checkcache(file)
    try:
        lines = inspect.getblock(linecache.getlines(file, function.__globals__)[start - 1 :])
        node = ast.parse("if 1:\n" + textwrap.indent("".join(lines), " ")).body[0]
    except (SyntaxError, TokenError):
        return None
    ast.increment_lineno(node, start - 2)
    found = node.body[0] if isinstance(node, ast.If) else None
    return found if isinstance(found, ast.FunctionDef) else None


def names_in(code: object) -> Iterator[str]:
    yield from getattr(code, "co_names", ())
    for constant in getattr(code, "co_consts", ()):
        yield from names_in(constant)


def all_names_in(code: object) -> Iterator[str]:
    """With its strings, which `setattr` may be given."""
    yield from getattr(code, "co_names", ())
    for constant in getattr(code, "co_consts", ()):
        for each in constant if isinstance(constant, tuple | frozenset) else [constant]:
            yield from [each] if isinstance(each, str) else all_names_in(each)


def captured_by(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            found[name] = cell.cell_contents
    return found


@cache
def imports_in(function: FunctionType) -> dict[str, tuple[str, str]]:
    """For each name that an import inside it binds: a module, and an attribute of that or ""."""
    found: dict[str, tuple[str, str]] = {}
    is_importing = bool(variables_in(function, "IMPORT_NAME"))
    for node in ast.walk((is_importing and syntax_of(function)) or ast.Pass()):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                with suppress(ImportError):  # the line would raise too
                    written = "." * node.level + (node.module or "")
                    module = resolve_name(written, function.__globals__.get("__package__"))
                    found[alias.asname or alias.name] = module, alias.name
            else:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                found[alias.asname or module] = module, ""
    return found


def imported_in(function: FunctionType) -> dict[str, object]:
    """What those names stand for, as far as the user's modules are loaded."""
    loaded = ((k, sys.modules.get(m), part) for k, (m, part) in imports_in(function).items())
    own = ((k, m, part) for k, m, part in loaded if m is not None and is_users_object(m))
    return {name: vars(module).get(part) if part else module for name, module, part in own}


@cache
def variables_in(function: FunctionType, use: str = "LOAD_GLOBAL") -> frozenset[str]:
    """In the functions that it makes, too."""
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, type(code))]
    steps = (step for code in codes for step in dis.get_instructions(code))
    return frozenset(step.argval for step in steps if step.opname == use)


def constant_in(function: FunctionType, name: str) -> object:
    """The value of a global that no function of its file assigns, or else None."""
    code = function.__code__
    is_local = name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    if is_local or name not in function.__globals__:
        return None
    declaring = re.compile(rf"\bglobal\b.*\b{name}\b")
    lines = linecache.getlines(code.co_filename, function.__globals__)
    return None if any(map(declaring.search, lines)) else function.__globals__[name]
