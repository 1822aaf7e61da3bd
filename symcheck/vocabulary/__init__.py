"""What Python and editors see of the names in a spec.

Their meaning is in the manual and is computed by symcheck's own reader. Here they only let a spec
be imported: a call gives a placeholder.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from .functions import *  # noqa: F403
from .placeholder import UNKNOWN, Placeholder

_Function = TypeVar("_Function", bound=Callable[..., Any])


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
    Real, Nat, Fin, Tensor = map(Placeholder, ("Real", "Nat", "Fin", "Tensor"))
    Float16, BFloat16, Float32, Float64 = map(
        Placeholder, ("Float16", "BFloat16", "Float32", "Float64")
    )


def sizes(names: str) -> Any:
    """Declares sizes, each any integer from 0 up: `n, d = sizes("n d")`."""
    made = tuple(map(Placeholder, names.replace(",", " ").split()))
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
    return UNKNOWN


def grad(
    function: Callable[..., Any], parameter: str, /, *, output: int | str = 0, along: str = ""
) -> Any:
    """The gradient of a traced function for one of its parameters, as a function."""
    return UNKNOWN


def after(function: Callable[..., Any], parameter: str, /) -> Any:
    """What a parameter of a traced function holds when the call returns, as a function."""
    return UNKNOWN


def defined(function: Callable[..., Any], /) -> Any:
    """Whether a call of a traced function has a value, as a function."""
    return UNKNOWN


def accepts(function: Callable[..., Any], /) -> Any:
    """Whether a call gets past each `raise` and `assert` of the code's own, as a function."""
    return UNKNOWN


def initial(function: Callable[..., Any], /) -> Any:
    """A traced function on a newly built instance, with its weights and buffers as built."""
    return UNKNOWN


def evaluating(function: Callable[..., Any], /) -> Any:
    """A traced function after `.eval()`."""
    return UNKNOWN


def seeded(function: Callable[..., Any], /) -> Any:
    """A traced function called after `torch.manual_seed(s)`, with one `s` for the whole claim."""
    return UNKNOWN


def on_ranks(
    function: Callable[..., Any], count: int, /, *, setup: Callable[[], None] | None = None
) -> Any:
    """A traced function run by the processes of one group. Tensors gain an axis for the ranks."""
    return UNKNOWN


def floating(
    function: Callable[..., Any], /, *, autocast: str | None = None, device: str = "cpu"
) -> Any:
    """What PyTorch really computes for a traced function, with its rounding."""
    return UNKNOWN


def implies(premise: object, conclusion: object, /) -> Any:
    """`conclusion` is evaluated only if `premise` holds."""
    return UNKNOWN


def exists(type: Any, predicate: Callable[..., object], /) -> Any:
    """Whether some value of the type meets the predicate."""
    return UNKNOWN


def forall(type: Any, predicate: Callable[..., object], /) -> Any:
    """Whether every value of the type meets the predicate."""
    return UNKNOWN


def finite(value: Any, /) -> Any:
    """True of any value that is defined."""
    return UNKNOWN


def distinct(xs: Iterable[Any]) -> Any:
    """Whether no two items are equal."""
    return UNKNOWN
