"""Which keys some code sets, in whatever object.

A number cannot be changed by being handed on, but the object that holds it can. So once that
has escaped, a line such as `thing.scale = 0` anywhere in reach may be about it."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from types import FunctionType, ModuleType
from typing import NamedTuple

from ..target import is_installed, is_projects, is_users_object
from .aliases import TABLES, Body, Site, body_of, method_of, self_of
from .assigning import name_of
from .changes import FLAGS, GROWING, REORDERING
from .flows import key_of
from .functions import imports_in, names_in, syntax_of
from .holdings import Holdings
from .methods import builders_of, is_frameworks, own_methods_of
from .paths import EACH, ITEM, LENGTH, SOME

OF_ITEMS = {*REORDERING, "update", "sort", "shuffle", "__setitem__", "setitem", "ior"}
OF_ITEMS |= {"heappush", "heappop", "heapify", "heapreplace", "heappushpop", "insort"}
_OF_ATTRIBUTES = {"setattr", "__setattr__", "delattr"}


class Store(NamedTuple):
    key: str
    site: Site
    is_stray: bool = False  # it names an attribute, of an object that was not followed at all

    def may_set(self, key: str, is_item: bool) -> bool:
        return self.key in (EACH, key) or (self.key == ITEM and is_item)


def later_functions(kinds: set[type], holdings: Holdings) -> list[FunctionType]:
    """What may run after construction: methods, held functions, and what those name of the
    user's project."""
    values = (held.value for held in holdings.values())
    inner = (each.func if type(each) is partial else each for each in values)
    functions = frozenset(each for each in inner if type(each) is FunctionType)
    return _with_helpers(frozenset(kinds), functions)


@lru_cache(maxsize=1 << 6)  # each instance has lambdas of its own
def _with_helpers(kinds: frozenset[type], held: frozenset[FunctionType]) -> list[FunctionType]:
    found = [each for each in held if is_users_object(each)]
    for kind in kinds:
        later = (each for name, each in own_methods_of(kind) if name not in builders_of(kind))
        found += [each for each in later if not is_frameworks(each, kind)]
    seen, classes = set(found), {base for kind in kinds for base in kind.__mro__}
    for function in found:
        named = {each for each in _named_by(function, classes) if not is_installed(each)} - seen
        seen |= named
        found += named
    return found


def _named_by(function: FunctionType, classes: set[type]) -> Iterator[FunctionType]:
    names = set(names_in(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    modules = [each for each in values if type(each) is ModuleType and is_users_object(each)]
    for value in (*values, *(vars(each).get(name) for each in modules for name in names)):
        if type(value) is FunctionType and is_users_object(inner := inspect.unwrap(value)):
            yield inner
        elif isinstance(value, type) and value not in classes and is_users_object(value):
            yield from (method for _, method in own_methods_of(value))


def stores_in(functions: Iterable[FunctionType]) -> Iterator[Store]:
    return (store for function in functions for store in _stores_of(function))


@cache
def _stores_of(function: FunctionType) -> tuple[Store, ...]:
    file = function.__code__.co_filename
    if not syntax_of(function):  # a lambda can only call
        names = set(names_in(function.__code__))
        keys = [EACH] * bool(names & _OF_ATTRIBUTES) + [ITEM] * bool(names & OF_ITEMS)
        return tuple(Store(key, Site(file, range(0))) for key in keys)
    body = body_of(method_of(object, function))
    is_method = "." in function.__qualname__.rpartition(">.")[2]
    own = self_of(function).keys() & {"self"} if is_method else set()  # `changes` has its stores
    found = [
        Store(key, body.site(node), isinstance(node, ast.Attribute) and _is_stray(node, body))
        for node in body.nodes
        if not (isinstance(node, ast.Attribute | ast.Subscript) and _is_made_here(node.value, body))
        for key in _keys(node, own)
    ]
    if any(is_projects(module) for module, _ in imports_in(function).values()):
        found.append(Store(EACH, Site(file, range(0))))  # that module may not be loaded yet
    if TABLES.union({"vars"}).isdisjoint(names_in(function.__code__)):
        return tuple(found)
    return tuple(each._replace(key=EACH) if each.key == ITEM else each for each in found)


def _is_stray(node: ast.Attribute, body: Body) -> bool:
    """The weights that `parameters()` gives are not followed, but may be frozen or get a hook."""
    has_weights = any("parameters" in name for name in names_in(body.function.__code__))
    is_to_weight = has_weights and node.attr in ("requires_grad_", "register_hook")
    return (isinstance(node.ctx, ast.Store) or is_to_weight) and not body.reached(node.value)


def _is_made_here(holder: ast.expr, body: Body) -> bool:
    """As `logs` is, if all that the function assigns to it is `{}`."""
    name = holder.id if isinstance(holder, ast.Name) else ""
    is_local = name in body.values and name in body.function.__code__.co_varnames
    values = body.values[name] if is_local and name not in body.parameters else [None]
    return all(
        isinstance(each, ast.Dict | ast.List | ast.DictComp | ast.ListComp) for each in values
    )


def _keys(node: ast.AST, own: set[str]) -> Iterator[str]:
    match node:
        case ast.Attribute(ast.Name(id=name), ctx=ast.Store()) if name in own:
            pass
        case ast.Attribute(_, attr, ast.Store() | ast.Del()):
            yield EACH if attr in TABLES else attr
        case ast.Subscript(_, ast.Tuple(parts)) if ast.Slice in map(type, parts):  # of a tensor
            pass
        case ast.Subscript(_, index, ast.Store() | ast.Del()):
            key = key_of(index, ())
            yield ITEM if key in (EACH, SOME) or isinstance(node.ctx, ast.Del) else key
        case ast.AugAssign(op=ast.BitOr()):
            yield ITEM
        case ast.Call(ast.Attribute(ast.Call(ast.Name(id="super")))):
            pass
        case ast.Call(_, args) if name_of(node) in _OF_ATTRIBUTES:
            place = args[-1:] if name_of(node) == "delattr" else args[-2:-1]
            key = key_of(place[0], ()) if place else EACH
            yield EACH if key == SOME else key
        case ast.Call() if name_of(node) in ("__init__", "__setstate__"):
            yield EACH
        case ast.Attribute(attr=name) | ast.Name(id=name) if name in OF_ITEMS:
            yield ITEM
        case ast.Attribute(attr=name) if name in GROWING:
            yield LENGTH
        case ast.Attribute(ast.Name(id=name) | ast.Attribute(ast.Name(id=name)), attr) if (
            name in own and attr in FLAGS
        ):
            pass
        case ast.Attribute(attr=name) if name in FLAGS:
            yield FLAGS[name]
