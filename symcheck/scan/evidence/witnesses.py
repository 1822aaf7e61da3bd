"""In a worker: turns a counterexample into lines to paste, runs them, and says what they show.

A finding is reported only with lines that have been seen to show it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from symcheck.pytorch.trials.data import Output, Sight

from ..specs.claims import Claim, effects, slopes
from ..specs.text import arguments, literal, unused, variable
from ..usage.signature import Part, Usage
from .pasting import Input, Script

RESULT = "the result"
DIRECTION = "direction"  # the variable that weighs the entries of a result, in a `diff`
# Beyond this, rounding is the likelier cause: `logdet(I + z.T @ z)` is -inf for a large `z`.
LARGEST_SHOWN = 1000
# Relative differences that rounding does not explain.
TOLERANCES = {"float32": 1e-3, "float64": 1e-9}
_OVER_A_TYPE = re.compile(r"dtype|scalar type|not implemented for|\b(Double|Half|BFloat16)\b")


@dataclass
class Evidence:
    lines: list[str]
    words: str  # what they show
    file: str = ""
    line: int = 0
    is_rejected: bool = False  # by the code's own `raise` or `assert`, so that it is no finding
    given: Input | None = None


def smallest(
    usage: Usage, look: Callable[[Input], Evidence | None], given: Input
) -> Evidence | None:
    """Leaves out rows for as long as `look` sees the same line fail.

    The refuter avoids sizes of 0, which in a claim about `b + 1` samples is a batch of one."""
    best = look(given)
    if best is None or best.is_rejected:
        return best
    best.given, line = given, best.line
    while True:
        for each in best.given.smaller(usage) if best.given else ():
            if (seen := look(each)) and seen.line == line and not seen.is_rejected:
                best = replace(seen, given=each)
                break
        else:
            return best


def witness(folder: str, claim: Claim, given: Input) -> Evidence | None:
    if claim.check == "floating":
        wide = Script(claim.usage, given, "float64")
        # Unless both are proved to be defined, float64 stands in for the reals.
        if claim.given and (_failure(folder, wide) or _steep(folder, wide)):
            return None
        script = Script(claim.usage, given, claim.dtype)
        found = _failure(folder, script) or _steep(folder, script)
        return found and replace(found, words=f"in {claim.dtype}, {found.words}")
    largest = max(abs(entry) for slot in claim.usage.slots for entry in (0, *given.entries(slot)))
    if claim.check != "arguments" and largest > LARGEST_SHOWN:
        return None
    look = {"value": _failure, "gradient": _steep, "arguments": _change}[claim.check]
    shown = (look(folder, Script(claim.usage, given, dtype)) for dtype in given.dtypes)
    return next(filter(None, shown), None)


def difference(
    folders: tuple[str, str], usages: Sequence[Usage], check: str, given: Input
) -> Evidence | None:
    """The lines call the new code, and the old too if one process can import both."""
    modules = [usage.target.partition(":")[0].partition(".")[0] for usage in usages]
    shows_both = folders[0] == folders[1] or modules[0] != modules[1]
    for dtype in given.dtypes[:2]:
        scripts = [
            Script(usage, given, dtype, f"{age}_f", age)
            if shows_both
            else Script(usage, given, dtype)
            for usage, age in zip(usages, ("old", "new"))
        ]
        for what, look in _compared(usages, check):
            runs = [look(folder, script) for folder, script in zip(folders, scripts)]
            (old_lines, old), (lines, new) = runs
            if not any(map(_is_over_a_type, (old, new))) and _differ(old, new, TOLERANCES[dtype]):
                words = f"{what} was {_told(old)}, and is now {_told(new)}"
                if old.shown == new.shown:
                    words += f", which is up to {_distance(old, new):.1g} away"
                if shows_both:
                    lines = _joined(
                        old_lines, lines, afresh=what != RESULT or bool(usages[1].written)
                    )
                return Evidence(lines, words, new.file, new.line)
    return None


def _compared(
    usages: Sequence[Usage], check: str
) -> Iterator[tuple[str, Callable[[str, Script], tuple[list[str], Sight]]]]:
    """Each thing that may differ: in words, and how to see it."""
    if check == "value":
        yield RESULT, _value_of
        for path in effects(usages[1]):
            yield f"after the call, {path.removeprefix('own_')}", partial(_left_in, path=path)
        return
    for output, path in shared_slopes(*usages):
        yield (
            f"the gradient for {path.removeprefix('own_')}",
            partial(_slope, output=output, path=path),
        )


def shared_slopes(old: Usage, new: Usage) -> list[tuple[Part, str]]:
    """The gradients that both versions can take."""
    slots = [
        replace(mine, is_differentiable=mine.is_differentiable and theirs.is_differentiable)
        for mine, theirs in zip(new.slots, old.slots)
    ]
    trained = {part.key for part in (*old.state, *new.state) if part.is_differentiable}
    state = [replace(part, is_differentiable=part.key in trained) for part in new.state]
    return slopes(replace(new, slots=tuple(slots), state=tuple(state)))


def _watch(
    folder: str, script: Script, action: list[str], recording: str = ""
) -> tuple[list[str], Sight]:
    from symcheck.pytorch.trials.watching import watch

    setup = ["import torch", *script.imports(), *script.inputs(recording), *script.instance()]
    setup += script.seeding()
    return setup + action, watch(folder, setup, action)


def _value_of(folder: str, script: Script) -> tuple[list[str], Sight]:
    return _watch(folder, script, [f"print({script.call()})"])


def _left_in(folder: str, script: Script, path: str) -> tuple[list[str], Sight]:
    return _watch(folder, script, [script.call(), f"print({script.held(path)})"])


def _slope(folder: str, script: Script, output: Part, path: str) -> tuple[list[str], Sight]:
    def run(copy: str) -> tuple[list[str], Sight]:
        values = {slot: variable(slot) + copy for slot in script.usage.slots if slot.path == path}
        total = script.output(output, values)
        if output.shape and (name := direction_of(output)) in script.given.values:
            total = f"({total} * {script.tensor(name, output.shape, script.dtype)})"
        action = [total + ".sum()" * bool(output.shape) + ".backward()"]
        return _watch(folder, script, [*action, f"print({script.source(path)}.grad)"], path)

    lines, sight = run("")
    if "leaf Variable" in sight.shown:  # the code writes to its argument
        lines, sight = run(".clone()")
    if "does not require grad" in sight.shown or sight.shown == "None":
        sight = Sight("returned", "None", [], True)
    return lines, sight


def direction_of(output: Part) -> str:
    return "_".join([DIRECTION, *(str(key) for _, key in output.way)])


def _failure(folder: str, script: Script) -> Evidence | None:
    return _evidence(*_value_of(folder, script), RESULT)


def _steep(folder: str, script: Script) -> Evidence | None:
    """A gradient that is not finite, of a value that is."""
    value = _failure(folder, script)
    if value is not None:
        return value if value.is_rejected else None
    for output, path in slopes(script.usage):
        lines, sight = _slope(folder, script, output, path)
        if found := _evidence(lines, sight, f"the gradient for {path.removeprefix('own_')}"):
            return found
    return None


def _evidence(lines: list[str], sight: Sight, what: str) -> Evidence | None:
    if sight.is_finite or _is_over_a_type(sight):
        return None
    if sight.kind != "returned":
        words = "it" if what == RESULT else f"taking {what}"
        words += f" raises {sight.shown}"
    else:
        words = f"{what} is {sight.shown}" + f", from {sight.operation}" * bool(sight.operation)
    return Evidence(lines, words, sight.file, sight.line, sight.kind == "rejected")


def _change(folder: str, script: Script) -> Evidence | None:
    usage = replace(script.usage, slots=tuple(s for s in script.usage.slots if not s.is_built))
    taken = {*map(variable, usage.slots), script.usage.name}
    texts = dict(zip(usage.arguments, _plain_arguments(usage)))
    held = {
        name: unused(name, taken) for name, s in usage.arguments.items() if s[0].key is not None
    }
    making = [f"{held[name]} = {texts[name]}" for name in held]
    named = {name: f"{name}=" * (name in usage.keyword_only) for name in texts}
    args = sorted((named[n] + held.get(n, texts[n]) for n in texts), key=lambda arg: "=" in arg)
    for path, looked_at in _parts(usage, held):
        before = _watch(folder, script, [*making, f"print({looked_at})"])[1]
        action = [*making, script.call(args=args), f"print({looked_at})"]
        lines, after = _watch(folder, script, action)
        if after.kind == "rejected":
            return Evidence(lines, "", is_rejected=True)
        if after.kind == "returned" and _differ(before, after, 0):
            words = f"it changes {path} from {before.shown} to {after.shown}"
            return Evidence(lines, words, after.file, after.line)
    return None


def _plain_arguments(usage: Usage) -> list[str]:
    unnamed = replace(usage, keyword_only=frozenset())
    return arguments(unnamed, {slot: variable(slot) for slot in usage.slots})


def _parts(usage: Usage, held: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each thing that a call could change: in words, and as an expression."""
    for name, holder in held.items():
        yield f"the length of {name}", f"len({holder})"
    for slot in usage.slots:
        key = f"[{literal(slot.key)}]" * (slot.key is not None)
        yield slot.argument + key, held[slot.argument] + key if key else variable(slot)


