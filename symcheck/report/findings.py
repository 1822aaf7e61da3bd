"""The results of `scan` and `diff` in words: a few lines for each function."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from symcheck.results import Result
from symcheck.runner import Run

OPTIONAL = "floating"  # a function counts as proved without this check
WORDS = {
    "scan": {"refuted": "faulty", "proved": "proved", "unknown": "unknown"},
    "diff": {"refuted": "differs", "proved": "same", "unknown": "unknown"},
}
COUNTED = {"faulty": "with a finding", "differs": "changed", "same": "proved the same"}
NOT_CALLED = "skipped"


def by_function(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.name, []).append(result)
    return groups


def standing(results: Sequence[Result], command: str) -> str:
    """One word for all the checks of a function."""
    if not results[0].signature:
        return NOT_CALLED
    verdicts = {r.verdict for r in results if r.check != OPTIONAL or r.verdict == "refuted"}
    return WORDS[command][next(v for v in ("refuted", "unknown", "proved") if v in verdicts)]


def finding(result: Result) -> list[str]:
    """Starts with a line that editors link."""
    assert result.counterexample is not None
    words, *code = result.counterexample.explanation
    lines = [f"{result.file}:{result.line}:{result.column}: error: {result.name}: {words}"]
    lines += [f"    {line}" for line in code]
    lines += [f"  assumed: {result.signature}", *[f"  {result.advice}"] * bool(result.advice)]
    return [*lines, "  to see it:", *(f"    {line}" for line in result.counterexample.inputs)]


def overview(results: Sequence[Result]) -> list[str]:
    """The lines for one function, the first to go behind its standing."""
    first = results[0]
    name = first.name.partition(":")[2] or first.name
    if not first.signature:
        return [f"{name}: {first.reason}"]
    lines = [first.signature]
    for verdict, label in (("refuted", "found"), ("proved", "proved")):
        checks = [result.check + scope(result) for result in results if result.verdict == verdict]
        checks += first.properties * (verdict == "proved")
        lines += [f"{label}: {', '.join(checks)}"] * bool(checks)
    return lines + unknowns(results)


def scope(result: Result) -> str:
    """A proof in floating point covers bounded sizes, which its own signature gives."""
    bound = re.search(r"sizes up to \d+", result.signature)
    return f" ({bound[0]})" if bound and result.verdict == "proved" else ""


def unknowns(results: Sequence[Result]) -> list[str]:
    """A line for each reason, with the checks that it has left open."""
    reasons: dict[str, list[str]] = {}
    for result in results:
        if result.verdict == "unknown":
            reasons.setdefault("; ".join(result.reason.splitlines()), []).append(result.check)
    return [f"unknown: {', '.join(checks)} ({why})" for why, checks in reasons.items()]


def summary(run: Run) -> str:
    groups = by_function(run.results).values()
    counts = Counter(standing(results, run.command) for results in groups)
    order = [*WORDS[run.command].values(), NOT_CALLED]
    parts = [f"{counts[word]} {COUNTED.get(word, word)}" for word in order if counts[word]]
    cached = f", {run.cached} cached" if run.cached else ""
    verdict = "OK" if run.ok else "FAILED"
    return f"{verdict}: {', '.join(parts) or 'nothing changed'} ({run.seconds:.2f} s{cached})"


def listing(run: Run) -> list[tuple[str, str]]:
    """Each line after the findings, with the word in front of it, if any."""
    lines, file = [], None
    for name, results in by_function(run.results).items():
        module = name.partition(":")[0]
        lines += [("", module)] * (module != file)
        file = module
        first, *rest = overview(results)
        lines += [(standing(results, run.command), first), *((" ", line) for line in rest)]
    return lines + [("", note) for note in run.notes]
