"""Reads the source of a class, to tell which attributes its methods change.

Only one method is ever traced, so this is all that is known of the others. What the traced method
changes is also seen as it runs."""

from __future__ import annotations

import ast
import dis
import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType
from typing import Literal, NamedTuple

import torch

from ..target import is_users_object
from .methods import (
    CALLS,
    CONSTRUCTORS,
    MODULES,
    TENSORS,
    assignments,
    builders_of,
    methods_of,
    syntax_of,
)

Path = tuple[str, ...]  # from `self`; "*" is any one key, and "**" any tensor further down
# What is known of the new value.
How = Literal["natural", "whole", "variance", "longer", "any", "infinite"]

ITEM = "[*]"  # any item of a dict, but no attribute: `self.meter.update(x)` is only a call
_SAME = ("data", "T", "mT", "H", "mH", "real", "__dict__", "_buffers", "_parameters", "_modules")
_ALIASES = {"data", "T", "mT", "detach", "view", "view_as", "reshape", "flatten", "squeeze", "t"}
_ALIASES |= {"unsqueeze", "transpose", "permute", "narrow", "select", "diagonal", "expand", "to"}
_ALIASES |= {"contiguous", "float", "double", "chunk", "split", "unbind", "type_as", "cpu", "numpy"}
_ALIASES |= {"as_tensor", "expand_as", "cuda", "half", "long", "bool"}
_ITERATORS = {"zip", "enumerate", "reversed", "list", "tuple", "iter", "sorted", "next", "chain"}
_MEMBERS = {"values", "items", "children", "named_children", "get"}
_REORDERING = {"insert", "pop", "popleft", "appendleft", "remove", "reverse", "rotate"}
_KEEPING = {"requires_grad_", "share_memory_", "detach_"}  # they change no entry
_RESETTING = {"zero_", "fill_", "copy_", "uniform_", "normal_"}
_ARITHMETIC = {"add_", "sub_", "mul_", "div_", "masked_fill_"}  # none is in `nn.init`
_COLLECTIVES = {"all_reduce", "broadcast", "reduce", "recv", "all_gather_into_tensor"}
_NORMS = ("batch_norm", "instance_norm")
_LOADERS = ("_load_from_state_dict", "load_state_dict", "set_extra_state")
_INFINITE = re.compile(r"^-?(\w+\.)?(\w+\(.*)?\b(inf|nan)\b['\")]*$")  # `torch.full((1,), -inf)`
DEEPEST = 3  # of the functions that an attribute is followed into


class Change(NamedTuple):
    path: Path
    how: How
    reads: frozenset[str] | None  # the attributes that the new value comes from; None: the old one


@cache
def changes_of(kind: type) -> tuple[Change, ...]:
    """What its methods may change once it is built.

    A helper that only the constructor calls, such as `reset_parameters`, is part of building. If
    it is public it may be called again, which matters unless it would set the same values."""
    certain: list[Change] = []
    repeated: list[Change] = []
    for name, function in methods_of(kind):
        is_hook = issubclass(kind, torch.nn.Module) and name in vars(torch.nn.Module)
        is_own = name in CALLS or (name in _LOADERS and is_users_object(function))
        code = function.__code__
        roots: dict[str, set[Path]] = {code.co_varnames[0]: {()}} if code.co_argcount else {}
        if name in CONSTRUCTORS and (syntax := syntax_of(function)):
            certain += Body(function, syntax, roots, 0).changes_by_lambdas()
        if name == "__setstate__" and is_users_object(function):  # but for restoring what it was
            certain += [each for each in _changes_in(function, roots, 0) if "*" not in each.path]
        if name in (*CONSTRUCTORS, "__setstate__") or (is_hook and not is_own):
            continue
        found = _changes_in(function, roots, 0)
        if name not in builders_of(kind):
            certain += found
        elif not name.startswith("_"):
            repeated += found
    certain += [change for change in repeated if change.reads is None]
    names = {key for change in certain for key in change.path}
    return (*certain, *(change for change in repeated if change.reads and change.reads & names))


@cache
def counts_with(kind: type) -> frozenset[str]:
    """The attributes that its methods use where only an integer will do."""
    places: list[ast.AST | None] = []
    for _, function in methods_of(kind):
        for node in ast.walk(syntax_of(function) or ast.Pass()):
            match node:
                case ast.Subscript(slice=place) | ast.BinOp(place, ast.Mod() | ast.FloorDiv()):
                    places.append(place)
                case ast.Call(func=ast.Name(id="range"), args=args):
                    places += args
    nodes = (node for place in places if place for node in ast.walk(place))
    return frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute))


def _changes_in(function: FunctionType, roots: Mapping[str, set[Path]], depth: int) -> list[Change]:
    syntax = syntax_of(function)
    if syntax is not None:
        return list(Body(function, syntax, roots, depth).changes())
    stores = (each for each in dis.get_instructions(function) if each.opname == "STORE_ATTR")
    paths = [(*path, each.argval) for each in stores for paths in roots.values() for path in paths]
    return [Change(path, "any", None) for path in paths]


