"""What the user wrote for a claim, as Python's syntax has it.

No change to symcheck changes this, so it tells an edited claim from one that is read differently.
Certificates store its digests: `_canonical` and what `under` selects must stay as they are.
"""

from __future__ import annotations

import ast
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ..common.files import digest
from ..projects.origins import PARSE_ERRORS, parsed


class Wording:
    """The top-level statements of a spec and of the files that it imports."""

    def __init__(self, spec: Path, imported: Iterable[Path]) -> None:
        self._own: dict[str, ast.stmt] = {}
        self._binders: dict[str, list[ast.stmt | ast.alias]] = defaultdict(list)
        self._text = cache(lambda node: json.dumps(_canonical(node)))
        for file in dict.fromkeys([spec, *imported]):
            for statement in _tree(file).body:
                for name, binder in _bindings(statement):
                    self._binders[name].append(binder)
                if file == spec and isinstance(statement, ast.FunctionDef):
                    self._own[statement.name] = statement

    def under(self, claim: str) -> list[ast.stmt | ast.alias]:
        """The claim, and whatever defines a name that it uses, in any of the files, and so on."""
        found: list[ast.stmt | ast.alias] = [self._own[claim]] if claim in self._own else []
        seen = {claim}
        for binder in found:
            for name in sorted(set(_names_in(binder)) - seen):
                seen.add(name)
                found += self._binders.get(name, ())
        return found

    def digest(self, claim: str) -> str:
        """The same after a change of comments, layout, docstrings, `needs` or other claims."""
        return digest("\n".join(sorted(set(map(self._text, self.under(claim))))).encode())


def code_digest(file: Path) -> str:
    """Of a file of traced code, but for its comments, layout and docstrings."""
    return digest(json.dumps(_canonical(_tree(file))).encode())


def _tree(file: Path) -> ast.Module:
    try:
        return parsed(file.read_bytes())
    except PARSE_ERRORS:
        return ast.Module([], [])


def _bindings(statement: ast.stmt) -> Iterator[tuple[str, ast.stmt | ast.alias]]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            yield statement.name, statement
        case ast.ImportFrom():
            yield from ((alias.asname, alias) for alias in statement.names if alias.asname)
        case ast.Assign(value=ast.Call(func=ast.Name(id="sizes") | ast.Attribute(attr="sizes"))):
            pass  # a size is only its name, and the others in its line do not matter
        case ast.Assign() | ast.AnnAssign():
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    yield node.id, statement


def _names_in(binder: ast.AST) -> Iterator[str]:
    for node in ast.walk(binder):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                yield name


def _canonical(value: object) -> object:
    """Unlike `ast.dump`, it is the same in each version of Python: empty fields are left out."""
    match value:
        case ast.Constant():
            constant = value.value
            return ["Constant", hex(constant) if type(constant) is int else ascii(constant)]
        case ast.Call(func=ast.Name(id="theorem") | ast.Attribute(attr="theorem"), args=[]):
            options = [keyword for keyword in value.keywords if keyword.arg != "needs"]
            return (
                [_canonical(value.func), _canonical(options)] if options else _canonical(value.func)
            )
        case ast.AST():
            fields = {name: _canonical(field) for name, field in ast.iter_fields(value)}
            return [type(value).__name__, sorted(pair for pair in fields.items() if pair[1])]
        case list():
            return [_canonical(item) for item in value if not _is_docstring(item)]
    return value


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
