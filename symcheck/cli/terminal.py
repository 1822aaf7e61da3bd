"""Printing: colour and progress on a terminal, plain text in a pipe."""

from __future__ import annotations

import json
import os
import sys

import click

from symcheck.report import github, text
from symcheck.report.escaping import harmless, on_github
from symcheck.results import Json, Result
from symcheck.runner import Command, Listener, Run, passes

BAR = 24
UNDER_NAME = 13  # the indent of what stands under a listed claim


def styled(content: str, colour: str) -> str:
    return click.style(harmless(content), fg=colour)


def echo(*lines: str, err: bool = False) -> None:
    click.echo("\n".join(lines), err=err, color=False if os.environ.get("NO_COLOR") else None)


def echo_json(document: Json) -> None:
    click.echo(json.dumps(document).replace("##[", "#\\u0023["))  # which GitHub Actions would obey


def echo_failure(lines: list[str], err: bool = False) -> None:
    echo(styled(lines[0], "red"), *map(harmless, lines[1:]), err=err)


class Printer(Listener):
    """Prints each result as it comes in; or with `as_json`, the whole run at its end."""

    def __init__(self, command: Command, as_json: bool) -> None:
        self.command: Command = command
        self.as_json = as_json
        self._shows_progress = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._files: list[str] = []  # those that have had a heading
        self._errors: set[str] = set()  # those that have been printed
        self._done = self.total = 0

    def begin(self, total: int) -> None:
        self.total = total

    def result(self, result: Result, cached: bool) -> None:
        self._done += 1
        self.clear_progress()
        if result.verdict == "error" and result.reason in self._errors:
            echo(harmless(text.same_error(result)), err=True)
        elif not passes(result, self.command):
            self._failure(result)
        elif self.as_json:
            pass
        elif self.command in ("prove", "verify"):
            self._listed(result)
        else:
            lines = text.indented(text.details(result))
            echo(styled(text.headline(result, self.command), "green"), *map(harmless, lines), "")

    def advance(self) -> None:
        self._done += 1

    def tick(self) -> None:
        if self._shows_progress and self._done < self.total:
            full = BAR * self._done // self.total
            bar = f"[{'#' * full:<{BAR}}] {self._done}/{self.total}"
            click.echo(f"\r{bar}", err=True, nl=False)

    def clear_progress(self) -> None:
        if self._shows_progress:
            click.echo(f"\r{' ' * 2 * BAR}\r", err=True, nl=False)

    def finish(self, run: Run) -> int:
        """Ends the output, and gives the exit status."""
        if self.as_json:
            from symcheck.report.data import as_json

            echo_json(as_json(run))
        else:
            for remark in run.remarks:
                echo_failure([*text.remark(remark), ""])
            echo(styled(text.summary(run), "green" if run.ok else "red"))
        return run.status

    def _failure(self, result: Result) -> None:
        unreadable = result.verdict == "error"
        if unreadable:
            self._errors.add(result.reason)
        if unreadable or not self.as_json:
            echo_failure([*text.failure(result, self.command), ""], err=unreadable)
        self.annotate(result)

    def annotate(self, result: Result) -> None:
        if on_github():
            echo(github.annotation(result, self.command), err=self.as_json)

    def _listed(self, result: Result) -> None:
        lines = []
        if result.file not in self._files:
            self._files.append(result.file)
            lines.append(harmless(result.file))
        is_late = result.file != self._files[-1]
        name = f"{result.file}::{result.name}" if is_late else result.name
        note = text.note(result)
        word = styled(f"{text.verdict(result, self.command):7}", "green")
        lines.append(f"  {word}  {harmless(name)}{note and styled(f'  ({note})', 'cyan')}")
        echo(*lines, *map(harmless, text.indented(text.in_brief(result, self.command), UNDER_NAME)))
