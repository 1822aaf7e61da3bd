"""What Python and editors see of the names in a spec.

Their meaning is in the manual and is computed by symcheck's own reader. Here they only let a spec
be imported: a call gives a placeholder, which absorbs whatever is done to it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Dims: TypeAlias = int | Sequence[int] | None


class _Placeholder:
    """A size, a type or a value that only symcheck can compute."""

    def __init__(self, name: str = "...") -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __getattr__(self, name: str) -> _Placeholder:
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        return _Placeholder()

    def __iter__(self) -> Any:
        return iter(())

    def __index__(self) -> int:
        return 1

    __len__ = __index__

    def _absorb(self, *_: object, **__: object) -> _Placeholder:
        return _Placeholder()

    __call__ = __getitem__ = __neg__ = __pos__ = __abs__ = __invert__ = _absorb
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _absorb
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _absorb
    __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _absorb
    __lt__ = __le__ = __gt__ = __ge__ = _absorb


_UNKNOWN: Any = _Placeholder()

if TYPE_CHECKING:
    Real: TypeAlias = float
    Float16: TypeAlias = float
    BFloat16: TypeAlias = float
    Float32: TypeAlias = float
    Float64: TypeAlias = float
    Nat: TypeAlias = int
    Fin: TypeAlias = Any
    Tensor: TypeAlias = Any
else:
    Real, Nat, Fin, Tensor = map(_Placeholder, ("Real", "Nat", "Fin", "Tensor"))
    Float16, BFloat16, Float32, Float64 = map(
        _Placeholder, ("Float16", "BFloat16", "Float32", "Float64")
    )


def sizes(names: str) -> Any:
    """Declares sizes, each any integer from 0 up: `n, d = sizes("n d")`."""
    made = tuple(map(_Placeholder, names.replace(",", " ").split()))
    return made[0] if len(made) == 1 else made


def theorem(claim: Any = None, /, *, needs: Sequence[str] = (), exact: bool = False) -> Any:
    """A claim to be proved. Dropping any hypothesis in `needs` must give a counterexample.

    With `exact`, it is about the reals alone, and traced code is not also run in float32."""
    if claim is None:
        return theorem
    claim.__test__ = False  # pytest must not run it as Python, whatever its name
    return claim


def refuted(claim: Any = None, /) -> Any:
    """A claim that must have a counterexample."""
    return theorem(claim)


def traced(target: str, /, **keywords: object) -> Callable[[_Function], _Function]:
    """Makes a `def` stand for the PyTorch code at "module:name"."""
    return lambda function: function


def assume(*conditions: object, **named: object) -> None:
    """Hypotheses. A false one ends the run harmlessly."""


def state(path: str = "", /) -> Any:
    """As a default in a traced declaration: the attribute of that name, or at this dotted path."""
    return _UNKNOWN


def grad(
    function: Callable[..., Any], parameter: str, /, *, output: int | str = 0, along: str = ""
) -> Any:
    """The gradient of a traced function for one of its parameters, as a function."""
    return _UNKNOWN


def after(function: Callable[..., Any], parameter: str, /) -> Any:
    """What a parameter of a traced function holds when the call returns, as a function."""
    return _UNKNOWN


def defined(function: Callable[..., Any], /) -> Any:
    """Whether a call of a traced function has a value, as a function."""
    return _UNKNOWN


def accepts(function: Callable[..., Any], /) -> Any:
    """Whether a call gets past each `raise` and `assert` of the code's own, as a function."""
    return _UNKNOWN


def initial(function: Callable[..., Any], /) -> Any:
    """A traced function on a newly built instance, with its weights and buffers as built."""
    return _UNKNOWN


def evaluating(function: Callable[..., Any], /) -> Any:
    """A traced function after `.eval()`."""
    return _UNKNOWN


def seeded(function: Callable[..., Any], /) -> Any:
    """A traced function called after `torch.manual_seed(s)`, with one `s` for the whole claim."""
    return _UNKNOWN


