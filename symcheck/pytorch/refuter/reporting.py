"""A failing run as a counterexample: lines to paste, what fails, and the operation to blame."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from symcheck.language import core, walk
from symcheck.results import Counterexample

from ..declarations.preparation import prepared
from ..replay import counterexample
from ..replay.witness import Witness, replay_of
from .drawing.inputs import leaf_of, period_of
from .judging.enclosures import Enclosure
from .judging.operations import Enclosed, Grid
from .search import Outcome, Trials

_MOST_LISTED = 16  # entries, beyond which a tensor that repeats is written as its cycle
_MOST_WEIGHTS = 4096  # that are written out
_WEIGHTS_IN_WORDS = {
    "built": "as built after this seed, with 0 for each weight of a size below 0.002",
    "largest": "every parameter is the largest number of its type",
    "zero": "every parameter is 0",
    "uniform": "once built after this seed, each parameter p is torch.randint_like(p, -8, 9) / 8",
}
_MOST_TESTED = 200_000  # entries; a regression test takes them one by one


def describe(trials: Trials, found: Outcome, may_trace: bool = True) -> Counterexample:
    """Its regression test needs a trace of the code."""
    if trials.inputs.entries(found.input.sizes) <= _MOST_TESTED:
        with trials.active():
            found.caller.lines = trials.run(found.input, found.claim, explains=True).caller.lines
    failure, claim, caller = found.failure, found.claim, found.caller
    assert failure
    example = trials.inputs.write(found.input)
    is_own = (
        failure.place is not None
        and failure.place.file == claim.place.file
        and failure.kind == "assertion"
    )
    place = failure.place if is_own and failure.place else claim.place
    result = Counterexample(example.sizes, example.values, failure.kind, place.line, place.column)  # type: ignore[arg-type]
    result.inputs = list(_assignments(trials, found))
    result.explanation = list(_explanation(found))
    result.form = walk.traced(claim)[0].form.dtype
    names = {call.place: call.name for call in walk.traced(claim)}
    for (owner, _), state in caller.states.items():
        prefix = f"{names[owner]}_" * (len(caller.states) > 1)
        if sum(x.numel() for x in state.values()) > _MOST_WEIGHTS:
            result.inputs.append(
                f"# {prefix}state_dict: {_WEIGHTS_IN_WORDS[found.input.around.weights]}"
            )
        elif state:
            weights = ", ".join(f"{key!r}: {source(x, x.dtype)}" for key, x in state.items())
            result.inputs.append(f"{prefix}state_dict = {{{weights}}}")
            result.state_dicts[names[owner]] = {key: x.tolist() for key, x in state.items()}
    if caller.has_drawn or any(caller.states.values()) or found.input.around.seed:
        result.seed = found.input.around.seed
        result.inputs += [f"torch.manual_seed({result.seed})"] * bool(
            caller.has_drawn or result.seed
        )
    count = sum(x.numel() for state in caller.states.values() for x in state.values())
    if may_trace and max(trials.inputs.entries(found.input.sizes), count) <= _MOST_TESTED:
        with suppress(Exception):  # the verdict does not need it
            result.test = _test(trials, found, result)
    return result


def _test(trials: Trials, found: Outcome, example: Counterexample) -> str:
    def in_float64(node: walk.Node) -> walk.Node:
        if not isinstance(node, core.Traced) or node.wrappers.floating:
            return node
        pins = tuple((name, "float64" if "float" in pin else pin) for name, pin in node.pins)
        return replace(node, pins=pins, form=node.form._replace(dtype="float64"))

    claim = walk.transform(found.claim, in_float64) if trials.purpose == "twin" else found.claim
    replay, seed = replay_of(claim), found.input.around.seed
    if replay is None:
        return ""
    holders = replay.writer.holders
    states = {
        (holders[place], *sizes): state for (place, sizes), state in found.caller.states.items()
    }
    seeds = dict.fromkeys(("draw", "seeded", *holders.values()), seed) if seed else {}
    return counterexample.pytest_file(claim, example, Witness(seed, seeds, states))


# The input.


def _assignments(trials: Trials, found: Outcome) -> Iterator[str]:
    forms: dict[str, str] = {}  # of each variable that a call passes as it is
    for call in walk.traced(found.claim):
        plan = prepared(call)[0].plan
        forms[""] = plan.dtype
        for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True):
            if isinstance(arg, core.Var):
                forms.setdefault(
                    arg.name, "number" if param.name in plan.plain else plan.dtypes[param.name]
                )
    types = trials.inputs.types(found.input.sizes)
    for name, value in found.input.values.items():
        yield f"{name} = {_pasted(value, types[name], forms.get(name, forms['']))}"


def _pasted(value: Any, kind: core.Type, form: str) -> str:
    if isinstance(kind, core.ListType):
        return "[" + ", ".join(_pasted(item, kind.item, form) for item in value) + "]"
    if isinstance(kind, core.TupleType):
        items = [_pasted(item, each, form) for item, each in zip(value, kind.items)]
        if kind.record:
            return f"{kind.record}({', '.join(map('{}={}'.format, kind.fields, items))})"
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if form == "number" and not value.dim():
        return repr(value.item())
    real = getattr(leaf_of(kind)[0], "dtype", form if "float" in form else "float64")
    return source(value, getattr(torch, real) if value.is_floating_point() else value.dtype)


def source(entries: Tensor, dtype: torch.dtype) -> str:
    """Python that makes the tensor, with the fewest digits that give each entry."""
    shape, count = tuple(entries.shape), entries.numel()
    period = period_of(entries) if count > _MOST_LISTED else None
    if not count or period == 1:
        fill = _shortest(entries.flatten()[0].item(), dtype) if count else 0
        return f"torch.full({shape}, {fill}, dtype={dtype})"
    listed = entries.flatten()[:period] if period else entries
    text = f"torch.tensor({_shortest(listed.tolist(), dtype)}, dtype={dtype})"
    if period:
        text += f".repeat({-(-count // period)})" + f"[:{count}]" * bool(count % period)
        text += f".reshape{shape}" * (len(shape) > 1)
    return text


def _shortest(number: Any, dtype: torch.dtype) -> Any:
    if isinstance(number, list):
        return [_shortest(item, dtype) for item in number]
    if not isinstance(number, float) or number.is_integer():
        return number
    options = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((x for x in options if torch.tensor(x, dtype=dtype).item() == number), number)


# What happens.


def _explanation(found: Outcome) -> Iterator[str]:
    failure, held = found.failure, found.evaluator.held
    assert failure
    if held:
        yield ", ".join(f"{name} holds" for name in held)
    if failure.kind == "assertion" and failure.place:
        asserted = " ".join(failure.place.text.split()).removeprefix("assert ")
        yield f"{asserted} fails on the real code"
        yield from _sides(found.evaluator.shown)
    elif failure.kind == "floating":
        yield f"in float32, {failure.message}"
    elif (
        failure.place
        and failure.message.startswith("the code raises")
        and "\n" not in failure.place.text
    ):
        yield f"{failure.message} (at {failure.place.file}:{failure.place.line})"
    else:
        yield f"on the real code, {failure.message}"
    for text in found.caller.lines:
        yield from text.splitlines()


def _sides(shown: dict[str, tuple[core.Shown, Enclosed]]) -> Iterator[str]:
    whole = shown.get("comparison", (None, None))[1]
    shape = whole.shape if isinstance(whole, Grid) else ()
    wrong = (~whole.entries.high).nonzero()[:1].tolist() if isinstance(whole, Grid) else []
    at = tuple(wrong[0]) if wrong else ()
    sides: dict[str, float] = {}
    written = set()  # the sides that are constants
    for role in ("left", "right"):
        node, side = shown.get(role, (None, None))
        entries = side.entries if isinstance(side, Grid) and at else side
        if node and isinstance(entries, Enclosure):
            written |= {role} if isinstance(node.value, core.Const) else set()
            sides[role] = (entries.middle.expand(shape)[at] if at else entries.middle).item()
    apart = (k for k in range(6, 18) if len({f"{x:.{k}g}" for x in sides.values()}) == len(sides))
    digits = next(apart, 6)
    told = [
        f"the {role} side is {number:.{digits}g}"
        for role, number in sides.items()
        if role not in written
    ]
    if told:
        yield f"  {f'at {list(at)}, ' * bool(at)}{' and '.join(told)}"
