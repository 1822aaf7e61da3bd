"""Which attributes each expression of a method may be, or be a view of."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType
from typing import NamedTuple

from ..target import is_users_object
from .methods import MODULES, TENSORS, assignments, syntax_of

# From `self`. In a pattern, "*" is any one key, "**" any tensor below, and "***" any module below.
Path = tuple[str, ...]

ITEM = "[*]"  # any item of a dict, but no attribute: `self.meter.update(x)` is only a call
LOOSE = "<loose>"  # as "***", but of a line that may well mean another object
LENGTH = "<length>"  # the key under which a container is held to have its length
TABLES = {"__dict__", "_buffers", "_parameters", "_modules"}
_SAME = {"data", "T", "mT", "H", "mH", "real", "flat", *TABLES}
_ALIASES = {"data", "T", "mT", "detach", "view", "view_as", "reshape", "flatten", "squeeze", "t"}
_ALIASES |= {"unsqueeze", "transpose", "permute", "narrow", "select", "diagonal", "expand", "to"}
_ALIASES |= {"contiguous", "float", "double", "chunk", "split", "unbind", "type_as", "cpu", "numpy"}
_ALIASES |= {"as_tensor", "expand_as", "cuda", "half", "long", "bool"}
_ITERATORS = {"zip", "enumerate", "reversed", "list", "tuple", "iter", "sorted", "next", "chain"}
_MEMBERS = {"values", "items", "children", "named_children"}
DEEPEST = 3  # of the functions that an attribute is followed into


class Site(NamedTuple):
    """The lines of one statement; none if they may run without the expression in question."""

    file: str
    lines: range


class Body:
    """One function. A local variable stands for all that is ever assigned to it."""

    def __init__(self, function: FunctionType, roots: Mapping[str, set[Path]], depth: int) -> None:
        """Its source must be at hand. `roots` says what its parameters are."""
        syntax = syntax_of(function)
        assert syntax is not None
        self.function, self.syntax, self.depth = function, syntax, depth
        self.nodes = list(ast.walk(syntax))
        self.parents = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        self.values: dict[str, list[ast.expr]] = {}
        for node in self.nodes:
            for target, value in (*assignments(node), *_given_to_lambdas(node)):
                if isinstance(target, ast.Name):
                    self.values.setdefault(target.id, []).append(value)
        self._roots = {name for name, paths in roots.items() if paths}
        self._loose: dict[ast.expr, bool] = {}
        self.aliases = {name: set(paths) for name, paths in roots.items()}
        for _ in range(DEEPEST):
            for name, values in self.values.items():
                found = {path for value in values for path in self.paths(value)}
                self.aliases.setdefault(name, set()).update(found)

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
        match node:
            case ast.Name(id=name):
                return set(self.aliases.get(name, ()))
            case ast.Attribute(value, attr):
                inner = self.paths(value)
                if attr.startswith("__") and not attr.endswith("__"):  # Python mangles it
                    kind = self.function.__qualname__.split(".")[-2:][0]
                    attr = f"_{kind.lstrip('_')}{attr}"
                own = inner if attr in _SAME else {(*path, attr) for path in inner}
                namesakes = {(LOOSE, attr)} if attr not in _SAME and self._is_loose(value) else ()
                return own.union(namesakes, self._returned(inner, attr))
            case ast.Subscript(value, index):
                written = index.value if isinstance(index, ast.Constant) else None
                key = str(written) if type(written) in (int, str) else "*"
                return {(*path, key) for path in self.paths(value)}
            case ast.IfExp(_, first, second):
                return self.paths(first) | self.paths(second)
            case ast.Tuple(parts) | ast.List(parts) | ast.BoolOp(_, parts):
                return {path for part in parts for path in self.paths(part)}
            case ast.Call(ast.Attribute(value, "get_buffer" | "get_submodule"), [key]):
                keys = str(key.value).split(".") if isinstance(key, ast.Constant) else ["***", "*"]
                return {(*path, *keys) for path in self.paths(value)}
            case ast.Call(ast.Name(id="super")):
                return {
                    path for name in self_of(self.function) for path in self.aliases.get(name, ())
                }
            case ast.Call(ast.Attribute(holder, "get" | "setdefault"), [key, *defaults]):
                return self.paths(ast.Tuple([ast.Subscript(holder, key), *defaults]))
            case ast.Call(ast.Name(id="next"), [source, *defaults]):
                item = ast.Subscript(source, ast.Slice())
                return self.paths(ast.Tuple([source, item, *defaults]))
            case ast.Call(ast.Name(id="vars"), [holder]):
                return self.paths(holder)
            case ast.Call(ast.Name(id="getattr"), [holder, key, *_]):
                return self.paths(ast.Subscript(holder, key))
            case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name), args) if name in _ITERATORS:
                return self.paths(ast.Tuple(args))
            case ast.Call(ast.Attribute(ast.Name(id="torch"), attr), [first, *_]):
                return self.paths(first) if attr in _ALIASES else set()
            case ast.Call(ast.Attribute(value, attr)):
                inner = self.paths(value)
                if attr in TENSORS or attr in MODULES:
                    key = "**" if attr in TENSORS else "***"
                    return set() if "param" in attr else {(*path, key) for path in inner}
                return (
                    inner
                    if attr in _ALIASES or attr in _MEMBERS or attr[-1] == "_"
                    else self._returned(inner, attr)
                )
        return set()

    def targets(self, node: ast.expr) -> set[Path]:
        """What an assignment to this sets. Instances see what `type(self).rate = 0` sets."""
        if isinstance(node, ast.Attribute):
            is_method = isinstance(inspect.getattr_static(self.owner, node.attr, 0), FunctionType)
            match node.value:
                case holder if node.attr in TABLES:  # `self.__dict__ |= settings`
                    return {(*path, "*") for path in self.paths(holder)}
                case holder if is_method and () in self.paths(holder):  # not what it returns
                    return {(*path, node.attr) for path in self.paths(holder)}
                case ast.Call(ast.Name(id="type"), [of]) | ast.Attribute(of, "__class__"):
                    return {(*path, node.attr) for path in self.paths(of)}
                case ast.Name(id=name) if not self.paths(node.value) and not self.depth:
                    kind = self.function.__globals__.get(name)
                    if isinstance(self.owner, type) and any(kind is b for b in self.owner.__mro__):
                        return {(node.attr,)}
                    if any(isinstance(each, ast.arg) and each.arg == name for each in self.nodes):
                        return {(LOOSE, node.attr)}  # `other`, in `copy_to`, may be an instance
        return self.paths(node) - {()}

    def _is_loose(self, node: ast.expr) -> bool:
        """Whether it may be any part of the instance, as `head` is after `for head in
        self.heads[1:]`. A container can be rebuilt in too many ways to follow its items."""
        if node not in self._loose:
            is_plain = isinstance(node, ast.Attribute) or self._is_plain(node, frozenset())
            self._loose[node] = not is_plain and self._is_derived(node, set())
        return self._loose[node]

    def _is_plain(self, node: ast.AST, seen: frozenset[str]) -> bool:
        """Whether attributes and single items alone lead to it."""
        match node:
            case ast.Name(id=name):
                values = () if name in seen else self.values.get(name, ())
                return all(self._is_plain(value, seen | {name}) for value in values)
            case ast.Subscript(_, ast.Slice(), ast.Load()):  # a loop's item has no context
                return False
            case ast.Attribute(value) | ast.Subscript(value):
                return self._is_plain(value, seen)
        return False

    def _is_derived(self, node: ast.AST, seen: set[str]) -> bool:
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - seen
        seen |= names
        values = (value for name in names for value in self.values.get(name, ()))
        return bool(names & self._roots) or any(self._is_derived(each, seen) for each in values)

    def _returned(self, holders: set[Path], name: str) -> set[Path]:
        """What a getter or a property of this class gives."""
        if () not in holders or self.depth or not isinstance(self.owner, type):
            return set()
        member = inspect.getattr_static(self.owner, name, None)
        getter = member.fget if isinstance(member, property) else member
        return set(_returned_by(getter)) if isinstance(getter, FunctionType) else set()

    def callees(self, call: ast.Call) -> Iterator[tuple[FunctionType, dict[str, set[Path]]]]:
        """The function that is given an attribute, as in `ema_update(self.center, batch)`."""
        name, receiver = name_of(call), getattr(call.func, "value", None)
        given = [self.paths(arg) for arg in call.args]
        named = {each.arg: self.paths(each.value) for each in call.keywords if each.arg}
        if self.depth == DEEPEST or not any([*given, *named.values()]):
            return
        scope = self.function.__globals__
        callees = [scope.get(name)] if isinstance(call.func, ast.Name) else []
        if isinstance(receiver, ast.Name):
            owner = scope.get(self.function.__qualname__.partition(".")[0])
            holder = owner if () in self.paths(receiver) else scope.get(receiver.id)
            if isinstance(holder, type | ModuleType):
                callees.append(getattr(holder, name, None))
                is_method = isinstance(inspect.getattr_static(holder, name, None), FunctionType)
                given = [{()}, *given] if holder is owner and is_method else given
        for callee in callees:
            callee = inspect.unwrap(callee) if isinstance(callee, FunctionType) else None
            if isinstance(callee, FunctionType) and is_users_object(callee):
                code = callee.__code__
                roots = dict(zip(code.co_varnames[: code.co_argcount], given)) | named
                yield callee, roots


@cache
def _returned_by(getter: FunctionType) -> frozenset[Path]:
    if not syntax_of(getter):
        return frozenset()
    body = Body(getter, self_of(getter), DEEPEST)
    results = (node.value for node in body.nodes if isinstance(node, ast.Return) and node.value)
    return frozenset(path for result in results for path in body.paths(result))


@cache
def _method_body(method: FunctionType) -> Body:
    return Body(method, self_of(method), 0)


def body_with(function: FunctionType, roots: Mapping[str, set[Path]], depth: int) -> Body:
    """A method is read for three purposes, and for each class that inherits it."""
    is_method = not depth and roots == self_of(function)
    return _method_body(function) if is_method else Body(function, roots, depth)


def self_of(method: FunctionType) -> dict[str, set[Path]]:
    """The roots of a method."""
    code = method.__code__
    return {code.co_varnames[0]: {()}} if code.co_argcount else {}


def _may_skip(node: ast.AST, part: ast.AST) -> bool:
    match node:
        case ast.IfExp(test) | ast.BoolOp(_, [test, *_]):
            return part is not test
    is_filtered = any(clause.ifs for clause in getattr(node, "generators", ()))
    return is_filtered or isinstance(node, ast.Lambda)


def name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _given_to_lambdas(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """By `map(lambda b: ..., buffers)`, `self.apply(lambda m: ...)` and hooks."""
    match node:
        case ast.Call(ast.Name(id="map"), [ast.Lambda(taken), source]) if taken.args:
            yield from assignments(ast.comprehension(ast.Name(taken.args[0].arg), source, [], 0))
        case ast.Call(ast.Attribute(holder, name), [ast.Lambda(taken), *_]) if taken.args:
            if name == "apply" or name.endswith("_hook"):
                yield (
                    ast.Name(taken.args[0].arg),
                    ast.Call(ast.Attribute(holder, "modules"), [], []),
                )


def is_under(path: Path, tops: Iterable[Path]) -> bool:
    return any(path[: len(top)] == top for top in tops)


def _is_position(key: str) -> bool:
    return not key.isidentifier() and key != LENGTH


def matches(pattern: Path, path: Path, is_tensor: bool, is_item: bool = False) -> bool:
    """A pattern may go on past a tensor, to name a slice of it."""
    if not path:
        return not pattern or (is_tensor and all(map(_is_position, pattern)))
    if not pattern:
        return False
    if pattern[0] in ("**", "***", LOOSE):  # any tensor below, and any module from here down
        here = is_tensor if pattern[0] == "**" else matches(pattern[1:], path, is_tensor)
        return here or (pattern[0] != "**" and matches(pattern, path[1:], is_tensor))
    if pattern == (ITEM,):
        return is_item and len(path) == 1
    return pattern[0] in ("*", path[0]) and matches(pattern[1:], path[1:], is_tensor, is_item)
