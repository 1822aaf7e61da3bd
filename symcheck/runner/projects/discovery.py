"""Which files in a folder are specs. Ordinary Python, such as traced code, may lie beside them."""

from __future__ import annotations

import ast
import builtins
import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from symcheck import SPEC_NAMES

from ..common.errors import WrongCall
from .origins import LARGEST, NOWHERE, PARSE_ERRORS, Dotted, Names, dotted, parsed, statements

CLAIM_DECORATORS = {"theorem", "refuted"}
MENTION = re.compile(rb"symcheck|@[\w.]*(?:theorem|refuted)\b")
MAY_CLAIM = re.compile(rb"^\s*(?:@|assert\b)", re.MULTILINE)  # with names from another spec

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Content(Enum):
    CLAIMS = auto()
    DEFINITIONS = auto()  # written in the language, with no claim that is marked as one
    OTHER_CODE = auto()
    UNCLEAR = auto()  # it may be a spec, and the reader will say what is wrong with it


def python_files(folder: Path) -> Iterator[Path]:
    """The `.py` files under `folder`, in a fixed order, outside hidden folders and environments."""

    def refuse(error: OSError) -> None:
        raise WrongCall(f"cannot list {error.filename}: {error.strerror}.")

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("."):
                yield Path(parent, name)


def spec_files(folder: Path) -> Iterator[Path]:
    return (file for file in python_files(folder) if content_of(file) is not Content.OTHER_CODE)


def content_of(path: Path) -> Content:
    try:
        if not path.is_file():
            return Content.UNCLEAR
        with path.open("rb") as file:
            source = file.read(LARGEST + 1)
    except OSError:
        return Content.UNCLEAR
    is_mentioned = bool(MENTION.search(source.replace(b"\0", b"")))  # also if saved as UTF-16
    if len(source) <= LARGEST and (is_mentioned or MAY_CLAIM.search(source.replace(b"\r", b"\n"))):
        with contextlib.suppress(*PARSE_ERRORS):
            return _content(path, parsed(source))
    return Content.UNCLEAR if is_mentioned else Content.OTHER_CODE


def _content(path: Path, tree: ast.Module) -> Content:
    names = Names(path.absolute()).read(tree)
    functions = [node for node in statements(tree) if isinstance(node, Function)]
    decorators = {dotted(node) for function in functions for node in function.decorator_list}
    if any(_marks_claim(origin) for name in decorators for origin in names.origins(name)):
        return Content.CLAIMS
    if any(_is_unmarked_claim(function, names) for function in functions):
        return Content.DEFINITIONS
    imported = [name for level, name in (*names.imports.values(), *names.stars) if not level]
    if path.name == "conftest.py" or any(map(_is_tool, imported)) or any(map(_is_test, tree.body)):
        return Content.OTHER_CODE
    taken = {(name,) for name in names.imports}
    if any(
        name[:1] == ("symcheck",) and name[1:2] not in [("specs",), ("lemmas",)]
        for name in imported
    ):
        used = (
            dotted(node) for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute)
        )
        if _speaks(names, taken.union(used)):
            return Content.DEFINITIONS
    return Content.OTHER_CODE


def _marks_claim(origin: Dotted) -> bool:
    """Any decorator of ours but `traced` counts, so that the reader reports a misspelt one."""
    if origin[0] == NOWHERE:
        return origin[-1] in CLAIM_DECORATORS
    is_builtin = hasattr(builtins, origin[-1])  # which a `from symcheck import *` seems to give
    return origin[0] == "symcheck" and not (_is_tool(origin) or is_builtin or "traced" in origin)


def _is_unmarked_claim(function: Function, names: Names) -> bool:
    """Whether it takes the language's types, asserts, and returns nothing."""
    params = (
        node for node in ast.walk(function.args) if isinstance(node, ast.Name | ast.Attribute)
    )
    asserts = any(isinstance(node, ast.Assert) for node in statements(function))
    return asserts and not _returns(function) and _speaks(names, map(dotted, params))


def _speaks(names: Names, used: Iterable[Dotted]) -> bool:
    """Whether one of these is a name of the language."""
    ours = (found for name in used for found in names.origins(name) if found[0] == "symcheck")
    return any(name[1:] and not name[1].startswith("_") and not _is_tool(name) for name in ours)


def _is_tool(name: Dotted) -> bool:
    """Whether it is a part of symcheck that programs call, such as `symcheck.api`."""
    if len(name) < 2 or name[0] != "symcheck" or name[1] in ("specs", "lemmas", *SPEC_NAMES):
        return False
    part = Path(__file__).parents[2] / name[1]
    return part.is_dir() or part.with_suffix(".py").is_file()


def _is_test(statement: ast.stmt) -> bool:
    """A definition such as `test_statistic` returns something, and is no test."""
    if isinstance(statement, ast.ClassDef):
        return any(map(_is_test, statement.body))
    is_named = isinstance(statement, Function) and statement.name.startswith("test")
    return is_named and not _returns(statement)


def _returns(function: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in statements(function))
