"""Spec files and claims as pytest's collectors and items."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from symcheck.report import text
from symcheck.report.escaping import harmless
from symcheck.runner import Entry, Question, Session, WrongCall, passes
from symcheck.runner.discovery import Content, content_of
from symcheck.runner.project import find_project

SESSION = pytest.StashKey[Session]()


def is_spec(path: Path, config: pytest.Config) -> bool:
    """Whether `path` is among its project's specs, or states claims and was asked for: itself, or
    the folder that it is directly in. A spec kept as test data deeper down is left alone."""
    content = content_of(path)
    if content is Content.OTHER_CODE:
        return False
    try:
        project = find_project(path.parent)
    except WrongCall as error:
        raise pytest.UsageError(f"symcheck: {error}") from None
    in_project = project.root is not None and any(map(path.is_relative_to, project.specs))
    if any(map(path.match, config.getini("python_files"))):
        return in_project and content is Content.CLAIMS
    start = config.invocation_params.dir
    named = {(start / argument.partition("::")[0]).resolve() for argument in config.args}
    asked_for = not named.isdisjoint({path.resolve(), path.resolve().parent})
    return in_project or (asked_for and content is not Content.DEFINITIONS)


class SpecFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        for entry in _session(self.config).catalog.entries(self.path):
            yield ClaimItem.from_parent(self, name=entry.name, entry=entry)


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, **node: Any) -> None:
        super().__init__(**node)
        self.entry = entry

    def runtest(self) -> None:
        [result], _ = _session(self.config).ask([Question(self.entry, needs=True)])
        if not passes(result, "prove"):
            pytest.fail(harmless("\n".join(text.failure(result, "prove"))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.entry.line - 1, self.name


def _session(config: pytest.Config) -> Session:
    """One for the whole pytest process, so that its worker starts once."""
    if SESSION not in config.stash:
        try:
            config.stash[SESSION] = Session(config.invocation_params.dir, jobs=1)
        except WrongCall as error:
            raise pytest.UsageError(f"symcheck: {error}") from None
        config.add_cleanup(config.stash[SESSION].close)
    return config.stash[SESSION]
