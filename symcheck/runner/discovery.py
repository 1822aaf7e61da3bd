"""Which files in a folder are specs. Ordinary Python, such as traced code, may lie beside them."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from .errors import WrongCall

CLAIM_DECORATORS = {"theorem", "refuted"}
LARGEST_SNIFFED = 2**20  # bytes; a larger file is left to the reader


class Content(Enum):
    CLAIMS = auto()
    DEFINITIONS = auto()  # imports the language, and states no claim
    OTHER_CODE = auto()
    UNCLEAR = auto()  # the reader will say what is wrong with it, if anything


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


def content_of(path: Path) -> Content:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_SNIFFED:
            return Content.UNCLEAR
        source = path.read_bytes()
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return Content.UNCLEAR
    if not source.strip():
        return Content.UNCLEAR
    if any(map(_states_claims, tree.body)):
        return Content.CLAIMS
    if any(isinstance(node, ast.ImportFrom) and node.module == "symcheck" for node in tree.body):
        return Content.DEFINITIONS
    return Content.OTHER_CODE


def _states_claims(statement: ast.AST) -> bool:
    """Also true of a claim inside an `if` or a class, which is an error that must be reported."""
    if isinstance(statement, ast.ImportFrom):
        return any(alias.name in CLAIM_DECORATORS for alias in statement.names)
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        called = (d.func if isinstance(d, ast.Call) else d for d in statement.decorator_list)
        return any(getattr(d, "id", getattr(d, "attr", "")) in CLAIM_DECORATORS for d in called)
    inner = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.stmt))
    return any(map(_states_claims, inner))
