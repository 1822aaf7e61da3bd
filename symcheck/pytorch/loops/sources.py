"""`range`, `zip`, `split` and the like, for a symbolic length. Else each gives `NotImplemented`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import decide, same, unsupported
from symcheck.tensor.symbolic.scalars import at_most, floordiv, less
from symcheck.tensor.symbolic.terms import ONE, ZERO, SymTerm, const

from ..tracing.values.scalars import symbol
from ..tracing.values.tensors import SymbolicTensor
from .series import (
    CHANGED,
    Growing,
    Once,
    Series,
    Steps,
    Stretch,
    after,
    integer,
    is_symbolic,
    parts,
    rows,
    run_of,
    single,
    steps_of,
    with_solver,
)

_FEW_CHUNKS = 8  # up to which `chunk` gives a plain tuple, in a case for each length


def _blocks(
    length: SymTerm, size: SymTerm, item: Callable[[SymTerm, SymTerm], Any]
) -> list[Stretch]:
    """The whole blocks of a length, then a short one. `item` takes a start and a length."""
    whole = floordiv(length, size)
    runs = run_of(whole, lambda k: item(k * size, size))
    end = whole * size if runs else ZERO
    return runs + [Stretch(ONE, lambda _k: item(end, length - end))] * decide(less(end, length))


def range_(*args: Any) -> Any:
    if not 0 < len(args) <= 3 or not any(map(is_symbolic, args)):
        return NotImplemented
    terms = list(map(integer, args))
    start, stop, stride = [ZERO, *terms, ONE] if len(terms) == 1 else [*terms, ONE][:3]
    if same(stride, 0):
        raise ValueError("range() arg 3 must not be zero")
    way = 1 if decide(less(ZERO, stride)) else -1
    if not decide(less(ZERO, (stop - start) * way)):
        return range(0)
    runs = _blocks((stop - start) * way, stride * way, lambda at, _: symbol(int, start + at * way))
    return Series(runs, range)


def _any_steps(source: Any) -> Steps | None:
    """Also for a plain sequence, so that it can be zipped with one of symbolic length."""
    if (steps := steps_of(source)) is not None:
        return steps
    if type(source) is range:
        item = lambda k: symbol(int, k * source.step + source.start)  # noqa: E731
        return Steps(run_of(const(len(source)), item), range)
    if type(source) not in (list, tuple) and not isinstance(source, torch.Tensor):
        return None
    items = list(source)

    def watch() -> None:
        if type(source) is list and list(map(id, source)) != list(map(id, items)):
            unsupported(CHANGED)

    return Steps(map(single, items), tuple, watch)


def zip_(*sources: Any, strict: bool = False) -> Any:
    if not any(steps_of(each) is not None for each in sources):
        return NotImplemented
    steps = list(map(_any_steps, sources))
    if any(each is None for each in steps):
        return NotImplemented
    taken = [each.taken() for each in steps if each is not None]
    queues, runs = [list(each) for each, _ in taken], []
    while all(queues):
        length = queues[0][0].length
        for head, *_ in queues:
            length = length if decide(at_most(length, head.length)) else head.length
        runs.append(_zipped(length, [head.item for head, *_ in queues]))
        queues = [[*after(head, length), *later] for head, *later in queues]
    if strict and any(queues):
        runs.append(Stretch(ONE, _uneven))

    def watch_all() -> None:
        for _, watch in taken:
            watch()

    return Once(runs, zip, watch_all)


def _zipped(length: SymTerm, items: list[Callable[[SymTerm], Any]]) -> Stretch:
    return Stretch(length, lambda k: tuple(item(k) for item in items))


def _uneven(_step: SymTerm) -> Any:
    raise ValueError("zip() arguments have different lengths")


def enumerate_(iterable: Any, start: Any = 0) -> Any:
    steps = _any_steps(iterable) if is_symbolic(start) else steps_of(iterable)
    if steps is None:
        return NotImplemented
    (runs, watch), offset, numbered = steps.taken(), integer(start), []
    for run in runs:
        numbered.append(_zipped(run.length, [_counting(offset), run.item]))
        offset += run.length
    return Once(numbered, enumerate, watch)


def _counting(start: SymTerm) -> Callable[[SymTerm], Any]:
    return lambda k: symbol(int, start + k)


def reversed_(source: Any) -> Any:
    if isinstance(source, torch.Tensor):  # which gives a flipped tensor
        return NotImplemented
    return source.__reversed__() if isinstance(source, Series) else NotImplemented


def map_(function: Callable[..., Any], *sources: Any) -> Any:
    pairs = zip_(*sources)
    if pairs is NotImplemented:
        return pairs

    def applied(run: Stretch) -> Stretch:
        return Stretch(run.length, lambda k: function(*run.item(k)))

    return Once(map(applied, pairs.runs), map, pairs.watch)


def len_(value: Any) -> Any:
    return symbol(int, value.length) if isinstance(value, Series) else NotImplemented


def _as_tuple(runs: list[Stretch]) -> Any:
    series = Series(runs, tuple)
    return tuple(iter(series)) if all(run.known_length() for run in runs) else series


def _piece(tensor: SymbolicTensor, dim: int) -> Callable[[SymTerm, SymTerm], Any]:
    return parts(tensor, lambda at, size: tensor.narrow(dim, symbol(int, at), symbol(int, size)))


def _extent(tensor: Any, dim: Any, other: Any) -> SymTerm | None:
    """Of the axis that is cut, unless PyTorch's own function is right for this call."""
    if not isinstance(tensor, SymbolicTensor) or type(dim) is not int or not tensor.dim():
        return None
    if not isinstance(other, int | torch.SymInt):
        return None
    extent = integer(tensor.shape[dim])
    if extent.op == integer(other).op == "const":
        return None
    return extent if decide(less(ZERO, extent)) and decide(less(ZERO, integer(other))) else None


def split(tensor: Any, split_size: Any = None, dim: Any = 0, **others: Any) -> Any:
    size = others.pop("split_size_or_sections", split_size)
    extent = None if others else _extent(tensor, dim, size)
    if extent is None:
        return NotImplemented
    return _as_tuple(_blocks(extent, integer(size), _piece(tensor, dim)))


def chunk(input: Any, chunks: Any, dim: Any = 0) -> Any:
    chunks = chunks.item() if isinstance(chunks, SymbolicTensor) and not chunks.dim() else chunks
    if isinstance(chunks, torch.SymInt) and chunks <= 0:
        raise RuntimeError("chunk expects `chunks` to be greater than 0")
    extent = _extent(input, dim, chunks)
    if extent is None:
        return NotImplemented
    with_solver()
    size, piece = floordiv(extent + integer(chunks) - 1, integer(chunks)), _piece(input, dim)
    if type(chunks) is not int or chunks > _FEW_CHUNKS:
        return _as_tuple(_blocks(extent, size, piece))
    last = next(k for k in range(chunks) if decide(at_most(extent, size * (k + 1))))
    return (*(piece(size * k, size) for k in range(last)), piece(size * last, extent - size * last))


def unbind(input: Any, dim: Any = 0) -> Any:
    return NotImplemented if _extent(input, dim, 1) is None else _as_tuple(rows(input, dim))


def tolist(tensor: Any) -> Any:
    if _extent(tensor, 0, 1) is None or tensor.dim() > 1:
        return NotImplemented
    (run,) = rows(tensor.detach().clone(), 0)
    return Growing([Stretch(run.length, lambda k: run.item(k).item())])
