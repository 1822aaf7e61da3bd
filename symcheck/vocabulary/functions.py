"""The functions on numbers and tensors, as editors see them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from .placeholder import UNKNOWN

_Dims: TypeAlias = int | Sequence[int] | None


def monus(x: Any, y: Any, /) -> Any:
    """Truncated subtraction: `max(0, x - y)`."""
    return UNKNOWN


def sqrt(x: Any) -> Any:
    """The square root; undefined below 0."""
    return UNKNOWN


def exp(x: Any) -> Any:
    """The exponential."""
    return UNKNOWN


def log(x: Any) -> Any:
    """The natural logarithm; undefined from 0 down."""
    return UNKNOWN


pi: Any = UNKNOWN


def sin(x: Any) -> Any:
    """The sine."""
    return UNKNOWN


def cos(x: Any) -> Any:
    """The cosine."""
    return UNKNOWN


def tan(x: Any) -> Any:
    """The tangent; undefined where the cosine is 0."""
    return UNKNOWN


def asin(x: Any) -> Any:
    """The angle from -pi/2 to pi/2 with this sine; undefined beyond -1 and 1."""
    return UNKNOWN


def acos(x: Any) -> Any:
    """The angle from 0 to pi with this cosine; undefined beyond -1 and 1."""
    return UNKNOWN


def atan(x: Any) -> Any:
    """The angle between -pi/2 and pi/2 with this tangent."""
    return UNKNOWN


def erf(x: Any) -> Any:
    """The error function."""
    return UNKNOWN


def floor(x: Any) -> Any:
    """Rounds down."""
    return UNKNOWN


def ceil(x: Any) -> Any:
    """Rounds up."""
    return UNKNOWN


def trunc(x: Any) -> Any:
    """Rounds towards 0."""
    return UNKNOWN


def relu(x: Any) -> Any:
    """`max(0, x)`, entry by entry."""
    return UNKNOWN


def sigmoid(x: Any) -> Any:
    """`1 / (1 + exp(-x))`."""
    return UNKNOWN


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return UNKNOWN


def sign(x: Any) -> Any:
    """-1, 0 or 1."""
    return UNKNOWN


def square(x: Any) -> Any:
    """`x ** 2`."""
    return UNKNOWN


def maximum(x: Any, other: Any) -> Any:
    """The greater of two, entry by entry."""
    return UNKNOWN


def minimum(x: Any, other: Any) -> Any:
    """The lesser of two, entry by entry."""
    return UNKNOWN


def clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    """Each entry, moved into the bounds."""
    return UNKNOWN


def where(condition: Any, x: Any, y: Any) -> Any:
    """`x` where the condition holds, else `y`. An entry that is dropped may be undefined."""
    return UNKNOWN


def tensor(xs: Any) -> Any:
    """The tensor of a nested list."""
    return UNKNOWN


def eye(n: Any, m: Any = None) -> Any:
    """The identity matrix."""
    return UNKNOWN


def zeros(size: Any, *more: Any) -> Any:
    """A tensor of 0s."""
    return UNKNOWN


def ones(size: Any, *more: Any) -> Any:
    """A tensor of 1s."""
    return UNKNOWN


def full(size: Any, fill_value: Any) -> Any:
    """A tensor with one value everywhere."""
    return UNKNOWN


def zeros_like(x: Any) -> Any:
    """0s in the shape of `x`."""
    return UNKNOWN


def ones_like(x: Any) -> Any:
    """1s in the shape of `x`."""
    return UNKNOWN


def arange(first: Any, end: Any = None, step: Any = None) -> Any:
    """A range of integers, as a vector."""
    return UNKNOWN


def diag(x: Any) -> Any:
    """The diagonal matrix of a vector, or the diagonal of a matrix."""
    return UNKNOWN


def tril(x: Any, diagonal: Any = 0) -> Any:
    """The lower triangle of a matrix, with 0s above."""
    return UNKNOWN


def triu(x: Any, diagonal: Any = 0) -> Any:
    """The upper triangle of a matrix, with 0s below."""
    return UNKNOWN


def cat(tensors: Sequence[Any], dim: int = 0) -> Any:
    """Joins tensors along an axis."""
    return UNKNOWN


def stack(tensors: Sequence[Any], dim: int = 0) -> Any:
    """Joins tensors along a new axis."""
    return UNKNOWN


def reshape(x: Any, *extents: Any) -> Any:
    """The same entries in another shape."""
    return UNKNOWN


def flatten(x: Any, start_dim: int = 0, end_dim: int = -1) -> Any:
    """Merges a run of axes."""
    return UNKNOWN


def unsqueeze(x: Any, dim: int) -> Any:
    """Adds an axis of size 1."""
    return UNKNOWN


def transpose(x: Any, dim0: int, dim1: int) -> Any:
    """Swaps two axes."""
    return UNKNOWN


def flip(x: Any, dims: Sequence[int]) -> Any:
    """Reverses axes."""
    return UNKNOWN


def prod(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The product."""
    return UNKNOWN


def mean(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The mean; undefined on nothing."""
    return UNKNOWN


def var(x: Any, dim: _Dims = None, *, correction: Any = 1, keepdim: bool = False) -> Any:
    """The variance; undefined on `correction` entries or fewer."""
    return UNKNOWN


def std(x: Any, dim: _Dims = None, *, correction: Any = 1, keepdim: bool = False) -> Any:
    """The square root of `var`."""
    return UNKNOWN


def norm(x: Any, p: int = 2, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The Euclidean norm, or with `p=1` the sum of absolute values."""
    return UNKNOWN


def argmax(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """The first position of the greatest entry."""
    return UNKNOWN


def argmin(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """The first position of the least entry."""
    return UNKNOWN


def logsumexp(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The logarithm of the sum of exponentials."""
    return UNKNOWN


def softmax(x: Any, dim: int | None = None) -> Any:
    """Exponentials, scaled to add up to 1 along an axis."""
    return UNKNOWN


def log_softmax(x: Any, dim: int | None = None) -> Any:
    """The logarithm of `softmax`."""
    return UNKNOWN


def cumsum(x: Any, dim: int | None = None) -> Any:
    """Running sums along an axis."""
    return UNKNOWN


def matmul(x: Any, y: Any) -> Any:
    """`x @ y`."""
    return UNKNOWN


def dot(x: Any, other: Any) -> Any:
    """The inner product of two vectors."""
    return UNKNOWN


def outer(x: Any, y: Any) -> Any:
    """The matrix of all products of two vectors' entries."""
    return UNKNOWN


def trace(x: Any) -> Any:
    """The sum of a matrix's diagonal."""
    return UNKNOWN
