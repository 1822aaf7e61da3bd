"""Code under `torch.jit.script` runs as Python, which is right only where the two agree.

Elsewhere a call raises `NotScripted`, in a trace and in a real run alike."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from types import CodeType, FunctionType, ModuleType
from typing import Any

import torch

from .machine import NotScripted
from .state.functions import names_in
from .state.methods import methods_of
from .target import is_users_object

# `x %= 2` is `fmod` there, `x **= 2` makes a new tensor, and `round(2.5)` is a float.
_OPERATORS = {"%=", "**=", "//=", "@="}
_NAMES = {"is_scripting", "round", "unused"}
_NUMBERS = {"int": (int, torch.SymInt), "float": (int, float, torch.SymInt, torch.SymFloat)}


def as_python(scripted: Any) -> Any:
    """What stands for `torch.jit.script(scripted)`."""
    if isinstance(scripted, torch.nn.Module):
        scripted.register_forward_pre_hook(_before_forward, with_kwargs=True)
    if not isinstance(scripted, FunctionType) or not is_users_object(scripted):
        return scripted

    @wraps(scripted)
    def call(*args: Any, **kwargs: Any) -> Any:
        _expect_same_meaning([scripted])
        _expect_no_conversion(scripted, args, kwargs)
        given = _containers([args, kwargs])
        result = scripted(*args, **kwargs)
        if given != _containers([args, kwargs]):
            raise NotScripted("a change to a list or a dict that it is given")
        return result

    return call


def _before_forward(module: torch.nn.Module, args: Any, kwargs: Any) -> None:
    kinds = dict.fromkeys(map(type, module.modules()))
    _expect_same_meaning([function for kind in kinds for _, function in methods_of(kind)])
    _expect_no_conversion(module.forward, args, kwargs)


def _expect_same_meaning(functions: list[FunctionType]) -> None:
    """Of these, and of the user's functions that they name."""
    own = [each for each in map(inspect.unwrap, functions) if is_users_object(each)]
    for function in own:
        if difference := next(_differences(function.__code__), ""):
            raise NotScripted(f"`{difference}`")
        own += [each for each in dict.fromkeys(_named_by(function)) if each not in own]


def _named_by(function: Any) -> Iterator[FunctionType]:
    names = list(names_in(function.__code__))
    named = list(map(function.__globals__.get, names))
    modules = [each for each in named if isinstance(each, ModuleType) and is_users_object(each)]
    named += [vars(module).get(name) for module in modules for name in names]
    functions = (inspect.unwrap(each) for each in named if isinstance(each, FunctionType))
    return (each for each in functions if isinstance(each, FunctionType) and is_users_object(each))


def _differences(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.argrepr in _OPERATORS or (isinstance(step.argval, str) and step.argval in _NAMES):
            yield step.argrepr
        elif isinstance(step.argval, CodeType):
            yield from _differences(step.argval)


def _expect_no_conversion(function: Callable[..., Any], args: Any, kwargs: Any) -> None:
    """A tensor that goes to `t: float` loses its gradient, and a float for `k: int` is refused."""
    signature = inspect.signature(function)
    for name, value in signature.bind(*args, **kwargs).arguments.items():
        hint = signature.parameters[name].annotation
        kinds = _NUMBERS.get(getattr(hint, "__name__", hint))
        if kinds and not isinstance(value, kinds):
            raise NotScripted(f"the conversion of `{name}`")


def _containers(value: Any) -> Any:
    """Equal for one value only while its lists and dicts hold the same objects."""
    if isinstance(value, dict):
        return {key: _containers(item) for key, item in value.items()}
    return list(map(_containers, value)) if isinstance(value, list | tuple) else id(value)
