"""What each command does: it calls the runner, and hands the results to reports."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from symcheck import runner
from symcheck.report import text
from symcheck.report.escaping import harmless
from symcheck.runner import Entry, NoValue, Session, WrongCall, write_whole

from .leaving import refuse
from .outputs import UNFINISHED, Outputs
from .terminal import Printer, echo, echo_failure, echo_json, styled


def perform(
    action: Callable[..., int],
    timeout: Any = None,
    jobs: Any = None,
    no_cache: bool = False,
    **options: Any,
) -> int:
    """Calls `action` with a session, and gives the exit status."""
    fork = sys.platform == "linux" and os.environ.get("SYMCHECK_START_METHOD") != "spawn"
    try:
        with Session(timeout=timeout, jobs=jobs, cache=not no_cache, fork=fork) as session:
            return action(session, **options)
    except BrokenPipeError:
        raise  # click ends quietly
    except (WrongCall, OSError, UnicodeEncodeError) as error:
        return refuse(str(error), options)
    except MemoryError:
        return refuse("out of memory while reading the specs.", options)


def prove(
    session: Session, targets: Sequence[str], as_json: bool, watch: bool, **files: Path | None
) -> int:
    outputs = Outputs(**files)
    outputs.check()

    def once(printer: Printer) -> int:
        outputs.withdraw(UNFINISHED)
        explain = bool(outputs.html or outputs.certificates)
        run = runner.prove(session, targets, printer, explain=explain)
        outputs.write(session, run, targets)
        return printer.finish(run)

    if watch:
        from .watching import keep_checking

        keep_checking(session, targets, {"as_json": as_json, **files}, once)
    return once(Printer("prove", as_json))


def counterexample(
    session: Session,
    target: str | None,
    drop: Sequence[str],
    where: Sequence[str],
    test_file: Path | None,
    force: bool,
    as_json: bool,
) -> int:
    if test_file is not None and os.path.lexists(test_file) and not force:
        raise WrongCall(f"{test_file} exists. Add --force to overwrite it.")
    condition = " and ".join(f"({part})" if where[1:] else part for part in where)
    printer = Printer("counterexample", as_json)
    run = runner.counterexample(session, target, drop, condition if where else None, printer)
    if test_file is not None and any(result.counterexample for result in run.results):
        from symcheck.report.regression import as_pytest

        folder = test_file.resolve().parent
        source = as_pytest(
            run.results, lambda spec: runner.relative(session.absolute(spec), folder)
        )
        write_whole(test_file, source)
        echo(harmless(f"Wrote {test_file}"), err=as_json)
    return printer.finish(run)


def audit(session: Session, targets: Sequence[str], as_json: bool) -> int:
    printer = Printer("audit", as_json)
    return printer.finish(runner.audit(session, targets, printer))


def verify(session: Session, folder: str, solver: str, update: bool, as_json: bool) -> int:
    from symcheck.runner.certificates import verification

    printer = Printer("verify", as_json)
    return printer.finish(verification.verify(session, Path(folder), solver, printer, update))


def evaluate(session: Session, expression: str, file: str | None) -> int:
    try:
        echo(harmless(runner.evaluate(session, expression, file)))
    except NoValue as error:
        echo_failure(f"symcheck: no value: {session.short(str(error))}".splitlines(), err=True)
        return 1
    return 0


def show(session: Session, target: str) -> int:
    run = runner.prove(session, [target], explain=True)
    for result, outline in zip(run.results, runner.outlines(session, run.results)):
        if result.verdict == "error":
            echo_failure(text.failure(result, "prove"), err=True)
        else:
            echo(*map(harmless, text.in_full(result, outline)))
    return run.status


def list_claims(session: Session, targets: Sequence[str], as_json: bool) -> int:
    entries = runner.claims(session, targets)
    for error in dict.fromkeys(entry.error for entry in entries if entry.error):
        echo_failure(session.short(error).splitlines(), err=True)
    if as_json:
        from symcheck.report.data import listed

        echo_json({"results": [listed(entry, session.short) for entry in entries]})
    else:
        readable = (entry for entry in entries if not entry.error)
        for file, group in itertools.groupby(readable, lambda entry: entry.file):
            echo(harmless(session.short(file)), *map(_listing, group))
    return 2 if any(entry.error for entry in entries) else 0


def _listing(entry: Entry) -> str:
    summary = entry.doc.strip().partition("\n")[0]
    line = f"  {styled(entry.declared, 'cyan')}  {harmless(entry.name)}"
    return f"{line}  {harmless(f'# {summary}')}" if summary else line


def init(session: Session, source: str | None) -> int:
    from .scaffold import scaffold

    echo(*map(harmless, scaffold(session, source)))
    return 0
