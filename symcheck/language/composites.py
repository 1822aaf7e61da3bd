"""Operations that are formulas in simpler ones, written once for specs and for traced code.

Both sides implement `Primitives` and `Fibre`. In a spec (`ops/formulas.py`) a step outside its
domain is undefined, and in traced code (`tensor/symbolic`) it is NaN or infinite. So each formula
must give PyTorch's value on infinities too: `log(sigmoid(x))` would not serve for `log_sigmoid`.

Certificates hold the very shape of `sigmoid`, `tanh` and the reductions. Do not rearrange those.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, Self, TypeVar

Constant = int | Fraction

LEAST_LOG = -100  # `binary_cross_entropy` raises a smaller logarithm to this
GELU_CUBIC = Fraction("0.044715")


class Primitives(Protocol):
    """One number. A comparison gives one that is true or false, and that can `choose`."""

    def __add__(self, other: Self | Constant, /) -> Self: ...
    def __sub__(self, other: Self | Constant, /) -> Self: ...
    def __mul__(self, other: Self | Constant, /) -> Self: ...
    def __truediv__(self, other: Self | Constant, /) -> Self: ...
    def __radd__(self, other: Constant, /) -> Self: ...
    def __rsub__(self, other: Constant, /) -> Self: ...
    def __rmul__(self, other: Constant, /) -> Self: ...
    def __rtruediv__(self, other: Constant, /) -> Self: ...
    def __pow__(self, exponent: Constant, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def abs(self) -> Self: ...
    def square(self) -> Self: ...
    def sqrt(self) -> Self: ...
    def exp(self) -> Self: ...
    def log(self) -> Self: ...
    def sin(self) -> Self: ...
    def cos(self) -> Self: ...
    def asin(self) -> Self: ...
    def erf(self) -> Self: ...
    def floor(self) -> Self: ...
    def maximum(self, other: Self | Constant, /) -> Self: ...
    def lt(self, other: Self | Constant, /) -> Self: ...
    def gt(self, other: Self | Constant, /) -> Self: ...
    def eq(self, other: Self | Constant, /) -> Self: ...
    def pi(self) -> Self: ...
    def constant(self, value: Constant, /) -> Self: ...

    def choose(self, then: Self | Constant, otherwise: Self | Constant, /) -> Self:
        """The branch that is dropped may be undefined."""

    def shared(self) -> Self:
        """Computed here, and not again at each use."""

    def called(self, text: str, /) -> Self:
        """What a message calls it, if dividing by it or its logarithm is undefined."""


X = TypeVar("X", bound=Primitives)


class Fibre(Protocol[X]):
    """The entries that one entry of a reduction is made from."""

    def size(self) -> X: ...
    def sum(self, term: Callable[[X], X], /) -> X: ...


# Curves.


def sigmoid(x: X) -> X:
    return 1 / (1 + (-x).exp())


def tanh(x: X) -> X:
    return 2 * sigmoid(2 * x) - 1


def ceil(x: X) -> X:
    return -(-x).floor()


def trunc(x: X) -> X:
    return x.lt(0).choose(ceil(x), x.floor())


def logaddexp(x: X, y: X) -> X:
    return (x.exp() + y.exp()).log()


def xlogy(x: X, y: X) -> X:
    return x.eq(0).choose(0, x * y.log())


def lerp(start: X, end: X, weight: X) -> X:
    return start + weight * (end - start)


# From one number to a real, by the name that `torch` and ATen share. A row is all that one needs.
UNARY: dict[str, Callable[[Any], Any]] = {
    "acos": lambda x: x.pi() / 2 - x.asin(),
    "atanh": lambda x: ((1 + x).log() - (1 - x).log()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "erfc": lambda x: 1 - x.erf(),
    "expm1": lambda x: x.exp() - 1,
    "log10": lambda x: x.log() / x.constant(10).log(),
    "log1p": lambda x: (1 + x).log(),
    "log2": lambda x: x.log() / x.constant(2).log(),
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / x.sqrt(),
    "sigmoid": sigmoid,
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "tan": lambda x: x.sin() / x.cos().called("the cosine"),
    "tanh": tanh,
}


# Activations.


def log_sigmoid(x: X) -> X:
    return -(1 + (-x).exp()).log()


def silu(x: X) -> X:
    return x * sigmoid(x)


def softplus(x: X, beta: X, threshold: X) -> X:
    return (x * beta).gt(threshold).choose(x, (1 + (x * beta).exp()).log() / beta.called("beta"))


def leaky_relu(x: X, negative_slope: X) -> X:
    return x.gt(0).choose(x, x * negative_slope)


def elu(x: X, alpha: X, input_scale: X | None = None) -> X:
    scaled = x if input_scale is None else x * input_scale
    return x.gt(0).choose(x, (scaled.exp() - 1) * alpha)


def normal_share(x: X, approximate: str) -> X:
    """The share of the normal distribution that is below x, as `gelu` computes it."""
    if approximate == "none":
        return (1 + (x / x.constant(2).sqrt()).erf()) / 2
    return sigmoid(2 * (2 / x.pi()).sqrt() * (x + GELU_CUBIC * x * x * x))


def gelu(x: X, approximate: str) -> X:
    return normal_share(x, approximate) * x


# Losses, of one entry.


def mse_loss(x: X, target: X) -> X:
    return (x - target).square()


def huber_loss(x: X, target: X, delta: X) -> X:
    gap = (x - target).abs()
    return gap.lt(delta).choose(mse_loss(x, target) / 2, (gap - delta / 2) * delta)


def smooth_l1_loss(x: X, target: X, beta: X) -> X:
    gap = (x - target).abs()
    return gap.lt(beta).choose(mse_loss(x, target) / 2 / beta, gap - beta / 2)


def binary_cross_entropy(p: X, target: X, log: Callable[[X], X]) -> X:
    """`log` gives `LEAST_LOG` or less at 0."""
    return (target - 1) * log(1 - p).maximum(LEAST_LOG) - target * log(p).maximum(LEAST_LOG)


def binary_cross_entropy_with_logits(x: X, target: X, pos_weight: X | None = None) -> X:
    log = log_sigmoid(x)
    if pos_weight is not None:
        log = log * ((pos_weight - 1) * target + 1)
    return x * (1 - target) - log


# Reductions.


def mean(xs: Fibre[X]) -> X:
    return xs.sum(lambda x: x) / xs.size()


def var(xs: Fibre[X], freedom: X) -> X:
    """`freedom` is the size less the correction, or 0 if that is negative."""
    centre = mean(xs).shared()
    return xs.sum(lambda x: (x - centre).square()) / freedom


def logsumexp(xs: Fibre[X]) -> X:
    return xs.sum(lambda x: x.exp()).called("the sum of exponentials").log()


def norm(xs: Fibre[X], order: Constant) -> X:
    """Of a finite `order` above 0."""
    if order == 1:
        return xs.sum(lambda x: x.abs())
    if order == 2:
        return xs.sum(lambda x: x.square()).sqrt()
    return xs.sum(lambda x: (x.abs() if order % 2 else x) ** order) ** (1 / Fraction(order))
