"""Checks a trace against eager runs of the real code, at small sizes and on random inputs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from fractions import Fraction
from itertools import product, zip_longest
from random import Random
from typing import Any

import torch
from torch import Tensor

from symcheck import exact
from symcheck.language.core import Definition, FinType, ListType, TupleType, Type
from symcheck.tensor.outcomes import Raises, Returns, Tree, leaves
from symcheck.tensor.symbolic.terms import SymTerm, const

from ..declarations.signature import Leaf, Signature, item_type, shape_of, term_of
from ..standalone import calling, runtime
from ..standalone.failures import is_over_type
from ..target import Target
from ..unknowns import Unknown
from . import large, wide
from .effort import Effort
from .source import NotRunnable, Writer
from .surroundings import SteadyDraws, needs_steady_draws, values_of_unknowns

_MOST_SIZES = 32
_MOST_ENTRIES = 2048
_MOST_LOOPS = 2  # of the cases with a loop, that are also run with more steps
_LEAST_THRESHOLD = 5  # smaller sizes are tried anyway
_MOST_THRESHOLDS = 3
_WIDE = 512  # entries of the unknowns, beyond which a model is run on whole tensors
_WIDE_TRIALS = 6
_MOST_WEIGHTS = 1 << 20  # over all the runs of a wide model, after which no other is started
_MOST_STEPS = 100_000  # of a model that is run block by block
# Where no value is read: after so many steps and runs, a model runs only if the code has no value.
_UNREAD_STEPS, _UNREAD_TRIALS = 500_000, 6
_TOLERANCE = 1e-6
_NUDGE = 1e-10
_NUDGES = 3
_SHRINK = 2**-10

Draw = Callable[[Random], float]

_REALS: tuple[Draw, ...] = (
    lambda random: random.uniform(-1, 1),
    lambda random: random.uniform(0, 1),
    lambda random: random.choice((0.0, random.uniform(0, 1))),
)


class _NoInput(Exception):
    pass


class Agreement:
    def __init__(
        self, signature: Signature, target: Target, thresholds: Iterable[int] = ()
    ) -> None:
        self.thresholds = sorted(x for x in thresholds if x >= _LEAST_THRESHOLD)[:_MOST_THRESHOLDS]
        self.signature = signature
        self.target = target
        self.random = Random(0)
        self.nudge = _NUDGE
        self.is_steady = False
        self.weights: list[int] = []  # the entries of the unknowns, in each trial
        self.seed = 0  # with `state_dict`, for the real runs of the present trial
        self.state_dict: dict[str, Any] = {}
        self.hidden: list[Tensor | None] = []  # what the model's unknowns are in those runs
        self.is_slow = False  # whether the present trial is quicker on whole tensors
        self.has_skipped = False  # whether some real value was not compared

    def raises_too(self, leaf: Raises) -> bool:
        """Whether an error met while tracing is the code's own, and not the tracer's."""
        if not all(fact.fixed for fact in leaf.case.facts):
            return True  # no input of the case is at hand; a counterexample will be replayed
        return all(self._real(leaf.sizes, args) is None for args in self._inputs(leaf.sizes))

    def type_error(self, sizes: dict[str, int]) -> Exception | None:
        """One that the real code raises at these sizes."""
        for args in self._inputs(sizes):
            try:
                self._called(sizes, args)
            except (Exception, SystemExit) as error:
                if isinstance(error, Exception) and is_over_type(error):
                    return error
        return None

    def disagreement(
        self,
        model: Definition,
        unknowns: Sequence[Unknown],
        tree: Tree,
        reach: Mapping[str, SymTerm],
        is_read: bool = True,
    ) -> str | None:
        """Sizes at which the model gives a value that the code does not.

        A model that is undefined too often proves nothing false, so that is let through."""
        writer = Writer(tolerant=False)
        function = writer.run(writer.function("model", model.params, model.body), {})
        returning = [leaf for leaf in leaves(tree) if isinstance(leaf, Returns)]
        tolerance = max([_TOLERANCE, *(10 * math.sqrt(leaf.epsilon) for leaf in returning)])
        self.nudge = max([_NUDGE, *(4 * leaf.epsilon for leaf in returning)])
        spent, effort, steps = 0, Effort(model, self.signature.sizes), list[int]()
        for sizes, args in self._trials(reach, returning):
            if spent >= _MOST_WEIGHTS:
                break
            self._surround(unknowns, sizes, args)
            self.weights.append(self._weights())
            spent += max(self._weights(), _MOST_WEIGHTS // _WIDE_TRIALS) * self._is_wide()
            is_enough = len(steps) >= _UNREAD_TRIALS and sum(steps) >= _UNREAD_STEPS
            if is_enough and not is_read and self._real(sizes, args) is not None:
                self.has_skipped = True
                continue
            steps.append(min(by_entries := effort.by_entries(sizes), effort.by_tensors(sizes)))
            self.is_slow = steps[-1] < by_entries
            rough = self._in_floats(model, function, sizes, args)
            if rough is None or _close(rough, self._real(sizes, args), tolerance):
                continue
            if self._truly_differ(model, function, sizes, args, tolerance):
                return ", ".join(f"{name} = {size}" for name, size in sizes.items())
        return None

    def _trials(
        self, reach: Mapping[str, SymTerm], returning: list[Returns]
    ) -> list[tuple[dict[str, int], list[Any]]]:
        """A wide model gets only the first few, so those have sizes just above the least."""

        def distance(sizes: dict[str, int]) -> int:
            free = (name for name, term in reach.items() if term.op == "size")
            return sum(abs(sizes[name] - reach[name].data[1] - 1) for name in free)

        shapes = sorted(self._sizes(reach, returning), key=distance)
        rounds = zip_longest(*([(s, args) for args in self._inputs(s)] for s in shapes))
        return [trial for each in rounds for trial in each if trial]

    def _surround(
        self, unknowns: Sequence[Unknown], sizes: dict[str, int], args: list[Any]
    ) -> None:
        self.seed += 2
        self.is_steady = needs_steady_draws(self.signature, unknowns)
        if unknowns:
            self.state_dict, self.hidden = values_of_unknowns(
                self.signature, self.target, unknowns, sizes, self._leaves(args), self.seed
            )

    def _weights(self) -> int:
        return sum(each.numel() for each in self.hidden if each is not None)

    def _is_large(self, sizes: dict[str, int]) -> bool:
        return self._is_wide() or self._entries(sizes) > _MOST_ENTRIES

    def _is_wide(self) -> bool:
        return self._weights() > _WIDE

    def _truly_differ(
        self,
        model: Definition,
        function: Any,
        sizes: dict[str, int],
        args: list[Any],
        tolerance: float,
    ) -> bool:
        """Next to a kink or a pole, rounding alone can part the two. So this runs the model on
        exact numbers, and asks that the real result does not jump when the input is nudged."""
        real = self._real(sizes, args)
        if real is None:  # perhaps by an overflow, of which the model knows nothing
            args = [_mapped(arg, lambda x: x * _SHRINK) for arg in args]
            real = self._real(sizes, args)
        nearby = (self._real(sizes, list(map(self._nudged, args))) for _ in range(_NUDGES))
        if not all(real is other is None or _close(real, other, tolerance) for other in nearby):
            return False
        if self._is_large(sizes):  # it is beyond exact numbers
            rough = self._in_floats(model, function, sizes, args)
            return rough is not None and not _close(rough, real, tolerance)
        values = (*(sizes[name] for name in self.signature.sizes), *map(_exact, args))
        values += tuple(_function(each, _exact) for each in self.hidden)
        try:
            value = exact.evaluate(model.body, dict(zip(model.params, values, strict=True)))
        except exact.Stop as stop:
            return not isinstance(stop, exact.Undefined)
        return not _close(value, real, tolerance)

    def _sizes(
        self, reach: Mapping[str, SymTerm], returning: list[Returns]
    ) -> list[dict[str, int]]:
        options = [
            [term.data] if term.op == "const" else range(term.data[1], term.data[1] + 3)
            for term in reach.values()
        ]
        if math.prod(map(len, options)) <= _MOST_SIZES:
            grid = list(product(*options))
        else:
            grid = [tuple(map(self.random.choice, options)) for _ in range(_MOST_SIZES)]
        grid += [tuple(leaf.sizes[name] for name in reach) for leaf in returning[:_MOST_SIZES]]
        for leaf in [leaf for leaf in returning if leaf.has_loops][-_MOST_LOOPS:]:
            grid += _with_more_steps(reach, leaf.sizes)
        grid += _at_thresholds(reach, self.thresholds)
        chosen = [dict(zip(reach, sizes, strict=True)) for sizes in dict.fromkeys(grid)]
        small = [sizes for sizes in chosen if self._entries(sizes) <= _MOST_ENTRIES]
        return small or [min(chosen, key=self._entries)]

    def _entries(self, sizes: dict[str, int]) -> int:
        return sum(math.prod(_shape(leaf.type, sizes)) for leaf in self.signature.leaves)

    def _inputs(self, sizes: dict[str, int]) -> Iterator[list[Any]]:
        for draw in _REALS if self._entries(sizes) <= _MOST_ENTRIES else _REALS[:1]:
            try:
                yield [self._value(leaf, sizes, draw) for leaf in self.signature.leaves]
            except _NoInput:
                return

    def _value(self, leaf: Leaf, sizes: dict[str, int], draw: Draw) -> Any:
        if leaf.literal is not None:
            return leaf.literal
        item, shape = item_type(leaf.type), _shape(leaf.type, sizes)
        if isinstance(item, FinType):
            options: Any = range(term_of(item.size, _constants(sizes)).data)
        else:
            options = {"bool": (False, True), "Nat": (0, 1, 2), "int": (-1, 0, 0, 1)}.get(item.name)
        if min(shape, default=0) < 0 or (options == range(0) and math.prod(shape)):
            raise _NoInput

        def entry(*_position: int) -> Any:
            return draw(self.random) if options is None else self.random.choice(options)

        if math.prod(shape) > _MOST_ENTRIES:
            return large.random_grid(shape, entry, self.random)
        return runtime.build(shape, entry) if shape else sizes.get(leaf.name, entry())

    def _nudged(self, value: Any) -> Any:
        return _mapped(value, lambda x: x * (1 - self.nudge * self.random.random()))

    def _in_floats(
        self, model: Definition, function: Any, sizes: dict[str, int], args: list[Any]
    ) -> Any:
        """`function` is the model as Python."""
        given = *(sizes[name] for name in self.signature.sizes), *args
        try:
            hidden = [_function(each, lambda x: x) for each in self.hidden]
            with suppress(NotRunnable):
                if self._is_large(sizes) and not self._is_wide():
                    code = large.InFloats(tolerant=False).function(model.params, model.body)
                    values = [*large.as_values(given), *hidden]
                    return large.as_grids(large.run(code, values, _MOST_STEPS))
            with suppress(NotRunnable):
                if self.is_slow or self._is_large(sizes):
                    return wide.value_of(model, given, self.hidden)
            return function(*given, *hidden)
        except (AssertionError, ArithmeticError, ValueError, NotRunnable):
            return None

    def _leaves(self, args: list[Any]) -> dict[str, Any]:
        return {leaf.name: runtime.tensor_of(arg) for leaf, arg in zip(self.signature.leaves, args)}

    def _called(self, sizes: dict[str, int], args: list[Any]) -> Any:
        around = self.state_dict, (self.seed, self.seed + 1)
        function, plan = self.target.function, self.signature.plan
        with SteadyDraws() if self.is_steady else nullcontext():
            return calling.invoke(function, plan, sizes, self._leaves(args), *around)

    def _real(self, sizes: dict[str, int], args: list[Any]) -> Any:
        try:
            return runtime.checked(self._called(sizes, args), _shape(self.signature.result, sizes))
        except (Exception, SystemExit):
            return None


def _with_more_steps(
    reach: Mapping[str, SymTerm], sizes: dict[str, int]
) -> Iterator[tuple[int, ...]]:
    """What a general step has missed may show only after a few."""
    for longer in (name for name, term in reach.items() if term.op != "const"):
        yield tuple(3 * sizes[name] + 2 if name == longer else sizes[name] for name in reach)


def _at_thresholds(
    reach: Mapping[str, SymTerm], thresholds: list[int]
) -> Iterator[tuple[int, ...]]:
    """A symbol may hide a branch, as in `type(n) in KINDS and n > 20`."""
    least = {
        name: term.data if term.op == "const" else term.data[1] for name, term in reach.items()
    }
    free = [name for name, term in reach.items() if term.op != "const"]
    small = least | {name: max(1, least[name]) for name in free}
    for name, threshold, step in product(free, thresholds, (0, 1)):
        if threshold + step > least[name]:
            yield tuple((small | {name: threshold + step}).values())


def _function(values: Tensor | None, held: Callable[[Any], Any]) -> Callable[..., Any]:
    """An unknown, whose last arguments are a position. It is 0 where the real run has no value."""
    grid = runtime.plain(torch.zeros(()) if values is None else values)

    def entry(*args: Any) -> Any:
        if not isinstance(grid, runtime.Grid):
            return held(grid)
        return held(grid.entries.get(args[-len(grid.shape) :], 0))

    return entry


def _mapped(value: Any, change: Callable[[float], float]) -> Any:
    if isinstance(value, runtime.Grid) and isinstance(value.entries, runtime.Entries):
        return large.as_grids(large.as_values(value).map(lambda x: _mapped(x, change)))
    if isinstance(value, runtime.Grid):
        return runtime.build(value.shape, lambda *i: _mapped(value.entries[i], change))
    return change(value) if isinstance(value, float) else value


def _shape(declared: Type, sizes: Mapping[str, int]) -> Any:
    if isinstance(declared, ListType):
        return {"each": _shape(declared.item, sizes)}
    if isinstance(declared, TupleType):
        return tuple(_shape(item, sizes) for item in declared.items)
    return [extent.data for extent in shape_of(declared, _constants(sizes))]


def _constants(sizes: Mapping[str, int]) -> dict[str, SymTerm]:
    return {name: const(size) for name, size in sizes.items()}


def _exact(value: Any) -> exact.Value:
    if isinstance(value, runtime.Grid):
        return exact.Tensor(value.shape, list(map(_exact, value.entries.values())))
    return Fraction(value) if isinstance(value, float) else value


def _entries(value: Any) -> list[float]:
    if isinstance(value, exact.Tensor):
        return value.entries
    if isinstance(value, runtime.Grid):
        return list(value.entries.values())
    if isinstance(value, list | tuple):
        return [x for part in value for x in _entries(part)]
    return [value]


def _close(left: Any, right: Any, tolerance: float) -> bool:
    if left is None or right is None:
        return False
    if isinstance(left, list | tuple) and type(left) is type(right) is not runtime.Grid:
        return len(left) == len(right) and all(_close(*p, tolerance) for p in zip(left, right))
    if type(left) is type(right) is runtime.Grid and len(left.entries) > _MOST_ENTRIES:
        x, y = (runtime.tensor_of(each).double().flatten() for each in (left, right))
        return len(x) == len(y) and bool(torch.isclose(x, y, tolerance, tolerance).all())
    ours, theirs = _entries(left), _entries(right)
    return len(ours) == len(theirs) and all(
        math.isclose(float(x), float(y), rel_tol=tolerance, abs_tol=tolerance)
        for x, y in zip(ours, theirs)
    )
