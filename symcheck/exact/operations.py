"""What each primitive and each reduction of the core language computes."""

from __future__ import annotations

import operator
from collections.abc import Callable

from symcheck.exact.reals import numbers
from symcheck.exact.reals.symbolic import pi
from symcheck.exact.values import Value, distinct


def _argmax(items: list[Value]) -> int:
    return max(range(len(items)), key=items.__getitem__)


OPERATIONS: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": numbers.multiply,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "exp": numbers.exp,
    "pi": pi,
    "sin": numbers.sin,
    "cos": numbers.cos,
    "erf": numbers.erf,
    "floor": numbers.floor,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "not": operator.not_,
    "distinct": distinct,
}
PARTIAL: dict[str, Callable[..., Value]] = {  # the last operand can be at fault
    "div": numbers.divide,
    "floordiv": numbers.floor_divide,
    "mod": numbers.modulo,
    "pow": numbers.power,
    "sqrt": numbers.sqrt,
    "log": numbers.log,
    "asin": numbers.asin,
}
FOLDS: dict[str, Callable[..., Value]] = {
    "sum": numbers.total,
    "prod": numbers.product,
    "min": min,
    "max": max,
    "argmax": _argmax,
    "all": all,
    "any": any,
}
