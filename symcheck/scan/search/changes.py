"""Whether an edit can have reached a definition: through its own text, or anything that it uses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache

from .modules import Module

EVERYTHING = "*"


def is_unchanged(old: Module, new: Module, name: str) -> bool:
    return _reach(old, name) == _reach(new, name)


def _reach(module: Module, name: str) -> dict[tuple[str, str], list[str]]:
    """The statements behind a name, by module and name. Layout and comments do not count."""
    found: dict[tuple[str, str], list[str]] = {}
    pending = [(module, name.partition(".")[0])]
    for current, wanted in pending:
        if (current.name, wanted) not in found:
            statements = [each for each in current.tree.body if _may_affect(each, wanted)]
            found[current.name, wanted] = [current.error, *map(_text, statements)]
            for statement in statements:
                pending += _uses(current, statement, wanted)
    return found


def _may_affect(statement: ast.stmt, name: str) -> bool:
    """A definition, an import or a plain assignment affects the names that it binds.
    Any other statement may affect all."""
    if name == EVERYTHING:
        return True
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return statement.name == name
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return any(_bound(alias) in (name, EVERYTHING) for alias in aliases)
        case ast.Assign([ast.Name(bound)]) | ast.AnnAssign(ast.Name(bound)):
            return bound == name
        case ast.Expr(ast.Constant()):
            return False
        case ast.If(test) if "__main__" in ast.unparse(test):
            return bool(statement.orelse)
    return True


@cache
def _text(statement: ast.stmt) -> str:
    return ast.dump(statement)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _uses(module: Module, statement: ast.stmt, wanted: str) -> Iterator[tuple[Module, str]]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield module, EVERYTHING if node.id in ("globals", "eval", "vars") else node.id
        elif isinstance(node, ast.Import):
            yield from _whole(module, [alias.name for alias in node.names])
        elif isinstance(node, ast.ImportFrom):
            base, *inner = module.imported_by(node)
            for alias, submodule in zip(node.names, inner):
                if (
                    node is statement
                    and wanted != EVERYTHING
                    and _bound(alias) not in (wanted, "*")
                ):
                    continue
                yield from _whole(module, [submodule])
                if other := module.beside(base):
                    yield other, alias.name


def _whole(module: Module, names: list[str]) -> Iterator[tuple[Module, str]]:
    """After `import a.b`, anything in `a.b` may be used, and anything in `a`."""
    for name in names:
        for each in (name, name.partition(".")[0]) if module.beside(name) else ():
            if other := module.beside(each):
                yield other, EVERYTHING
