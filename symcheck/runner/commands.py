"""The commands, as functions from a session to plain results."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from symcheck.results import Example, Result

from .common.entry import Entry, Question
from .common.errors import NoValue, WrongCall, did_you_mean
from .common.run import Command, Listener, Outline, Run
from .projects.discovery import python_files
from .selection import everything, is_name, select
from .session import SILENT, Session, as_result


def claims(session: Session, targets: Sequence[str]) -> list[Entry]:
    """The claims that `targets` name; with no targets, all that are at hand."""
    entries = select(targets, session) if targets else everything(session)
    if not entries:
        where = ", ".join(session.short(str(path)) for path in session.project.specs)
        where = where if set(targets) <= {"all"} else ", ".join(targets)
        raise WrongCall(f"no theorem selected: there is no @theorem or @refuted in {where}.")
    return entries


def prove(
    session: Session, targets: Sequence[str], listener: Listener = SILENT, *, explain: bool = False
) -> Run:
    began = time.monotonic()
    entries = _to_check(session, targets)
    questions = [Question(entry, needs=True, explain=explain) for entry in entries]
    return _run("prove", session, questions, listener, began)


def counterexample(
    session: Session,
    target: str | None = None,
    drop: Sequence[str] = (),
    where: str | None = None,
    listener: Listener = SILENT,
) -> Run:
    """Drops `drop` together. Without it, drops each hypothesis that `needs` names, in turn; but a
    claim asked for by name is taken as it stands if it has no `needs`, or is false already."""
    began = time.monotonic()
    entries = _to_check(session, ["all" if target is None else target])
    by_name = target is not None and is_name(target, session)
    if by_name or drop:
        questions = _about_one(session, _the_only(session, entries, target), drop, where)
    else:
        questions = _each_drop(entries, [entry.needs for entry in entries], where)
        if not questions:
            raise WrongCall("no theorem selected: none of these has `needs`. Name one claim.")
        for question in questions:
            _check_where(session, question)
    return _run("counterexample", session, questions, listener, began)


def audit(session: Session, targets: Sequence[str], listener: Listener = SILENT) -> Run:
    """Drops each hypothesis of each theorem in turn."""
    began = time.monotonic()
    entries = [entry for entry in _to_check(session, targets) if entry.declared == "theorem"]
    if not entries:
        raise WrongCall("no theorem selected: a @refuted claim has no hypothesis to need.")
    questions = _each_drop(entries, [list(entry.hypotheses) for entry in entries], None)
    run = _run("audit", session, questions, listener, began)
    run.remarks = _audit_remarks(session, questions, run.results)
    run.seconds = time.monotonic() - began
    return run


def evaluate(session: Session, text: str, file: str | None = None) -> str:
    """The exact value of an expression over the definitions in `file`, or in the project."""
    from .workers import tasks

    pool = session.pool(tasks.import_nothing)
    pool.grow(1)
    places = session.project.specs if file is None else [session.folder / file]
    files: list[Path] = []
    for place in places:
        if not place.exists():
            raise WrongCall(f"no such file or folder: {session.short(str(place))!r}.")
        files += python_files(place) if place.is_dir() else [place]
    root = session.project.root
    expression, kind = session.catalog.reader.expression(text, files, root)
    subject = tasks.Subject.of(expression, session.project, session.timeout)
    [(_, answer)] = pool.run([tasks.about(subject, tasks.evaluate, kind)])
    if not isinstance(answer, str):
        raise answer if isinstance(answer, NoValue) else NoValue(answer.reason)
    return answer


def replay(session: Session, target: str, drop: Sequence[str], example: Example) -> Result:
    """Runs one claim on one input: `proved` here only means that it does not fail there."""
    from .workers import tasks

    entry = _the_only(session, claims(session, [target]), target)
    if entry.error:
        return session.shown(entry.result("error", reason=entry.error))
    dropped = tuple(name for name in drop if name in entry.hypotheses)
    task = tasks.about(session.subject(entry), tasks.replay, dropped, example)
    [(_, answer)] = session.pool(tasks.import_nothing).run([task])
    return session.shown(as_result(answer, entry, dropped))


def outlines(session: Session, results: Sequence[Result]) -> list[Outline]:
    """One for each result; an empty one if its claim is unreadable or has been edited since."""
    from .catalog.reading import outline

    readable = {result.file for result in results if result.verdict != "error"}
    entries = {
        (file, entry.source): entry
        for file in readable
        for entry in session.catalog.entries(session.absolute(file))
        if not entry.error
    }
    found = (entries.get((result.file, result.source)) for result in results)
    read = (session.catalog.reader.claim(entry) if entry else None for entry in found)
    return [Outline() if claim is None else outline(claim) for claim in read]


def _to_check(session: Session, targets: Sequence[str]) -> list[Entry]:
    with session.expecting_search():
        return claims(session, targets)


def _run(
    command: Command, session: Session, questions: list[Question], listener: Listener, began: float
) -> Run:
    results, cached = session.ask(questions, listener)
    return Run(command, results, cached=cached, seconds=time.monotonic() - began)


def _each_drop(entries: list[Entry], names: list[list[str]], where: str | None) -> list[Question]:
    questions = []
    for entry, dropped in zip(entries, names):
        if entry.error:
            questions.append(Question(entry))
        questions += [Question(entry, (name,), where) for name in dropped]
    return questions


def _the_only(session: Session, entries: list[Entry], target: str | None) -> Entry:
    if target is None:
        raise WrongCall("--drop needs the name of a claim.")
    if len(entries) > 1 and not any(entry.error for entry in entries):
        choices = "".join(
            f"\n  {session.short(entry.file)}::{entry.name}" for entry in entries[:10]
        )
        raise WrongCall(f"{target} names {len(entries)} claims. Choose one:{choices}")
    return max(entries, key=lambda entry: bool(entry.error))


def _about_one(
    session: Session, entry: Entry, drop: Sequence[str], where: str | None
) -> list[Question]:
    if entry.error:
        return [Question(entry)]
    for name in drop:
        if name not in entry.hypotheses:
            known = ", ".join(entry.hypotheses) or "none"
            raise WrongCall(
                f"{entry.name} has no hypothesis {name!r}; it has {known}."
                + did_you_mean(name, entry.hypotheses)
            )
    question = Question(entry, tuple(dict.fromkeys(drop)), where)
    _check_where(session, question)
    if drop or not entry.needs or session.ask([question])[0][0].verdict == "refuted":
        return [question]
    return _each_drop([entry], [entry.needs], where)


def _check_where(session: Session, question: Question) -> None:
    if question.where is not None:
        from .catalog.reading import with_condition

        with_condition(session.catalog.claim(question.entry), question.where)


def _audit_remarks(
    session: Session, questions: list[Question], results: list[Result]
) -> list[Result]:
    """What single drops hide: a theorem that is false or vacuous with all its hypotheses, and
    hypotheses that are each redundant, but not together."""
    entries = {id(question.entry): question.entry for question in questions if question.dropped}
    redundant: dict[int, list[str]] = defaultdict(list)
    for question, result in zip(questions, results):
        if result.verdict == "proved":
            redundant[id(question.entry)] += question.dropped
    whole, _ = session.ask([Question(entry) for entry in entries.values()])
    together, _ = session.ask(
        [Question(entries[key], tuple(names)) for key, names in redundant.items() if len(names) > 1]
    )
    return [result for result in whole if result.verdict in ("refuted", "vacuous")] + [
        result for result in together if result.verdict != "proved"
    ]
