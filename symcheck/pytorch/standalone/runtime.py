"""What the Python form of a claim calls. A regression test holds a copy of this file."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch

# The relative and the absolute difference that rounding may make, in each form's float type.
MARGINS = {
    "float64": (1e-9, 1e-14),
    "float32": (1e-5, 1e-6),
    "float16": (7e-4, 1e-4),
    "bfloat16": (6e-3, 1e-3),
}
MARGIN = [*MARGINS["float64"]]  # those of the claim that is being run
NEAR_MISSES: set[bool] = set()  # holds True once the margin has made two different floats equal


STATES: Any = {}  # the weights of each instance, by its declaration and the sizes in its keywords
SEEDS: dict[str, int] = {}  # for the "draw"s, for "seeded" calls, and for each constructor


MOST_UNPACKED = 256  # entries; a larger tensor stays as it is until one is read


class Unmet(Exception):
    """A hypothesis is false, so the claim says nothing about this input."""


class Grid(NamedTuple):
    """A tensor of plain numbers."""

    shape: tuple[int, ...]
    entries: Mapping[tuple[int, ...], Any]


class Entries(Mapping[tuple[int, ...], Any]):
    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor, self.shape = tensor, tuple(tensor.shape)

    @cached_property
    def listed(self) -> list[Any]:
        return self.tensor.flatten().tolist()

    def __getitem__(self, position: tuple[int, ...]) -> Any:
        offset = 0
        for length, index in zip(self.shape, position, strict=True):
            if not 0 <= index < length:
                raise KeyError(position)
            offset = offset * length + index
        return self.listed[offset]

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(positions(self.shape))

    def __len__(self) -> int:
        return self.tensor.numel()

    def values(self) -> Any:
        return self.listed


def patched(tensor: torch.Tensor, blocks: Iterable[tuple[Any, Any]]) -> torch.Tensor:
    """Sets blocks of it. Each has a start and a stop on each axis, and a value."""
    for box, value in blocks:
        tensor[tuple(itertools.starmap(slice, box))] = value
    return tensor


def positions(shape: Sequence[int]) -> Iterable[tuple[int, ...]]:
    return itertools.product(*map(range, shape))


def build(shape: Sequence[int], entry: Callable[..., Any]) -> Grid:
    return Grid(tuple(shape), {position: entry(*position) for position in positions(shape)})


def states_of(count: int, start: Any, step: Callable[[int, Any], Any]) -> list[Any]:
    return list(itertools.accumulate(range(count), lambda state, i: step(i, state), initial=start))


def plain(tensor: torch.Tensor) -> Any:
    tensor = tensor.clone()  # autograd may give zeros that have no storage
    if tensor.numel() > MOST_UNPACKED:
        return Grid(tuple(tensor.shape), Entries(tensor))
    entries = dict(zip(positions(tensor.shape), tensor.flatten().tolist()))
    return Grid(tuple(tensor.shape), entries) if tensor.dim() else tensor.item()


def tensor_of(value: Any) -> Any:
    """A tensor of 64-bit numbers, or a number."""
    if not isinstance(value, Grid):
        return value
    if isinstance(value.entries, Entries):
        tensor = value.entries.tensor
        return tensor.double() if tensor.is_floating_point() else tensor.long()
    entries = list(value.entries.values())
    is_whole = all(isinstance(entry, int) for entry in entries)
    return torch.tensor(entries, dtype=torch.int64 if is_whole else torch.float64).view(value.shape)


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
    """Floats count as equal if rounding could explain their difference."""
    if isinstance(left, Grid):
        entries = list(left.entries.values()), list(right.entries.values())
        return left.shape == right.shape and equal(*entries)
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, float) or isinstance(right, float):
        is_close = math.isclose(left, right, rel_tol=MARGIN[0], abs_tol=MARGIN[1])
        NEAR_MISSES.add(is_close and left != right)
        return is_close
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


def checked(result: Any, shape: Any) -> Any:
    """`shape` is a list of sizes, a tuple of shapes, or for a list {"each": shape}."""
    if isinstance(shape, dict):
        return [checked(item, shape["each"]) for item in result]
    if isinstance(shape, tuple):
        return tuple(checked(*pair) for pair in zip(result, shape, strict=True))
    if not isinstance(result, torch.Tensor):
        result = torch.tensor(result, dtype=torch.float64 if isinstance(result, float) else None)
    require(list(result.shape) == shape, f"the result has shape {list(result.shape)}, not {shape}")
    require(bool(result.isfinite().all()), f"the result is {result}")
    return plain(result.detach())