def on_ranks(
    function: Callable[..., Any], count: int, /, *, setup: Callable[[], None] | None = None
) -> Any:
    """A traced function run by the processes of one group. Tensors gain an axis for the ranks."""
    return _UNKNOWN


def floating(
    function: Callable[..., Any], /, *, autocast: str | None = None, device: str = "cpu"
) -> Any:
    """What PyTorch really computes for a traced function, with its rounding."""
    return _UNKNOWN


def implies(premise: object, conclusion: object, /) -> Any:
    """`conclusion` is evaluated only if `premise` holds."""
    return _UNKNOWN


def exists(type: Any, predicate: Callable[..., object], /) -> Any:
    """Whether some value of the type meets the predicate."""
    return _UNKNOWN


def forall(type: Any, predicate: Callable[..., object], /) -> Any:
    """Whether every value of the type meets the predicate."""
    return _UNKNOWN


def finite(value: Any, /) -> Any:
    """True of any value that is defined."""
    return _UNKNOWN


def distinct(xs: Iterable[Any]) -> Any:
    """Whether no two items are equal."""
    return _UNKNOWN


def monus(x: Any, y: Any, /) -> Any:
    """Truncated subtraction: `max(0, x - y)`."""
    return _UNKNOWN


def sqrt(x: Any) -> Any:
    """The square root; undefined below 0."""
    return _UNKNOWN


def exp(x: Any) -> Any:
    """The exponential."""
    return _UNKNOWN


def log(x: Any) -> Any:
    """The natural logarithm; undefined from 0 down."""
    return _UNKNOWN


pi: Any = _UNKNOWN


def sin(x: Any) -> Any:
    """The sine."""
    return _UNKNOWN


def cos(x: Any) -> Any:
    """The cosine."""
    return _UNKNOWN


def tan(x: Any) -> Any:
    """The tangent; undefined where the cosine is 0."""
    return _UNKNOWN


def asin(x: Any) -> Any:
    """The angle from -pi/2 to pi/2 with this sine; undefined beyond -1 and 1."""
    return _UNKNOWN


def acos(x: Any) -> Any:
    """The angle from 0 to pi with this cosine; undefined beyond -1 and 1."""
    return _UNKNOWN


def atan(x: Any) -> Any:
    """The angle between -pi/2 and pi/2 with this tangent."""
    return _UNKNOWN


def erf(x: Any) -> Any:
    """The error function."""
    return _UNKNOWN


def floor(x: Any) -> Any:
    """Rounds down."""
    return _UNKNOWN


def ceil(x: Any) -> Any:
    """Rounds up."""
    return _UNKNOWN


def trunc(x: Any) -> Any:
    """Rounds towards 0."""
    return _UNKNOWN


def relu(x: Any) -> Any:
    """`max(0, x)`, entry by entry."""
    return _UNKNOWN


def sigmoid(x: Any) -> Any:
    """`1 / (1 + exp(-x))`."""
    return _UNKNOWN


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return _UNKNOWN


def sign(x: Any) -> Any:
    """-1, 0 or 1."""
    return _UNKNOWN


def square(x: Any) -> Any:
    """`x ** 2`."""
    return _UNKNOWN


def maximum(x: Any, other: Any) -> Any:
    """The greater of two, entry by entry."""
    return _UNKNOWN


def minimum(x: Any, other: Any) -> Any:
    """The lesser of two, entry by entry."""
    return _UNKNOWN


def clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    """Each entry, moved into the bounds."""
    return _UNKNOWN


def where(condition: Any, x: Any, y: Any) -> Any:
    """`x` where the condition holds, else `y`. Both must be defined everywhere."""
    return _UNKNOWN


def tensor(xs: Any) -> Any:
    """The tensor of a nested list."""
    return _UNKNOWN


def eye(n: Any, m: Any = None) -> Any:
    """The identity matrix."""
    return _UNKNOWN


