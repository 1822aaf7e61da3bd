"""Which names of some modules may hold what certain lines computed, as far as their text shows."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Set

Line = tuple[str, int]  # a file, and a line of one of its top-level statements

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def affected_names(sources: Mapping[str, str], lines: Set[Line]) -> set[str]:
    """A statement may change whatever it names, itself or through the functions that it calls."""
    if not lines:
        return set()
    trees = {file: ast.parse(source) for file, source in sources.items()}
    statements = [(file, each) for file, tree in trees.items() for each in tree.body]
    computed = {name for tree in trees.values() for name in _computed_names(tree)}
    inside = {
        each.name: _names_in(each) for _, each in statements if isinstance(each, _DEFINITIONS)
    }
    reached = [_through(inside, _names_in(statement)) for _, statement in statements]
    affected: set[str] = set()
    before = -1
    while len(affected) != before:
        before = len(affected)
        for (file, statement), named in zip(statements, reached, strict=True):
            is_hit = any(at == file and _covers(statement, line) for at, line in lines)
            if isinstance(statement, _DEFINITIONS) and not is_hit:  # only its defaults are run
                affected |= set(_computed_in([statement])) if named & affected else set()
            elif is_hit or named & affected:
                affected |= named & computed
            for name, heading in _headings_in(statement):
                if is_hit or _through(inside, heading) & affected:
                    affected.add(name)
    return affected


def _headings_in(statement: ast.stmt) -> Iterator[tuple[str, set[str]]]:
    """Each definition with the names of its decorators and bases, which may pick what it is."""
    if isinstance(statement, _DEFINITIONS):
        parts = [*statement.decorator_list, *getattr(statement, "bases", ())]
        if parts := [*parts, *getattr(statement, "keywords", ())]:
            yield statement.name, set().union(*map(_names_in, parts))
    for inner in statement.body if isinstance(statement, ast.ClassDef) else ():
        yield from _headings_in(inner)


def _covers(statement: ast.stmt, line: int) -> bool:
    first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
    return first <= line <= (statement.end_lineno or first)


def _names_in(syntax: ast.AST) -> set[str]:
    fields = ("id", "attr", "name", "asname")
    values = (getattr(node, field, None) for node in ast.walk(syntax) for field in fields)
    return {value for value in values if isinstance(value, str)}


def _through(inside: Mapping[str, set[str]], names: set[str]) -> set[str]:
    pending = list(names)
    for name in pending:
        pending += inside.get(name, set()) - names
        names.update(inside.get(name, ()))
    return names


def _computed_names(tree: ast.Module) -> set[str]:
    """The globals and class attributes of a module that its text alone does not settle."""
    names = set(_computed_in(tree.body))
    for node in ast.walk(tree):
        match node:
            case ast.Global(declared):
                names.update(declared)
            case ast.Attribute(owner, name, ast.Store()) if ast.unparse(owner) != "self":
                names.add(name)
    return names


def _computed_in(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        match statement:
            case ast.ClassDef():
                yield from _computed_in(statement.body)
            case ast.FunctionDef(name, parameters):
                defaults = filter(None, [*parameters.defaults, *parameters.kw_defaults])
                yield from [] if all(map(_is_literal, defaults)) else [name]
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if _is_literal(value):
                pass
            case ast.ImportFrom(names=aliases):
                yield from (alias.asname for alias in aliases if alias.asname)
            case ast.Import():
                pass
            case _:
                yield from _bound_in(statement)


def _bound_in(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.alias(name, asname):
                yield asname or name


def _is_literal(value: ast.expr | None) -> bool:
    kinds = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp)
    parts = ast.walk(value) if value else []
    return all(isinstance(part, kinds) for part in parts if isinstance(part, ast.expr))
