"""The ways in which some code might be called, the likeliest first.

Each open question (a shape, a domain, an option, the lengths to try) has a list of answers, each
with a cost. A guess takes one answer to each, and guesses come in the order of their total cost.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from symcheck.pytorch.trials.data import Default, Parameter

from ..usage.signature import SIZE, Axis, Shape, Sizes, Slot, Usage, length
from ..usage.words import has_word
from . import meanings, prose
from .hints import Hints, Uncallable
from .shapes import size_name
from .tensors import LABELS, Answers, Layout, class_axis, is_scored, layouts, slots_for

# Lengths differ, so that a wrong shape does not pass by broadcasting.
SMALL = (4, 5, 7, 6, 3, 9, 11, 10)
LARGER = (12, 36)  # for the axes of an image, which a window has to fit into
LARGE_BATCH = 512  # for code that turns a small one away
MANY_LABELS = 13
NEEDED = 3.5  # the cost of a number in place of a default of None
KEEP = object()  # an option's default


class Sized(NamedTuple):
    """An option's value that is the length of an axis."""

    axis: Axis


def guesses(hints: Hints) -> Iterator[tuple[Usage, Sizes]]:
    if not hints.inputs:
        raise Uncallable("it takes no tensor by name")
    streams = (_guesses_for(hints, layout) for layout in layouts(hints))
    for _, usage, sizes in heapq.merge(*streams, key=lambda guess: guess[0]):
        yield usage, sizes


def _guesses_for(hints: Hints, layout: Layout) -> Iterator[tuple[float, Usage, Sizes]]:
    passed = {each.argument for each in hints.inputs}
    known = {*hints.built_with, *hints.called_with, *hints.sized, *passed}
    built, called = hints.description.constructor, hints.description.parameters
    options = [each for each in (*built, *called) if each.name not in known]
    documented = (layout.expanded(each.shape or ()) for each in hints.inputs)
    axes = list(dict.fromkeys(SIZE.findall(" ".join(itertools.chain(layout.shape, *documented)))))
    questions = [
        *(slots_for(each, layout, hints) for each in hints.inputs),
        *(_values(each, layout.shape, axes, each in built, hints) for each in options),
        _lengths(axes, layout.shape, hints),
    ]
    for extra, answers in _cheapest_first(questions):
        *chosen, lengths = answers
        slots = [slot for group in chosen[: len(hints.inputs)] for slot in group]
        usage = _usage(hints, slots, list(zip(options, chosen[len(hints.inputs) :])))
        if slots and _counts_its_labels(usage):
            small = dict(zip(usage.sizes, itertools.cycle(SMALL)))
            small |= {LABELS: MANY_LABELS} if LABELS not in axes else {}
            sizes = {name: lengths.get(name, small[name]) for name in usage.sizes}
            if all(length(slot.bound, sizes) > 1 for slot in usage.slots):  # else each label is 0
                yield layout.cost + extra, usage, sizes


def _counts_its_labels(usage: Usage) -> bool:
    """Labels that may exceed `num_classes` would fail, and not by the code's fault."""
    counts = {axis for name, axis in usage.sized.items() if has_word(name, meanings.CLASS_COUNT)}
    bounds = {slot.bound for slot in usage.slots if slot.domain in ("labels", "padded")}
    return not (counts and bounds) or bool(counts & bounds)


def _cheapest_first(questions: Sequence[Answers]) -> Iterator[tuple[float, list[Any]]]:
    ordered = [sorted(answers, key=lambda answer: answer[0]) for answers in questions]

    def priced(picks: tuple[int, ...], first: int) -> tuple[float, tuple[int, ...], int]:
        return sum(answers[pick][0] for answers, pick in zip(ordered, picks)), picks, first

    pending = [priced((0,) * len(ordered), 0)] if all(ordered) else []
    while pending:
        cost, picks, first = heapq.heappop(pending)
        yield cost, [answers[pick][1] for answers, pick in zip(ordered, picks)]
        for k in range(first, len(picks)):  # so that each combination is reached in one way
            if picks[k] + 1 < len(ordered[k]):
                heapq.heappush(pending, priced((*picks[:k], picks[k] + 1, *picks[k + 1 :]), k))


