"""One traced call on the real code: its value within a margin, or how it fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from traceback import walk_tb
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from symcheck.language import core

from ..declarations.binding import is_misfit
from ..declarations.preparation import prepared
from ..hiding import building_sizes
from ..machine import lacking
from ..nested import tensors_in
from ..recompiling import Swap
from ..standalone import calling, runtime
from ..standalone.failures import is_over_type, is_rejection
from ..standalone.group import NotSimulated
from ..target import describe, place_of_error
from ..tracing.weights import sharing
from .judging.enclosures import Enclosure, Undecided
from .judging.evaluator import Evaluator, Fails
from .judging.operations import Enclosed, Grid
from .noise.arithmetic import Noise
from .noise.blame import Blame, running_line
from .noise.exits import Exits
from .noise.hooks import hooked_in
from .noise.shadows import Shadows, is_narrow

LEAST_ORDINARY, MOST_ORDINARY = 0.001, 20.0
WEIGHTS = ("built", "zero", "uniform")
LARGEST_WEIGHTS = "largest"  # a `floating` claim holds for every weight of the type
_SAFETY = 32  # times the spread that noise shows
_MOST_SHADOWED = 1 << 22  # entries of the arguments

# What a plain call stands for. real: its value over the reals, for which the real code stands in.
# ordinary: only whether it is finite in float32. twin: the exact value, beside `floating`.
Purpose = Literal["real", "ordinary", "twin"]
States = dict[tuple[core.Place, tuple[int, ...]], dict[str, Tensor]]


class Refuses(Undecided):
    """The code raises over a type, so this form is left out."""


class LeftOpen(Undecided):
    """The result depends on the backend of a process group."""


class _Lean(NamedTuple):
    """The noise of one run, as `Shadows` takes it."""

    way: int | None
    takes_jumps: bool = False


_NO_NOISE = _Lean(None)
_LEANS = (_Lean(-1), _Lean(1), _Lean(0), _Lean(1, takes_jumps=True), _Lean(0, takes_jumps=True))


class Surroundings(NamedTuple):
    seed: int = 0
    weights: str = "built"


@dataclass
class Caller:
    """The calls of one run of a claim. `is_careful` backs each margin by runs with noise."""

    purpose: Purpose
    around: Surroundings
    counts_floating: bool  # whether NaN in float32 on ordinary inputs is a failure
    is_careful: bool = False
    explains: bool = False
    ordinary: int = 0  # calls in float32 that were finite on ordinary inputs
    has_drawn: bool = False
    states: States = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)  # that name the operations to blame

    def __call__(self, call: core.Traced, args: list[Enclosed]) -> Enclosed:
        run = _Run(self, call, args)
        if call.wrappers.floating:
            return run.floating()
        if call.wrappers.asks:
            return run.answer()
        return run.twin() if self.purpose == "twin" else run.plain()

    def state_of(self, call: core.Traced, sizes: Mapping[str, int]) -> dict[str, Tensor]:
        """The weights of a class, each 0 or of an ordinary size."""
        signature, target = prepared(call)
        key = call.place, tuple(sizes[name] for name in building_sizes(call))
        if calling.is_object(target.function, signature.plan) and _parts_a_tie(call, key[1]):
            raise Undecided("this form of the call would part tensors that share their entries")
        if signature.plan.constructor is None or call.wrappers.initial:
            return {}
        if key not in self.states:
            with calling.seeded(self.around.seed):
                uncast = signature.plan._replace(dtype="")  # a cast would part shared entries
                instance = calling.instance_of(target.function, uncast, sizes)
                named = instance.named_parameters() if isinstance(instance, torch.nn.Module) else ()
                shared, dtype = sharing(instance), getattr(torch, signature.plan.dtype)
                self.states[key] = {
                    name: self._weight(weight.detach(), dtype)
                    for name, weight in named
                    if id(weight) not in shared
                }
        return self.states[key]

    def _weight(self, built: Tensor, dtype: torch.dtype) -> Tensor:
        if not built.is_floating_point():
            return built
        built = built.to(dtype)
        if self.around.weights == LARGEST_WEIGHTS:
            return torch.full_like(built, torch.finfo(built.dtype).max)
        if self.around.weights != "built":
            built = torch.randint_like(built, -8, 9) / 8 * (self.around.weights == "uniform")
        return torch.where(built.abs() < 2 * LEAST_ORDINARY, 0, built).clamp(
            -MOST_ORDINARY, MOST_ORDINARY
        )


@lru_cache(maxsize=64)
def _parts_a_tie(call: core.Traced, sizes: tuple[int, ...]) -> bool:
    """After `self.average = self.weight.detach()`, a cast, a copy or a `state()` does."""
    signature, target = prepared(call)
    named = dict(zip(building_sizes(call), sizes, strict=True))
    plan = signature.plan
    with calling.seeded(0):
        instance = calling.instance_of(target.function, plan._replace(dtype=""), named)
    tied = len(sharing(target.function if plan.constructor is None else instance))
    return bool(tied and (plan.state or tied != len(sharing(calling.readied(instance, plan)))))


class _Run:
    def __init__(self, caller: Caller, call: core.Traced, args: Sequence[Enclosed]) -> None:
        self.caller, self.call = caller, call
        signature, self.target = prepared(call)
        self.plan, self.gives = signature.plan, signature.result
        count = len(call.sizes)
        self.sizes = {name: int(arg.low) for name, arg in zip(call.sizes, args)}
        self.leaves: dict[str, Enclosure] = {}
        for param, node, arg in zip(call.params, call.args[count:], args[count:], strict=True):
            entries = arg.entries if isinstance(arg, Grid) else arg
            if isinstance(node, core.Const) and entries.is_real:  # as Python would pass it
                entries = Enclosure(torch.tensor(float(node.value), dtype=torch.float64))
            if not entries.is_real and not entries.is_exact:
                raise Undecided("an argument is too close to tell")
            self.leaves[param.name] = entries
        self.passed = {name: each.middle for name, each in self.leaves.items()}
        self.generator = torch.default_generator.get_state()
        self.has_exits = False  # whether a run with noise saw floats leave PyTorch

    def _invoke(self, *modes: AbstractContextManager[Any]) -> Any:
        """Every run of one call gets the same draws. Raises what the code raises."""
        state, seed = self.caller.state_of(self.call, self.sizes), self.caller.around.seed
        torch.default_generator.set_state(self.generator)
        with ExitStack() as stack:
            for mode in modes:
                stack.enter_context(mode)
            seeds = seed, seed if self.call.wrappers.seeded else None
            return calling.invoke(
                self.target.function, self.plan, self.sizes, self.passed, state, seeds
            )

    def _result(self, *modes: AbstractContextManager[Any]) -> Any:
        try:
            result = self._invoke(*modes)
        except (Exception, SystemExit) as error:
            frames = walk_tb(error.__traceback__)
            if all(frame.f_globals is not vars(calling) for frame, _ in frames):
                raise  # a fault of ours, around the call
            reason = f"the code raises {describe(error)}"
            if isinstance(error, NotSimulated):
                raise LeftOpen(f"it reaches {error}, which depends on the backend") from None
            if isinstance(error, OverflowError | RecursionError) or lacking(error):
                raise Undecided(reason) from None
            if is_misfit(error, self.plan) or "process group" in reason:
                raise Undecided(f"the declaration may not fit: {error}") from None
            if is_over_type(error):
                raise Refuses(reason) from None
            at = place_of_error(error)
            failure = Fails("undefined", reason, at or self.call.place)
            failure.is_rejection = is_rejection(error)
            raise failure from None
        finally:
            self.caller.has_drawn |= self.call.wrappers.seeded or not torch.equal(
                self.generator, torch.default_generator.get_state()
            )
        return self._as_tensors(result, self.gives)

    def _as_tensors(self, result: Any, kind: core.Type) -> Any:
        if isinstance(kind, core.ListType):
            return [self._as_tensors(item, kind.item) for item in result]
        if isinstance(kind, core.TupleType):
            return tuple(map(self._as_tensors, result, kind.items))
        if not isinstance(result, Tensor):
            result = torch.tensor(
                result, dtype=torch.float64 if isinstance(result, float) else None
            )
        known = {name: Enclosure(torch.tensor(size)) for name, size in self.sizes.items()}
        evaluator = Evaluator(self.caller, asserts=False)
        shape = [int(evaluator.of(size, known).low) for size in getattr(kind, "shape", ())]
        if list(result.shape) != shape:
            reason = f"the result has the shape {list(result.shape)}, not {shape}"
            raise Fails("undefined", reason, self.call.place)
        if result.is_complex() or (
            result.is_floating_point()
            and getattr(getattr(kind, "item", kind), "name", "") != "Real"
        ):
            raise Undecided("the result has another type than the declared one")
        return result.detach()

    # The three meanings of a call.

    def floating(self) -> Enclosed:
        if self.call.wrappers.floating.device != "cpu":  # type: ignore[union-attr]
            raise Undecided(
                "a counterexample must fail in eager PyTorch, and symcheck runs it on the CPU"
            )
        for name, each in self.leaves.items():
            dtype = getattr(torch, self.plan.dtypes[name])
            if each.low is not each.high and not torch.equal(
                each.low.to(dtype), each.high.to(dtype)
            ):
                raise Undecided("it is too close to tell how an argument is rounded")
        result = self._result()
        self._explain()
        if not _is_finite(result):
            raise self._not_finite("undefined", result)
        return _value(result, lambda x: Enclosure(_wide(x)))

    def twin(self) -> Enclosed:
        leans = (_NO_NOISE, *_LEANS) if self.caller.is_careful else (_NO_NOISE,)
        runs = [self._shadowed(lean, keeps_casts=False) for lean in leans]
        if not all(isinstance(run, tuple | list | Tensor) and _is_finite(run) for run in runs):
            raise Undecided("the exact value is not defined, or is too large")
        return self._enclosed(runs, "float64")

    def plain(self) -> Enclosed:
        caller = self.caller
        try:
            result = self._result()
        except Fails as failure:
            if caller.purpose == "ordinary" or not all(
                isinstance(run, Fails) for run in self._noisy(has_failed=True)
            ):
                raise Undecided(failure.message) from None
            raise
        is_ordinary = caller.counts_floating and self._is_ordinary()
        if _is_finite(result):
            caller.ordinary += is_ordinary
            return self._enclosed([result, *self._noisy()], self.plan.dtype)
        self._explain()
        try:
            if caller.purpose == "real" and not any(map(_is_finite, self._noisy(has_failed=True))):
                raise self._not_finite("undefined", result)
        except Undecided:
            pass
        if is_ordinary:
            raise self._not_finite("floating", result)
        raise Undecided("rounding may be why the result is not finite")

    def answer(self) -> Enclosed:
        """Of `defined` and `accepts`, which are about the reals. Noise must agree."""

        def of(outcome: Any) -> bool:
            if self.call.wrappers.asks == "defined":
                return _is_finite(outcome)
            return not getattr(outcome, "is_rejection", False)

        leans = _LEANS if self.caller.is_careful else (_NO_NOISE,)
        answers = {of(self._shadowed(lean, keeps_casts=False)) for lean in leans}
        if self.has_exits and not all(answers):
            answers.add(of(self._shadowed(_Lean(0), keeps_casts=False, has_failed=True)))
        return Enclosure(torch.tensor(all(answers)), torch.tensor(any(answers)))

    def _is_ordinary(self) -> bool:
        dtypes = [getattr(torch, dtype) for dtype in self.plan.dtypes.values()]
        if self.plan.dtype != "float32" or any(map(is_narrow, dtypes)):
            return False
        sizes = (each.middle.float().abs() for each in self.leaves.values())
        return all(((x == 0) | ((x >= LEAST_ORDINARY) & (x <= MOST_ORDINARY))).all() for x in sizes)

    def _not_finite(self, kind: str, result: Any) -> Fails:
        bad = next(
            x[~x.isfinite()][0] for x in map(_wide, tensors_in(result)) if not x.isfinite().all()
        )
        what = "NaN" if bad.isnan() else "an infinity"
        slopes = [
            f"the gradient for {r.part.name} of "
            for r in self.call.wrappers.readings
            if r.kind == "grad"
        ]
        subject = f"{''.join(reversed(slopes))}{self.call.name}"
        return Fails(
            kind,
            f"{subject} {'holds' if any(x.dim() for x in tensors_in(result)) else 'is'} {what}",
            self.call.place,
        )

    # Margins.

    @cached_property
    def _hooked(self) -> list[Swap]:
        return hooked_in(self._invoke)

    def _noisy(self, has_failed: bool = False) -> Iterator[Any]:
        is_wide = not any(
            dtype.endswith("16") for dtype in (self.plan.dtype, *self.plan.dtypes.values())
        )
        for lean in _LEANS if self.caller.is_careful and self.caller.purpose == "real" else ():
            yield self._shadowed(lean, keeps_casts=is_wide)
        for lean in _LEANS[:3] if has_failed and self.has_exits else ():
            yield self._shadowed(lean, keeps_casts=is_wide, has_failed=True)

    def _shadowed(self, how: _Lean, keeps_casts: bool, has_failed: bool = False) -> Any:
        """The copy of the result, or how the call fails."""
        if sum(each.low.numel() for each in self.leaves.values()) > _MOST_SHADOWED:
            raise Undecided("the input is too large to follow in float64")
        lean, shadows = how.way, Shadows(how.way, keeps_casts, takes_jumps=how.takes_jumps)
        for name, each in self.leaves.items():
            if lean and each.is_real and each.low is not each.high:
                shadows.of(self.passed[name]).copy_(each.low if lean < 0 else each.high)
        exits = Exits(shadows, has_failed)
        outside = [] if lean is None else [exits, Noise(shadows).active(self._hooked)]
        try:
            found = _value(self._result(shadows, *outside), shadows.of, lambda x, _: x)
        except Fails as failure:
            found = failure
        self.has_exits |= exits.is_used
        if shadows.doubt:
            raise Undecided(shadows.doubt)
        return found

    def _enclosed(self, runs: list[Any], dtype: str) -> Enclosed:
        if not all(isinstance(run, tuple | list | Tensor) and _is_finite(run) for run in runs):
            raise Undecided("rounding may decide whether the result is defined")
        parts = [list(map(_wide, tensors_in(run))) for run in runs]
        if len({len(each) for each in parts}) > 1:
            raise Undecided("rounding may decide the length of a list")
        given = [each.middle for each in self.leaves.values() if each.is_real and each.low.numel()]
        scale = max((x.abs().max().item() for x in given), default=0.0)
        is_coarse = any(x.dtype is torch.float32 for x in tensors_in(runs[0]))
        is_coarse |= self.has_exits
        margin = 10 * runtime.MARGINS["float32" if is_coarse and dtype == "float64" else dtype][0]
        columns = zip(*parts, strict=True)

        def enclosure(_: Tensor) -> Enclosure:
            stack = torch.stack(next(columns))
            low, high = stack.amin(0), stack.amax(0)
            if not low.is_floating_point() or not low.numel():
                return Enclosure(low, high)
            # Outside PyTorch, noise may cancel in one entry by chance.
            radius = _SAFETY * ((high - low).max() if self.has_exits else high - low)
            radius = radius + margin * (stack.abs().max() + min(scale, 100) + 0.01)
            return Enclosure(low - radius, high + radius)

        return _value(runs[0], enclosure)

    def _explain(self) -> None:
        if (
            not self.caller.explains
            or sum(x.low.numel() for x in self.leaves.values()) > _MOST_SHADOWED
        ):
            return
        blame = Blame(lambda: running_line(_Run._invoke.__code__))
        try:
            with torch.autograd.detect_anomaly(check_nan=False):
                result = self._invoke(Shadows(watch=blame.watch))
        except (Exception, SystemExit):
            return
        self.caller.lines = blame.lines(tensors_in(result)) or self.caller.lines


def _wide(x: Tensor) -> Tensor:
    return x.double() if x.is_floating_point() else x if x.dtype is torch.bool else x.long()


def _is_finite(result: Any) -> bool:
    return not isinstance(result, Fails) and all(
        _wide(x).isfinite().all() for x in tensors_in(result)
    )


def _as_value(entries: Enclosure, rank: int) -> Enclosed:
    return Grid(entries, rank) if rank else entries


def _value(result: Any, change: Any, wrap: Any = _as_value) -> Enclosed:
    if isinstance(result, Tensor):
        return wrap(change(result), result.dim())
    return type(result)(_value(item, change, wrap) for item in result)
