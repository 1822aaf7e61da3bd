"""Calling a function of the library by its name, with Python's or PyTorch's parameters.

Each takes the builder and then values. A Python signature here is the signature in a spec.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import lists, types
from symcheck.language.ops.builder import Builder, Typed
from symcheck.language.reader.library import (
    functional,
    python_functions,
    results,
    tensor_functions,
    torch_module,
)

Function = Callable[..., Typed]
Argument = Typed | str

METHODS = torch_module.METHODS
_FUNCTIONS: dict[str, Function] = {
    **tensor_functions.FUNCTIONS,
    **{f"math.{name}": function for name, function in torch_module.FUNCTIONS.items()},
    **python_functions.FUNCTIONS,
    **{f".{name}": method for name, method in (METHODS | python_functions.METHODS).items()},
    **{f"torch.{name}": function for name, function in torch_module.FUNCTIONS.items()},
    **{f"F.{name}": function for name, function in functional.FUNCTIONS.items()},
}
_MAKERS = (
    "arange",
    "eye",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "tensor",
    "zeros",
    "zeros_like",
)
_TAKE_GENERATORS = (
    *("all", "any", "distinct", "list", "max", "min", "prod", "sum", "math.prod"),
    *("argmax", "argmin", "cat", "logsumexp", "mean", "softmax", "stack", "tensor"),
)
NO_INFINITY = (
    "every number in a spec is finite; leave entries out of a softmax with "
    "`where(mask, exp(x), 0)`, and start a running maximum from the first item"
)
_SYNONYMS = {"axis": "dim", "keepdims": "keepdim", "ord": "p", "input": "x"}


def check_keywords(name: str, keywords: Iterable[str]) -> None:
    if name not in _FUNCTIONS:
        raise Misuse(f"`{name}` cannot be called here")
    known = [p.name for p in _parameters(name).values() if p.kind != p.POSITIONAL_ONLY]
    known += ["dtype", "device"] * (name.removeprefix("torch.") in _MAKERS)
    for keyword in keywords:
        if _SYNONYMS.get(keyword, keyword) not in known:
            advice = suggestion(keyword, known)
            if keyword == "dim" and name in METHODS:
                advice = f"; use the method, as in `x.{name}(dim=0)`"
            raise Misuse(f"`{name}` takes no argument named `{keyword}`{advice}")


def call(
    b: Builder, name: str, args: Sequence[Argument], keywords: Mapping[str, Argument]
) -> Typed:
    named = {_SYNONYMS.get(keyword, keyword): value for keyword, value in keywords.items()}
    if len(named) < len(keywords):
        raise Misuse(f"`{name}` is given one argument under two names")
    if not isinstance(named.pop("device", ""), str):
        raise Misuse("a device is written as in `x.device`")
    if name == "float" and args and isinstance(args[0], str):
        raise Misuse(NO_INFINITY)
    if "dtype" in named and name != ".to":
        dtype = named.pop("dtype")
        return call(b, ".to", [call(b, name, args, named), dtype], {})
    try:
        bound = _signature(name).bind(b, *args, **named)
    except TypeError as error:
        raise Misuse(f"`{name}`: {error}") from None
    given = _values(name, bound)
    if name == ".to":
        return call(b, f".{torch_module.cast_to(bound.arguments['dtype'])}", given, {})
    for position, value in enumerate(given):
        if lists.is_generator(value) and (position or name not in _TAKE_GENERATORS):
            raise Misuse(f"`{name}` does not take a generator; write a list, in `[...]`")
    results.before_call(b, name, given)
    return results.after_call(b, name, given, _FUNCTIONS[name](*bound.args, **bound.kwargs))


def _values(name: str, bound: inspect.BoundArguments) -> list[Typed]:
    """The arguments that are values, in the order of the parameters. A `None` is left out."""
    found: list[Typed] = []
    for key, argument in list(bound.arguments.items())[1:]:
        parameter = _parameters(name)[key]
        for each in argument if parameter.kind == parameter.VAR_POSITIONAL else [argument]:
            if isinstance(each, str) != (parameter.annotation == "str"):
                wanted = "a value, not a text" if isinstance(each, str) else "a text or a dtype"
                raise Misuse(f"`{key}` of `{name}` must be {wanted}")
            if isinstance(each, str):
                continue
            if each.type == types.NONE and each.pure and parameter.default is None:
                bound.arguments[key] = None
            else:
                found.append(each)
    return found


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(_FUNCTIONS[name])


@cache
def _parameters(name: str) -> dict[str, inspect.Parameter]:
    return dict(list(_signature(name).parameters.items())[1:])
