"""Which attributes each expression of a method may be, be a view of, or hold."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType
from typing import NamedTuple

from ..target import is_users_object
from .assigning import assignments, name_of
from .flows import flows
from .functions import syntax_of
from .methods import is_frameworks
from .paths import EACH, IN, LOOSE, SOME, Path, bare, extended

TABLES = {"__dict__", "_buffers", "_parameters", "_modules"}
_VIEWS = {"data", "T", "mT", "H", "mH", "real", "flat"}  # of a tensor; `self.T` is an attribute
DEEPEST = 3  # of the functions that an attribute is followed into
_MOST_ROUNDS = 6  # through the assignments. What they leave unsettled counts as an escape.


class Site(NamedTuple):
    """The lines of one statement; none if they may run without the expression in question."""

    file: str
    lines: range


class Body:
    """One function. A local variable stands for all that is ever assigned to it."""

    def __init__(
        self,
        function: FunctionType,
        roots: Mapping[str, set[Path]],
        depth: int,
        kind: type | None = None,
    ) -> None:
        """Its source must be at hand. `roots` says what its parameters are, and `kind` is the
        class of the instance, whose overrides `self.helper(...)` calls."""
        syntax = syntax_of(function)
        assert syntax is not None
        self.function, self.syntax, self.depth, self.kind = function, syntax, depth, kind
        self.nodes = list(ast.walk(syntax))
        self.parents = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.owner = kind or function.__globals__.get(function.__qualname__.partition(".")[0])
        self.values: dict[str, list[ast.expr]] = {}
        for node in self.nodes:
            for target, value in (*assignments(node), *_given_to_lambdas(node)):
                if isinstance(target, ast.Name):
                    self.values.setdefault(target.id, []).append(value)
        self.parameters = {each.arg for each in ast.walk(syntax.args) if isinstance(each, ast.arg)}
        self.free = set() if depth else self.parameters - self.values.keys()  # any caller's choice
        self.aliases = {name: set(paths) for name, paths in roots.items()}
        self._reached: dict[ast.AST, set[Path]] = {}
        for _ in range(_MOST_ROUNDS):
            if not self._has_grown():
                break

    def _has_grown(self) -> bool:
        has_grown = False
        for name, values in self.values.items():
            known = self.aliases.setdefault(name, set())
            for path in sorted({each for value in values for each in self.reached(value)}, key=len):
                if not self.covers(name, [path]):
                    known.add(next(_widened(path, known), path))
                    has_grown = True
                    self._reached.clear()
        return has_grown

    def covers(self, name: str, paths: Iterable[Path]) -> bool:
        known = self.aliases.get(name, set())
        return all(path in known or not known.isdisjoint(_widened(path, known)) for path in paths)

    def site(self, node: ast.AST) -> Site:
        """`f(self.t) if flag else 0` may be passed by, and so may `if flag: f(self.t)`."""
        file, is_in_call = self.function.__code__.co_filename, False
        while not isinstance(node, ast.stmt):
            is_in_call, above = is_in_call or isinstance(node, ast.Call), self.parents.get(node)
            if above is None or (is_in_call and _may_skip(above, node)):
                return Site(file, range(0))
            node = above
        first, last = node.lineno, node.end_lineno or node.lineno
        if first == getattr(self.parents.get(node), "lineno", None):
            return Site(file, range(0))
        return Site(file, range(first, last + 1))

    def paths(self, node: ast.AST) -> set[Path]:
        """The attributes that an expression may be, or be a view of."""
        return {path for path in self.reached(node) if IN not in path}

    def contents(self, node: ast.AST) -> set[Path]:
        """And those that it may hold in a new container."""
        return set(map(bare, self.reached(node)))

    def behind(self, value: ast.AST) -> list[ast.AST]:
        """Its parts, and those of all that its variables are assigned."""
        nodes, seen = list(ast.walk(value)), set[str]()
        for node in nodes:
            if isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                nodes += [part for each in self.values.get(node.id, ()) for part in ast.walk(each)]
        return nodes

    def is_gathered(self, node: ast.AST) -> bool:
        return any(IN in path for path in self.reached(node))

    def is_only(self, node: ast.AST, path: Path) -> bool:
        """Whether it is that attribute, or its `.data`, and no other."""
        return set(map(_less_views, self.paths(node))) == {_less_views(path)}

    def reached(self, node: ast.AST) -> set[Path]:
        if node not in self._reached:
            self._reached[node] = self._follow(node)
        return self._reached[node]

    def _follow(self, node: ast.AST) -> set[Path]:
        match node:
            case ast.Name(id=name):
                return set(self.aliases.get(name, ()))
            case ast.Call(ast.Name(id="super")):
                return {
                    path for name in self_of(self.function) for path in self.aliases.get(name, ())
                }
            case ast.Attribute(value, attr):
                inner = self.paths(value)
                if attr in TABLES:
                    return inner
                if attr.startswith("__") and not attr.endswith("__"):  # Python mangles it
                    kind = self.function.__qualname__.split(".")[-2:][0]
                    attr = f"_{kind.lstrip('_')}{attr}"
                holders = self.reached(value) | self._instances_of(value)
                own = {extended(path, [attr]) or path for path in holders}
                return own.union(
                    inner - {()} if attr in _VIEWS else (), self._returned(inner, attr)
                )
        found = flows(node, self.free)
        onward = (extended(path, keys) for operand, keys in found for path in self.reached(operand))
        paths = {path for path in onward if path is not None}
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            paths |= self._returned(self.paths(node.func.value), node.func.attr)
        return paths

    def _instances_of(self, node: ast.expr) -> set[Path]:
        """They see what `type(self).rate = 0` sets."""
        match node:
            case ast.Call(ast.Name(id="type"), [of]) | ast.Attribute(of, "__class__"):
                return self.paths(of)
            case ast.Name(id=name) if self.kind:
                named = self.function.__globals__.get(name)
                return {()} if any(named is base for base in self.kind.__mro__) else set()
        return set()

    def targets(self, node: ast.expr) -> set[Path]:
        """What an assignment to this sets."""
        match node:
            case ast.Subscript(holder, ast.Slice()):
                return {(*path, EACH) for path in self.paths(holder)}
            case ast.Subscript(holder):  # `[self.t][0] = 0` sets nothing of the instance
                ((_, keys),) = flows(node, self.free)
                return {(*path, *keys) for path in self.paths(holder)}
            case ast.Attribute(holder, attr) if attr in TABLES:  # `self.__dict__ |= settings`
                return {(*path, SOME) for path in self.paths(holder)}
            case ast.Attribute(holder, attr) if isinstance(
                inspect.getattr_static(self.owner, attr, None), FunctionType
            ) and () in (holders := self.paths(holder) | self._instances_of(holder)):
                return {(*path, attr) for path in holders}  # a method, and not what it returns
            case ast.Attribute(ast.Name(id=name) as holder, attr) if name in self.free:
                if not self.reached(holder):  # `other`, in `copy_to`, may be an instance
                    return {(LOOSE, attr)}
        return self.paths(node) - {()}

    def _returned(self, holders: set[Path], name: str) -> set[Path]:
        """What a getter or a property of this class gives."""
        if () not in holders or self.depth or not isinstance(self.owner, type):
            return set()
        member = inspect.getattr_static(self.owner, name, None)
        getter = member.fget if isinstance(member, property) else member
        return set(_returned_by(getter)) if isinstance(getter, FunctionType) else set()

    def callees(self, call: ast.Call) -> Iterator[Callee]:
        """The function that is given an attribute, as in `ema_update(self.center, batch)`."""
        name, receiver = name_of(call), getattr(call.func, "value", None)
        given = [self.reached(arg) for arg in call.args]
        named = {each.arg: self.reached(each.value) for each in call.keywords if each.arg}
        if self.depth == DEEPEST or not any([*given, *named.values()]):
            return
        scope, callee = self.function.__globals__, None
        if isinstance(call.func, ast.Name) and name not in self.function.__code__.co_varnames:
            callee = scope.get(name)
        elif isinstance(receiver, ast.Name):
            is_own = self.paths(receiver) == {()}
            holder = self.owner if is_own else scope.get(receiver.id)
            if isinstance(holder, type | ModuleType):
                callee = getattr(holder, name, None)
                is_method = isinstance(inspect.getattr_static(holder, name, None), FunctionType)
                given = [{()}, *given] if is_own and is_method else given
        callee = inspect.unwrap(callee) if isinstance(callee, FunctionType) else None
        if isinstance(callee, FunctionType) and is_users_object(callee):
            code = callee.__code__
            roots = dict(zip(code.co_varnames[: code.co_argcount], given)) | named
            yield Callee(callee, roots, self.depth + 1, self.kind)


class Callee(NamedTuple):
    """The arguments of `Body`."""

    function: FunctionType
    roots: Mapping[str, set[Path]]
    depth: int
    kind: type | None


def method_of(kind: type, function: FunctionType) -> Callee:
    """A framework's methods are many, so each is read once for all the classes that inherit it."""
    return Callee(function, self_of(function), 0, None if is_frameworks(function, kind) else kind)


