"""Operations that work entry by entry, with broadcasting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..symbolic import numbers, scalars
from ..symbolic.arrays import Array, expect_fit, pointwise
from ..symbolic.cases import check, unsupported
from ..symbolic.numbers import (
    NAN,
    Number,
    Operand,
    absolute,
    at_most,
    choose,
    equal,
    exp,
    less,
    log,
    maximum,
    minimum,
    power,
    sqrt,
)
from ..symbolic.scalars import and_, not_, or_, xor
from ..symbolic.terms import Term
from .registry import RULES, rule


def is_true(x: Number) -> Term:
    return not_(x.zero)


def sigmoid(x: Number) -> Number:
    return 1 / (1 + exp(-x))


def log_sigmoid(x: Number) -> Number:
    return -log(1 + exp(-x))


def xlogy(x: Number, y: Number) -> Number:
    product = x * log(y)  # its value is 0 where x is, so only the flags need the choice
    return replace(choose(y.nan, NAN, choose(x.zero, 0, product)), value=product.value)


def _on_booleans(function: Callable[..., Term]) -> Callable[..., Term]:
    def apply(*operands: Number) -> Term:
        if any(operand.value.sort != "bool" for operand in operands):
            unsupported("a bitwise operation on integers")
        return function(*(operand.value for operand in operands))

    return apply


def _softplus(x: Number, beta: Number, threshold: Number) -> Number:
    return choose(less(threshold, x * beta), x, log(1 + exp(x * beta)) / beta)


def _softplus_backward(grad: Number, x: Number, beta: Number, threshold: Number) -> Number:
    return choose(less(threshold, x * beta), grad, grad * sigmoid(x * beta))


def _logit(x: Number, eps: float | None = None) -> Number:
    x = x if eps is None else minimum(maximum(x, eps), 1 - eps)
    return log(x / (1 - x))


def _logit_backward(grad: Number, x: Number, eps: float | None = None) -> Number:
    outside = or_(less(x, eps or 0), less(1 - x, eps or 0))
    return choose(outside, NAN if eps is None else 0, grad / (x * (1 - x)))


def _lerp(start: Number, end: Number, weight: Number) -> Number:
    """The kernel starts from the nearer end, which shows only where an end is infinite."""
    forward, back = start + weight * (end - start), end - (1 - weight) * (end - start)
    flags = choose(less(absolute(weight), Fraction(1, 2)), forward, back)
    return replace(flags, value=forward.value)


def _rounded(x: Number) -> Number:
    return x if x.term.sort == "int" else unsupported("rounding a real number")


_FORMULAS: dict[str, Callable[..., Operand]] = {
    "neg": lambda x: -x,
    "mul": lambda x, y: x * y,
    "reciprocal": lambda x: 1 / x,
    "abs": absolute,
    "sign": numbers.sign,
    "sgn": numbers.sign,
    "floor": numbers.floor,
    "ceil": lambda x: -numbers.floor(-x),
    "trunc": numbers.truncated,
    "round.default": _rounded,
    "pow": power,
    "sqrt": sqrt,
    "rsqrt": lambda x: 1 / sqrt(x),
    "exp": exp,
    "expm1": lambda x: exp(x) - 1,
    "log": log,
    "log1p": lambda x: log(1 + x),
    "log2": lambda x: log(x) / log(numbers.number(2)),
    "log10": lambda x: log(x) / log(numbers.number(10)),
    "logaddexp": lambda x, y: log(exp(x) + exp(y)),
    "logit": _logit,
    "logit_backward": _logit_backward,
    "xlogy": xlogy,
    "special_xlog1py": lambda x, y: xlogy(x, 1 + y),
    "special_entr": lambda x: choose(less(x, 0), -numbers.INFINITY, -xlogy(x, x)),
    "exp2": lambda x: power(numbers.number(2), x),
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "maximum": maximum,
    "minimum": minimum,
    "fmax": lambda x, y: choose(x.nan, y, choose(y.nan, x, maximum(x, y))),
    "fmin": lambda x, y: choose(x.nan, y, choose(y.nan, x, minimum(x, y))),
    "clamp_min": maximum,
    "clamp_max": minimum,
    "lerp": _lerp,
    "where": lambda condition, x, y: choose(is_true(condition), x, y),
    "eq": equal,
    "ne": lambda x, y: not_(equal(x, y)),
    "lt": less,
    "le": at_most,
    "gt": lambda x, y: less(y, x),
    "ge": lambda x, y: at_most(y, x),
    "isnan": lambda x: x.nan,
    "isinf": lambda x: x.infinite,
    "isposinf": lambda x: x.plus_infinity,
    "isneginf": lambda x: x.minus_infinity,
    "logical_not": lambda x: x.zero,
    "logical_and": lambda x, y: and_(is_true(x), is_true(y)),
    "logical_or": lambda x, y: or_(is_true(x), is_true(y)),
    "logical_xor": lambda x, y: xor(is_true(x), is_true(y)),
    "bitwise_not": _on_booleans(not_),
    "bitwise_and": _on_booleans(and_),
    "bitwise_or": _on_booleans(or_),
    "bitwise_xor": _on_booleans(xor),
    "relu": lambda x: maximum(x, 0),
    "threshold": lambda x, limit, value: choose(at_most(x, limit), value, x),
    "threshold_backward": lambda grad, x, limit: choose(at_most(x, limit), 0, grad),
    "leaky_relu": lambda x, slope: choose(less(0, x), x, x * slope),
    "leaky_relu_backward": lambda grad, x, slope, _: choose(less(0, x), grad, grad * slope),
    "hardtanh": lambda x, low, high: minimum(maximum(x, low), high),
    "hardtanh_backward": lambda g, x, lo, hi: choose(or_(at_most(x, lo), at_most(hi, x)), 0, g),
    "sigmoid": sigmoid,
    "sigmoid_backward": lambda grad, y: grad * (1 - y) * y,
    "tanh": lambda x: 2 * sigmoid(2 * x) - 1,
    "tanh_backward": lambda grad, y: grad * (1 - y * y),
    "silu": lambda x: x * sigmoid(x),
    "silu_backward": lambda grad, x: grad * sigmoid(x) * (1 + x * sigmoid(-x)),
    "hypot": lambda x, y: choose(
        or_(x.infinite, y.infinite), numbers.INFINITY, sqrt(x * x + y * y)
    ),
    "softshrink": lambda x, gap: x - minimum(maximum(x, -gap), gap),
    "softshrink_backward": lambda grad, x, gap: choose(at_most(absolute(x), gap), 0, grad),
    "softplus": _softplus,
    "softplus_backward": _softplus_backward,
}


def _apply(formula: Callable[..., Operand], *args: Array | float | None) -> Array:
    return pointwise(formula, *(arg for arg in args if arg is not None))


RULES.update({name: partial(_apply, formula) for name, formula in _FORMULAS.items()})


@rule("add")
def add(x: Array, y: Array, alpha: Array) -> Array:
    return x + y * alpha


@rule("sub")
def sub(x: Array, y: Array, alpha: Array) -> Array:
    return x - y * alpha


@rule("rsub")
def rsub(x: Array, y: Array, alpha: Array) -> Array:
    return y - x * alpha


@rule("addcmul")
def addcmul(x: Array, y: Array, z: Array, value: Array) -> Array:
    return x + value * y * z


@rule("addcdiv")
def addcdiv(x: Array, y: Array, z: Array, value: Array) -> Array:
    return x + value * y / z


@rule("div")
def div(x: Array, y: Array, rounding_mode: str | None = None) -> Array:
    if rounding_mode is None:
        return x / y
    if rounding_mode == "floor":
        return floor_divide(x, y)
    signs = pointwise(lambda x, y: numbers.sign(x) * numbers.sign(y), x, y)
    return floor_divide(x.map(absolute), y.map(absolute)) * signs


@rule("floor_divide")
def floor_divide(x: Array, y: Array) -> Array:
    return _integer_division(scalars.floordiv, x, y)


@rule("remainder")
def remainder(x: Array, y: Array) -> Array:
    return _integer_division(scalars.mod, x, y)


def _integer_division(op: Callable[[Term, Term], Term], x: Array, y: Array) -> Array:
    check_none(pointwise(lambda x, y: or_(y.zero, x.bad, y.bad), x, y), "division by zero")
    return pointwise(lambda x, y: numbers.integer_division(op, x.term, y.term), x, y)


def check_none(faults: Array, message: str) -> None:
    check(not_(faults.any().entry.value), message)


@rule("clamp")
def clamp(x: Array, low: Array | None, high: Array | None) -> Array:
    x = x if low is None else pointwise(maximum, x, low)
    return x if high is None else pointwise(minimum, x, high)


@rule("masked_fill")
def masked_fill(x: Array, mask: Array, value: Array) -> Array:
    return pointwise(lambda x, mask, value: choose(is_true(mask), value, x), x, mask, value)


@rule("elu")
def elu(x: Array, alpha: Array, scale: Array, input_scale: Array) -> Array:
    below = (x * input_scale).map(lambda x: exp(x) - 1) * alpha
    return pointwise(lambda x, below: choose(less(0, x), x, below), x, below) * scale


@rule("elu_backward")
def elu_backward(
    grad: Array, alpha: Array, scale: Array, input_scale: Array, is_result: bool, x: Array
) -> Array:
    curve = x + alpha * scale if is_result else (x * input_scale).map(exp) * alpha * scale
    slope = pointwise(lambda x, *cases: choose(less(0, x), *cases), x, scale, curve * input_scale)
    return grad * slope


@rule("nan_to_num")
def nan_to_num(x: Array, nan: float | None, high: float | None, low: float | None) -> Array:
    """The limits of a float type are filled in when the operation is recorded."""
    stand_ins = [numbers.number(each or 0) for each in (nan, high, low)]

    def entry(x: Number) -> Number:
        stand_in = choose(x.nan, stand_ins[0], choose(x.minus, stand_ins[2], stand_ins[1]))
        return choose(x.bad, stand_in, Number(x.value))

    return x.map(entry)


@rule("log_sigmoid_forward")
def log_sigmoid_forward(x: Array) -> tuple[Array, Array]:
    return x.map(log_sigmoid), x.map(lambda _: numbers.unmodelled("a scratch buffer"))


@rule("log_sigmoid_backward")
def log_sigmoid_backward(grad: Array, x: Array, _buffer: Array) -> Array:
    return grad * (-x).map(sigmoid)


@rule("clone", "_to_copy", "lift_fresh_copy")
def clone(x: Array) -> Array:
    return x


@rule("copy", "fill")
def copy(x: Array, source: Array, _non_blocking: bool = False) -> Array:
    expect_fit(source.shape, x.shape)
    return source.expand(x.shape)
