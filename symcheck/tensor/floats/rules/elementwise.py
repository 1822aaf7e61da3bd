"""Operations that work entry by entry."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from math import inf, nan

from ...graph import Node
from ...symbolic.arrays import axis_of, replaced
from ..numbers import functions
from ..numbers.errors import NONE
from ..values import FloatArray, Kernel, NoRule
from .registry import formulas, rule

_ABOVE_PI = 3.1416
_SAFE_EXPONENT = 88  # the vectorised cosh and sinh of float32 overflow soon after


def _scaled(k: Kernel, x: FloatArray, alpha: FloatArray) -> FloatArray:
    if alpha.bounds.value.only == 1 and alpha.bounds.error == NONE:
        return x
    return replace(k, is_fused=True, rounds_temporaries=True).value(x) * alpha


def _reciprocal_first(k: Kernel, x: FloatArray, y: FloatArray) -> FloatArray:
    """A GPU multiplies by the reciprocal of a single divisor."""
    is_risky = k.device != "cpu" and not y.rank
    if (
        is_risky
        and k.working
        and not k.working.least_normal
        <= y.bounds.value.least_size
        <= y.bounds.value.size
        <= 1 / k.working.least_normal
    ):
        return k.anything(x.shape)
    return k.approximate(k.apply("div", x, y), 1.5) if is_risky else x / y


@rule("div", kind="plain")
def div(k: Kernel, x: FloatArray, y: FloatArray, rounding_mode: str | None = None) -> FloatArray:
    if rounding_mode is not None:
        raise NoRule("a rounded division")
    return _reciprocal_first(k, x, y)


def _rsqrt(k: Kernel, x: FloatArray) -> FloatArray:
    """The last few entries of a half tensor have their root rounded to its type first."""
    return k.approximate(1 / x.sqrt(), is_anchored=True)


@rule("pow")
def power(k: Kernel, x: FloatArray, y: FloatArray) -> FloatArray:
    exponent = y.bounds.value.only if y.bounds.error == NONE else None
    is_number = not isinstance(k.node.args[1], Node)  # only then are some exponents special
    if exponent in (0, 1, 2, 3) and (is_number or k.format is None):
        return [k.value(1), x, x * x, x * x * x][int(exponent)]
    if k.format is None:
        raise NoRule("this power of an integer")
    if is_number and exponent is None and k.is_half and any(map(y.bounds.value.has, (3, -2, -0.5))):
        raise NoRule("an exponent that may be one of those with a kernel of their own")
    if exponent and math.isfinite(exponent) and not is_number:
        return k.approximate(k.widely.call("power", x, exponent), is_anchored=True)
    if exponent == -0.5:
        return _rsqrt(k, x)
    if exponent in (-1, -2):  # x ** -2 is 1 / (x * x), which overflows sooner
        return k.approximate(1 / (x if exponent == -1 else x * x))
    if exponent is not None and math.isfinite(exponent):
        return k.approximate(k.widely.call("power", x, exponent), is_anchored=True)
    e, y = k.exactly, k.approximate(y, 0.5) if is_number else y  # some entries get it as a double
    usual = k.approximate(e.apply("exp", e.apply("mul", y, e.apply("log", x))), is_anchored=True)
    signed = k.where((x < 0) | (x.equals(0) & (y < 0)), k.anything(), usual)
    return k.where(y.equals(0) | x.equals(1), 1, signed)


@rule("clamp", kind="plain")
def clamp(_: Kernel, x: FloatArray, low: FloatArray | None, high: FloatArray | None) -> FloatArray:
    x = x if low is None else x.max(low)
    return x if high is None else x.min(high)


@rule("where", kind="plain", flags=(0,))
def where(k: Kernel, condition: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    return k.where(condition.truth(), x, y)


@rule("masked_fill", kind="plain", flags=(1,))
def masked_fill(k: Kernel, x: FloatArray, mask: FloatArray, value: FloatArray) -> FloatArray:
    return k.where(mask.truth(), value, x)


@rule("nan_to_num", kind="plain")
def nan_to_num(
    k: Kernel, x: FloatArray, for_nan: float | None, high: float, low: float
) -> FloatArray:
    if k.format is None:
        return x
    bounded = k.where(x.equals(inf), high, k.where(x.equals(-inf), low, x))
    return k.where(k.apply("isnan", x), for_nan or 0, bounded)


def _flags(k: Kernel, *operands: FloatArray) -> list[FloatArray]:
    if k.node.dtype != "bool":
        raise NoRule("a bitwise operation on integers")
    return [operand.truth() for operand in operands]


def _call(name: str, k: Kernel, x: FloatArray) -> FloatArray:
    return k.call(name, x)


def _erf(k: Kernel, x: FloatArray) -> FloatArray:
    """In float32 it is a polynomial, whose error near 0 is absolute."""
    return k.noisy(k.call("erf", x), k.value(1), 4).max(-1).min(1)


def _logarithm(base: float, k: Kernel, x: FloatArray) -> FloatArray:
    return k.approximate(k.apply("div", k.apply("log", x), k.irrational(math.log(base))))


def _stepped(name: str, k: Kernel, x: FloatArray) -> FloatArray:
    return k.apply(name, x) if k.format else x


def _round(k: Kernel, x: FloatArray, decimals: int = 0) -> FloatArray:
    if decimals:
        raise NoRule("`round` with `decimals`")
    return _stepped("rint", k, x)


def _unless_nan(k: Kernel, x: FloatArray, y: FloatArray, both: FloatArray) -> FloatArray:
    return k.where(k.apply("isnan", x), y, k.where(k.apply("isnan", y), x, both))


formulas("plain", {name: partial(_call, name) for name in (*functions.MONOTONE, "sin", "cos")})
formulas("plain", {name: partial(_stepped, name) for name in ("floor", "ceil", "trunc")})
formulas(
    "plain",
    {
        "add": lambda k, x, y, alpha: x + _scaled(k, y, alpha),
        "sub": lambda k, x, y, alpha: x - _scaled(k, y, alpha),
        "rsub": lambda k, x, y, alpha: y - _scaled(k, x, alpha),
        "mul": lambda k, x, y: x * y,
        "reciprocal": lambda k, x: 1 / x,
        "neg": lambda k, x: -x,
        "abs": lambda k, x: abs(x),
        "sign": lambda k, x: k.apply("sign", x),
        "sgn": lambda k, x: k.apply("sign", x),
        "round": _round,
        "erf": _erf,
        "sqrt": lambda k, x: x.sqrt(),
        "log2": partial(_logarithm, 2),
        "log10": partial(_logarithm, 10),
        "exp2": lambda k, x: k.approximate(
            k.apply("exp", k.apply("mul", x, k.irrational(math.log(2)))), is_anchored=True
        ),
        "maximum": lambda k, x, y: x.max(y),
        "minimum": lambda k, x, y: x.min(y),
        "fmax": lambda k, x, y: _unless_nan(k, x, y, x.max(y)),
        "fmin": lambda k, x, y: _unless_nan(k, x, y, x.min(y)),
        "clamp_min": lambda k, x, low: x.max(low),
        "clamp_max": lambda k, x, high: x.min(high),
        "relu": lambda k, x: x.max(0),
        "hardtanh": lambda k, x, low, high: x.max(low).min(high),
        "eq": lambda k, x, y: x.equals(y),
        "ne": lambda k, x, y: ~x.equals(y),
        "lt": lambda k, x, y: x < y,
        "le": lambda k, x, y: x <= y,
        "gt": lambda k, x, y: x > y,
        "ge": lambda k, x, y: x >= y,
        "isnan": lambda k, x: k.apply("isnan", x),
        "isinf": lambda k, x: abs(x).equals(inf if k.format else -1),
        "isposinf": lambda k, x: x.equals(inf) if k.format else x < x,
        "isneginf": lambda k, x: x.equals(-inf) if k.format else x < x,
        "logical_not": lambda k, x: ~x.truth(),
        "logical_and": lambda k, x, y: x.truth() & y.truth(),
        "logical_or": lambda k, x, y: x.truth() | y.truth(),
        "logical_xor": lambda k, x, y: ~x.truth().equals(y.truth()),
        "bitwise_not": lambda k, x: ~_flags(k, x)[0],
        "bitwise_and": lambda k, x, y: FloatArray.__and__(*_flags(k, x, y)),
        "bitwise_or": lambda k, x, y: FloatArray.__or__(*_flags(k, x, y)),
        "bitwise_xor": lambda k, x, y: ~FloatArray.equals(*_flags(k, x, y)),
        "threshold": lambda k, x, limit, value: k.where(x <= limit, value, x),
        "threshold_backward": lambda k, grad, x, limit: k.where(x <= limit, 0, grad),
        "leaky_relu": lambda k, x, slope: k.where(x > 0, x, x * slope),
        "leaky_relu_backward": lambda k, grad, x, slope, _: k.where(x > 0, grad, grad * slope),
    },
)


# Kernels of several steps.


def log_sigmoid(x: FloatArray) -> FloatArray:
    return x.min(0) - (-abs(x)).exp().log1p()


def xlogy(k: Kernel, x: FloatArray, y: FloatArray, logarithm: FloatArray) -> FloatArray:
    return k.where(k.apply("isnan", y), nan, k.where(x.equals(0), 0, x * logarithm))


def _or_at_nan(k: Kernel, x: FloatArray, usual: FloatArray, other: FloatArray) -> FloatArray:
    """The vector and the scalar code of these kernels take NaN to different branches."""
    return k.where(k.apply("isnan", x), k.where(k.anything().truth(), other, 0), usual)


@rule("softplus")
def softplus(k: Kernel, x: FloatArray, beta: FloatArray, threshold: FloatArray) -> FloatArray:
    z = k.widely.value(x) * beta
    return k.where(z > threshold, x, z.exp().log1p() / beta)


@rule("softplus_backward")
def softplus_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, beta: FloatArray, threshold: FloatArray
) -> FloatArray:
    w = k.widely
    z = w.value(x) * beta
    odds = z.exp()
    return k.where(z > threshold, grad, w.value(grad) * odds / (odds + 1))


@rule("log_sigmoid_forward")
def log_sigmoid_forward(k: Kernel, x: FloatArray) -> list[FloatArray]:
    return [log_sigmoid(k.widely.value(x)), k.anything()]


@rule("log_sigmoid_backward")
def log_sigmoid_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, _buffer: FloatArray
) -> FloatArray:
    small = (-abs(x)).exp()
    share = small / (1 + small)
    return k.where(x < 0, 1 - share, share) * grad


@rule("logaddexp")
def logaddexp(k: Kernel, x: FloatArray, y: FloatArray) -> FloatArray:
    usual = x.max(y) + (-abs(x - y)).exp().log1p()
    return k.where(abs(x).equals(inf) & x.equals(y), x, usual)


@rule("logit")
def logit(k: Kernel, x: FloatArray, eps: float | None = None) -> FloatArray:
    x = x if eps is None else x.max(eps).min(1 - k.value(eps))
    return (x / (1 - x)).log()


@rule("logit_backward")
def logit_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, eps: float | None = None
) -> FloatArray:
    low = k.value(eps or 0)
    slope = k.where(x.equals(0) | x.equals(1), grad * inf, grad / (x * (1 - x)))
    usual = k.where((x < low) | (x > 1 - low), nan if eps is None else 0, slope)
    return _or_at_nan(k, x, usual, x)


@rule("elu")
def elu(
    k: Kernel, x: FloatArray, alpha: FloatArray, scale: FloatArray, input_scale: FloatArray
) -> FloatArray:
    """Older kernels subtract 1 from the exponential, and newer ones call `expm1`."""
    below = (k.approximate((x * input_scale).exp(), 1, is_anchored=True) - 1) * (alpha * scale)
    return k.where(x > 0, x * scale, below)


@rule("elu_backward")
def elu_backward(
    k: Kernel,
    grad: FloatArray,
    alpha: FloatArray,
    scale: FloatArray,
    input_scale: FloatArray,
    is_result: bool,
    x: FloatArray,
) -> FloatArray:
    factor = grad * input_scale
    below = (
        factor * (x + alpha * scale)
        if is_result
        else factor * (alpha * scale) * (x * input_scale).exp()
    )
    return _or_at_nan(k, x, k.where(x > 0, grad * scale, below), k.anything())


def _normal_share(k: Kernel, x: FloatArray, approximate: str) -> FloatArray:
    """The tanh or erf of a GELU."""
    if approximate == "tanh":
        return k.call(
            "tanh", (x + x * x * x * 0.044715) * k.irrational(math.sqrt(2 / math.pi), True)
        )
    return _erf(k, x * k.irrational(math.sqrt(0.5), True))


def _twice_the_share(k: Kernel, x: FloatArray, approximate: str) -> FloatArray:
    return k.approximate(1 + _normal_share(k, x, approximate))


@rule("gelu")
def gelu(k: Kernel, x: FloatArray, approximate: str = "none") -> FloatArray:
    x = k.widely.value(x)
    return k.approximate(x * _twice_the_share(x.kernel, x, approximate) * 0.5)


@rule("gelu_backward")
def gelu_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, approximate: str = "none"
) -> FloatArray:
    k = k.widely
    x, share = k.value(x), _twice_the_share(k, k.value(x), approximate) * 0.5
    if approximate == "tanh":
        bend = _normal_share(k, x, approximate)
        inner = (1 + x * x * (3 * 0.044715)) * k.irrational(math.sqrt(2 / math.pi), True)
        return (share + x * 0.5 * (1 - bend * bend) * inner) * grad
    density = (x * x * -0.5).exp() * k.irrational(1 / math.sqrt(2 * math.pi), True)
    return (share + x * density) * grad


def _hyperbolic(sign: int, k: Kernel, x: FloatArray) -> FloatArray:
    e = k.exactly
    both = e.apply("add" if sign > 0 else "sub", e.apply("exp", x), e.apply("exp", -x))
    usual = k.approximate(e.apply("div", both, 2))
    return k.where(abs(x) > _SAFE_EXPONENT, k.anything(), usual)


def _silu(k: Kernel, x: FloatArray) -> FloatArray:
    return k.approximate(k.widely.value(x) * k.widely.value(x).sigmoid())


def _silu_backward(k: Kernel, grad: FloatArray, x: FloatArray) -> FloatArray:
    x = k.widely.value(x)
    share = x.sigmoid()
    return share * grad * (1 + x * (1 - share))


def _mish_factor(x: FloatArray) -> FloatArray:
    return x.kernel.call("tanh", x.exp().log1p())


def _mish_backward(k: Kernel, grad: FloatArray, x: FloatArray) -> FloatArray:
    x = k.widely.value(x)
    bend = _mish_factor(x)
    return (bend + x * x.sigmoid() * (1 - bend * bend)) * grad


def _six_shares(k: Kernel, x: FloatArray) -> FloatArray:
    return (k.widely.value(x) + 3).max(0).min(6)


def _glu(k: Kernel, x: FloatArray, dim: int) -> FloatArray:
    shape, axis = k.node.shape, axis_of(dim, x.rank)
    gate = x.read(shape, lambda i: replaced(i, axis, i[axis] + shape[axis]))
    return k.approximate(k.widely.value(gate).sigmoid() * x.read(shape, lambda i: i))


def _shrunk(k: Kernel, kept: FloatArray, x: FloatArray, gap: FloatArray) -> FloatArray:
    return _or_at_nan(k, x, k.where(abs(x) <= gap, 0, kept), kept)


def _tan(k: Kernel, x: FloatArray) -> FloatArray:
    return k.approximate(k.apply("div", k.apply("sin", x), k.apply("cos", x)))


def _hypot(k: Kernel, x: FloatArray, y: FloatArray) -> FloatArray:
    e = k.exactly
    length = k.approximate(e.apply("power", e.value(x) * x + e.value(y) * y, data=0.5))
    return k.where(abs(x).equals(inf) | abs(y).equals(inf), inf, length)


formulas(
    "fused",
    {
        "rsqrt": _rsqrt,
        "addcmul": lambda k, x, y, z, value: x + value * y * z,
        "addcdiv": lambda k, x, y, z, value: x + value * y / z,
        "lerp": lambda k, a, b, w: k.where(abs(w) < 0.5, a + w * (b - a), b + (w - 1) * (b - a)),
        "xlogy": lambda k, x, y: xlogy(k, x, y, y.log()),
        "special_xlog1py": lambda k, x, y: xlogy(k, x, y, y.log1p()),
        "special_entr": lambda k, x: k.where(x < 0, -inf, -xlogy(k, x, x, x.log())),
        "sigmoid_backward": lambda k, grad, y: grad * (1 - y) * y,
        "tanh_backward": lambda k, grad, y: grad * (1 - y * y),
        "hardtanh_backward": lambda k, grad, x, low, high: _or_at_nan(
            k, x, k.where((x <= low) | (x >= high), 0, grad), grad
        ),
        "silu": _silu,
        "silu_backward": _silu_backward,
        "mish": lambda k, x: k.approximate(_mish_factor(k.widely.value(x)) * x),
        "mish_backward": _mish_backward,
        "hardsigmoid": lambda k, x: k.approximate(_six_shares(k, x) / 6, 1, is_anchored=True),
        "hardswish": lambda k, x: k.approximate(_six_shares(k, x) * x / 6, 1),
        "glu": _glu,
        "celu": lambda k, x, alpha: elu(k, x, alpha, k.value(1), k.approximate(1 / alpha, 1)),
        "_prelu_kernel": lambda k, x, slope: k.where(x > 0, x, x * slope),
        "_prelu_kernel_backward": lambda k, grad, x, slope: [
            k.where(x > 0, grad, grad * slope),
            k.where(x > 0, 0, x * grad),
        ],
        "hardshrink": lambda k, x, gap: _shrunk(k, x, x, gap),
        **dict.fromkeys(("hardshrink_backward", "softshrink_backward"), _shrunk),
        "tan": _tan,
        "frac": lambda k, x: x - k.apply("trunc", x),
        "cosh": partial(_hyperbolic, 1),
        "sinh": partial(_hyperbolic, -1),
        "hypot": _hypot,
        "atan2": lambda k, y, x: k.up_to(_ABOVE_PI, y, x),
        "softshrink": lambda k, x, gap: x - x.max(-gap).min(gap),
    },
)
