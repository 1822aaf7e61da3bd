"""Values for the unknowns of a model: random weights, and what an eager run really draws."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from .. import private
from ..declarations.signature import Signature
from ..private import Operation
from ..standalone import calling
from ..standalone.failures import is_over_type
from ..standalone.parts import part_at
from ..target import Target
from ..unknowns import NEVER_DRAWN, Unknown

_STEADY = {"Real": 0.5, "bool": True}  # each unknown of a draw under `SteadyDraws`; else 0


def values_of_unknowns(
    signature: Signature,
    target: Target,
    unknowns: Sequence[Unknown],
    sizes: Mapping[str, int],
    leaves: Mapping[str, Any],
    seed: int,
) -> tuple[dict[str, Any], list[Tensor | None]]:
    """A `state_dict`, and each unknown of the call that is made with it and the seeds `seed` and
    `seed + 1`. An unknown that this call does not have is None."""
    state_dict: dict[str, Any] = {}
    building, running, instance = _Recorder(), _Recorder(), None
    is_steady = needs_steady_draws(signature, unknowns)
    with suppress(Exception, SystemExit), calling.seeded(seed), building:
        instance = calling.instance_of(target.function, signature.plan, sizes)
    generator = torch.Generator().manual_seed(seed)
    for unknown in unknowns:
        if unknown.role == "state" and (like := model_for(instance, unknown)) is not None:
            state_dict[unknown.label] = shaped_like(
                like, _random(like, unknown, generator), unknown
            )
    for plan in (signature.plan, *signature.plan.instead):
        try:
            if not is_steady and any(unknown.role in ("draw", "seeded") for unknown in unknowns):
                with (running := _Recorder()):
                    alone, seeds = plan._replace(instead=()), (seed, seed + 1)
                    calling.invoke(target.function, alone, sizes, leaves, state_dict, seeds)
            break
        except (Exception, SystemExit) as error:
            if not is_over_type(error):
                break

    def value(unknown: Unknown) -> Any:
        if unknown.role in ("state", "kept"):
            return state_dict.get(unknown.label, model_for(instance, unknown))
        if is_steady:
            return None if unknown.number == NEVER_DRAWN else _STEADY.get(unknown.kind)
        draws = building.draws if unknown.role == "built" else running.draws[len(building.draws) :]
        return draws[unknown.number] if unknown.number < len(draws) else None

    found = [None if (each := value(u)) is None else as_tensor(each) for u in unknowns]
    return state_dict, found


def as_tensor(value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value.detach()
    return torch.tensor(value, dtype=torch.float64 if isinstance(value, float) else None)


def model_for(instance: Any, unknown: Unknown) -> Any:
    """The number or tensor that the unknown replaces, if this instance has one."""
    like = part_at(instance, unknown.label.removesuffix(".grad"), None)
    is_numeric = isinstance(like, Tensor | int | float)
    return like if is_numeric and as_tensor(like).dim() == unknown.rank else None


def shaped_like(like: Any, entries: Tensor, unknown: Unknown) -> Any:
    """As a `state_dict` holds it."""
    entries = entries.abs() if unknown.is_variance else entries
    if isinstance(like, Tensor):
        return entries.to(like.dtype)
    return {"Real": float, "bool": bool}.get(unknown.kind, int)(entries.item())


def _random(like: Any, unknown: Unknown, generator: torch.Generator) -> Any:
    shape = as_tensor(like).shape
    if unknown.kind != "Real":
        return torch.randint(2 if unknown.kind == "bool" else 3, shape, generator=generator)
    inputs = max(1, shape[1:].numel())  # so that a wide layer's results stay near 1
    return torch.empty(shape).uniform_(-1, 1, generator=generator) / inputs**0.5


class _OnDraws(private.DispatchMode):  # type: ignore[no-untyped-call]
    def __torch_dispatch__(
        self, op: Operation, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        if torch.Tag.nondeterministic_seeded not in op.tags:
            return op(*args, **(kwargs or {}))
        with self:  # `dropout` arrives whole where autograd is switched off
            if (parts := op.decompose(*args, **(kwargs or {}))) is not NotImplemented:
                return parts
        return self.drawn(op, args, kwargs)

    def drawn(self, op: Operation, args: Any, kwargs: Any) -> Any:
        raise NotImplementedError


class _Recorder(_OnDraws):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        super().__init__()
        self.draws: list[Tensor] = []  # as the unknowns of `tracing/aten/draws.py`

    def drawn(self, op: Operation, args: Any, kwargs: Any) -> Any:
        result = op(*args, **(kwargs or {}))
        if isinstance(result, Tensor):
            given = _given(op, args, kwargs)
            self.draws.append(_raw(op.overloadpacket.__name__, result.detach(), given))
        return result


def needs_steady_draws(signature: Signature, unknowns: Sequence[Unknown]) -> bool:
    """In a loop or on ranks, the k-th real draw is not the k-th that was traced."""
    drawn = [each for each in unknowns if each.is_drawn]
    is_repeated = any(each.role == "draw" and len(each.params) > each.rank for each in drawn)
    return is_repeated or bool(drawn and signature.plan.ranks)


class SteadyDraws(_OnDraws):  # type: ignore[no-untyped-call]
    """Every draw gives one and the same point of its support. An unusual kind of draw raises."""

    def drawn(self, op: Operation, args: Any, kwargs: Any) -> Any:
        name, given = op.overloadpacket.__name__, _given(op, args, kwargs)
        if "dropout_p" in given and not given["dropout_p"]:  # attention
            return op(*args, **(kwargs or {}))
        point = torch.as_tensor(_steady(name.removesuffix("_").removesuffix("_like"), given))
        return op(*args, **(kwargs or {})).copy_(point)


def _steady(name: str, given: dict[str, Any]) -> Any:
    middle = torch.tensor(_STEADY["Real"], dtype=torch.float64)
    if name in ("rand", "uniform"):
        return given.get("from", 0) + middle * (given.get("to", 1) - given.get("from", 0))
    if name in ("randn", "normal"):
        return given.get("mean", 0) + middle * given.get("std", 1)
    if name in ("randint", "random"):
        return given.get("low", given.get("from", 0))
    if name == "randperm":  # the order of equal keys
        return torch.arange(given["n"])
    if name == "bernoulli":
        return given.get("p", given["self"]) > 0
    return {"exponential": middle, "log_normal": middle, "cauchy": middle}[name]


def _given(op: Operation, args: Any, kwargs: Any) -> dict[str, Any]:
    schema = private.parameters(op)
    given = {each.name: each.default for each in schema} | (kwargs or {})
    return given | {each.name: arg for each, arg in zip(schema, args)}


def _raw(name: str, result: Tensor, given: dict[str, Any]) -> Any:
    if name == "uniform_":
        return _standardised(result, given["from"], given["to"] - given["from"])
    if name in ("normal", "normal_"):
        return _standardised(result, given["mean"], given["std"])
    if name in ("randint", "randint_like", "random_"):
        return result.long() - given.get("low", given.get("from", 0))
    if name == "randperm":
        return result.argsort()
    if name == "multinomial" and not given["replacement"] and given["num_samples"] > 1:
        weights, count = given["self"], given["num_samples"]
        places = torch.full(weights.shape, count).scatter(
            -1, result, torch.arange(count).expand_as(result)
        )
        return torch.where(weights > 0, count + 1 - places, places + 1)
    return result.clone()


def _standardised(result: Tensor, offset: Any, scale: Any) -> Any:
    return ((result.double() - offset) / scale).nan_to_num(0, 0, 0)
