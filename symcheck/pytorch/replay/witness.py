"""Runs a claim on the real code, with the weights of an example, and seeks a seed that fails."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import count, islice
from typing import Any

import torch

from symcheck import clock, exact
from symcheck.exact.codec import from_json
from symcheck.exact.frames import Code
from symcheck.exact.program import is_wide
from symcheck.exact.values import Table
from symcheck.language import core, walk
from symcheck.results import Example

from ..comparing import large
from ..comparing.source import NotRunnable, Writer
from ..comparing.surroundings import as_tensor, model_for, shaped_like
from ..declarations.preparation import prepared
from ..hiding import Input, building_sizes
from ..models.resolution import hidden_inputs
from ..standalone import calling, runtime
from ..standalone.group import NotSimulated
from .pasting import call_text, read

FIRST_SEEDS = 48  # tried on each input, so that a likely failure gets a small seed
FURTHER_SEEDS = 200  # tried on one input alone, so that a long search reaches rare draws
SECONDS_FOR_SEEDS = 0.25  # on one input

StateKey = tuple[Any, ...]  # a declaration's name in the source, and the sizes in its keywords


@dataclass
class Witness:
    """What a failure rests on, besides the claim's own input."""

    seed: int | None = None
    seeds: dict[str, int] = field(default_factory=dict)  # for "draw", "seeded" and constructors
    states: dict[StateKey, dict[str, Any]] = field(default_factory=dict)
    error: BaseException | None = None
    sides: dict[str, Any] = field(default_factory=dict)  # of the last comparison


class Replay:
    """One claim in one form. Raises `NotRunnable`."""

    def __init__(self, claim: core.Claim) -> None:
        self.claim, self.inputs = claim, hidden_inputs(claim)
        self.writer = Writer(tolerant=True)
        self.name = self.writer.function(claim.name, claim.variables, claim.body)
        self.dtype = walk.traced(claim)[0].form.dtype
        drawn = [each for each in self.inputs if each.unknown.is_drawn]
        streams = {
            self.holder(e.call) if e.unknown.role == "built" else e.unknown.role for e in drawn
        }
        self.streams = sorted(
            streams, key=lambda stream: (stream not in ("draw", "seeded"), stream)
        )
        self.found: dict[str, Witness] = {}
        self._lucky: list[int] = []
        self._untried = count(FIRST_SEEDS)
        noting = Writer(tolerant=True, notes_sides=True)
        noting.function(claim.name, claim.variables, claim.body)
        targets = {name: target.function for name, target in noting.targets.items()}
        self._names = noting.run("globals()", targets)
        self._in_floats = large.InFloats(True, lambda call: eval(noting._traced(call), self._names))

    @cached_property
    def _blockwise(self) -> Code | None:
        """For a claim on large tensors. Quantifiers and tables are left to the Python form."""
        kinds = (core.Quantifier, core.FunctionType)
        nodes = walk.nodes(self.claim, lambda node: isinstance(node, core.Use))
        if not is_wide(self.claim) or any(isinstance(node, kinds) for node in nodes):
            return None
        return self._in_floats.function(self.claim.variables, self.claim.body)

    def _run_on(self, example: Example) -> Callable[[], object]:
        if (code := self._blockwise) is None:
            call = compile(call_text(self.name, self.claim, example), "<example>", "eval")
            return partial(eval, call, self._names)
        types, inputs = read(self.claim, example)
        floats = {**inputs, **{name: large.floated(inputs[name], types[name]) for name in types}}
        return partial(large.run, code, [floats[name] for name in self.claim.variables])

    def holder(self, call: core.Traced) -> str:
        return self.writer.holders.get(call.place, "")  # a call in a hint is never run

    @contextmanager
    def active(self) -> Iterator[None]:
        with ExitStack() as stack:
            for workspace in dict.fromkeys(each.workspace for each in self.writer.targets.values()):
                stack.enter_context(workspace.active())
            stack.enter_context(_margin(*runtime.MARGINS[self.dtype]))
            yield

    def witness(self, example: Example) -> Witness | None:
        """An example with no values for the weights leaves them as they are built."""
        key = json.dumps([example.sizes, example.values])
        if key in self.found:
            return self.found[key]
        try:
            call = self._run_on(example)
        except OverflowError:
            return None
        states, end = _States(self, example), clock.now() + SECONDS_FOR_SEEDS
        with self.active():
            for seed in self._seeds():
                if found := self._attempt(call, states, seed):
                    self._lucky, self.found[key] = [seed], found
                    return found
                if clock.now() > end:
                    break
        return None

    def _seeds(self) -> Iterator[int]:
        yield from self._lucky or [0]
        if self.streams:
            yield from range(FIRST_SEEDS)
            yield from islice(self._untried, FURTHER_SEEDS)

    def _attempt(self, call: Callable[[], object], states: _States, seed: int) -> Witness | None:
        seeds = {stream: seed + offset for offset, stream in enumerate(self.streams)}
        sides: dict[str, Any] = {}
        self._names.update(STATES=states, SEEDS=seeds, SIDES=sides)
        self._in_floats.sides = sides
        runtime.NEAR_MISSES.clear()
        try:
            with calling.seeded(seeds.get("draw", 0)):
                call()
        except (runtime.Unmet, OverflowError, NotRunnable, NotSimulated):
            return None
        except (Exception, SystemExit) as error:
            if True in runtime.NEAR_MISSES and self._holds_with_no_margin(call, seeds):
                return None
            return Witness(seed if seeds else None, seeds, states.made, error, sides)
        return None

    def _holds_with_no_margin(self, call: Callable[[], object], seeds: dict[str, int]) -> bool:
        """Then nothing was seen to fail: `0.1 + 3e-14` is read as 1/10, but is above it."""
        self._names["SIDES"] = self._in_floats.sides = {}
        with suppress(Exception, SystemExit), _margin(0, 0), calling.seeded(seeds.get("draw", 0)):
            call()
            return True
        return False


