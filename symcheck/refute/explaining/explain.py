"""A counterexample as a person reads it: the input, what holds, and what fails and why."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator
from itertools import islice

from symcheck.exact import Outcome, Program, Tally, Tensor, Value
from symcheck.exact.blocks import in_blocks
from symcheck.exact.values import Closure, Table
from symcheck.language import core
from symcheck.refute.explaining.layout import WIDTH, brief, narrow_gap, show_inputs
from symcheck.refute.explaining.trace import BlockwiseTrace, Calls, Comparison, Trace
from symcheck.refute.judge import Found, Judge, presume_none
from symcheck.results import Counterexample

MAX_CALLS = 12
MAX_DEPTH = 3
MAX_COMPARISONS = 4


def describe(judge: Judge, found: Found, causes: Callable[[], list[str]] = list) -> Counterexample:
    """`causes` gives what may part two sides that are nearly equal."""
    claim, outcome = judge.claim, found.outcome
    judge.deadline = math.inf  # the verdict is in, and one more run is bounded
    # The replay has settled each quantifier, and a witness that it had to seek is worth a rerun.
    for settle in (presume_none, judge.settle):
        trace = BlockwiseTrace() if judge.program.has_blocks(found.inputs) else Trace()
        if Program(claim, trace).run(found.inputs, Tally(settle=settle)) == outcome:
            break
    lines = [", ".join(f"{name} holds" for name in trace.held)] if trace.held else []
    place = outcome.place or claim.place
    told: set[str] = set()
    if outcome.status == "undefined":
        lines += _undefined(outcome, trace.failed_code)
    else:
        seen = list(trace.comparisons.values())
        blamed = ([c for c in seen if not _is_true(c.value)] or seen)[-MAX_COMPARISONS:]
        lines += _failure(place, blamed, claim)
        if any(map(_gap, blamed)):
            lines += [f"  {cause}" for cause in causes()]
        whole = [c for c in blamed if not isinstance(c.value, Tensor)]
        told = {node.place.text for c in whole for node, _ in c.sides.values()}
    lines += islice(_calls(trace.calls, 1, told), MAX_CALLS)
    example = judge.program.write(found.inputs)
    return Counterexample(
        sizes=example.sizes,
        values=example.values,
        failure="undefined" if outcome.status == "undefined" else "assertion",
        line=place.line,
        column=place.column,
        inputs=show_inputs(claim, found.inputs),
        explanation=lines,
    )


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("( ", "(").replace(" )", ")")


def _undefined(outcome: Outcome, code: core.Definition | None) -> list[str]:
    """`code` is the traced function in which the run stopped, if any."""
    place, why = outcome.place, outcome.message
    if code and place and place != code.place:
        return [f"{place.file}:{place.line}: in {code.name}, {why}", f"  {place.text}"]
    subject = code.name if code else _one_line(place.text) if place else "the claim"
    return [f"{subject} is undefined: {why}"]


def _failure(place: core.Place, blamed: list[Comparison], claim: core.Claim) -> Iterator[str]:
    text = _one_line(place.text).removeprefix("assert ")
    only = _one_line(blamed[0].place.text) if len(blamed) == 1 else None
    if only and text in (only, f"({only}).all()"):
        yield from _comparison(blamed[0], claim, "")
        return
    yield f"{text} fails"
    for comparison in blamed:
        yield from _comparison(comparison, claim, "  ")


def _is_true(value: Value) -> bool:
    return all(value.cells) if isinstance(value, Tensor) else bool(value)


def _comparison(comparison: Comparison, claim: core.Claim, indent: str) -> Iterator[str]:
    value = comparison.value
    head = f"{indent}{_one_line(comparison.place.text)} {'holds' if _is_true(value) else 'fails'}"
    if (index := _first_false(value)) is not None:
        head += f" at {list(index)}"
    sides = [
        f"the {role} side is {text}"
        for role, (node, side) in sorted(comparison.sides.items())
        if (text := brief(_entry_at(side, index))) != node.place.text
        and not isinstance(node.value, core.Const)
    ]
    if gap := _gap(comparison):
        sides.append(f"they differ by {gap}")
    if len(whole := f"{head}: {', '.join(sides)}" if sides else head) <= WIDTH:
        yield whole
    else:
        yield head + ":" * bool(sides)
        yield from (f"{indent}  {side}" for side in sides)
    texts = [node.place.text for node, _ in comparison.sides.values() if index is None]
    for name, local in comparison.variables.items():
        if name not in (*claim.variables, *texts) and not isinstance(local, Closure | Table):
            yield f"{indent}  {name} = {brief(local)}"


def _first_false(value: Value) -> tuple[int, ...] | None:
    if not isinstance(value, Tensor) or all(value.cells):
        return None
    box = next(box for box, entry in in_blocks(value).boxes() if not entry)
    return tuple(start for start, _ in box)


def _gap(comparison: Comparison) -> str:
    index = _first_false(comparison.value)
    sides = [_entry_at(side, index) for _, side in comparison.sides.values()]
    return narrow_gap(*sides) if len(sides) == 2 else ""


def _entry_at(side: Value, index: tuple[int, ...] | None) -> Value:
    """The entry that is broadcast to this index."""
    if index is None or not isinstance(side, Tensor):
        return side
    axes = zip(side.shape, index[len(index) - len(side.shape) :], strict=True)
    return side.at([position if size > 1 else 0 for size, position in axes])


def _calls(outer: Calls, depth: int, told: Container[str] = ()) -> Iterator[str]:
    """The definitions on the way. A call whose value was `told` shows only to head its own."""
    shown = set()
    for place, calls in outer.inner.items():
        call = _one_line(place.text)
        values = [brief(value, calls.result) for value in calls.values]
        if calls.is_open:
            text = f"in {call}"
        elif place.text in told and not (calls.inner and calls.count == 1):
            continue
        elif calls.count == 1:
            text = f"{call} = {values[0]}"
        elif len(set(values)) == 1 and calls.count == len(values):
            text = f"{call} = {values[0]} each time"
        else:
            text = f"{call} = in turn {'; '.join(values)}{'; ...' * (calls.count > len(values))}"
        if text not in shown and len(text) <= 2 * WIDTH:
            shown.add(text)
            yield "  " * depth + text
            if calls.is_open or (calls.count == 1 and depth < MAX_DEPTH):
                yield from _calls(calls, depth + 1)
