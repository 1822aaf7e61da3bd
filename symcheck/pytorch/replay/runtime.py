"""What the Python form of a claim calls. A regression test holds a copy of this file."""

import copy
import importlib
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch

DTYPES = {"Real": torch.float64, "bool": torch.bool}
DTYPES |= dict.fromkeys(["int", "Nat", "Fin"], torch.int64)


class Unmet(Exception):
    """A hypothesis is false, so the claim says nothing about this input."""


class Grid(NamedTuple):
    """A tensor of plain numbers."""

    shape: tuple[int, ...]
    entries: dict[tuple[int, ...], Any]


def positions(shape: Sequence[int]) -> Iterable[tuple[int, ...]]:
    return itertools.product(*map(range, shape))


def build(shape: Sequence[int], entry: Callable[..., Any]) -> Grid:
    return Grid(tuple(shape), {position: entry(*position) for position in positions(shape)})


def states_of(count: int, start: Any, step: Callable[[int, Any], Any]) -> list[Any]:
    return list(itertools.accumulate(range(count), lambda state, i: step(i, state), initial=start))


def plain(tensor: torch.Tensor) -> Any:
    entries = dict(zip(positions(tensor.shape), tensor.flatten().tolist()))
    return Grid(tuple(tensor.shape), entries) if tensor.dim() else tensor.item()


def tensor_of(value: Any, kind: str) -> torch.Tensor:
    if isinstance(value, Grid):
        return tensor_of(list(value.entries.values()), kind).reshape(value.shape).clone()
    return torch.tensor(value, dtype=DTYPES[kind])


def size(source: Any, axis: int) -> int:
    return source.shape[axis] if isinstance(source, Grid) else len(source)


def at(source: Any, *position: int) -> Any:
    if isinstance(source, Grid):
        require(position in source.entries, "an index is out of range")
        return source.entries[position]
    require(0 <= position[0] < len(source), "an index is out of range")
    return source[position[0]]


def require(condition: bool, reason: str) -> bool:
    if not condition:
        raise AssertionError(reason)
    return True


def assume(condition: bool, name: str) -> bool:
    if not condition:
        raise Unmet(name)
    return True


def equal(left: Any, right: Any) -> bool:
    """Floats within a relative 1e-9 count as equal."""
    if isinstance(left, Grid):
        entries = list(left.entries.values()), list(right.entries.values())
        return left.shape == right.shape and equal(*entries)
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, float) or isinstance(right, float):
        return math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-14)
    return bool(left == right)


def less(left: float, right: float) -> bool:
    return left < right and not equal(left, right)


def at_most(left: float, right: float) -> bool:
    return left <= right or equal(left, right)


def power(base: float, exponent: int) -> Any:
    require(exponent >= 0, "an exponent is negative")
    return base**exponent


def distinct(items: list[Any]) -> bool:
    return not any(equal(*pair) for pair in itertools.combinations(items, 2))


def argmax(items: Iterable[float]) -> int:
    values = list(items)
    return values.index(max(values))


def table(cases: list[tuple[Any, Any]], default: Any) -> Callable[..., Any]:
    return lambda *args: next((value for key, value in cases if equal(key, args)), default)


def find(target: str) -> Any:
    module, _, names = target.partition(":")
    found = importlib.import_module(module)
    for name in names.split("."):
        found = getattr(found, name)
    return found


def own_copy(target: Any) -> Any:
    """An instance of a module may change as it runs, so each call gets a copy."""
    return copy.deepcopy(target) if isinstance(target, torch.nn.Module) else target


def apply(target: Any, keywords: dict[str, Any], args: list[Any], gradient: int | None) -> Any:
    """Calls a function, or a new instance of a class; with `gradient`, autograd too."""
    keywords = copy.deepcopy(keywords)
    if gradient is not None:
        args[gradient].requires_grad_()
    if isinstance(target, type):
        target, keywords = target(**keywords), {}
    with torch.enable_grad():
        result = target(*args, **keywords)
    if gradient is None:
        return result
    require(isinstance(result, int | float) or result.dim() == 0, "the result is not a scalar")
    if not getattr(result, "requires_grad", False):
        return torch.zeros_like(args[gradient])
    (slope,) = torch.autograd.grad(result, args[gradient], allow_unused=True)
    return torch.zeros_like(args[gradient]) if slope is None else slope


def checked(result: Any, shape: Any) -> Any:
    """`shape` is a list of sizes, or for several results a tuple of shapes."""
    if isinstance(shape, tuple):
        require(isinstance(result, tuple | list), "the result is not a tuple")
        return tuple(checked(*pair) for pair in zip(result, shape, strict=True))
    if not isinstance(result, torch.Tensor):
        result = torch.tensor(result, dtype=torch.float64 if isinstance(result, float) else None)
    require(list(result.shape) == shape, f"the result has shape {list(result.shape)}, not {shape}")
    require(bool(result.isfinite().all()), f"the result is {result}")
    return plain(result.detach())
