"""Where the names in a Python file come from, as far as its text says. Nothing is imported."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import os
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

from symcheck.language.parsing import parse_module

LARGEST = 2**21  # bytes; a larger file is not parsed here
LONGEST_CHAIN = 50  # of imports and aliases behind one name
NOWHERE = "<nowhere>"  # the module of a name that nothing defines
PARSE_ERRORS = (LookupError, OSError, SyntaxError, ValueError, RecursionError, MemoryError)

Dotted = tuple[str, ...]


def dotted(node: ast.expr) -> Dotted:
    """`a.b` for each of `a.b`, `a.b(x)` and `a.b[x]`; nothing if `node` starts with no name."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        parts += [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return (node.id, *reversed(parts)) if isinstance(node, ast.Name) else ()


def statements(tree: ast.AST) -> Iterator[ast.stmt]:
    """All of them, at any depth. It does not enter expressions, which are most of a file."""
    pending = [tree]
    for node in pending:
        if isinstance(node, ast.stmt):
            yield node
        pending += (
            inner for inner in ast.iter_child_nodes(node) if not isinstance(inner, ast.expr)
        )


def parsed(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return parse_module(decode_source(source))


@dataclass
class Names:
    """The names of one file. An import is written as its level of dots, then its dotted name."""

    path: Path
    imports: dict[str, tuple[int, Dotted]] = field(default_factory=dict)
    stars: list[tuple[int, Dotted]] = field(default_factory=list)
    values: dict[str, Dotted] = field(default_factory=dict)  # nothing for a function or class
    others: dict[Path, Names | None] = field(default_factory=dict)  # the files read so far

    def read(self, tree: ast.Module) -> Names:
        for statement in statements(tree):
            self._bind(statement)
        return self

    def origins(self, name: Dotted, seen: tuple[object, ...] = ()) -> Iterator[Dotted]:
        """What `name` may stand for outside the user's own files, as in `symcheck.theorem`."""
        if not name or (self.path, name[0]) in seen or len(seen) > LONGEST_CHAIN:
            return
        first, rest, seen = name[0], name[1:], (*seen, (self.path, name[0]))
        if first in self.imports:
            level, source = self.imports[first]
            yield from self._imported(level, source + rest, seen)
        elif self.values.get(first):
            yield from self.origins(self.values[first] + rest, seen)
        elif first not in self.values:
            for level, module in self.stars:
                yield from self._imported(level, module + name, seen)
            if not self.stars:
                yield (NOWHERE, *name)

    def _bind(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Import(names=aliases):
                for alias in aliases:
                    module = tuple(alias.name.split("."))
                    self.imports[alias.asname or module[0]] = (
                        0,
                        module[: None if alias.asname else 1],
                    )
            case ast.ImportFrom(names=aliases, level=level):
                module = tuple(re.findall(r"[^.]+", statement.module or ""))
                for alias in aliases:
                    if alias.name == "*":
                        self.stars.append((level, module))
                    else:
                        self.imports[alias.asname or alias.name] = level, (*module, alias.name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.values.setdefault(statement.name, ())
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, value)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = self.values.get(target.id) or dotted(value)
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts):
                self._assign(*pair)

    def _imported(self, level: int, name: Dotted, seen: tuple[object, ...]) -> Iterator[Dotted]:
        if not level and (name[0] == "symcheck" or name[0] in sys.stdlib_module_names):
            yield name
            return
        for base in self.path.parents[level - 1 : level] if level else self.path.parents:
            for cut in reversed(range(0 if level else 1, len(name))):
                stem = base.joinpath(*name[:cut])
                for file in (stem / "__init__.py", Path(f"{stem}.py")):
                    if os.path.isfile(file):
                        other = self._other(file)
                        yield from other.origins(name[cut:], seen) if other else [(NOWHERE, *name)]
                        return
        is_installed = not level and (name[0] in sys.modules or importlib.util.find_spec(name[0]))
        yield name if is_installed else (NOWHERE, *name)

    def _other(self, file: Path) -> Names | None:
        """None if it cannot be read."""
        if file not in self.others:
            self.others[file] = None
            with contextlib.suppress(*PARSE_ERRORS):
                if file.stat().st_size <= LARGEST:
                    tree = parsed(file.read_bytes())
                    self.others[file] = Names(file, others=self.others).read(tree)
        return self.others[file]
