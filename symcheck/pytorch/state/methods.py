"""The methods of a class as syntax: which call which, and what they read."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from types import FunctionType

import torch

from ..standalone.isolation import CACHED
from ..target import is_installed, is_users_object
from .assigning import assignments, name_of
from .functions import all_names_in, captured_by, imported_in, names_in, syntax_of

CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
CALLS = ("forward", "__call__")
TENSORS = {"buffers", "named_buffers", "parameters", "named_parameters", "state_dict"}
MODULES = {"modules", "named_modules"}


def methods_of(kind: type) -> Iterator[tuple[str, FunctionType]]:
    for base in kind.__mro__:
        if base is not torch.nn.Module:
            for name, member in vars(base).items():
                yield from ((name, each) for each in _functions_of(member))


def _functions_of(member: object) -> list[FunctionType]:
    """With the wrappers that decorators have put around a method, which may write too."""
    pending = [member.fget, member.fset] if isinstance(member, property) else [member]
    found: list[FunctionType] = []
    for part in pending:
        inner: list[object] = []
        if type(part) is FunctionType:
            is_pythons = hasattr(part, "__wrapped__") and not is_users_object(part)
            found += [] if is_pythons else [part]
            inner = [vars(part).get("__wrapped__")]
            inner += [] if is_pythons else captured_by(part).values()
        elif (part is member and hasattr(type(part), "__get__")) or type(part) is CACHED:
            inner = [getattr(part, "__func__", None), *getattr(part, "__dict__", {}).values()]
        functions = (each for each in inner if isinstance(each, FunctionType | CACHED))
        pending += [each for each in dict.fromkeys(functions) if each not in pending]
    return found


def own_methods_of(kind: type) -> Iterator[tuple[str, FunctionType]]:
    """Without PyTorch's, and generated ones such as a dataclass's `__eq__`."""
    for name, function in methods_of(kind):
        is_sourceless = function.__code__.co_filename.startswith("<") and name[:2] != "__"
        if is_users_object(function) or is_sourceless:
            yield name, function


def is_frameworks(function: FunctionType, kind: type) -> bool:
    """Inherited from an installed package, as from `PreTrainedModel`. Such a method passes `self`
    around and sets attributes by computed names, as `nn.Module`'s own do."""
    is_inherited = function.__code__.co_qualname.rpartition(".")[0] != kind.__qualname__
    return is_inherited and is_installed(function)


@cache
def names_of_frameworks(kind: type) -> frozenset[str]:
    """The attributes that those methods assign, in a constructor too."""
    inherited = (function for _, function in own_methods_of(kind) if is_frameworks(function, kind))
    names: set[str] = set()
    for node in (node for each in inherited for node in ast.walk(syntax_of(each) or ast.Pass())):
        match node:
            case ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
            case ast.Call(ast.Attribute(attr="register_buffer"), [ast.Constant(str(name)), *_]):
                names.add(name)
    return frozenset(names)


def may_ask_kind_of(kinds: Iterable[type], entry: str, attribute: str) -> bool:
    """Whether a call may test it by `is None`, `isinstance` or `is_tensor`."""
    for function in filter(is_users_object, reached_by(frozenset(kinds), entry)):
        for node in ast.walk(syntax_of(function) or ast.Pass()):
            match node:
                case ast.Compare(ast.Attribute(attr=name), [ast.Is() | ast.IsNot()]) | ast.Call(
                    ast.Name(id="isinstance" | "callable" | "type")
                    | ast.Attribute(attr="is_tensor"),
                    [ast.Attribute(attr=name), *_],
                ) if name == attribute:
                    return True
    return False


@cache
def builders_of(kind: type) -> frozenset[str]:
    """The constructors, and the helpers that only they call and that take no more from outside."""
    methods = list(methods_of(kind))
    building = named_from(methods, CONSTRUCTORS)
    kept = (name for each, f in methods if each in building for name in _kept_by(f, kind))
    later = named_from(methods, {name for name, _ in methods} - building | {*CALLS, *kept})
    for name, function in methods:
        takes_more = function.__code__.co_argcount + function.__code__.co_kwonlyargcount > 1
        later.update([name] * (takes_more and not name.startswith("_")))
    return frozenset(building - later | set(CONSTRUCTORS))


def _kept_by(function: FunctionType, kind: type) -> Iterator[str]:
    """The methods that it may keep for later, in a hook or by `self.callbacks = [self._decay]`."""
    syntax = syntax_of(function) if is_users_object(function) else None
    nodes = list(ast.walk(syntax or ast.Pass()))
    now = {part for each in _used_up(nodes) for part in ast.walk(each)}
    now |= {node.func for node in nodes if isinstance(node, ast.Call)}
    now -= set(run_later(nodes))
    for node in nodes:
        if isinstance(node, ast.Attribute) and node not in now and node.attr not in CONSTRUCTORS:
            yield from [node.attr] * (
                type(inspect.getattr_static(kind, node.attr, 0)) is FunctionType
            )