def zeros(size: Any, *more: Any) -> Any:
    """A tensor of 0s."""
    return _UNKNOWN


def ones(size: Any, *more: Any) -> Any:
    """A tensor of 1s."""
    return _UNKNOWN


def full(size: Any, fill_value: Any) -> Any:
    """A tensor with one value everywhere."""
    return _UNKNOWN


def zeros_like(x: Any) -> Any:
    """0s in the shape of `x`."""
    return _UNKNOWN


def ones_like(x: Any) -> Any:
    """1s in the shape of `x`."""
    return _UNKNOWN


def arange(first: Any, end: Any = None) -> Any:
    """A range of integers, as a vector."""
    return _UNKNOWN


def diag(x: Any) -> Any:
    """The diagonal matrix of a vector, or the diagonal of a matrix."""
    return _UNKNOWN


def tril(x: Any, diagonal: Any = 0) -> Any:
    """The lower triangle of a matrix, with 0s above."""
    return _UNKNOWN


def triu(x: Any, diagonal: Any = 0) -> Any:
    """The upper triangle of a matrix, with 0s below."""
    return _UNKNOWN


def cat(tensors: Sequence[Any], dim: int = 0) -> Any:
    """Joins tensors along an axis."""
    return _UNKNOWN


def stack(tensors: Sequence[Any], dim: int = 0) -> Any:
    """Joins tensors along a new axis."""
    return _UNKNOWN


def reshape(x: Any, *extents: Any) -> Any:
    """The same entries in another shape."""
    return _UNKNOWN


def flatten(x: Any, start_dim: int = 0, end_dim: int = -1) -> Any:
    """Merges a run of axes."""
    return _UNKNOWN


def unsqueeze(x: Any, dim: int) -> Any:
    """Adds an axis of size 1."""
    return _UNKNOWN


def transpose(x: Any, dim0: int, dim1: int) -> Any:
    """Swaps two axes."""
    return _UNKNOWN


def flip(x: Any, dims: Sequence[int]) -> Any:
    """Reverses axes."""
    return _UNKNOWN


def prod(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The product."""
    return _UNKNOWN


def mean(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The mean; undefined on nothing."""
    return _UNKNOWN


def var(x: Any, dim: _Dims = None, *, correction: Any = 1, keepdim: bool = False) -> Any:
    """The variance; undefined on `correction` entries or fewer."""
    return _UNKNOWN


def std(x: Any, dim: _Dims = None, *, correction: Any = 1, keepdim: bool = False) -> Any:
    """The square root of `var`."""
    return _UNKNOWN


def norm(x: Any, p: int = 2, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The Euclidean norm, or with `p=1` the sum of absolute values."""
    return _UNKNOWN


def argmax(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """The first position of the greatest entry."""
    return _UNKNOWN


def argmin(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """The first position of the least entry."""
    return _UNKNOWN


def logsumexp(x: Any, dim: _Dims = None, keepdim: bool = False) -> Any:
    """The logarithm of the sum of exponentials."""
    return _UNKNOWN


def softmax(x: Any, dim: int | None = None) -> Any:
    """Exponentials, scaled to add up to 1 along an axis."""
    return _UNKNOWN


def log_softmax(x: Any, dim: int | None = None) -> Any:
    """The logarithm of `softmax`."""
    return _UNKNOWN


def cumsum(x: Any, dim: int | None = None) -> Any:
    """Running sums along an axis."""
    return _UNKNOWN


def matmul(x: Any, y: Any) -> Any:
    """`x @ y`."""
    return _UNKNOWN


def dot(x: Any, other: Any) -> Any:
    """The inner product of two vectors."""
    return _UNKNOWN


def outer(x: Any, y: Any) -> Any:
    """The matrix of all products of two vectors' entries."""
    return _UNKNOWN


def trace(x: Any) -> Any:
    """The sum of a matrix's diagonal."""
    return _UNKNOWN