@contextmanager
def _margin(relative: float, absolute: float) -> Iterator[None]:
    saved, runtime.MARGIN[:] = runtime.MARGIN[:], (relative, absolute)
    try:
        yield
    finally:
        runtime.MARGIN[:] = saved


@lru_cache(maxsize=4)
def replay_of(claim: core.Claim) -> Replay | None:
    try:
        return Replay(claim)
    except NotRunnable:
        return None


class _States:
    """The `state_dict` of each instance, made when a call first asks for it."""

    def __init__(self, replay: Replay, example: Example) -> None:
        self.replay, self.example = replay, example
        self.made: dict[StateKey, dict[str, Any]] = {}

    def get(self, key: StateKey) -> dict[str, Any]:
        if key not in self.made:
            self.made[key] = self._make(key[0], key[1:])
        return self.made[key]

    def _make(self, holder: str, sizes: tuple[int, ...]) -> dict[str, Any]:
        values, replay = self.example.values, self.replay
        inputs = [each for each in replay.inputs if each.unknown.role == "state"]
        inputs = [e for e in inputs if replay.holder(e.call) == holder and e.param.name in values]
        if not inputs:
            return {}
        instance = instance_for(inputs[0].call, sizes, 0)
        state_dict: dict[str, Any] = {}
        if isinstance(prepared(inputs[0].call)[1].function, type):  # the others do not matter
            for module in calling.modules_in(instance):
                state_dict |= {k: torch.zeros_like(v) for k, v in module.named_parameters()}
            state_dict = state_dict if isinstance(instance, torch.nn.Module) else {}
        for each in inputs:
            if (like := model_for(instance, each.unknown)) is not None:
                entries = _entries(each, values[each.param.name], sizes, as_tensor(like).shape)
                state_dict[each.unknown.label] = shaped_like(like, entries, each.unknown)
        return state_dict


def instance_for(call: core.Traced, sizes: tuple[int, ...], seed: int) -> Any:
    signature, target = prepared(replace(call, form=call.form._replace(instead=())))
    with calling.seeded(seed):
        named = dict(zip(building_sizes(call), sizes, strict=True))
        return calling.instance_of(target.function, signature.plan, named)


def _entries(input: Input, data: Any, sizes: tuple[int, ...], shape: torch.Size) -> torch.Tensor:
    value: exact.Value = from_json(data, input.param.type)
    table = value if isinstance(value, Table) else Table(0, value)
    entries = torch.full(shape, float(table.default), dtype=torch.float64)
    for args, result in zip(table.arguments, table.results, strict=True):
        position = args[input.leading :]
        if args[: input.leading] == sizes and all(i < n for i, n in zip(position, shape)):
            entries[position] = float(result)
    return entries