def _used_up(nodes: list[ast.AST]) -> set[ast.expr]:
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return {part for call in calls if name_of(call) in ("apply", "map") for part in call.args}


def run_later(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """Of a function's nodes, those of the functions that it makes and may keep, as hooks are."""
    used_up = _used_up(nodes)
    for node in nodes[1:]:
        if isinstance(node, ast.Lambda | ast.FunctionDef) and node not in used_up:
            yield from ast.walk(node)


@cache
def computes_names(kind: type) -> bool:
    """Whether a method may call any other, as by `getattr(self, f"_decay_{mode}")()`."""
    for name, function in own_methods_of(kind):
        if name not in builders_of(kind) and not is_frameworks(function, kind):
            for node in ast.walk(syntax_of(function) or ast.Pass()):
                match node:
                    case ast.Call(ast.Name(id="getattr"), [ast.Name(id=holder), key, *_]):
                        is_own = (holder,) == function.__code__.co_varnames[:1]
                        if is_own and not isinstance(key, ast.Constant):
                            return True
    return False


@cache
def run_by(kind: type, entry: str, parts: frozenset[type]) -> tuple[set[str], set[str]]:
    """The names of the methods that a call runs: of the instance, and of the objects it holds."""
    methods = list(methods_of(kind))
    own = named_from(methods, CALLS if entry in CALLS else {entry})
    if any(_calls_itself(function) for name, function in methods if name in own):
        own = named_from(methods, {entry, *CALLS})
    return own, named_from([each for part in parts for each in methods_of(part)], {*own, *CALLS})


@cache
def _calls_itself(function: FunctionType) -> bool:
    nodes = ast.walk(syntax_of(function) or ast.Pass())
    called = (getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call))
    return any((name,) == function.__code__.co_varnames[:1] for name in called)


def named_from(methods: list[tuple[str, FunctionType]], start: Iterable[str]) -> set[str]:
    """These names, and all that the methods of those names mention, and so on."""
    names, pending = set(start), list(methods)
    while ready := [function for name, function in pending if name in names]:
        pending = [(name, function) for name, function in pending if name not in names]
        names.update(name for function in ready for name in names_in(function.__code__))
        names.difference_update(set(CONSTRUCTORS) - set(start))
    return names


@cache
def named_in(kind: type) -> frozenset[str]:
    return frozenset(name for _, each in own_methods_of(kind) for name in names_in(each.__code__))


def may_read(kinds: Iterable[type], entry: str, attribute: str) -> bool:
    """Whether a call may see what an earlier one left in an attribute of this name."""
    return any(_reads(function, attribute) for function in reached_by(frozenset(kinds), entry))


@cache
def reached_by(kinds: frozenset[type], entry: str) -> list[FunctionType]:
    methods = [method for kind in kinds for method in methods_of(kind)]
    reached = named_from(methods, {entry, *CALLS})
    functions = [function for name, function in methods if name in reached]
    for function in functions:
        named = [*map(function.__globals__.get, names_in(function.__code__))]
        named += imported_in(function).values()
        found = (each for each in named if isinstance(each, FunctionType) and is_users_object(each))
        functions += [each for each in dict.fromkeys(found) if each not in functions]
    return functions


@cache
def _mentioned(function: FunctionType) -> frozenset[str]:
    return frozenset(all_names_in(function.__code__))


def _reads(function: FunctionType, attribute: str) -> bool:
    is_plain = attribute[:2] != "__"  # Python mangles the others
    if is_plain and _mentioned(function).isdisjoint([attribute, "__dict__"]):
        return False
    syntax = syntax_of(function)
    if syntax is None:
        return attribute in names_in(function.__code__)
    for statement in syntax.body:
        adding = set()
        for node in ast.walk(statement):
            match node:
                case ast.Expr(ast.Call(ast.Attribute(holder, "append" | "extend" | "update"))):
                    adding.add(holder)
                case ast.Subscript(holder, ctx=ast.Store()) if isinstance(statement, ast.Assign):
                    adding.add(holder)
                case ast.AugAssign(ast.Attribute(attr=name)) | ast.Constant(name):
                    if name == attribute:
                        return True
                case ast.Attribute(attr=name, ctx=ast.Load()) if node not in adding:
                    if name in (attribute, "__dict__"):
                        return True
        if isinstance(statement, ast.Assign):  # all that follows reads this call's own value
            targets = (t for t, _ in assignments(statement) if isinstance(t, ast.Attribute))
            if any(ast.unparse(target) == f"self.{attribute}" for target in targets):
                return False
    return False
