"""`prove --watch`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from symcheck.results import Result
from symcheck.runner import Session, WrongCall, passes
from symcheck.runner.watch import Watcher

from .leaving import refuse
from .terminal import Printer, echo


class ChangePrinter(Printer):
    """Prints what fails and what was checked anew, and gives up on a run when a file is saved."""

    def __init__(self, watcher: Watcher, as_json: bool) -> None:
        super().__init__("prove", as_json)
        self.watcher = watcher

    def result(self, result: Result, cached: bool) -> None:
        if cached and passes(result, self.command):
            self.total -= 1
        else:
            super().result(result, cached)

    def tick(self) -> None:
        self.watcher.interrupt_if_edited()
        super().tick()


def keep_checking(
    session: Session,
    targets: Sequence[str],
    options: Mapping[str, Any],
    check: Callable[[Printer], int],
) -> NoReturn:
    watcher = Watcher(session, targets)

    def once() -> None:
        try:
            session.refresh()
            check(ChangePrinter(watcher, options["as_json"]))
        except WrongCall as error:
            refuse(str(error), options)
        echo("Watching for changes; Ctrl-C stops.\n", err=True)

    watcher.repeat(once)
