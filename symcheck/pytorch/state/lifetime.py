"""Which of a class's changes can come after an instance has been built."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from types import FunctionType

import torch

from ..target import is_users_object
from .aliases import Callee, body_of, method_of
from .assigning import name_of
from .changes import Change, Stores, changes_by
from .functions import syntax_of
from .methods import (
    CALLS,
    CONSTRUCTORS,
    builders_of,
    computes_names,
    methods_of,
    named_from,
    run_later,
)

# Methods of `nn.Module` in whose place the user's may change anything. The others move, cast or
# restore each attribute, so only what they set by name counts.
_OVERRIDDEN = {"_load_from_state_dict", "load_state_dict", "set_extra_state", "get_extra_state"}
_OVERRIDDEN |= {"train", "eval", "zero_grad", "requires_grad_", "apply", "state_dict"}
# A helper that reads one of these may get another answer when it is called again.
_PASSING = {"training", "hasattr", "getattr", "next", "is_grad_enabled"}


def changes_of(kind: type) -> tuple[Change, ...]:
    """What its methods may change once it is built."""
    return _sorted_out(kind)[0]


def repeats_of(kind: type) -> tuple[Change, ...]:
    """What a helper of the constructor would set as it was built, unless it reads a weight."""
    return _sorted_out(kind)[1]


@cache
def _sorted_out(kind: type) -> tuple[tuple[Change, ...], tuple[Change, ...]]:
    """A helper that only the constructor calls, such as `reset_parameters`, is part of building. If
    it is public it may be called again, which matters unless it would set the same values."""
    certain: list[Change] = []
    repeated: list[Change] = []
    for name, function in methods_of(kind):
        is_hook = issubclass(kind, torch.nn.Module) and name in vars(torch.nn.Module)
        is_own = name in CALLS or (name in _OVERRIDDEN and is_users_object(function))
        method = method_of(kind, function)
        if name in CONSTRUCTORS and syntax_of(function):
            body = body_of(method)
            certain += Stores(body).changes(run_later(body.nodes))
        if name in CONSTRUCTORS:
            continue
        if name == "__setstate__" or (is_hook and not is_own):
            certain += _set_by_name(name, method) if is_users_object(function) else ()
            continue
        found = [each._replace(method=name) for each in changes_by(method)]
        is_private = name in builders_of(kind) and name.startswith("_")
        if is_private or isinstance(inspect.getattr_static(kind, name), staticmethod):
            found = [each._replace(is_sure=False) for each in found]  # a static one may get another
        if name not in builders_of(kind):
            certain += found
        elif not is_private or computes_names(kind):
            repeated += [_with_tests(each, function) for each in found]
    certain += [change for change in repeated if change.reads is None]
    last = _last_setters(kind, repeated) if repeated else {}
    undone = (each for each in repeated if each.method not in last.get(each.path[0], ()))
    certain += [each._replace(is_sure=False) for each in undone]
    names = _PASSING.union(key for change in certain for key in change.path)
    again = [change for change in repeated if change.reads and change.reads & names]
    return (*certain, *again), tuple(repeated)


def _set_by_name(name: str, method: Callee) -> Iterator[Change]:
    """As `self.eps = 1e-4` is in an override of `half`."""
    if name == "__setstate__":  # its argument becomes the attributes
        taken = method.function.__code__.co_varnames[:2]
        method = method._replace(roots={each: {()} for each in taken}, depth=1)
    for change in changes_by(method):
        if any(key.isidentifier() and key != "data" for key in change.path):
            yield change._replace(method=name)


def _with_tests(change: Change, function: FunctionType) -> Change:
    """What a helper sets also depends on what it asks, as by `if self.training`."""
    nodes = list(ast.walk(syntax_of(function) or ast.Pass()))
    tests = (node.test for node in nodes if isinstance(node, ast.If | ast.IfExp | ast.While))
    parts = (part for test in tests for part in ast.walk(test))
    asked = {getattr(part, "attr", getattr(part, "id", "")) for part in parts} - {""}
    asked |= {"next"}.intersection(function.__code__.co_names)
    if change.reads is None or not asked:
        return change
    return change._replace(reads=change.reads | asked, is_sure=False)


@cache
def built_by(kind: type) -> tuple[Change, ...]:
    """What its constructors set."""
    makers = (function for name, function in methods_of(kind) if name in CONSTRUCTORS)
    changes = (change for each in makers for change in changes_by(method_of(kind, each)))
    return tuple(each for each in changes if not each.is_blind)  # as `super().__init__()` is


def _last_setters(kind: type, repeated: list[Change]) -> dict[str, set[str]]:
    """For each attribute, the helpers that surely have the last word on it in the constructors.
    After `self.reset()` and then `self.scale = 2`, another `reset()` does change `scale`."""
    methods, last = list(methods_of(kind)), dict[str, set[str]]()
    for name, function in reversed(methods):
        if name not in CONSTRUCTORS or not syntax_of(function):
            continue
        body = body_of(method_of(kind, function))
        for statement in body.syntax.body:
            nodes = list(ast.walk(statement))
            keys = {each.path[0] for each in Stores(body).changes(nodes) if each.path}
            keys |= {each.path[0] for each in repeated if keys.intersection(each.reads or ())}
            last |= {key: set() for key in keys}
            called = {name_of(node) for node in nodes if isinstance(node, ast.Call)}
            helpers = named_from(methods, called - set(CONSTRUCTORS))
            is_sure = not any(isinstance(node, ast.If | ast.IfExp) for node in nodes)
            for change in (each for each in repeated if each.method in helpers):
                key = change.path[0]
                last[key] = helpers if is_sure else last.get(key, set()) & helpers
    return last