def body_of(callee: Callee) -> Body:
    return Body(*callee) if callee.depth else _method_body(callee.function, callee.kind)


@cache
def _method_body(method: FunctionType, kind: type | None) -> Body:
    return Body(method, self_of(method), 0, kind)


def self_of(method: FunctionType) -> dict[str, set[Path]]:
    """The roots of a method. A decorator's wrapper may take it among its `*args`."""
    code = method.__code__
    if not code.co_argcount and code.co_flags & inspect.CO_VARARGS:
        return {code.co_varnames[code.co_kwonlyargcount]: {(IN,)}}
    return {code.co_varnames[0]: {()}} if code.co_argcount else {}


@cache
def _returned_by(getter: FunctionType) -> frozenset[Path]:
    if not syntax_of(getter):
        return frozenset()
    body = Body(getter, self_of(getter), DEEPEST)
    results = (node.value for node in body.nodes if isinstance(node, ast.Return) and node.value)
    return frozenset(path for result in results for path in body.reached(result))


def _widened(path: Path, known: set[Path]) -> Iterator[Path]:
    """After `w = self.w` and `w = w[0]`, the paths of `w` would grow without end."""
    stem = bare(path)
    around = path[len(stem) :]
    tops = (stem[:end] for end in range(len(stem)))
    return ((*top, LOOSE, *around) for top in tops if (*top, *around) in known)


def _less_views(path: Path) -> Path:
    return _less_views(path[:-1]) if len(path) > 1 and path[-1] in _VIEWS else path


def _may_skip(node: ast.AST, part: ast.AST) -> bool:
    match node:
        case ast.IfExp(test) | ast.BoolOp(_, [test, *_]):
            return part is not test
    is_filtered = any(clause.ifs for clause in getattr(node, "generators", ()))
    return is_filtered or isinstance(node, ast.Lambda)


def _given_to_lambdas(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """By `map(lambda b: ..., buffers)`, `self.apply(lambda m: ...)` and hooks."""
    match node:
        case ast.Call(ast.Name(id="map"), [ast.Lambda(taken), source]) if taken.args:
            pass
        case ast.Call(ast.Attribute(holder, name), [ast.Lambda(taken), *_]) if taken.args and (
            name == "apply" or name.endswith("_hook")
        ):
            source = ast.Call(ast.Attribute(holder, "modules"), [], [])
        case _:
            return
    yield from assignments(ast.comprehension(ast.Name(taken.args[0].arg), source, [], 0))
