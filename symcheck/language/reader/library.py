"""The functions and methods that a spec can call, with Python's and PyTorch's parameters.

Each takes the builder and then values. A Python signature here is the signature in a spec.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import lists, types
from symcheck.language.ops.builder import Builder, Value
from symcheck.language.reader import natures, python_library, torch_library

Function = Callable[..., Value]

METHODS = torch_library.METHODS
_FUNCTIONS: dict[str, Function] = {
    **torch_library.FUNCTIONS,
    **python_library.FUNCTIONS,
    **{f".{name}": method for name, method in (METHODS | python_library.METHODS).items()},
}
_TAKE_GENERATORS = (
    *("all", "any", "distinct", "list", "max", "min", "prod", "sum", "math.prod"),
    *("argmax", "argmin", "cat", "logsumexp", "mean", "softmax", "stack", "tensor"),
)
_SYNONYMS = {"axis": "dim", "keepdims": "keepdim", "ord": "p"}


def check_keywords(name: str, keywords: Iterable[str]) -> None:
    if name not in _FUNCTIONS:
        raise Misuse(f"`{name}` cannot be called here")
    known = [p.name for p in _parameters(name).values() if p.kind != p.POSITIONAL_ONLY]
    for keyword in keywords:
        if _SYNONYMS.get(keyword, keyword) not in known:
            advice = suggestion(keyword, known)
            if keyword == "dim" and name in METHODS:
                advice = f"; use the method, as in `x.{name}(dim=0)`"
            raise Misuse(f"`{name}` takes no argument named `{keyword}`{advice}")


def call(b: Builder, name: str, args: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    named = {_SYNONYMS.get(keyword, keyword): value for keyword, value in keywords.items()}
    if len(named) < len(keywords):
        raise Misuse(f"`{name}` is given one argument under two names")
    args = list(args)
    natures.before_call(b, name, args, named)
    try:
        bound = _signature(name).bind(b, *args, **named)
    except TypeError as error:
        raise Misuse(f"`{name}`: {error}") from None
    for position, value in enumerate([*args, *named.values()]):
        if lists.is_generator(value) and (position or name not in _TAKE_GENERATORS):
            raise Misuse(f"`{name}` does not take a generator; write a list, in `[...]`")
    for parameter, value in bound.arguments.items():
        is_none = isinstance(value, Value) and value.type == types.NONE and value.pure
        if is_none and _parameters(name)[parameter].default is None:
            bound.arguments[parameter] = None
    result = _FUNCTIONS[name](*bound.args, **bound.kwargs)
    ordered = [named[key] for key in _parameters(name) if key in named]
    return natures.after_call(b, name, [*args, *ordered], result)


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(_FUNCTIONS[name])


@cache
def _parameters(name: str) -> dict[str, inspect.Parameter]:
    return dict(list(_signature(name).parameters.items())[1:])
