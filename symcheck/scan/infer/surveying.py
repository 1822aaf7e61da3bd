"""In a worker: imports one candidate, and finds out how it is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from symcheck import pytorch
from symcheck.pytorch.trials.data import Description

from ..specs.text import with_free_sizes
from ..usage.signature import Sizes, Usage
from . import fitting, hints, measuring, traits
from .hints import Hints, Uncallable
from .known import Known, applied

if TYPE_CHECKING:
    from symcheck.pytorch.trials.running import Callee


@dataclass
class Survey:
    usages: Sequence[Usage] = ()  # one for each way in which it is known to be called
    reason: str = ""  # why there is none
    is_unloadable: bool = False
    is_changed: bool = False  # the old code can be called, and the new not in that way
    is_reordered: bool = False  # the two have parameters of one name in different places
    file: str = ""  # with `line`: where it is defined
    line: int = 0


def survey(folder: str, target: str, known: Sequence[Known]) -> Survey:
    try:
        callee = _callee(folder, target)
    except pytorch.Unavailable as error:
        return Survey(reason=error.message, is_unloadable=True)
    with callee.active():
        description = callee.description()
        found = Survey(file=description.file, line=description.line)
        try:
            fits = _fits(callee, hints.gather(target, description, adapts=True), known)
        except Uncallable as error:
            return replace(found, reason=str(error))
        usages = [
            replace(usage, traits=(*traits.traits(callee, usage, sizes), *usage.traits))
            for usage, sizes in fits
        ]
    return replace(found, usages=[_for_scan(usage) for usage in usages])


def survey_pair(
    folders: tuple[str, str], targets: tuple[str, str], known: Sequence[Known]
) -> Survey:
    """Its usages are that of the old code and that of the new, which take the same inputs."""
    try:
        old, new = map(_callee, folders, targets)
    except pytorch.Unavailable as error:
        return Survey(reason=error.message, is_unloadable=True)
    with new.active():
        description = new.description()
    found = Survey(file=description.file, line=description.line)
    with old.active():
        before = old.description()
        names = [[each.name for each in d.parameters] for d in (before, description)]
        if names[0][: len(names[1])] == names[1][: len(names[0])]:
            before = replace(before, docs=[*before.docs, *description.docs])
        try:
            usage, sizes = _fits(old, hints.gather(targets[0], before), known)[0]
        except Uncallable as error:
            return replace(found, reason=str(error))
        below = fitting.runs_below(old, usage, sizes)
    with new.active():
        other = replace(usage, target=targets[1], method=description.method)
        other = _with_new_options(other, before, description)
        try:
            other = measuring.measured(new, other, sizes)
        except Uncallable as error:
            if "TypeError" in str(error) and "argument" in str(error):
                reason = f"the new code takes other arguments: {error}"
                return replace(found, reason=reason, is_changed=True)
        # A length that only one of the two turns away is a difference, and stays in the domain.
        lengths = fitting.runs_below(new, other, sizes)
    least = {size: min([n, *(below[size] ^ lengths[size])]) for size, n in usage.least.items()}
    is_random = usage.is_random or other.is_random
    shared = partial(replace, least=least, rejects=False, is_random=is_random)
    pair = [shared(each, written=usage.written | other.written) for each in (usage, other)]
    moved = {a for k, a in enumerate(names[0]) if a in names[1] and names[1].index(a) != k}
    if is_reordered := bool(moved.intersection(usage.arguments) - usage.keyword_only):
        pair = list(map(_by_position, pair))
    return replace(found, usages=list(map(with_free_sizes, pair)), is_reordered=is_reordered)


def _with_new_options(usage: Usage, old: Description, new: Description) -> Usage:
    """An option whose name is gone goes to the new parameter in its place."""
    names: dict[str, str] = {}
    for lists in ((old.constructor, new.constructor), (old.parameters, new.parameters)):
        before, after = ([each.name for each in taken] for taken in lists)
        names |= {a: b for a, b in zip(before, after) if a not in after and b not in before}

    def renamed(options: Mapping[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value for name, value in options.items()}

    return replace(
        usage,
        built_with=renamed(usage.built_with),
        called_with=renamed(usage.called_with),
        sized=renamed(usage.sized),
        of_the_call=frozenset(names.get(name, name) for name in usage.of_the_call),
    )


def _by_position(usage: Usage) -> Usage:
    """A declaration passes an argument by its name, if the code has a parameter of that name."""
    slots = (
        slot if slot.argument in usage.keyword_only else replace(slot, argument=f"{slot.argument}_")
        for slot in usage.slots
    )
    return replace(usage, slots=tuple(slots))


def _callee(folder: str, target: str) -> Callee:
    from symcheck.pytorch.trials.running import Callee

    return Callee(folder, target)


def _fits(callee: Callee, guessed: Hints, known: Sequence[Known]) -> list[tuple[Usage, Sizes]]:
    """Inference takes over if none of the known calls runs."""
    fits = []
    for each in known:
        try:
            fits.append(_fit(callee, applied(each, guessed)))
        except Uncallable:
            continue
    return fits or [_fit(callee, guessed)]


def _fit(callee: Callee, given: Hints) -> tuple[Usage, Sizes]:
    usage, sizes = fitting.fit(callee, given)
    return measuring.measured(callee, usage, sizes), sizes


def _for_scan(usage: Usage) -> Usage:
    """Claims name the weights that are trained. The rest of the state is left to the tracer."""
    trained = tuple(w for w in usage.state if w.is_differentiable and w.shape is not None)
    return with_free_sizes(replace(usage, state=() if usage.needs_adapter else trained))