class Body:
    """One function. A local variable stands for all that is ever assigned to it."""

    def __init__(
        self,
        function: FunctionType,
        syntax: ast.FunctionDef,
        roots: Mapping[str, set[Path]],
        depth: int,
    ) -> None:
        self.function, self.depth = function, depth
        self.nodes = list(ast.walk(syntax))
        self.owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        self.integers = {
            arg.arg
            for arg in ast.walk(syntax.args)
            if isinstance(arg, ast.arg) and arg.annotation and ast.unparse(arg.annotation) == "int"
        }
        self.values: dict[str, list[ast.expr]] = {}
        for node in self.nodes:
            for target, value in (*assignments(node), *_given_to_lambdas(node)):
                if isinstance(target, ast.Name):
                    self.values.setdefault(target.id, []).append(value)
        self.aliases = {name: set(paths) for name, paths in roots.items()}
        for _ in range(DEEPEST):
            for name, values in self.values.items():
                found = {path for value in values for path in self.paths(value)}
                self.aliases.setdefault(name, set()).update(found)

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
                return own | self._returned(inner, attr)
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
            match node.value:
                case ast.Call(ast.Name(id="type"), [of]) | ast.Attribute(of, "__class__"):
                    return {(*path, node.attr) for path in self.paths(of)}
                case ast.Name(id=name) if not self.paths(node.value) and not self.depth:
                    kind = self.function.__globals__.get(name)
                    if isinstance(self.owner, type) and any(kind is b for b in self.owner.__mro__):
                        return {(node.attr,)}
        return self.paths(node) - {()}

    def _returned(self, holders: set[Path], name: str) -> set[Path]:
        """What a getter or a property of this class gives."""
        if () not in holders or self.depth or not isinstance(self.owner, type):
            return set()
        member = inspect.getattr_static(self.owner, name, None)
        getter = member.fget if isinstance(member, property) else member
        syntax = syntax_of(getter) if isinstance(getter, FunctionType) else None
        if not syntax or not syntax.args.args or not isinstance(getter, FunctionType):
            return set()
        body = Body(getter, syntax, {syntax.args.args[0].arg: {()}}, DEEPEST)
        results = (node.value for node in body.nodes if isinstance(node, ast.Return) and node.value)
        return {path for result in results for path in body.paths(result)}

    def changes_by_lambdas(self) -> Iterator[Change]:
        """Of a constructor: by the functions that it makes and keeps, as hooks or attributes."""
        calls = (node for node in self.nodes if isinstance(node, ast.Call))
        used_up = {a for c in calls if name_of(c) in ("apply", "map") for a in c.args}
        kept = (n for n in self.nodes if isinstance(n, ast.Lambda) and n not in used_up)
        inner = (node for node in self.nodes[1:] if isinstance(node, ast.FunctionDef))
        self.nodes = [node for each in (*kept, *inner) for node in ast.walk(each)]
        return self.changes()

    def changes(self) -> Iterator[Change]:
        for node in self.nodes:
            if isinstance(node, ast.AugAssign):
                value: ast.expr = ast.BinOp(node.target, node.op, node.value)
                is_local = isinstance(node.target, ast.Name)  # then only a tensor is changed
                yield from self._stored(node.target, value, in_place=is_local)
            elif isinstance(node, ast.Call):
                yield from self._called(node)
            elif not isinstance(node, ast.comprehension):
                for target, value in assignments(node):
                    if not isinstance(target, ast.Name):
                        yield from self._stored(target, value)

    def _stored(
        self, target: ast.expr, value: ast.expr | None, in_place: bool = False, how: How = "any"
    ) -> Iterator[Change]:
        """With no `value`, the new one may be anything, and may come from the old."""
        for path in self.targets(target):
            reads = None
            if value is not None:
                is_infinite = _INFINITE.search(ast.unparse(value))
                how = "infinite" if is_infinite else self._how(value, path, set())
                reads = frozenset(k for n in ast.walk(value) for p in self.paths(n) for k in p)
                reads = None if reads & set(path) else reads
            yield Change((*path, "*") if in_place else path, how, reads)

    def _called(self, call: ast.Call) -> Iterator[Change]:
        name = name_of(call)
        args, named = call.args, {keyword.arg: keyword.value for keyword in call.keywords}
        receiver = getattr(call.func, "value", ast.Constant(None))
        if "inplace" in named and args and getattr(named["inplace"], "value", 1) is not False:
            yield from self._stored(args[0], None, in_place=True)
        if name in ("setattr", "__setattr__", "register_buffer"):
            match args if name != "register_buffer" and len(args) == 3 else [receiver, *args]:
                case [holder, key, stored, *_]:
                    yield from self._stored(ast.Subscript(holder, key), stored)
        elif name in _NORMS:
            for position, statistic in enumerate(("running_mean", "running_var"), 1):
                if given := args[position] if position < len(args) else named.get(statistic):
                    yield from self._stored(given, None, True, ("any", "variance")[position - 1])
        elif name.endswith("_") and not name.endswith("__") and name not in _KEEPING:
            is_local = getattr(receiver, "id", "") in self.function.__code__.co_varnames
            is_method = self.paths(receiver) or (is_local and name in _ARITHMETIC)
            target = receiver if is_method or not args else args[0]
            value: ast.expr | None = ast.Constant(0) if name == "zero_" else None
            if name in _RESETTING and name != "zero_":
                value = args[0] if name in ("fill_", "copy_") and args else ast.Constant(0.5)
            elif name == "add_" and len(args) == 1 and not named:
                value = ast.BinOp(target, ast.Add(), args[0])
            yield from self._stored(target, value, in_place=True)
        elif name in _COLLECTIVES and (args or "tensor" in named):
            yield from self._stored(named.get("tensor") or args[0], None, in_place=True)
        elif name == "update" and self.paths(receiver):  # of a dict, or of `self.__dict__`
            is_own = "__dict__" in ast.unparse(receiver) or ast.unparse(receiver)[:5] == "vars("
            key = "*" if is_own else ITEM
            holders = self.paths(receiver) - (set() if is_own else {()})
            yield from (Change((*path, key), "any", None) for path in holders)
            yield from self._followed(call)
        elif name in _REORDERING and self.paths(receiver) - {()}:
            yield from (Change((*path, ITEM), "any", None) for path in self.paths(receiver))
        elif name == "load_state_dict":
            yield from (Change((*path, "**"), "any", None) for path in self.paths(receiver))
        else:
            yield from self._followed(call)
        if "out" in named:
            yield from self._stored(named["out"], None, in_place=True)

    def _followed(self, call: ast.Call) -> Iterator[Change]:
        for callee, roots in self.callees(call):
            yield from _changes_in(callee, roots, self.depth + 1)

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

    def _how(self, node: ast.expr, path: Path, seen: set[str]) -> How:
        """What is known of a value, if the attribute at `path` is still a natural number."""

        def weakest(parts: Iterable[ast.expr], best: How = "natural") -> How:
            kinds = {best, *(self._how(part, path, seen) for part in parts)}
            return (
                "any" if kinds & {"any", "longer"} else "whole" if "whole" in kinds else "natural"
            )

        match node:
            case ast.Call(_, [ast.List(parts) | ast.Tuple(parts), *_]) if any(
                isinstance(part, ast.Attribute) and path in self.paths(part) for part in parts
            ) and "cat" in name_of(node):
                return "longer"
            case ast.Constant(int(number)):
                return "natural" if number >= 0 else "whole"
            case ast.Compare() | ast.Call(ast.Name(id="len")) | ast.Attribute(attr="shape"):
                return "natural"
            case ast.Call(ast.Attribute(attr="size" | "numel" | "count_nonzero")):
                return "natural"
            case ast.Call(ast.Attribute(part, "sum" | "item" | "long" | "int")):
                return weakest([part])
            case ast.Call(ast.Name(id="int"), [part]):
                return "natural" if weakest([part]) == "natural" else "whole"
            case ast.Call(ast.Name(id="min" | "max"), parts):
                return weakest(parts)
            case ast.BinOp(left, ast.Mod(), right) if not isinstance(
                right, ast.UnaryOp
            ):  # a length
                return "any" if weakest([left]) == "any" else "natural"
            case ast.BinOp(left, ast.Add() | ast.Mult() | ast.FloorDiv(), right):
                return weakest([left, right])
            case ast.BinOp(left, ast.Sub(), right):
                return weakest([left, right], "whole")
            case ast.Subscript(part):
                return weakest([part])
            case ast.Name(id=name) if name in self.integers:
                return "whole"
            case ast.Name(id=name) if name in self.values and name not in seen:
                seen = seen | {name}
                return weakest(self.values[name])
            case ast.Attribute() if any(path[: len(p)] == p for p in self.paths(node)):
                return "natural"
        return "any"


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


def matches(pattern: Path, path: Path, is_tensor: bool, is_item: bool = False) -> bool:
    """A pattern may go on past a tensor, to name a slice of it."""
    if not path:
        return not pattern or (is_tensor and all(not key.isidentifier() for key in pattern))
    if not pattern:
        return False
    if pattern[0] in ("**", "***"):  # any tensor below, and any module from here down
        here = is_tensor if pattern[0] == "**" else matches(pattern[1:], path, is_tensor)
        return here or (pattern[0] == "***" and matches(pattern, path[1:], is_tensor))
    if pattern == (ITEM,):
        return is_item and len(path) == 1
    return pattern[0] in ("*", path[0]) and matches(pattern[1:], path[1:], is_tensor, is_item)
