"""Operations that work entry by entry, with broadcasting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symcheck.language import composites
from symcheck.language.composites import log_sigmoid, sigmoid

from ..symbolic import curves, numbers
from ..symbolic.arrays import Array, expect_fit, pointwise
from ..symbolic.cases import check
from ..symbolic.numbers import (
    NAN,
    SPOILT,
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
from ..symbolic.scalars import and_, ite, not_, or_, xor
from ..symbolic.terms import FALSE, PI, SymTerm, unknown
from .registry import RULES, rule


def is_true(x: Number) -> SymTerm:
    return not_(x.zero)


def xlogy(x: Number, y: Number) -> Number:
    product = x * log(y)  # its value is 0 where x is, so only the flags need the choice
    return replace(choose(y.nan, NAN, composites.xlogy(x, y)), value=product.value)


def _softplus_backward(grad: Number, x: Number, beta: Number, threshold: Number) -> Number:
    return choose(less(threshold, x * beta), grad, grad * sigmoid(x * beta))


def _logit(x: Number, eps: float | None = None) -> Number:
    x = x if eps is None else minimum(maximum(x, eps), 1 - eps)
    return log(x / (1 - x))


def _lerp(start: Number, end: Number, weight: Number) -> Number:
    """The kernel starts from the nearer end, which shows only where an end is infinite."""
    forward, back = composites.lerp(start, end, weight), end - (1 - weight) * (end - start)
    flags = choose(less(absolute(weight), Fraction(1, 2)), forward, back)
    return replace(flags, value=forward.value)


def _rounded(x: Number, decimals: int = 0) -> Number:
    unit = Fraction(10) ** -decimals
    return numbers.nearest(x / unit) * unit


def _gelu(x: Number, approximate: str) -> Number:
    return choose(x.bad, SPOILT, composites.gelu(Number(x.term), approximate))


def _gelu_backward(grad: Number, x: Number, approximate: str) -> Number:
    z = Number(x.term)
    share = composites.normal_share(z, approximate)
    if approximate == "none":
        density = exp(z * z / -2) / sqrt(Number(PI * 2))
    else:
        steepness = sqrt(2 / Number(PI))
        density = 2 * share * (1 - share) * steepness * (1 + 3 * composites.GELU_CUBIC * z * z)
    return choose(x.bad, NAN, grad * (share + density * z))


def _open_at_nan(x: Number, slope: Operand) -> Number:
    """At NaN, the vectorised kernel of such a gradient and the scalar one take different sides."""
    return choose(x.nan, numbers.unmodelled("the gradient of this operation at NaN"), slope)


def _hardtanh_backward(grad: Number, x: Number, low: Number, high: Number) -> Number:
    return _open_at_nan(x, choose(or_(at_most(x, low), at_most(high, x)), 0, grad))


def _shrink_backward(grad: Number, x: Number, gap: Number) -> Number:
    return _open_at_nan(x, choose(at_most(absolute(x), gap), 0, grad))


def _logit_backward(grad: Number, x: Number, eps: float | None = None) -> Number:
    margin = numbers.number(eps or 0)
    is_inside = and_(at_most(margin, x), at_most(x, 1 - margin))
    return _open_at_nan(x, choose(is_inside, grad / (x * (1 - x)), NAN if eps is None else 0))


def _sign_bit(x: Number) -> SymTerm:
    return ite(x.nan, unknown("bool", "the sign of NaN"), curves.is_below_zero(x))


_FORMULAS: dict[str, Callable[..., Operand]] = {
    **composites.UNARY,
    **curves.FUNCTIONS,
    "neg": lambda x: -x,
    "mul": lambda x, y: x * y,
    "abs": absolute,
    "sign": numbers.sign,
    "floor": numbers.floor,
    "ceil": composites.ceil,
    "trunc": numbers.truncated,
    "round": _rounded,
    "signbit": _sign_bit,
    "copysign": lambda x, y: choose(_sign_bit(y), -absolute(x), absolute(x)),
    "gelu": _gelu,
    "gelu_backward": _gelu_backward,
    "pow": power,
    "sqrt": sqrt,
    "exp": exp,
    "log": log,
    "logaddexp": composites.logaddexp,
    "logit": _logit,
    "logit_backward": _logit_backward,
    "xlogy": xlogy,
    "exp2": lambda x: power(numbers.number(2), x),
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
    "logical_not": lambda x: x.zero,
    "logical_and": lambda x, y: and_(is_true(x), is_true(y)),
    "logical_or": lambda x, y: or_(is_true(x), is_true(y)),
    "logical_xor": lambda x, y: xor(is_true(x), is_true(y)),
    "relu": lambda x: maximum(x, 0),
    "threshold": lambda x, limit, value: choose(at_most(x, limit), value, x),
    "threshold_backward": lambda grad, x, limit: choose(at_most(x, limit), 0, grad),
    "leaky_relu": composites.leaky_relu,
    "leaky_relu_backward": lambda grad, x, slope, _: choose(less(0, x), grad, grad * slope),
    "hardtanh": lambda x, low, high: minimum(maximum(x, low), high),
    "hardtanh_backward": _hardtanh_backward,
    "sigmoid_backward": lambda grad, y: grad * (1 - y) * y,
    "tanh_backward": lambda grad, y: grad * (1 - y * y),
    "silu": composites.silu,
    "silu_backward": lambda grad, x: grad * sigmoid(x) * (1 + x * sigmoid(-x)),
    "hypot": lambda x, y: choose(
        or_(x.infinite, y.infinite), numbers.INFINITY, sqrt(x * x + y * y)
    ),
    "softshrink_backward": _shrink_backward,
    "hardshrink_backward": _shrink_backward,
    "softplus": composites.softplus,
    "softplus_backward": _softplus_backward,
}


def applied(
    formula: Callable[..., Operand], *args: Array | float | None, **options: object
) -> Array:
    return pointwise(partial(formula, **options), *(arg for arg in args if arg is not None))


RULES.update({name: partial(applied, formula) for name, formula in _FORMULAS.items()})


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


def vague(result: Array) -> Array:
    """For kernels that give NaN for some infinite results, by the order in which they work."""
    if result.entry.infinite is FALSE:
        return result
    return result.map(lambda y: choose(y.infinite, SPOILT, y))


def finite_part(x: Array) -> Array:
    return x.map(lambda x: x.term)


def if_finite(result: Array, *operands: Array) -> Array:
    """For kernels that differ in which products with 0 they skip, and so in where NaN spreads."""
    spoilt = or_(*(x.map(lambda x: x.bad).any().entry.value for x in operands))
    lost = numbers.unmodelled("NaN or an infinity as an operand of this kernel")
    return result.map(lambda y: choose(spoilt, lost, y))


def check_none(faults: Array, message: str, is_sure: bool = True) -> None:
    check(not_(faults.any().entry.value), message, is_sure)


@rule("clamp")
def clamp(x: Array, low: Array | None, high: Array | None) -> Array:
    x = x if low is None else pointwise(maximum, x, low)
    return x if high is None else pointwise(minimum, x, high)


@rule("masked_fill")
def masked_fill(x: Array, mask: Array, value: Array) -> Array:
    return pointwise(lambda x, mask, value: choose(is_true(mask), value, x), x, mask, value)


@rule("elu")
def elu(x: Array, alpha: Array, scale: Array, input_scale: Array) -> Array:
    return pointwise(composites.elu, x, alpha, input_scale) * scale


@rule("elu_backward")
def elu_backward(
    grad: Array, alpha: Array, scale: Array, input_scale: Array, is_result: bool, x: Array
) -> Array:
    curve = x + alpha * scale if is_result else (x * input_scale).map(exp) * alpha * scale
    slope = pointwise(lambda x, *cases: choose(less(0, x), *cases), x, scale, curve * input_scale)
    return pointwise(_open_at_nan, x, grad * slope)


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
