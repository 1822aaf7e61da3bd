"""Results in words. Every other format borrows its sentences from here."""

from __future__ import annotations

from collections import Counter

from symcheck.language.dtypes import DTYPES
from symcheck.results import Result
from symcheck.runner import Command, Outline, Run, passes

from . import findings
from .screen import on_a_screen

AUDIT_WORDS = {"refuted": "needed", "proved": "redundant"}
UNWITNESSED = "no input was found that meets its hypotheses, nor a contradiction in them"


def subject(result: Result) -> str:
    """The claim's name, and what was dropped from it."""
    if not result.dropped:
        return result.name + f" ({result.check})" * bool(result.check)
    dropped = _listed([hypothesis(result, name) for name in result.dropped])
    return f"{result.name} without {dropped}"


def hypothesis(result: Result, name: str) -> str:
    condition = " ".join(result.hypotheses.get(name, name).split())
    return condition if condition == " ".join(name.split()) else f"{name} ({condition})"


def verdict(result: Result, command: Command) -> str:
    """The verdict, with what it means for `command` where that is not plain."""
    word = result.verdict
    if word == "error":
        return "not checked"
    if command == "verify":
        return "verified" if word == "proved" else "not verified"
    if command == "audit" and word in AUDIT_WORDS and len(result.dropped) == 1:
        return f"{word}, so it is {AUDIT_WORDS[word]}"
    if command == "counterexample" and word == "proved":
        return "proved, so there is no counterexample"
    if command == "prove" and word == "proved" and result.declared == "refuted":
        return "proved, but declared @refuted"
    if command == "prove" and word == "proved" and not passes(result, command):
        return "proved, but its `needs` is not confirmed"
    return word


def headline(result: Result, command: Command) -> str:
    return f"{subject(result)}: {verdict(result, command)}"


def place(result: Result) -> tuple[int, int]:
    """The line and column to look at: the failing assertion's, or else the claim's."""
    found = result.counterexample
    if found and 0 <= found.line - result.line <= result.source.count("\n") + 1:
        return found.line, max(found.column, 1)
    return max(result.line, 1), max(result.column, 1)


def coverage(result: Result) -> str:
    """What a proof about PyTorch code holds for."""
    return _forms(result) + f"; with {_listed(result.assumed)}" * bool(result.assumed)


def _forms(result: Result) -> str:
    runs = f"{result.runs} run{'s' * (result.runs != 1)}"
    if result.floats:
        return f"in {_listed(result.floats)}" + f", and checked by {runs}" * bool(result.runs)
    if not result.dtypes:
        return ""
    is_every = len(result.dtypes) == len(DTYPES)
    reals = f"over the reals, for {'every float type' if is_every else _listed(result.dtypes)}"
    return f"{reals}; finite in {runs} in float32" if result.runs else f"{reals}; no run in float32"


def note(result: Result) -> str:
    """What stands in brackets behind the name of a claim that passes."""
    needs = ", ".join(need.dropped[0] for need in result.needs)
    first = "as declared" if result.verdict == "refuted" else needs and f"needs {needs}"
    return "; ".join(filter(None, [first, coverage(result)]))


def in_brief(result: Result, command: Command) -> list[str]:
    """What stands under the name of a claim that passes."""
    if result.migrated:
        return details(result)
    if result.counterexample:
        return on_a_screen(result.counterexample.inputs)
    is_unwitnessed = command == "prove" and bool(result.hypotheses) and result.example is None
    return [UNWITNESSED] * is_unwitnessed + _left_out(result)


def details(result: Result) -> list[str]:
    """What there is to say under the headline, apart from a proof."""
    lines = []
    if result.counterexample is not None:
        lines += on_a_screen(result.counterexample.inputs) + result.counterexample.explanation
    if result.verdict == "vacuous":
        clash = _listed([hypothesis(result, name) for name in result.clash])
        lines.append(f"no input meets {clash or 'the hypotheses'}")
    lines += _left_out(result)
    if result.suggestion and not result.dropped:
        lines.append(f"holds if you add {result.suggestion}")
    labelled = (
        ("", result.reason),
        ("assumed: ", result.signature),
        ("also proved: ", ", ".join(result.properties)),
        ("migrated: ", result.migrated),
        ("left to prove: ", result.goal),
        ("searched: ", result.searched),
        ("try: ", result.advice),
    )
    lines += [label + content for label, content in labelled if content]
    for need in result.needs:
        if need.verdict != "refuted":
            lines += [headline(need, "audit"), *indented(details(need))]
    return "\n".join(lines).splitlines()


