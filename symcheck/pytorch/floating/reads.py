"""Notes what Python reads from tensors while a `floating` call is traced.

The exact value of a rounded number says nothing of the branch that it leads to: over the reals,
`x.exp() > 0` is always true. So such a number becomes a new symbol, and both branches are traced.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from symcheck.tensor.graph import ancestors
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import ZERO, Sort, node

from ..private import Operation
from ..tracing.aten.arguments import tensors_among
from ..tracing.aten.handlers import HANDLERS, Handler
from ..tracing.context import trace
from ..tracing.functions.overrides import OVERRIDES
from ..tracing.values.scalars import SYMBOLS, number_of, symbol
from ..tracing.values.tensors import node_of

is_floating = ContextVar("is_floating", default=False)

_KINDS: dict[Sort, type] = {"real": float, "bool": bool, "int": int}


def _reading(exactly: Handler) -> Handler:
    def read(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        value = exactly(op, args, kwargs)
        if not is_floating.get():
            return value
        source, reads = node_of(args[0]), trace().reads
        is_rounded = any("float" in each.dtype for each in ancestors([source]))
        if trace().hidden.steps:
            return unsupported("reading a rounded number inside a loop") if is_rounded else value
        if is_rounded:
            sort: Sort = (
                "real" if "float" in source.dtype else "bool" if source.dtype == "bool" else "int"
            )
            value = symbol(_KINDS[sort], node("input", sort, (ZERO,), (f"read {len(reads)}", sort)))
        if isinstance(value, SYMBOLS):
            reads.append((source, number_of(value).value))
        return value

    return read


def _unrounded(exactly: Handler) -> Handler:
    def test(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        trace().reads += [(node_of(each), None) for each in tensors_among(args)]
        return exactly(op, args, kwargs)

    return test


HANDLERS["_local_scalar_dense"] = _reading(HANDLERS["_local_scalar_dense"])
HANDLERS.update({name: _unrounded(HANDLERS[name]) for name in ("equal", "_assert_async")})


def _refused(name: str, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        return (
            unsupported(f"`{name}` in floating point")
            if is_floating.get()
            else stand_in(*args, **kwargs)
        )

    return function


# The tracer computes these in other steps than PyTorch does.
for _function in list(OVERRIDES):
    if (_name := getattr(_function, "__name__", "")) in (
        "cov",
        "corrcoef",
        "quantile",
        "cumprod",
        "linspace",
    ):
        OVERRIDES[_function] = _refused(_name, OVERRIDES[_function])
