"""The object that `--json` prints."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.results import Counterexample, Json, Result
from symcheck.runner import Command, Entry, Run, passes

WHEN_PRESENT = ("clash", "suggestion", "reason", "goal", "searched", "advice", "steps", "migrated")
OF_TRACED = ("dtypes", "left_out", "assumed", "floats", "runs")
OF_FUNCTIONS = ("check", "signature", "properties")  # scan and diff
OF_COUNTEREXAMPLE = ("failure", "sizes", "values", "line", "column", "inputs", "explanation")


def as_json(run: Run) -> Json:
    document = {
        "results": [_result(result, run.command) for result in run.results],
        "status": run.status,
        "cached": run.cached,
        "seconds": round(run.seconds, 4),
    }
    if run.command == "audit":
        document["remarks"] = [_result(remark, "audit") | {"ok": False} for remark in run.remarks]
    return document | ({"notes": run.notes} if run.notes else {})


def listed(entry: Entry, short: Callable[[str], str]) -> Json:
    """A claim as `list --json` gives it. `short` shortens the paths in a text."""
    item = {"name": entry.name, "file": short(entry.file), "line": entry.line}
    if entry.error:
        return item | {"verdict": "error", "reason": short(entry.error)}
    return item | {key: getattr(entry, key) for key in ("declared", "doc", "hypotheses", "needs")}


def _result(result: Result, command: Command) -> Json:
    item: dict[str, Json] = {
        "name": result.name,
        "file": result.file,
        "line": result.line,
        "declared": result.declared,
        "verdict": result.verdict,
        "ok": passes(result, command),
        "dropped": result.dropped,
        "seconds": round(result.seconds, 4),
    }
    if result.check:
        item |= {key: getattr(result, key) for key in OF_FUNCTIONS}
    if result.counterexample is not None:
        item["counterexample"] = _counterexample(result.counterexample)
    if result.verdict == "proved" and command != "verify":
        item["example"] = result.example and vars(result.example)
    if result.needs:
        item["needs"] = [_result(need, "audit") for need in result.needs]
    return item | {
        key: value for key in WHEN_PRESENT + OF_TRACED if (value := getattr(result, key))
    }


def _counterexample(found: Counterexample) -> Json:
    item = {key: getattr(found, key) for key in OF_COUNTEREXAMPLE}
    if found.form:
        item["form"] = found.form
    if found.seed is not None:
        item["seed"] = found.seed
    if len(found.state_dicts) == 1:
        [item["state_dict"]] = found.state_dicts.values()
    elif found.state_dicts:
        item["state_dicts"] = found.state_dicts
    return item