def _is_over_a_type(sight: Sight) -> bool:
    return sight.kind == "raised" and _OVER_A_TYPE.search(sight.shown) is not None


def _differ(old: Sight, new: Sight, tolerance: float) -> bool:
    if not (old.is_finite and new.is_finite):
        return old.is_finite != new.is_finite
    before, after = ([value for value in s.values if value.shape is not None] for s in (old, new))
    if not (before and after):  # no gradient at all is one of zeros
        return any(abs(entry) > tolerance for v in before + after for entry in v.entries)
    others = {value.key: value for value in after}
    return len(before) != len(after) or any(
        value.key not in others or _is_apart(value, others[value.key], tolerance)
        for value in before
    )


def _is_apart(left: Output, right: Output, tolerance: float) -> bool:
    floor = tolerance if tolerance > TOLERANCES["float64"] else tolerance**1.5
    close = (
        math.isclose(a, b, rel_tol=tolerance, abs_tol=floor)
        for a, b in zip(left.entries, right.entries)
    )
    return left.shape != right.shape or not all(close)


def _distance(old: Sight, new: Sight) -> float:
    pairs = (zip(a.entries, b.entries) for a, b in zip(old.values, new.values))
    return max((abs(a - b) for pair in pairs for a, b in pair), default=0.0)


def _told(sight: Sight) -> str:
    return sight.shown if sight.kind == "returned" else f"an error ({sight.shown})"


def _joined(old: list[str], new: list[str], afresh: bool) -> list[str]:
    """The lines for both versions. Gradients add up, so for those the inputs are made again."""
    imports = [line for line in (*old, *new) if line.startswith(("import ", "from "))]
    is_repeated = (line in old and not afresh and "manual_seed" not in line for line in new)
    rest = [*old, *(line for line, repeated in zip(new, is_repeated) if not repeated)]
    return [*dict.fromkeys(imports), *(line for line in rest if line not in imports)]
