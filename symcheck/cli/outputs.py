"""The files that `prove` is asked to write."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from symcheck import runner
from symcheck.results import Result
from symcheck.runner import Outline, Run, Session, WrongCall
from symcheck.runner.common.files import check_writable, is_stream, write_whole
from symcheck.runner.projects.project import SETTINGS_FILES

UNFINISHED = "the run that was to write this report has not finished"
REPORT = re.compile(rb'<testsuites [^>]*name="symcheck"|<title>symcheck report</title>')
HEAD = 1000  # bytes, within which a report says that it is ours


@dataclass
class Outputs:
    junit: Path | None
    html: Path | None
    certificates: Path | None = None

    def check(self) -> None:
        """Refuses, before any work is done, what could not be written or would cost a file."""
        files = {
            f"--{key}": path for key, path in vars(self).items() if path and not is_stream(path)
        }
        for option, path in files.items():
            check_writable(path)
            if path.name in SETTINGS_FILES or path.resolve().suffix == ".py":
                raise WrongCall(f"{option} would overwrite {path}, which is no report.")
        for (one, path), (other, second) in itertools.combinations(files.items(), 2):
            exist = path.exists() and second.exists()
            if path.samefile(second) if exist else path.resolve() == second.resolve():
                raise WrongCall(f"{one} and {other} both name {path}.")

    def write(self, session: Session, run: Run, targets: Sequence[str]) -> None:
        self._report(
            run, run.outlines or runner.outlines(session, run.results) if self.html else []
        )
        if self.certificates is not None:
            from symcheck.runner.certificates import storage

            storage.write(session, run, self.certificates, targets)

    def withdraw(self, reason: str) -> None:
        """Puts an error in the place of older reports, which CI would take as this run's."""
        run = Run("prove", [Result("symcheck", "symcheck", "error", reason=reason)])
        with contextlib.suppress(OSError):
            stale = (
                path if path and _is_report(path) else None for path in (self.junit, self.html)
            )
            Outputs(*stale)._report(run, [Outline()])

    def _report(self, run: Run, outlines: Sequence[Outline]) -> None:
        if self.junit is not None:
            from symcheck.report.junit import as_junit

            write_whole(self.junit, as_junit(run))
        if self.html is not None:
            from symcheck.report.page import as_page

            write_whole(self.html, as_page(run, outlines))


def _is_report(path: Path) -> bool:
    if is_stream(path) or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(REPORT.search(file.read(HEAD)))
