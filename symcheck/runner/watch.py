"""Running again whenever a file that the verdicts depend on is saved."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from .common.errors import WrongCall
from .projects.discovery import python_files
from .projects.project import SETTINGS_FILES
from .session import Session

INTERVAL = 0.02  # seconds between looks
Stamp = tuple[int, int, int] | None


class Edited(Exception):
    """Abandons a run whose files have changed under it."""


class Watcher:
    def __init__(self, session: Session, targets: Sequence[str]) -> None:
        self.session = session
        self.targets = [session.folder / target.partition("::")[0] for target in targets]
        self._specs: list[str] = []
        self._stamps: dict[str, Stamp] = {}
        self._began = 0
        self._next_look = 0.0

    def repeat(self, run: Callable[[], object]) -> NoReturn:
        """Calls `run` now and after each edit. It should call `interrupt_if_edited` as it goes."""
        while True:
            self._began = time.time_ns()
            self._specs = self._spec_files()
            self._stamps = {path: _stamp(path) for path in self._specs + self._other_files()}
            try:
                run()
                self.session.catalog.save()
                while True:
                    time.sleep(INTERVAL)
                    self.interrupt_if_edited()
            except Edited:
                time.sleep(INTERVAL)  # some editors empty a file before they write it

    def interrupt_if_edited(self) -> None:
        began = time.monotonic()
        if began < self._next_look:
            return
        if self._spec_files() != self._specs:
            raise Edited
        for path in self._specs + self._other_files():
            stamp = _stamp(path)
            if path not in self._stamps and stamp and self._began < stamp[0] <= time.time_ns():
                raise Edited  # this run was the first to read it, perhaps too early
            if self._stamps.setdefault(path, stamp) != stamp:
                raise Edited
        self._next_look = began + 10 * (time.monotonic() - began)  # use a tenth of a core at most

    def _spec_files(self) -> list[str]:
        files: list[str] = []
        for place in (*self.targets, *self.session.project.specs):
            with contextlib.suppress(WrongCall):  # the run itself reports a folder it cannot list
                files += map(str, python_files(place) if os.path.isdir(place) else [place])
        return files

    def _other_files(self) -> list[str]:
        """The settings, imported files and traced code."""
        root = self.session.project.root or self.session.folder
        files = {str(root / name) for name in SETTINGS_FILES}
        for record in self.session.catalog.records.values():
            files.update(record.sources)
        return list(files | self.session.code_files)


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
