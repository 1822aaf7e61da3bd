"""Finds a call on which the code runs, and then how far its values and sizes may vary."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from typing import TYPE_CHECKING

from symcheck import clock

from ..usage.signature import SIZE, Sizes, Usage
from .guesses import guesses
from .hints import Hints, Uncallable
from .tensors import lead_of
from .trying import attempt

if TYPE_CHECKING:
    from symcheck.pytorch.trials.running import Callee

MOST_GUESSES, MOST_UNBUILT = 1500, 400  # the second, while no instance could be built
SECONDS = 2.0  # for all the guesses; a backstop for slow code
PATIENCE = 40  # further guesses in search of a finite result, once one has run
SAMPLES = 6  # that must all be finite, for a range to count as allowed
ALWAYS_PROBED, LONGEST_PROBED = 8, 40  # lengths of an axis
LARGEST_KEPT_DEFAULT = 16  # a size option with a larger default is made a size
WIDER = ("real", "positive", "cosine")


def fit(callee: Callee, hints: Hints) -> tuple[Usage, Sizes]:
    """A usage, and sizes at which it runs. Raises `Uncallable`."""
    usage, sizes = _first_that_runs(callee, hints)
    usage = _with_small_defaults(callee, hints, usage, sizes)
    usage = _widened(callee, usage, sizes)
    for name in usage.sizes:
        if name in usage.sizes:
            usage, sizes = _probed(callee, hints, usage, sizes, name)
    return usage, sizes


def _first_that_runs(callee: Callee, hints: Hints) -> tuple[Usage, Sizes]:
    deadline, last, is_built = clock.now() + SECONDS, MOST_UNBUILT, False
    failure = ran = None
    unbuilt: set[str] = set()
    for count, (usage, sizes) in enumerate(guesses(hints)):
        if count > last or clock.now() > deadline:
            break
        built = repr(usage.options(sizes)[0])
        if built in unbuilt:
            last += is_built
            continue
        if ran is not None and not _keeps_to(hints, usage, ran[0]):
            continue
        outcome = attempt(callee, usage, sizes)
        if "process group" in outcome.message:  # other guesses could only find a way around it
            raise Uncallable("it needs a process group")
        if outcome.kind == "unbuilt" and outcome.message.startswith("PermissionError"):
            raise Uncallable(f"{usage} gave {outcome.message}")
        has_number = any(value.shape is not None for value in outcome.values)
        if has_number and outcome.is_finite:
            return usage, sizes
        if has_number and ran is None:
            ran, last = (usage, sizes), count + PATIENCE
        if outcome.kind == "unbuilt":
            unbuilt.add(built)
        elif not is_built:
            is_built, last = True, last if ran else MOST_GUESSES
        failure = failure or f"{usage} gave {outcome.message or 'no number or tensor'}"
    if ran is None:
        raise Uncallable(f"no trial call ran. The likeliest, {failure}")
    return ran


def _keeps_to(hints: Hints, usage: Usage, first: Usage) -> bool:
    """Code that gives NaN on the inputs that it asks for is not excused by others that work."""
    said = {(each.argument, key): each for each in hints.inputs for key in each.keys}
    shapes = {slot.path: slot.shape for slot in first.slots}
    for slot in usage.slots:
        each = said[slot.argument, slot.key]
        is_other = each.domains and slot.domain not in (*each.domains, "padded")
        if is_other or (each.shape and slot.shape != shapes.get(slot.path, slot.shape)):
            return False
    return True


def _with_small_defaults(callee: Callee, hints: Hints, usage: Usage, sizes: Sizes) -> Usage:
    """For `Gate(dim=3)`, the option keeps its default and the axis has length 3."""
    for option in (*hints.description.constructor, *hints.description.parameters):
        axis, default = usage.sized.get(option.name, ""), option.default
        is_small = type(default) is int and default <= LARGEST_KEPT_DEFAULT
        if is_small and axis in sizes and option.name not in hints.sized:
            others = {name: each for name, each in usage.sized.items() if name != option.name}
            fixed = replace(usage, sized=others).with_sizes({axis: str(default)})
            usage = fixed if attempt(callee, fixed, sizes).kind == "returned" else usage
    return usage


def _widened(callee: Callee, usage: Usage, sizes: Sizes) -> Usage:
    """Gives each argument of which nothing is said the widest range that ordinary inputs survive.

    `log(x)` makes it positive, and `log(1 - x)` as well leaves it a probability."""
    for slot in usage.slots:
        for domain in WIDER if slot.is_doubtful and slot.domain == "unit" else ():
            wider = usage.with_slot(slot, replace(slot, domain=domain))
            if all(attempt(callee, wider, sizes, seed).is_finite for seed in range(SAMPLES)):
                usage = wider
                break
    return usage


def _probed(
    callee: Callee, hints: Hints, usage: Usage, sizes: Sizes, name: str
) -> tuple[Usage, Sizes]:
    """Tries other lengths of an axis, which may be fixed, a multiple, or bounded from below."""
    base = sizes[name]
    near = range(1, min(max(ALWAYS_PROBED, base), LONGEST_PROBED) + 1)
    lengths = sorted(
        {*near, *(base >> k for k in range(base.bit_length())), base + 1, base + 2, 2 * base}
    )
    outcomes = {n: attempt(callee, usage, sizes | {name: n}) for n in lengths}
    kinds = {n: outcome.kind for n, outcome in outcomes.items()}
    running = [n for n in lengths if kinds[n] == "returned"]
    if base + 1 not in running or base + 2 not in running:
        step = running[0] if running else base
        if step > 1 and 2 * base in running and running == [n for n in lengths if n % step == 0]:
            return usage.with_sizes({name: f"{step} * {name}"}), sizes | {name: base // step}
        for other in usage.sizes:
            together = sizes | dict.fromkeys((name, other), base + 1)
            is_twin = other != name and sizes[other] == base
            if is_twin and attempt(callee, usage, together).kind == "returned":
                return usage.with_sizes({name: other}), sizes
        if 2 * base not in running:
            return usage.with_sizes({name: str(base)}), sizes
    is_batch = name in SIZE.findall("".join(usage.slots[0].shape[:1]))
    is_documented = any(name in SIZE.findall(" ".join(each.shape or ())) for each in hints.inputs)
    # `x[:, 3]` on an axis that nobody has described says what the axis is, and is no fault.
    is_open = is_batch or (is_documented and lead_of(hints).shape is not None)
    excuses = ("rejected", "unbuilt") if is_open else ("rejected", "unbuilt", "raised")
    least = next((n for n in lengths if kinds[n] not in excuses), base)
    refused = max((n for n in lengths if n < least), default=0)
    least = bisect_left(
        range(least),
        True,
        refused + 1,
        key=lambda n: attempt(callee, usage, sizes | {name: n}).kind not in excuses,
    )
    least = max(least, hints.least.get(name, 1), hints.least.get("", 1) if is_batch else 1)
    rejects = any(kinds[n] == "rejected" for n in lengths if n >= least)
    fails = any(not outcomes[n].is_finite and kinds[n] != "rejected" for n in lengths if n >= least)
    usage = replace(usage, rejects=usage.rejects or rejects, has_failed=usage.has_failed or fails)
    if least > 1:
        usage = replace(usage, least={**usage.least, name: least})
    return usage, sizes | {name: max(base, least)}


def runs_below(callee: Callee, usage: Usage, sizes: Sizes) -> dict[str, set[int]]:
    """For each size with a lower bound, the lengths under it at which the code gives a value."""
    return {
        name: {n for n in range(1, least) if attempt(callee, usage, sizes | {name: n}).is_finite}
        for name, least in usage.least.items()
    }
