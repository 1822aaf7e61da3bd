"""Python's own functions, and the methods of lists."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Literal

from symcheck.language.errors import Misuse
from symcheck.language.ops import curves, lists, reductions, scalars, tensors, types
from symcheck.language.ops.builder import Builder, Typed, literal, tuple_of
from symcheck.language.ops.convert import choose, convert
from symcheck.language.ops.formulas import Formula, entrywise
from symcheck.language.ops.types import List, Tensor
from symcheck.language.reader.library import written

_REL_TOL, _ABS_TOL = literal(Fraction("1e-9")), literal(0)


def _sum(b: Builder, xs: Typed, /, start: Typed | None = None) -> Typed:
    if start is not None and isinstance(start.type, List):
        return lists.concat(b, [start, lists.flatten(b, xs)])
    total = reductions.fold_items(b, "sum", xs)
    return total if start is None else tensors.binary(b, "add", start, total)


def _fold(op: lists.Fold, b: Builder, xs: Typed, /) -> Typed:
    return reductions.fold_items(b, op, xs)


def _extreme(
    op: Literal["min", "max"], b: Builder, x: Typed, /, *others: Typed, default: Typed | None = None
) -> Typed:
    if others:
        if default is not None:
            raise Misuse("`default` goes with one list")
        if any(isinstance(value.type, Tensor) for value in (x, *others)):
            raise Misuse(f"`{op}` compares numbers; for tensors use `{op}imum` or `.clamp`")
        return reduce(partial(scalars.binary, b, op), others, x)
    if default is None:
        return reductions.fold_items(b, op, x)
    xs = b.share(lists.as_list(b, x))
    return choose(b, scalars.truth(xs).expr, lists.fold(b, op, xs), b.share(default))


def _range(
    b: Builder, first: Typed, stop: Typed | None = None, step: Typed | None = None, /
) -> Typed:
    if stop is None and step is not None:
        raise Misuse("a bound of `range` must be an integer, not None")
    return (
        lists.range_of(b, literal(0), first)
        if stop is None
        else lists.range_of(b, first, stop, step)
    )


def _zip(b: Builder, xs: Typed, /, *others: Typed, strict: Typed | None = None) -> Typed:
    return lists.zipped(b, [xs, *others], written.flag(strict, "`strict`"))


def _list(b: Builder, xs: Typed | None = None, /) -> Typed:
    return lists.list_of(b, []) if xs is None else lists.as_list(b, xs)


def _tuple(b: Builder, xs: Typed, /) -> Typed:
    if xs.parts is None and isinstance(xs.type, List | Tensor):
        raise Misuse("a tuple has a fixed number of items; use `list(...)`")
    return tuple_of(xs.parts or lists.members(b, xs))


def _int(b: Builder, x: Typed, /) -> Typed:
    if x.type == types.REAL:
        return curves.trunc(b, x)
    if not types.is_integer(x.type):
        raise Misuse(f"`int` takes a number, not {types.show(x.type)}")
    return convert(b, x, types.NAT) if x.type == types.BOOL else x


def _divmod(b: Builder, x: Typed, y: Typed, /) -> Typed:
    x, y = b.share(x), b.share(y)
    return tuple_of([scalars.binary(b, op, x, y, "the divisor") for op in ("floordiv", "mod")])


def _log(b: Builder, x: Typed, base: Typed | None = None, /) -> Typed:
    log = tensors.unary(b, "log", x, b.operand)
    if base is None:
        return log
    return scalars.binary(b, "div", log, scalars.unary(b, "log", base, "the base"), "log(base)")


def _isclose(
    b: Builder, x: Typed, y: Typed, /, *, rel_tol: Typed = _REL_TOL, abs_tol: Typed = _ABS_TOL
) -> Typed:
    def is_close(p: Formula, q: Formula, relative: Formula, absolute: Formula) -> Formula:
        return (p - q).abs().le((relative * p.abs().maximum(q.abs())).maximum(absolute))

    return entrywise(b, is_close, *map(scalars.number, (x, y, rel_tol, abs_tol)))


def _index(b: Builder, xs: Typed, x: Typed, /) -> Typed:
    found = b.share(lists.as_list(b, lists.matches(b, xs, x)))
    b.require(lists.fold(b, "any", found).expr, "`index` does not find the item")
    return lists.fold(b, "argmax", found)


FUNCTIONS: dict[str, Callable[..., Typed]] = {
    "abs": lambda b, x, /: tensors.unary(b, "abs", x),
    "all": partial(_fold, "all"),
    "any": partial(_fold, "any"),
    "bool": lambda b, x, /: scalars.truth(x),
    "distinct": lists.distinct,
    "divmod": _divmod,
    "enumerate": lists.enumerated,
    "float": lambda b, x, /: convert(b, x, types.REAL, "the argument of `float`"),
    "int": _int,
    "len": lists.size_of,
    "list": _list,
    **{f"math.{name}": curves.ROUNDINGS[name] for name in ("floor", "ceil", "trunc")},
    "math.fabs": lambda b, x, /: convert(b, scalars.unary(b, "abs", x), types.REAL),
    "math.isclose": _isclose,
    "math.log": _log,
    "math.pow": lambda b, x, y, /: scalars.binary(b, "pow", x, convert(b, y, types.REAL)),
    "math.prod": partial(_fold, "prod"),
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "pow": lambda b, base, exp: tensors.binary(b, "pow", base, exp, "the exponent"),
    "range": _range,
    "reversed": lists.reverse,
    "round": curves.nearest,
    "sum": _sum,
    "tuple": _tuple,
    "zip": _zip,
}

METHODS: dict[str, Callable[..., Typed]] = {
    "count": lambda b, xs, x, /: lists.fold(b, "sum", lists.matches(b, xs, x)),
    "index": _index,
}
