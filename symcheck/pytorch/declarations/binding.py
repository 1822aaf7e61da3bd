"""Which parameter of the code each declared argument and keyword goes to."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from inspect import Parameter
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import torch

from symcheck.language import core

from ..errors import Unavailable
from ..standalone import calling
from ..standalone.parts import MAKER, REFERENCE, Attributes, Formula, Misfit, Part
from ..target import Target, target_of, workspace_of

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_ANY_NUMBER = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_WRONG_CALL = re.compile(r"unexpected keyword|multiple values|positional argument|missing \d")
_UNTOLD = inspect.signature(lambda *args, **kwargs: None)  # compiled code does not say


class Binding(NamedTuple):
    constructor: dict[str, Any] | None
    positional: list[Any]
    named: dict[str, Any]
    pins: dict[str, str]  # what the code's annotations say of each argument: "number" or "tensor"
    int_defaults: set[str]  # the arguments whose default is a Python int, as in `fill=0`


def bound(call: core.Traced, target: Target) -> Binding:
    """Raises `Misfit`."""
    taken = _signature(target)
    keywords = {name: portable(value) for name, value in call.keywords}
    _load_named(keywords, call.place)
    constructor = None
    if kind := _built_by(target):
        building = _constructor_parameters(target.function)
        later = {name for name in keywords if name in taken.parameters and name not in building}
        if "**" not in building and _takes(taken, Parameter.VAR_KEYWORD):
            later |= keywords.keys() - building
        constructor = {name: value for name, value in keywords.items() if name not in later}
        keywords = {name: keywords[name] for name in keywords if name in later}
        _bind(_of(target.function), [], constructor)
        if not any(entry_point(target) in vars(base) for base in kind.__mro__):
            raise Misfit("its instances cannot be called; name a method, as in `m:Class.method`")
    elif call.state and not target.method and not isinstance(target.function, torch.nn.Module):
        raise Misfit("`state()` needs a class or an instance")
    positional, named, parameters = _placed(call.arguments, taken, keywords)
    arranged = _bind(taken, positional, named)
    pins, int_defaults = {}, set()
    for argument in call.arguments:
        if parameter := parameters.get(argument.name):
            _check_default(argument, parameter)
            pins[argument.name] = _pin(parameter.annotation)
            own = () if parameter.default is Parameter.empty else (parameter.default,)
            if any(type(default) is int for default in own or argument.default):
                int_defaults.add(argument.name)
        elif argument.part is None and not _takes(taken, Parameter.VAR_KEYWORD):
            raise Misfit(f"it has no default for `{argument.name}`")
    return Binding(constructor, list(arranged.args), arranged.kwargs, pins, int_defaults)


def _load_named(value: Any, place: core.Place) -> None:
    """Imports the objects that keywords name. Raises `Unavailable`."""
    if isinstance(value, str) and (named := REFERENCE.fullmatch(value)):
        workspace_of(place).found(named[1], place)
    elif isinstance(value, Attributes):
        _load_named(value.values, place)
    elif isinstance(value, dict | list | tuple):
        if isinstance(value, dict) and MAKER in value:
            workspace_of(place).load(str(value[MAKER]), place)
        for item in value.values() if isinstance(value, dict) else value:
            _load_named(item, place)


def _built_by(target: Target) -> type | None:
    """The target if it is a class, or the kind of module that it is annotated to return."""
    if isinstance(target.function, type):
        return target.function
    if not isinstance(function := inspect.unwrap(target.function), FunctionType):
        return None
    kind = function.__annotations__.get("return")
    kind = function.__globals__.get(kind) if isinstance(kind, str) else kind
    if not isinstance(kind, type) or not issubclass(kind, torch.nn.Module):
        return None
    return None if kind.forward is torch.nn.Module.forward else kind


def bound_setup(setup: core.Setup, place: core.Place) -> tuple[str, dict[str, Any]]:
    keywords = portable(dict(setup.keywords))
    target = target_of(setup.target, place)
    _load_named(keywords, place)
    try:
        _of(target.function).bind(**keywords)
    except TypeError as error:
        message = f"{target.name} cannot be called as `setup`: {error}. The code is {shown(target)}"
        raise Unavailable(message, place) from None
    return setup.target, keywords


def is_misfit(error: BaseException, plan: calling.Plan) -> bool:
    """Whether an error may come from the declaration: a key that its dict lacks, say."""
    if isinstance(error, KeyError):
        parts = [each for each in (*plan.positional, *plan.named.values()) if type(each) is Part]
        for part in parts:
            parts += part.parts
        return any(part.kind == "dict" for part in parts)
    if isinstance(error, AttributeError):
        return error.obj is None or type(error.obj) in (SimpleNamespace, dict, list, tuple)
    return isinstance(error, Misfit) or bool(
        isinstance(error, TypeError) and _WRONG_CALL.search(str(error))
    )


def shown(target: Target) -> str:
    """The code's signature, for a message."""
    name = target.name.partition(":")[2]
    if not (kind := _built_by(target)):
        return f"{name}{_signature(target)}"
    method = target.method or ("forward" if issubclass(kind, torch.nn.Module) else "")
    return f"{target.function.__name__}{_of(target.function)}{'.' * bool(method)}{method}" + str(
        _signature(target)
    )


