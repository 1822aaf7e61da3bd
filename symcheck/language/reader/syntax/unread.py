"""Finding what was meant as a claim, and would otherwise never be checked."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from symcheck.language import limits
from symcheck.language.reader.syntax.recovery import Damage
from symcheck.language.reader.syntax.source import Source
from symcheck.language.reader.syntax.trees import statements_in

Function = ast.FunctionDef | ast.AsyncFunctionDef

_FOREIGN_FOLDERS = ("__pycache__", "node_modules", "site-packages")


def only_checks(function: Function) -> bool:
    """Whether it returns nothing, and asserts or calls something that may."""
    checks = False
    for statement in statements_in(function, skip=(ast.FunctionDef,)):
        match statement:
            case ast.Return(value=None | ast.Constant(value=None)):
                pass
            case ast.Return():
                return False
            case ast.Assert() | ast.Expr(value=ast.Call(func=ast.Name())):
                checks = True
    return checks


def misplaced(source: Source, function: Function) -> Damage:
    message = (
        f"the claim `{function.name}` must be a plain `def` at the top of the file, unindented"
    )
    return Damage((), function.name, source.error(function.decorator_list[0], message))


def forgotten(source: Source, function: ast.FunctionDef) -> Damage:
    message = f"`{function.name}` returns nothing and is used nowhere; is `@theorem` missing?"
    return Damage((), function.name, source.fault(message, function.lineno))


def unused(tree: ast.Module, functions: Sequence[ast.FunctionDef]) -> list[ast.FunctionDef]:
    """Those of `functions` that only check, and that the file never names."""
    checks = [function for function in functions if only_checks(function)]
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} if checks else set()
    return [function for function in checks if function.name not in named]


def is_used_elsewhere(name: str, spec: Path, roots: Sequence[Path]) -> bool:
    """Whether another spec imports the module of `spec`, and mentions `name`."""
    module = spec.parent.name if spec.name == "__init__.py" else spec.stem
    imported = re.compile(rf"^\s*(from|import)\b.*\b{re.escape(module)}\b".encode(), re.MULTILINE)
    mentioned = re.compile(rf"(?<!def )\b{re.escape(name)}\b".encode())
    for path in _python_files([spec.absolute().parent, *roots]):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
                text = path.read_bytes()
                if imported.search(text) and mentioned.search(text) and not path.samefile(spec):
                    return True
    return False


def _python_files(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        for parent, inner, files in os.walk(folder):
            inner[:] = [name for name in inner if name[0] != "." and name not in _FOREIGN_FOLDERS]
            yield from (Path(parent, name) for name in files if name.endswith(".py"))
