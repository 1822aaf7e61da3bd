"""Spec files and claims as pytest's collectors and items."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from symcheck.report import text
from symcheck.report.escaping import harmless
from symcheck.runner import Entry, Question, Session, WrongCall, passes
from symcheck.runner.discovery import Content, content_of, python_files
from symcheck.runner.project import find_project

SESSION = pytest.StashKey[Session]()


def is_spec(path: Path, config: pytest.Config) -> bool:
    """Whether `path` is among its project's specs, or states claims and was asked for: itself, or
    the folder that it is directly in. A spec kept as test data deeper down is left alone."""
    content = content_of(path)
    if content is Content.OTHER_CODE:
        return False
    in_project = bool(_specs_around(path))
    if any(map(path.match, config.getini("python_files"))):
        return in_project and content is Content.CLAIMS
    start = config.invocation_params.dir
    named = {(start / argument.partition("::")[0]).resolve() for argument in config.args}
    asked_for = not named.isdisjoint({path.resolve(), path.resolve().parent})
    return in_project or (asked_for and content is not Content.DEFINITIONS)


def is_among_specs(path: Path) -> bool:
    """Whether it lies in a project's specs and they state claims: `specs/` is a common name."""
    folders = (place for place in _specs_around(path) if place.is_dir())
    files = (file for folder in folders for file in python_files(folder))
    return path in _specs_around(path) or Content.CLAIMS in map(content_of, files)


def _specs_around(path: Path) -> list[Path]:
    """Those of its project's specs that are or hold `path`."""
    with _as_usage_error():
        project = find_project(path.parent)
    return [place for place in project.specs if project.root and path.is_relative_to(place)]


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except WrongCall as error:
        raise pytest.UsageError(f"symcheck: {error}") from None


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
        with _as_usage_error():
            config.stash[SESSION] = Session(config.invocation_params.dir, jobs=1)
        config.add_cleanup(config.stash[SESSION].close)
    return config.stash[SESSION]