def _usage(hints: Hints, slots: list[Slot], options: list[tuple[Parameter, object]]) -> Usage:
    built, called, sized = dict(hints.built_with), dict(hints.called_with), dict(hints.sized)
    parameters = hints.description.parameters
    for option, value in options:
        if isinstance(value, Sized):
            sized[option.name] = value.axis
        elif value is not KEEP:
            (called if option in parameters else built)[option.name] = value
    passed = {slot.argument for slot in slots}
    in_order = itertools.takewhile(lambda p: p.name in passed and not p.is_keyword_only, parameters)
    usage = Usage(
        hints.target,
        tuple(slots),
        hints.description.method,
        frozenset(passed - {each.name for each in in_order}),
        built,
        called,
        sized,
        of_the_call=frozenset(each.name for each in parameters if each.name in sized),
        source=hints.source,
    )
    # In `(batch * views, d)`, no argument tells how many views there are.
    axes = [axis for slot in slots for axis in slot.shape]
    products = (names for axis in axes if len(names := SIZE.findall(axis)) > 1)
    unknown = (
        name
        for names in products
        for name in (names if set(names) & set(axes) else names[1:])
        if name not in axes
    )
    return usage.with_sizes(dict.fromkeys(unknown, "2"))


def _values(
    option: Parameter, shape: Shape, axes: list[str], is_built: bool, hints: Hints
) -> Answers:
    name = option.name
    is_size = has_word(name, meanings.SIZE) and "float" not in option.annotation
    is_size &= "bool" not in option.annotation and (is_built or name not in ("dim", "k"))
    is_count = has_word(name, meanings.CLASS_COUNT)
    ties = [size_name(name)] * (size_name(name) in axes)
    is_width = bool(ties) or is_count or has_word(name, "dims?|features|channels|d")
    if is_size and shape:
        classes = [shape[class_axis(shape)], LABELS][:: 1 if is_scored(hints) else -1]
        ties += classes if is_count else [shape[-1], *shape[1:-1]]
    tied = [Sized(axis) for axis in dict.fromkeys(ties)]
    if option.default is not Default.NONE:
        is_tieable = type(option.default) is int and option.default > 0
        answers: Answers = [
            (0, KEEP),
            *((1.5 + k, each) for k, each in enumerate(tied * is_tieable)),
        ]
        if option.default is None and "float" in option.annotation:  # the code may need it anyway
            answers.append((NEEDED, meanings.option_values(name, "float")[0]))
        return answers
    values = [*meanings.option_values(name, option.annotation)]
    if not values and option.annotation in ("", "str"):
        values = [*prose.choices(name, hints.description.docs)]
    is_width &= not has_word(name, "spatial|hidden|out")
    values = [*tied, *values] if is_width else [*values, *[2] * is_size, *tied]
    values = [-1, *values] if name == "dim" and not is_built else values
    if hints.adapts and (functions := meanings.stand_ins(name, option.annotation)):
        values = [*functions, *values]
    if not values and not option.annotation and not has_word(name, "model|net|fn|loss|criterion"):
        values = [0.5, 2]
    if not values:
        kind = f" ({option.annotation})" if option.annotation else ""
        raise Uncallable(f"no value could be made up for `{name}`{kind}")
    return list(enumerate(values))


def _lengths(axes: list[str], shape: Shape, hints: Hints) -> Answers:
    spatial = SIZE.findall(" ".join(shape[2:]))
    answers: Answers = [(0, {})]
    for cost, least in enumerate(LARGER[: 1 if len(spatial) > 2 else None], 1):
        if spatial:
            answers.append((cost, {name: least + 4 * k for k, name in enumerate(spatial)}))
    answers += [(2.5 + (n == 1) / 2, {name: n}) for name in axes[1:] for n in (4, 3, 2, 1)]
    answers.append((3, {name: 8 * (k + 1) for k, name in enumerate(axes[:3])}))
    answers += [(2.4, dict.fromkeys(pair, 8)) for pair in itertools.combinations(axes, 2)]
    answers += [(4.5, {name: LARGE_BATCH}) for name in axes[:1] if len(shape) <= 2]
    return answers + [(4, hints.sizes)] * bool(hints.sizes)
