"""Which variables a loop assigns, and which of those it need not carry from step to step.

A variable that is not carried is unbound before each step, so a mistake here raises `NameError`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Names(NamedTuple):
    assigned: tuple[str, ...]
    unread: tuple[str, ...]  # nothing reads what a step leaves in them
    left: tuple[str, ...]  # each step sets them anew, and code after the loop may read them


def loops_of(function: ast.FunctionDef) -> dict[ast.For, Names]:
    """Those that assign no global."""
    own = list(_in_scope(function.body))
    is_global = {name for node in own if isinstance(node, ast.Global) for name in node.names}
    shared = {name for node in own if isinstance(node, ast.Nonlocal) for name in node.names}
    loops = [node for node in own if isinstance(node, ast.For)]
    found = {}
    for loop in loops:
        assigned = _assigned([loop.target, *loop.body])
        exposed, certain = _flow(loop.body, _assigned([loop.target]))
        later = shared | _read_outside(function, loop)
        unread, left = assigned - exposed - later, (certain & later) - exposed
        if not assigned & is_global:
            found[loop] = Names(*(tuple(sorted(names)) for names in (assigned, unread, left)))
    return found


def _in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from _in_scope([node.iter, *node.ifs])
        elif isinstance(node, _SCOPES):  # its defaults and decorators are evaluated here
            body = node.body if isinstance(node.body, list) else [node.body]
            yield from _in_scope(part for part in ast.iter_child_nodes(node) if part not in body)
        else:
            yield from _in_scope(ast.iter_child_nodes(node))


def _assigned(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in _in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif name := getattr(node, "name", None) or getattr(node, "rest", None):
            names.add(name)  # a definition, `except ... as`, or a capture in `match`
    return names


def _read(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    names = set[str]().union(*map(_read, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        own = _assigned(clause.target for clause in node.generators)
        return (names - own) | _read(node.generators[0].iter)
    return names | _assigned([node.target]) if isinstance(node, ast.AugAssign) else names


def _flow(body: list[ast.stmt], known: set[str]) -> tuple[set[str], set[str]]:
    """The names that may be read before they are set, and those that are set at every end."""
    exposed: set[str] = set()
    early: list[set[str]] = []
    for node in body:
        if isinstance(node, ast.If):
            (first, then), (second, otherwise) = _flow(node.body, known), _flow(node.orelse, known)
            reads, after = _read(node.test) | first | second, then & otherwise
        elif isinstance(node, ast.For):
            inner, _ = _flow(node.body, known | _assigned([node.target]))
            heads = _read(node.iter) | _read(node.target)
            reads, after = heads | inner | _flow(node.orelse, known)[0], known
        elif isinstance(node, ast.With):
            inner, after = _flow(node.body, known | _assigned(node.items))
            reads = inner.union(*map(_read, node.items))
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            reads, after = _read(node), known | _assigned(targets)
        else:
            reads, after = _read(node), known
        if any(isinstance(each, ast.Continue) for each in ast.walk(node)):
            early.append(known)
        exposed, known = exposed | (reads - known), after
    return exposed, known.intersection(*early)


def _read_outside(node: ast.AST, loop: ast.For) -> set[str]:
    """But for the reads in another loop that has just set the name itself."""
    if node is loop:
        return set[str]().union(*map(_read, [loop.iter, *loop.orelse]))
    if not any(each is loop for each in ast.walk(node)):
        return _flow([node], set())[0] if isinstance(node, ast.For) else _read(node)
    names = set[str]().union(*(_read_outside(part, loop) for part in ast.iter_child_nodes(node)))
    if isinstance(node, ast.For) and loop in node.body:
        return names - (_assigned([node.target]) - _assigned(node.body))
    return names