def portable(value: Any) -> Any:
    """With the classes of `calling` in place of those of the core."""
    if isinstance(value, core.Formula):
        return Formula(value.text)
    if isinstance(value, core.Attributes):
        return Attributes(portable(value.values))
    if isinstance(value, core.Part):
        return Part(value.kind, value.name, portable(value.parts))
    if isinstance(value, dict):
        return {key: portable(item) for key, item in value.items()}
    return type(value)(map(portable, value)) if isinstance(value, list | tuple) else value


def entry_point(target: Target) -> str:
    """The method of a class or an instance that a call runs first."""
    kind = _built_by(target) or type(target.function)
    is_plain_module = issubclass(kind, torch.nn.Module) and (
        inspect.getattr_static(kind, "__call__") is torch.nn.Module.__call__
    )
    return target.method or ("forward" if is_plain_module else "__call__")


def _of(function: Any) -> inspect.Signature:
    """That of the innermost wrapped function, unless a wrapper names its own parameters."""
    try:
        outer = inspect.signature(function, follow_wrapped=False)
        passes_on = _takes(outer, Parameter.VAR_POSITIONAL) or _takes(outer, Parameter.VAR_KEYWORD)
        return inspect.signature(function) if passes_on else outer
    except (TypeError, ValueError):
        return _UNTOLD


def _signature(target: Target) -> inspect.Signature:
    if not (function := _built_by(target)):
        is_object = target.method or isinstance(target.function, torch.nn.Module)
        return _of(getattr(target.function, entry_point(target)) if is_object else target.function)
    name = entry_point(target)
    if not any(name in vars(base) for base in function.__mro__):
        return _UNTOLD
    taken = _of(getattr(function, name))
    if name == "__call__" and not target.method and issubclass(function, torch.nn.Module):
        passes_on = all(each.kind in _ANY_NUMBER for each in list(taken.parameters.values())[1:])
        taken = _of(function.forward) if passes_on else taken
    parameters = list(taken.parameters.values())
    has_self = bool(parameters) and parameters[0].kind in _BY_POSITION
    return taken.replace(parameters=parameters[has_self:])


def _takes(taken: inspect.Signature, kind: object) -> bool:
    return any(parameter.kind is kind for parameter in taken.parameters.values())


def _constructor_parameters(kind: Any) -> set[str]:
    """With those of the base classes that `**kwargs` may go on to, and then "**" too."""
    if not isinstance(kind, type):
        return {*_of(kind).parameters, *["**"] * _takes(_of(kind), Parameter.VAR_KEYWORD)}
    names: set[str] = set()
    for base in kind.__mro__:
        if "__init__" in vars(base) and base not in (object, torch.nn.Module):
            taken = _of(vars(base)["__init__"])
            names |= taken.parameters.keys()
            if not _takes(taken, Parameter.VAR_KEYWORD):
                break
            names.add("**")
    return names


def _placed(
    arguments: tuple[core.Argument, ...], taken: inspect.Signature, keywords: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any], dict[str, Parameter]]:
    """The arguments by position and by name, and the parameter that each has gone to."""
    own = {name: each for name, each in taken.parameters.items() if each.kind not in _ANY_NUMBER}
    slots = [each for each in own.values() if each.kind in _BY_POSITION]
    values, rest, parameters = dict(keywords), [], {}
    for position, (part, name, by_name, _) in enumerate(arguments):
        goes_on = by_name and _takes(taken, Parameter.VAR_KEYWORD)
        parameter = own.get(name)
        if parameter is None and position < len(slots) and not goes_on:
            parameter = slots[position]
        if parameter is not None:
            parameters[name] = parameter
        if part is None:
            continue
        if parameter is None and not goes_on and _takes(taken, Parameter.VAR_POSITIONAL):
            rest.append(portable(part))
        elif (key := parameter.name if parameter else name) in values:
            raise Misfit(f"two values would go to its parameter `{key}`")
        else:
            values[key] = portable(part)
    leading = slots if rest else [each for each in slots if each.kind is Parameter.POSITIONAL_ONLY]
    positional = []
    while leading and leading[0].name in values:
        positional.append(values.pop(leading.pop(0).name))
    if rest and leading:
        raise Misfit(f"nothing goes to its parameter `{leading[0].name}`")
    return positional + rest, values, parameters


def _bind(
    taken: inspect.Signature, positional: list[Any], named: Mapping[str, Any]
) -> inspect.BoundArguments:
    try:
        return taken.bind(*positional, **named)
    except TypeError as error:
        raise Misfit(str(error)) from None


def _check_default(argument: core.Argument, parameter: Parameter) -> None:
    if not argument.default or parameter.default is Parameter.empty:
        return
    (written,), own = argument.default, parameter.default
    if isinstance(own, torch.Tensor):
        own = own.tolist()
    if written is ... or not isinstance(own, int | float | list | tuple | None) or written != own:
        advice = "write `...` for the code's own"
        raise Misfit(f"its default for `{parameter.name}` is {parameter.default!r}; {advice}")


def _pin(annotation: object) -> str:
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    names = set(re.findall(r"(\w+)(?![\w.])", text)) - {"Optional", "Union", "None", "NoneType"}
    if names and names <= {"float", "int", "bool"}:
        return "number"
    return "tensor" if names and all(name.endswith("Tensor") for name in names) else ""
