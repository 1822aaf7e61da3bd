"""The parameters, documentation and source of a function or class."""

from __future__ import annotations

import ast
import contextlib
import inspect
import textwrap
import typing
from typing import Any

import torch

from .data import Default, Description, Parameter

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def description(target: Any, owner: type | None) -> Description:
    """`owner` is the class that has to be built, if any. Else `target` is called as it is."""
    called = target
    if isinstance(target, type | torch.nn.Module):
        kind = target if isinstance(target, type) else type(target)
        called = kind.forward if issubclass(kind, torch.nn.Module) else kind.__call__
    is_method = owner is not None or called is not target
    docs = [_doc(called)]
    if is_method:
        kinds = [k for k in (owner or type(target)).__mro__ if _is_not_torchs(k)]
        methods = (vars(k).get(getattr(called, "__name__", "")) for k in kinds)
        docs += [*map(_doc, kinds[:1]), *map(_doc, methods), *map(_doc, kinds[1:])]
        docs += [_doc(vars(k).get("__init__")) for k in kinds]
    made = Description(
        called.__name__ if owner else "",
        _constructor(owner) if owner else [],
        _parameters(called)[is_method:],
        list(dict.fromkeys(filter(None, docs))),
        "",
        "",
        0,
    )
    with contextlib.suppress(OSError, TypeError):  # compiled code has no source
        made.source = textwrap.dedent(inspect.getsource(called))
        made.file = inspect.getsourcefile(inspect.unwrap(target)) or ""
        made.line = inspect.getsourcelines(target)[1]
    return made


def _is_not_torchs(kind: type) -> bool:
    return kind not in torch.nn.Module.__mro__


def _doc(thing: object) -> str:
    return inspect.cleandoc(thing.__doc__ or "") if thing is not None else ""


def _constructor(kind: type) -> list[Parameter]:
    """Also those of a base class to which `**kwargs` are handed on, and no value of its own."""
    found: dict[str, Parameter] = {}
    count, given = 0, set[str | None]()
    for base in filter(_is_not_torchs, kind.__mro__):
        if inspect.isfunction(method := vars(base).get("__init__")):
            for each in _parameters(method)[1 + count :]:
                if each.name not in given:
                    found.setdefault(each.name, each)
            if not method.__code__.co_flags & inspect.CO_VARKEYWORDS:
                break
            if call := _call_of_base(method):
                count = sum(not isinstance(arg, ast.Starred) for arg in call.args)
                given.update(keyword.arg for keyword in call.keywords)
    return list(found.values())


def _call_of_base(method: Any) -> ast.Call | None:
    with contextlib.suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(method)))):
            match node:
                case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__init__")):
                    return node
    return None


def _parameters(function: Any) -> list[Parameter]:
    try:
        taken = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    names = getattr(inspect.unwrap(function), "__globals__", {})
    return [_parameter(each, names) for each in taken if each.kind not in _VARIADIC]


def _parameter(taken: inspect.Parameter, names: dict[str, Any]) -> Parameter:
    annotation = taken.annotation
    if isinstance(annotation, str):
        annotation = names.get(annotation, annotation)  # an alias, or a class of the module
    fields = annotation.__annotations__ if typing.is_typeddict(annotation) else {}
    default = Default.NONE if taken.default is taken.empty else taken.default
    is_literal = default is None or type(default) in (bool, int, float, str, Default)
    return Parameter(
        taken.name,
        "" if annotation is taken.empty else _text(annotation),
        default if is_literal else Default.OTHER,
        taken.kind is taken.KEYWORD_ONLY,
        tuple((key, _text(kind)) for key, kind in fields.items()),
    )


def _text(annotation: Any) -> str:
    if isinstance(annotation, typing.ForwardRef):
        return annotation.__forward_arg__
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)
