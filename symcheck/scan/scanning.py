"""`symcheck scan`."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from symcheck.results import Result
from symcheck.runner import Listener, Outline, Run, Session, WrongCall
from symcheck.runner.session import SILENT

from . import writing
from .asking.importing import obstacles, require_torch
from .asking.rounds import Line, Rounds, Work, one, together
from .checks.examining import CHECKS, Examiner, Settled
from .checks.outcomes import NOT_CALLED, Place, outline
from .infer.known import Known
from .infer.surveying import Survey, survey
from .known import declared, recording
from .search import candidates, modules
from .search.candidates import Candidate
from .specs.text import FORMATS
from .usage.signature import Usage

WORST_FIRST = ("refuted", "unknown", "proved")


@dataclass
class Examined:
    candidate: Candidate
    results: list[Result] = field(default_factory=list)  # none if it is no loss after all
    settled: list[list[Settled]] = field(default_factory=list)  # for each usage


def scan(
    session: Session,
    targets: Sequence[str],
    listener: Listener = SILENT,
    *,
    dtypes: Sequence[str] = (),
    write: Path | None = None,
    command: Sequence[str] = (),
) -> Run:
    began = time.monotonic()
    for dtype in dtypes:
        if dtype not in FORMATS:
            raise WrongCall(f"a dtype is one of {', '.join(FORMATS)}, not {dtype!r}.")
    if write is not None:
        writing.check_folder(session.folder / write)
    selections = [each for target in targets for each in modules.select(target, session.folder)]
    found = candidates.losses(selections) + candidates.unreadable(selections)
    if not found:
        raise WrongCall(
            f"no loss or metric was found in {', '.join(targets)}. Name one as module:name."
        )
    require_torch()
    known: dict[str, list[Known]] = declared.in_project(session.project)
    notes: list[str] = []
    if command:
        known |= recording.record(command, found, session.folder, notes)
    with Rounds.open(session, listener) as rounds:
        lines = _lines(rounds, found, known, list(dict.fromkeys(["float32", *dtypes])), selections)
        examined = [each for each in rounds.run(lines) if each.results]
    if not examined:
        raise WrongCall(f"nothing in {', '.join(targets)} turned out to be a loss or a metric.")
    outlines: list[Outline] = []
    run = Run("scan", [], cached=rounds.cached, outlines=outlines, notes=notes)
    for each in examined:
        run.results += each.results
        usage = each.settled[0][0].claim.usage if each.settled else None
        outlines += [outline(usage)] * len(each.results)
    run.is_checked = any(each.settled for each in examined)
    if write is not None:
        claims = [(each.candidate.module, s) for each in examined for s in each.settled]
        notes += writing.write(session, session.folder / write, claims)
    run.seconds = time.monotonic() - began
    return run


def _lines(
    rounds: Rounds,
    found: Sequence[Candidate],
    known: Mapping[str, list[Known]],
    dtypes: Sequence[str],
    selections: Sequence[modules.Selection],
) -> Line[list[Examined]]:
    named = [each.module for each in selections if each.is_named]
    reasons = yield from obstacles({each.module: rounds.home(each.module) for each in found}, named)
    lines = [
        _examined(rounds, each, known.get(each.target, []), dtypes, reasons.get(each.module, ""))
        for each in found
    ]
    return (yield from together(lines))


def _examined(
    rounds: Rounds, candidate: Candidate, known: list[Known], dtypes: Sequence[str], obstacle: str
) -> Line[Examined]:
    found = Survey(reason=obstacle, is_unloadable=True)
    if not obstacle:
        home = rounds.home(candidate.module)
        work = partial(survey, str(home.folder), candidate.target, known)
        answer = yield from one(Work((home,), work))
        found = answer if isinstance(answer, Survey) else Survey((), answer.reason, True)
    place = Place(rounds.session, candidate, candidate.module.roots, found.file, found.line)
    if not found.usages:
        is_told = candidate.is_sure or (candidate.is_likely and found.is_unloadable)
        reason = NOT_CALLED + found.reason
        results = [place.result(check, "unknown", None, reason) for check in CHECKS * is_told]
        return Examined(candidate, results)
    if not _gives_a_loss(candidate, found.usages[0]):
        return Examined(candidate)
    told: set[tuple[str, str, int]] = set()

    def announce(finding: Result) -> None:
        """Once for each line, though it may fail in each way of calling."""
        if (place := (finding.check, finding.file, finding.line)) not in told:
            told.add(place)
            rounds.listener.result(finding, cached=False)

    examiners = [Examiner(home, place, dtypes, announce) for _ in found.usages]
    yield from together([each.examine(u) for each, u in zip(examiners, found.usages)])
    settled = [examiner.settled for examiner in examiners]
    return Examined(candidate, [_worst(check, settled) for check in CHECKS], settled)


def _gives_a_loss(candidate: Candidate, usage: Usage) -> bool:
    shapes = [part.shape for part in usage.results if part.shape is not None]
    if candidate.is_sure or any(set(shape) <= {"1"} for shape in shapes):
        return True
    return candidate.is_per_sample or (candidate.is_likely and usage.is_per_sample)


def _worst(check: str, settled: Sequence[Sequence[Settled]]) -> Result:
    """One result for all the usages and float types."""
    results = [each.result for group in settled for each in group if each.claim.check == check]
    worst = min(results, key=lambda result: WORST_FIRST.index(result.verdict))
    worst.properties = [p for p in worst.properties if all(p in r.properties for r in results)]
    if worst.verdict == "proved":
        worst.signature = "; ".join(dict.fromkeys(result.signature for result in results))
    return worst
