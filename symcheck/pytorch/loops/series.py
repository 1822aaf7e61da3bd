"""Sequences and iterators whose length is a size. Each is a few runs of like items.

To code that was not rewritten, one acts as what it stands for, at a length that is then pinned.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

import torch

from symcheck.tensor.loops.integers import SolvedCase
from symcheck.tensor.symbolic.cases import (
    PINNED_UP_TO,
    before_pinning,
    current,
    decide,
    same,
    unsupported,
)
from symcheck.tensor.symbolic.scalars import at_most, equal, less
from symcheck.tensor.symbolic.terms import ONE, ZERO, SymTerm, add, const

from .. import private
from ..tracing.values.scalars import number_of, symbol
from ..tracing.values.tensors import SymbolicTensor
from ..tracing.values.text import placeholder

OTHER_USE = "this use of a sequence whose length is a size"


class Stretch(NamedTuple):
    length: SymTerm  # above 0 in this case
    item: Callable[[SymTerm], Any]
    stacked: Callable[[], torch.Tensor] | None = None  # all its items, on a new first axis

    def part(self, start: SymTerm, length: SymTerm) -> Stretch:
        if start is ZERO and length is self.length:
            return self
        item, stacked = self.item, self.stacked

        def narrowed() -> torch.Tensor:
            assert stacked
            return stacked().narrow(0, symbol(int, start), symbol(int, length))

        return Stretch(length, lambda k: item(start + k), stacked and narrowed)

    def reversed(self) -> Stretch:
        length, item, stacked = self
        if length is ONE and not stacked:
            return self
        return Stretch(
            length, lambda k: item(length - 1 - k), stacked and (lambda: stacked().flip(0))
        )

    def known_length(self) -> int | None:
        if self.length.op == "const":
            return int(self.length.data)
        case, lengths = current.get().case, range(1, PINNED_UP_TO + 1)
        return next((n for n in lengths if case.question(equal(self.length, n)) is True), None)

    def items(self, reason: str = OTHER_USE) -> Iterator[Any]:
        """One by one, in a case of its own for each small length. Others are not modelled."""
        length = self.known_length()
        if length is None:
            before_pinning.get()()
            lengths = range(1, PINNED_UP_TO + 1)
            length = next((n for n in lengths if same(self.length, n)), 0) or unsupported(reason)
        return (self.item(const(k)) for k in range(length))


def single(value: Any) -> Stretch:
    return Stretch(ONE, lambda _step: value)


def with_solver() -> None:
    """From here on, the run needs facts such as 4 * (n // 4) <= n."""
    run = current.get()
    run.case = SolvedCase(run.case.sizes, run.case.facts)


def run_of(length: SymTerm, item: Callable[[SymTerm], Any], stacked: Any = None) -> list[Stretch]:
    with_solver()
    return [Stretch(length, item, stacked)] if decide(less(ZERO, length)) else []


def integer(value: Any) -> SymTerm:
    """What Python would take as an index."""
    if isinstance(value, torch.Tensor) and not value.is_floating_point():
        value = value.item()
    if not isinstance(value, int | torch.SymInt):
        raise TypeError(f"'{type(value).__name__}' object cannot be interpreted as an integer")
    return number_of(value).term


def is_symbolic(value: object) -> bool:
    return isinstance(value, torch.SymInt | SymbolicTensor)


def _refuse(*_args: Any) -> NoReturn:
    unsupported(OTHER_USE)


class Steps:
    """Something to loop over. `watch` stops the run if a list under it has changed."""

    def __init__(
        self, runs: Iterable[Stretch], kind: type, watch: Callable[[], None] = lambda: None
    ):
        self.runs, self.kind, self.watch = tuple(runs), kind, watch

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.kind

    def taken(self) -> tuple[tuple[Stretch, ...], Callable[[], None]]:
        return self.runs, self.watch

    def __iter__(self) -> Iterator[Any]:
        runs, watch = self.taken()
        for run in runs:
            for item in run.items():
                yield item
                watch()
        self.finish()

    def finish(self) -> None:
        """All that was taken has been run."""

    def __repr__(self) -> str:
        return placeholder("[...]")

    __eq__ = __hash__ = __reduce_ex__ = _refuse


class Once(Steps):
    """What `zip`, `enumerate`, `reversed` and `map` give."""

    is_used = False

    def taken(self) -> tuple[tuple[Stretch, ...], Callable[[], None]]:
        if self.is_used:
            unsupported("using an iterator over a size twice")
        self.is_used = True
        return self.runs, self.watch

    def finish(self) -> None:
        self.runs, self.is_used = (), False

    def __next__(self) -> Any:
        if self.is_used:
            unsupported("using an iterator over a size twice")
        if not self.runs:
            raise StopIteration
        first, *later = self.runs
        self.runs = (*after(first, ONE), *later)
        return first.item(ZERO)


def after(run: Stretch, start: SymTerm) -> list[Stretch]:
    return [run.part(start, run.length - start)] if decide(less(start, run.length)) else []


class Series(Steps):
    """A range, a tuple, or a list."""

    @property
    def length(self) -> SymTerm:
        return add(*(run.length for run in self.runs))

    def __len__(self) -> int:
        return int(symbol(int, self.length))

    def __bool__(self) -> bool:
        return decide(less(ZERO, self.length))

    def __reversed__(self) -> Once:
        runs, watch = self.taken()
        return Once((run.reversed() for run in reversed(runs)), reversed, watch)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return type(self)(self._sliced(index), self.kind)
        at = integer(index)
        is_back = decide(less(at, ZERO))
        at = -at - 1 if is_back else at
        for run in reversed(self.runs) if is_back else self.runs:
            if decide(less(at, run.length)):
                return run.item(run.length - 1 - at if is_back else at)
            at -= run.length
        raise IndexError(f"{self.kind.__name__} index out of range")

    def _sliced(self, index: slice) -> list[Stretch]:
        if (index.start, index.stop) == (None, None) and index.step == -1:
            return [run.reversed() for run in reversed(self.runs)]
        if index.step not in (None, 1):
            _refuse()
        start, stop = self._bound(index.start, ZERO), self._bound(index.stop, self.length)
        parts = []
        for run in self.runs:
            low = start if decide(less(ZERO, start)) else ZERO
            high = run.length if decide(at_most(run.length, stop)) else stop
            parts += [run.part(low, high - low)] if decide(less(low, high)) else []
            start, stop = start - run.length, stop - run.length
        return parts

    def _bound(self, given: Any, default: SymTerm) -> SymTerm:
        at = default if given is None else integer(given)
        return at + self.length if decide(less(at, ZERO)) else at

    def __add__(self, other: Any) -> Any:
        if self.kind is range or not isinstance(other, self.kind):
            return NotImplemented
        return type(self)((*self.runs, *runs_of(other)), self.kind)

    def __radd__(self, other: Any) -> Any:
        if self.kind is range or not isinstance(other, self.kind):
            return NotImplemented
        return type(self)((*runs_of(other), *self.runs), self.kind)

    @classmethod
    def __torch_function__(cls, function: Any, _types: Any, args: Any = (), kwargs: Any = None):  # type: ignore[no-untyped-def]
        kwargs = dict(kwargs or {})
        if function in JOINS and args and "out" not in kwargs:
            return JOINS[function](*args, **kwargs)
        return function(*map(_plain, args), **{key: _plain(each) for key, each in kwargs.items()})


JOINS: dict[object, Callable[..., Any]] = {}  # `torch.stack` and its kin, for a series


def _plain(value: Any) -> Any:
    return list(iter(value)) if isinstance(value, Series) else value


class Growing(Series):
    """A list. Inside a general step, `earlier` is the run of what the earlier steps left."""

    def __init__(self, runs: Iterable[Stretch], _kind: type = list) -> None:
        super().__init__(runs, list)

    def taken(self) -> tuple[tuple[Stretch, ...], Callable[[], None]]:
        runs = self.runs
        return runs, lambda: None if self.runs is runs else unsupported(CHANGED)

    def append(self, item: Any) -> None:
        self.runs = (*self.runs, single(item))

    def extend(self, items: Any) -> None:
        more = runs_of(items)
        self.runs = (*self.runs, *more)

    def __iadd__(self, items: Any) -> Growing:
        self.extend(items)
        return self

    def insert(self, index: Any, item: Any) -> None:
        before, later = self._sliced(slice(index)), self._sliced(slice(index, None))
        is_first = type(index) is int and index == 0
        self.runs = (single(item), *self.runs) if is_first else (*before, single(item), *later)

    def pop(self, index: Any = -1) -> Any:
        item = self[index]
        if type(index) is not int or index not in (0, -1):
            _refuse()
        self.runs = tuple(self._sliced(slice(-1) if index else slice(1, None)))
        return item

    def reverse(self) -> None:
        self.runs = tuple(run.reversed() for run in reversed(self.runs))

    def clear(self) -> None:
        self.runs = ()

    def copy(self) -> Growing:
        return Growing(self.runs)

    __setitem__ = __delitem__ = sort = remove = index = count = _refuse


CHANGED = "changing a list while looping over it"


def steps_of(source: Any) -> Steps | None:
    """None for an iterable of plain length."""
    if isinstance(source, Steps):
        return source
    if isinstance(source, SymbolicTensor) and source.dim() and is_symbolic(source.shape[0]):
        return Series(rows(source, 0), tuple)
    return None


def runs_of(source: Any) -> Sequence[Stretch]:
    steps = steps_of(source)
    return list(map(single, source)) if steps is None else steps.taken()[0]


def viewer(tensor: SymbolicTensor, view: Callable[..., Any]) -> Callable[..., Any]:
    """A view that is made when it is needed, as if it had been made now."""
    cell, records = tensor.cell, torch.is_grad_enabled()

    def later(*args: Any) -> Any:
        if tensor.cell is not cell:
            unsupported("changing the shape of a tensor while its parts are in use")
        with torch.set_grad_enabled(records):
            return view(*args)

    return later


def parts(tensor: SymbolicTensor, view: Callable[..., Any]) -> Callable[..., Any]:
    """A `viewer` for what `split` or `unbind` gives. Autograd lets no one change such a part."""
    version, records = private.version_of(tensor), torch.is_grad_enabled() and tensor.requires_grad

    def part(*args: Any) -> Any:
        if records and private.version_of(tensor) != version:
            raise RuntimeError("a view's base has been modified inplace")
        return private.as_one_of_several(view(*args)) if records else view(*args)

    return viewer(tensor, part)


def rows(tensor: SymbolicTensor, dim: int) -> list[Stretch]:
    item = parts(tensor, lambda k: tensor.select(dim, symbol(int, k)))
    stacked = viewer(tensor, lambda: tensor.movedim(dim, 0))
    return run_of(number_of(tensor.shape[dim]).term, item, stacked)
