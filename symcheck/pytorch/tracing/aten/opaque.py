"""Operations that have no formula, as unknown functions of their operands.

A proof knows that equal operands give equal results, and what the tables here say.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from symcheck.tensor.real.creation import full
from symcheck.tensor.real.elementwise import finite_part, if_finite
from symcheck.tensor.real.views import transpose
from symcheck.tensor.symbolic import numbers, scalars
from symcheck.tensor.symbolic.arrays import Array, Shape, array, build, expect_same, pointwise
from symcheck.tensor.symbolic.cases import same, unsupported
from symcheck.tensor.symbolic.definite import is_positive_definite
from symcheck.tensor.symbolic.numbers import Number, choose
from symcheck.tensor.symbolic.scalars import absolute, and_, less, minimum, not_, or_
from symcheck.tensor.symbolic.terms import FALSE, TRUE, ZERO, Sort, SymTerm, unknown
from symcheck.tensor.symbolic.unknowns import Kernel, grid, opaque

from ... import kernels, private  # noqa: F401 (it registers the kernels)
from ...private import Operation
from ..values.scalars import number_of
from ..values.tensors import array_of, fresh
from .shadows import name_of, on_shadows

# These results may differ between float types by more than rounding: by a sign, or a tolerance.
_NOT_UNIQUE = {
    "_linalg_svd": (0, 2),
    "_linalg_eigh": (1,),
    "linalg_qr": (0, 1),
    "linalg_pinv": (0,),
}


class _Function:
    """An operation with all but its tensors filled in."""

    def __init__(self, op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        parameters = private.parameters(op)
        values = [*args, *(kwargs.get(each.name, each.default) for each in parameters[len(args) :])]
        self.operands: list[Array] = []
        template = []
        for parameter, value in zip(parameters, values, strict=True):
            is_operand = parameter.kind == "TensorType" and value is not None
            if is_operand:
                is_tensor = isinstance(value, torch.Tensor)
                self.operands.append(array_of(value) if is_tensor else array(number_of(value)))
            elif value is not None and type(value) not in (bool, int, float, str):
                unsupported(f"this use of `{name_of(op)}`")
            template.append(... if is_operand else value)
        self.settings = dict(zip((each.name for each in parameters), template, strict=True))
        self.options = *op.__name__.split("."), tuple(template)
        self.name = name_of(op)
        self.dtype = str(args[0].dtype) if isinstance(args[0], torch.Tensor) else ""

    def read(self, output: int, reading: str, sort: Sort, *operands: SymTerm) -> SymTerm:
        is_open = output in _NOT_UNIQUE.get(self.name, ())
        options = *self.options, output, reading, self.dtype * is_open
        return opaque(Kernel("aten", options), sort, *operands)


# Entry by entry.


def _off_the_poles(x: SymTerm) -> SymTerm:
    return or_(less(ZERO, x), less(scalars.floor(x), x))


def _both_positive(a: SymTerm, x: SymTerm) -> SymTerm:
    return and_(less(ZERO, a), less(ZERO, x))


# Where each is sure to be finite.
_DOMAINS: dict[str, Callable[..., SymTerm]] = {
    **dict.fromkeys(("lgamma", "digamma", "polygamma"), _off_the_poles),
    "igamma": _both_positive,
    "igammac": _both_positive,
    **dict.fromkeys(("i0", "special_i0e", "special_i1", "special_i1e"), lambda _: TRUE),
    **dict.fromkeys(("special_bessel_j0", "special_bessel_j1"), lambda _: TRUE),
    "erfinv": lambda x: less(absolute(x), 1),
    "special_ndtri": lambda p: and_(less(ZERO, p), less(p, 1)),
}
_NOT_REAL = ("nextafter", "frexp", "gcd", "lcm")  # these are about the type, not about reals


def _entry(function: _Function, name: str, *operands: Number) -> Number:
    terms = [each.term for each in operands]
    read = partial(function.read, 0)
    is_sure = _DOMAINS[name](*terms) if name in _DOMAINS else FALSE
    bad = and_(not_(is_sure), not_(read("isfinite", "bool", *terms)))
    nan, minus = (and_(bad, read(test, "bool", *terms)) for test in ("isnan", "isneginf"))
    result = Number(read("value", "real", *terms), bad, nan, minus)
    lost = numbers.unmodelled(f"`{name}` of NaN or an infinity")
    return choose(or_(*(each.bad for each in operands)), lost, result)


# Linear algebra, on the last two axes. Each gives the last axes of each result, or None for one
# that is only for the kernel's own use.

Shapes = list[Shape | None]

# As the pivots of an LU factorisation that is saved for a gradient: "LU" is the matrix itself.
UNFACTORED = unknown("int", "the pivots of a factorisation")


def _svd(
    rows: SymTerm, columns: SymTerm, full_matrices: bool, compute_uv: bool, **_: Any
) -> Shapes:
    least = minimum(rows, columns)
    left, right = (rows, columns) if full_matrices else (least, least)
    return [(rows, left), (least,), (right, columns)] if compute_uv else [None, (least,), None]


def _qr(rows: SymTerm, columns: SymTerm, mode: str, **_: Any) -> Shapes:
    inner = rows if mode == "complete" else minimum(rows, columns)
    return [None if mode == "r" else (rows, inner), (inner, columns)]


def _square(*ranks: int | None) -> Callable[..., Shapes]:
    def shapes(rows: SymTerm, columns: SymTerm, compute_v: bool = True, **_: Any) -> Shapes:
        expect_same([rows], [columns])
        return [None if k is None or (k == 2 and not compute_v) else (rows,) * k for k in ranks]

    return shapes


_MATRIX_FUNCTIONS: dict[str, Callable[..., Shapes]] = {
    "_linalg_svd": _svd,
    "linalg_qr": _qr,
    "linalg_pinv": lambda rows, columns, **_: [(columns, rows)],
    "_linalg_eigh": _square(1, 2),
    "_linalg_det": _square(0, 2, 1),
    "_linalg_slogdet": _square(0, 0, 2, 1),
    "linalg_matrix_exp": _square(2),
    "linalg_inv_ex": _square(2, 0),
    "linalg_cholesky_ex": _square(2, 0),
}
# Which result is known of a positive definite matrix, and its value: a sign, or that all went well.
_IF_DEFINITE = {"_linalg_slogdet": (0, 1), "linalg_inv_ex": (1, 0), "linalg_cholesky_ex": (1, 0)}


def _of_matrices(function: _Function, name: str) -> list[Array | None]:
    x = function.operands[0]
    for extent in x.shape:
        same(extent, 0)  # an empty tensor is a case of its own, which a shadow tries
    shapes = _MATRIX_FUNCTIONS[name](*x.shape[-2:], **function.settings)
    operands = [grid(finite_part(each)) for each in function.operands]

    def result(output: int, tail: Shape) -> Array:
        def entry(i: Shape) -> SymTerm:
            is_code = name.endswith("_ex") and output == 1
            return function.read(output, "value", "int" if is_code else "real", *operands, *i)

        return build((*x.shape[:-2], *tail), entry)

    results: list[Any] = [
        None if tail is None else result(k, tail) for k, tail in enumerate(shapes)
    ]
    if name in ("_linalg_det", "_linalg_slogdet"):
        results[-2:] = transpose(x, -2, -1).read(x), full(x.shape[:-1], UNFACTORED)
    if name in _IF_DEFINITE and is_positive_definite(x):
        output, value = _IF_DEFINITE[name]
        results[output] = full(x.shape[:-2], value)
    if name == "_linalg_svd":
        results[1] = results[1].map(numbers.absolute)
    elif name == "_linalg_slogdet":
        results[1] = pointwise(
            lambda sign, size: choose(sign.zero, -numbers.INFINITY, size), *results[:2]
        )
    elif name.endswith("_ex"):
        failed = results[1].unsqueeze(-1).unsqueeze(-1)
        lost = numbers.unmodelled("the result of a factorisation that failed")
        results[0] = pointwise(lambda code, y: choose(code.zero, y, lost), failed, results[0])
    return [each and if_finite(each, *function.operands) for each in results]


def as_unknown_function(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The operation's results, or `NotImplemented`."""
    name = name_of(op)
    is_entrywise = torch.Tag.pointwise in op.tags and name not in _NOT_REAL
    if op.namespace != "aten" or not (is_entrywise or name in _MATRIX_FUNCTIONS):
        return NotImplemented
    with private.no_dispatch():
        shadows = on_shadows(op, args, kwargs)
    if is_entrywise and not (isinstance(shadows, torch.Tensor) and shadows.is_floating_point()):
        return NotImplemented
    function = _Function(op, args, kwargs)
    if is_entrywise:
        return fresh(pointwise(partial(_entry, function, name), *function.operands), shadows.dtype)
    results = _of_matrices(function, name)
    unset = array(numbers.unmodelled(f"what `{name}` saves for its gradient"))
    parts = zip(results, shadows if isinstance(shadows, tuple) else [shadows], strict=True)
    tensors = tuple(fresh(result or unset, shadow.dtype) for result, shadow in parts)
    return tensors if isinstance(shadows, tuple) else tensors[0]
