"""What `scan` and `diff` do, and how they print."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from symcheck.report import findings
from symcheck.report.escaping import harmless
from symcheck.results import Result
from symcheck.runner import Command, Run, Session, passes

from .outputs import UNFINISHED, Outputs
from .terminal import Printer, echo, styled

COLOURS = {"proved": "green", "same": "green", "faulty": "red", "differs": "red"}


class FindingsPrinter(Printer):
    """Prints each finding as it comes in, and all the functions at the end."""

    def result(self, result: Result, cached: bool) -> None:
        self.clear_progress()
        self._failure(result)

    def finish(self, run: Run) -> int:
        self.clear_progress()
        if self.as_json:
            for note in run.notes:
                echo(harmless(note), err=True)
        for result in run.results:
            if result.verdict != "refuted" and not passes(result, self.command):
                self.annotate(result)
        for word, line in () if self.as_json else findings.listing(run):
            front = f"  {styled(f'{word:7}', COLOURS.get(word, 'yellow'))}  " if word else ""
            echo(front + harmless(line))
        return super().finish(run)


def scan(
    session: Session,
    targets: Sequence[str],
    command: Sequence[str],
    dtypes: Sequence[str],
    write: Path | None,
    as_json: bool,
    **files: Path | None,
) -> int:
    from symcheck.scan.scanning import scan

    def run(printer: Printer) -> Run:
        places = targets or ["."]
        return scan(session, places, printer, dtypes=dtypes, write=write, command=command)

    return _report("scan", session, run, as_json, Outputs(**files))


def diff(
    session: Session, targets: Sequence[str], since: str | None, as_json: bool, **files: Path | None
) -> int:
    from symcheck.scan.diffing import diff

    run = partial(diff, session, targets, since)
    return _report("diff", session, run, as_json, Outputs(**files))


def _report(
    command: Command,
    session: Session,
    work: Callable[[Printer], Run],
    as_json: bool,
    outputs: Outputs,
) -> int:
    outputs.check()
    outputs.withdraw(UNFINISHED)
    printer = FindingsPrinter(command, as_json)
    run = work(printer)
    outputs.write(session, run, ())
    return printer.finish(run)
