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

from ..nested import tensors_in
from ..private import Operation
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
        if trace().hidden.steps or trace().hidden.rank:
            what = "reading a rounded number inside a loop or on ranks"
            return unsupported(what) if is_rounded else value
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
        trace().reads += [(node_of(each), None) for each in tensors_in(args)]
        return exactly(op, args, kwargs)

    return test


HANDLERS["_local_scalar_dense"] = _reading(HANDLERS["_local_scalar_dense"])
HANDLERS.update({name: _unrounded(HANDLERS[name]) for name in ("equal", "_assert_async")})


def _unless_floating(function: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    def chosen(*args: Any, **kwargs: Any) -> Any:
        if not is_floating.get():
            return stand_in(*args, **kwargs)
        if function.__name__ in _HAVE_RULES:
            return function(*args, **kwargs)
        return unsupported(f"`{function.__name__}` in floating point")

    return chosen


# The tracer computes these in other steps than PyTorch does.
_HAVE_RULES = ("prod", "cumprod", "linspace")
for _function, _stand_in in list(OVERRIDES.items()):
    if getattr(_function, "__name__", "") in (*_HAVE_RULES, "cov", "corrcoef", "quantile"):
        OVERRIDES[_function] = _unless_floating(_function, _stand_in)
