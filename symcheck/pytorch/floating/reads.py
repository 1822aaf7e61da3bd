"""Notes what Python reads from tensors while a `floating` call is traced.

The exact value of a rounded number says nothing of the branch that it leads to: over the reals,
`x.exp() > 0` is always true. So such a number becomes a new symbol, and both branches are traced.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from symcheck.tensor.graph import ancestors
from symcheck.tensor.symbolic.terms import ZERO, Sort, node

from ..private import Operation
from ..tracing.arguments import tensors_among
from ..tracing.handlers import HANDLERS, Handler
from ..tracing.scalars import SYMBOLS, number_of, symbol
from ..tracing.state import trace
from ..tracing.tensors import node_of

is_floating = ContextVar("is_floating", default=False)

_KINDS: dict[Sort, type] = {"real": float, "bool": bool, "int": int}


def _reading(exactly: Handler) -> Handler:
    def read(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        value = exactly(op, args, kwargs)
        if not is_floating.get():
            return value
        source, reads = node_of(args[0]), trace().reads
        if any("float" in each.dtype for each in ancestors([source])):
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
