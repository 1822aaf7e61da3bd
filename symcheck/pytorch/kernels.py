"""The kernels behind what a trace leaves opaque, for the search for counterexamples."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import torch

from symcheck.exact import Tensor, Undecided, Value
from symcheck.exact.kernels import KERNELS, run
from symcheck.exact.reals.symbolic import whole
from symcheck.tensor.symbolic.unknowns import STABLE

from . import private
from .standalone.runtime import Grid, positions

Options = tuple[Any, ...]

ROUNDING = ("aten", "ctc")  # the kernels whose results are floats, and not the exact values


# Orders. The keys come with the sorted axis last, and negated for a descending order.


def _rows(keys: tuple[Tensor, ...]) -> Iterator[list[tuple[Value, ...]]]:
    entries, length = list(zip(*(key.entries for key in keys), strict=True)), keys[0].shape[-1]
    return (entries[start : start + length] for start in range(0, len(entries), length))


def _rising(row: list[Any]) -> list[int]:
    return sorted(range(len(row)), key=row.__getitem__)


def _stable(options: Options, *keys: Tensor) -> list[int]:
    orders = map(_rising, _rows(keys))
    return [place for order in orders for place in (_rising(order) if options[0] else order)]


def _open(
    chosen: Callable[..., dict[int, int]], options: Options, count: int, *keys: Tensor
) -> list[int]:
    """The stable order, with swaps that put the entries where PyTorch does."""
    is_rank, *settings, _axis = options
    result = []
    for row in _rows(keys):
        order, levels = _rising(row), [0.0] * len(row)  # floats that compare as the keys do
        for low, high in pairwise(order):
            levels[high] = levels[low] + (row[low] != row[high])
        wanted = chosen(torch.tensor(levels), count, *settings) if 0 <= count <= len(row) else {}
        for place, source in wanted.items():
            order[order.index(source)], order[place] = order[place], source
        result += _rising(order) if is_rank else order
    return result


def _by_sort(row: torch.Tensor, _count: int, descending: bool) -> dict[int, int]:
    return dict(enumerate((-row if descending else row).argsort(descending=descending).tolist()))


def _by_topk(row: torch.Tensor, count: int, largest: bool, is_sorted: bool) -> dict[int, int]:
    top = (-row if largest else row).topk(count, largest=largest, sorted=is_sorted)
    return dict(enumerate(top.indices.tolist()))


def _by_kthvalue(row: torch.Tensor, count: int) -> dict[int, int]:
    return {count - 1: int(row.kthvalue(count).indices)} if count else {}


def _by_median(row: torch.Tensor, _count: int) -> dict[int, int]:
    return {(len(row) - 1) // 2: int(row.median(0).indices)}


# Any other operation, one entry at a time.


def _frozen(value: Value) -> tuple[tuple[int, ...], tuple[float, ...]]:
    if isinstance(value, Tensor):
        return value.shape, tuple(map(float, value.entries))
    return (), (float(value),)


def _entry(options: Options, *args: Value) -> list[Value]:
    """The options name the operation, the result and what to read; the position comes last."""
    name, overload, template, output, reading, _dtype = options
    count = template.count(...)
    operands = tuple(map(_frozen, args[:count]))
    result = _results(name, overload, template, operands)[output][args[count:]]
    if reading == "value":
        return [whole(Fraction(result.nan_to_num(0, 0, 0).item()))]
    return [bool(getattr(torch, reading)(result))]


@lru_cache(maxsize=1 << 10)
def _results(name: str, overload: str, template: Options, operands: Options) -> list[torch.Tensor]:
    tensors = (torch.tensor(flat, dtype=torch.float64).reshape(shape) for shape, flat in operands)
    values = [next(tensors) if each is ... else each for each in template]
    op = getattr(getattr(torch.ops.aten, name), overload)
    named = {p.name: value for p, value in zip(private.parameters(op), values, strict=True)}
    args = [named.pop(p.name) for p in private.parameters(op) if not p.by_name]
    try:
        results = op(*args, **named)
    except RuntimeError as error:
        raise Undecided(f"`{name}` fails: {error}") from None
    return list(results) if isinstance(results, tuple) else [results]


def _ctc(options: Options, *args: Value) -> list[Value]:
    what, blank = options
    result = _aligned(blank, *map(_frozen, args[:4]))[what == "ctc_slope"][args[4:]]
    if what == "ctc_fits":
        return [bool(result.isfinite())]
    return [Fraction(result.nan_to_num(0, 0, 0).item())]


@lru_cache(maxsize=1 << 6)
def _aligned(blank: int, *operands: Options) -> tuple[torch.Tensor, torch.Tensor]:
    """Each sample's loss, and the gradient of their sum."""
    scores, *rest = (torch.tensor(x, dtype=torch.float64).reshape(shape) for shape, x in operands)
    targets, steps, lengths = (each.long() for each in rest)
    targets = targets.clamp(0, scores.shape[-1] - 1)  # the kernel would read past its memory
    with torch.enable_grad():
        scores.requires_grad_()
        losses = torch.nn.functional.ctc_loss(scores, targets, steps, lengths, blank, "none")
        return losses.detach(), torch.autograd.grad(losses.sum(), scores)[0]


def in_floats(name: str, options: Options, shape: list[int], *args: Any) -> Any:
    """For the Python form of a model."""
    values = (Tensor(x.shape, list(x.entries.values())) if isinstance(x, Grid) else x for x in args)
    try:
        result = run(name, options, tuple(shape), *values)
    except Undecided as stop:
        raise ValueError(stop.message) from None
    if not shape:
        return float(result) if isinstance(result, Fraction) else result
    return Grid(result.shape, dict(zip(positions(shape), result.entries, strict=True)))


KERNELS.update(
    {
        STABLE.name: _stable,
        "sort": partial(_open, _by_sort),
        "topk": partial(_open, _by_topk),
        "kthvalue": partial(_open, _by_kthvalue),
        "median": partial(_open, _by_median),
        "aten": _entry,
        "ctc": _ctc,
    }
)