def failure(result: Result, command: Command) -> list[str]:
    """A result that is not as asked for, starting with a line that editors link."""
    if result.verdict == "error" and ": error: " in result.reason:
        return result.reason.splitlines()
    if result.check and result.counterexample:
        return findings.finding(result)
    line, column = place(result)
    first = f"{result.file}:{line}:{column}: error: {headline(result, command)}"
    return [first, *indented(details(result))]


def same_error(result: Result) -> str:
    """For a result whose error has been shown already, as another's."""
    origin, is_placed, _ = result.reason.partition(": error: ")
    name = f"{result.file}::{result.name}" if result.name.isidentifier() else result.file
    return f"  {name} has the same error" + f" ({origin})" * bool(is_placed)


def in_full(result: Result, outline: Outline) -> list[str]:
    """What `show` prints: the claim, the definitions under it, and why it holds or fails."""
    lines = [f"{result.file}:{result.line}", "", *indented(result.source.splitlines()), ""]
    code = "\n".join(f"{name} is {target}" for name, target in outline.code.items())
    if meanings := "\n\n".join(filter(None, [code, *outline.definitions])):
        lines += ["where", "", *indented(meanings.splitlines()), ""]
    covers = f" ({coverage(result)})" * bool(coverage(result))
    lines += [headline(result, "prove") + covers, *indented(result.steps + details(result)), ""]
    for need in result.needs:
        if need.verdict == "refuted":
            lines += [headline(need, "audit"), *indented(details(need)), ""]
    return lines


def remark(result: Result) -> list[str]:
    """One of an audit's further checks."""
    if not result.dropped:
        first, *rest = failure(result, "audit")
        return [f"{first}, with all its hypotheses", *rest]
    sure = "but not" if result.verdict == "refuted" else "but perhaps not"
    names = _listed(result.dropped)
    first = f"{result.name}: {names} are each redundant, {sure} together ({result.verdict})"
    return [first, *indented(details(result))]


def summary(run: Run) -> str:
    if run.command in findings.WORDS:
        return findings.summary(run)
    counts = Counter(_counted_as(result, run.command) for result in run.results)
    good = {_counted_as(r, run.command) for r in run.results if passes(r, run.command)}
    ordered = sorted(counts, key=lambda word: (word not in good, word))
    parts = [f"{counts[word]} {word}" for word in ordered] or ["no hypothesis to drop"]
    needed = sum(need.verdict == "refuted" for result in run.results for need in result.needs)
    if needed:
        parts.append(f"{needed} {'hypothesis' if needed == 1 else 'hypotheses'} shown to be needed")
    if run.remarks:
        parts.append(f"{len(run.remarks)} with a further fault")
    if migrated := sum(bool(result.migrated) for result in run.results):
        parts.append(f"{migrated} migrated by proving again")
    cached = f", {run.cached} cached" if run.cached else ""
    return f"{'OK' if run.ok else 'FAILED'}: {', '.join(parts)} ({run.seconds:.2f} s{cached})"


def indented(lines: list[str], width: int = 2) -> list[str]:
    return [" " * width + line if line else line for line in lines]


def _left_out(result: Result) -> list[str]:
    return [f"left out: {form}" for form in result.left_out]


def _listed(items: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _counted_as(result: Result, command: Command) -> str:
    if result.verdict == "error":
        return "with an error"
    if command == "audit":
        return AUDIT_WORDS.get(result.verdict, result.verdict)
    if command == "prove" and result.verdict == "refuted" and result.declared == "refuted":
        return "refuted as declared"
    if command == "prove" and result.verdict == "proved" and not passes(result, command):
        return "not as declared"
    return verdict(result, command) if command == "verify" else result.verdict
