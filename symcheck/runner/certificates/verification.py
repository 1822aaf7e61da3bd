"""`verify`: rechecking a folder of certificates, and proving again what symcheck has outgrown.

Only the kernel's recheck makes a theorem `proved` here, also after it was proved again.
"""

from __future__ import annotations

import importlib.util
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from symcheck.results import Json, Result

from ..common.entry import Entry, Question
from ..common.errors import WrongCall
from ..common.run import Listener, Run
from ..order import InOrder
from ..session import SILENT, Session, as_result
from ..workers import tasks
from . import storage
from .migration import Standing, standing
from .storage import Stored, Unusable

CHANGED = "{} or a definition under it has changed since it was proved"
PROVE_AGAIN = "symcheck prove all --certificates DIR, which stores what is proved now"
MIGRATED = "symcheck has changed, so it was proved again"
UNTOLD = f"{MIGRATED}; its old certificate cannot show that it is unedited"


@dataclass
class Case:
    """A certificate, with the theorem that now has its name."""

    stored: Stored
    entry: Entry
    standing: Standing
    proof: Json


def verify(
    session: Session, folder: Path, solver: str, listener: Listener = SILENT, update: bool = False
) -> Run:
    """With `update`, the certificates that verify are written again as this version writes them."""
    began = time.monotonic()
    folder = (session.folder / folder).resolve()
    if solver == "cvc5" and importlib.util.find_spec("cvc5") is None:
        raise WrongCall("cvc5 is not installed. It is symcheck's `cvc5` extra: pip install cvc5")
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise WrongCall(f"no theorem selected: {folder} holds no certificate.")
    session.pool(tasks.import_kernel).grow(1)
    maker = storage.Maker(session)
    failures, cases = _gathered(maker, paths)
    answers = InOrder(listener, len(failures) + len(cases))
    for index, result in enumerate(failures):
        answers.add(index, session.shown(result))
    for index, result in _results(session, cases, solver, answers):
        case = cases[index]
        if update and result.verdict == "proved":
            maker.renew(case.stored, case.entry, case.proof, result.depends)
        answers.add(len(failures) + index, session.shown(result))
    return Run("verify", answers.results, seconds=time.monotonic() - began)


def _gathered(maker: storage.Maker, paths: list[Path]) -> tuple[list[Result], list[Case]]:
    """What fails without the kernel, and what is left for it."""
    failures, cases, read = [], [], []
    reported: set[Path] = set()  # the certificates that are missing or cannot be read
    for path in paths:
        try:
            stored = storage.read(maker.session, path)
        except Unusable as reason:
            reported.add(path)
            failures.append(_rejected(path, str(reason)))
            continue
        read.append(stored)
        if not os.path.exists(stored.next) and stored.next not in reported:
            reported.add(stored.next)
            failures.append(_rejected(stored.next, "the certificate is missing"))
        found = _case(maker, stored)
        cases += [found] if isinstance(found, Case) else []
        failures += [found] if isinstance(found, Result) else []
    errors = {result.reason for result in failures}
    for entry in _uncertified(maker.session, read):
        if entry.error and entry.error not in errors:
            failures.append(entry.result("error", reason=entry.error))
        elif not entry.error and storage.file_name(entry) not in {p.name for p in reported}:
            failures.append(
                entry.result("unknown", reason="it has no certificate", advice=PROVE_AGAIN)
            )
    return failures, cases


def _case(maker: storage.Maker, stored: Stored) -> Case | Result | None:
    """None for a file that only records its targets."""
    name, file, proof = (stored.content[key] for key in ("name", "file", "certificate"))
    if stored.is_blank:
        return None
    if not os.path.isfile(stored.spec):
        return _rejected(stored.path, f"its spec {file} was not found; run verify in that project")
    entries = maker.entries(stored.spec)
    entry = entries.get(name) or entries.get(stored.spec.name)  # the latter if it is unreadable
    if entry is None or entry.declared != "theorem":
        return _rejected(stored.path, f"{file} no longer has a theorem {name}")
    if entry.error:
        return entry.result("error", reason=entry.error)
    found = standing(maker, stored, entry)
    if found is Standing.EDITED:
        return _changed(entry)
    return Case(stored, entry, found, proof)


def _uncertified(session: Session, read: list[Stored]) -> list[Entry]:
    """The theorems and errors among the targets of the certificates, that none of them is for."""
    done = {(stored.spec, stored.content["name"]) for stored in read if not stored.is_blank}
    missing = {}
    for target in dict.fromkeys(target for stored in read for target in stored.targets):
        for entry in target.entries(session):
            key = Path(entry.file).resolve(), entry.name
            if entry.declared == "theorem" and key not in done:
                missing[key, entry.error] = entry
    return list(missing.values())


def _results(
    session: Session, cases: list[Case], solver: str, answers: InOrder
) -> Iterator[tuple[int, Result]]:
    """Each case's position and result. One that is migrated gets its new proof."""

    def rechecked(positions: list[int]) -> Iterator[tuple[int, Result]]:
        work = [
            tasks.about(session.subject(cases[k].entry), tasks.recheck, cases[k].proof, solver)
            for k in positions
        ]
        for k, answer in session.pool(tasks.import_kernel).run(work, answers.tick):
            yield positions[k], as_result(answer, cases[positions[k]].entry)

    outgrown = []
    for index, result in rechecked(list(range(len(cases)))):
        if result.verdict == "unknown" and cases[index].standing is not Standing.CURRENT:
            outgrown.append(index)
        else:
            yield index, result
    proved, _ = session.ask([Question(cases[index].entry, explain=True) for index in outgrown])
    notes = {}
    for index, result in zip(outgrown, proved):
        case = cases[index]
        if result.verdict != "proved":
            reason = f"its certificate does not replay, and proving it again gave {result.verdict}"
            reason = "; ".join(filter(None, [reason, result.reason]))
            yield index, replace(result, verdict="unknown", reason=reason)
            continue
        means_the_same = result.certificate["statement"] == case.proof.get("statement")
        if case.standing is Standing.SAME_SHAPE and not means_the_same:
            yield index, _changed(case.entry)
            continue
        is_untold = case.standing is Standing.UNTOLD and not means_the_same
        case.proof, notes[index] = result.certificate, UNTOLD if is_untold else MIGRATED
    for index, result in rechecked(list(notes)):
        yield index, replace(result, migrated=notes[index])


def _changed(entry: Entry) -> Result:
    return entry.result("unknown", reason=CHANGED.format(entry.name), advice=PROVE_AGAIN)


def _rejected(path: Path, reason: str) -> Result:
    """Names the theorem as the file's name does."""
    names = [part for part in path.stem.split(".") if part.isidentifier()] or [path.name]
    return Result(names[-1], str(path), "unknown", 1, 1, reason=reason)
