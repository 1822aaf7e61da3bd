"""Spec files and claims as pytest's collectors and items."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import pytest

from symcheck.report import text
from symcheck.report.escaping import harmless
from symcheck.runner import Entry, WrongCall, passes
from symcheck.runner.projects.discovery import Content, content_of, spec_files
from symcheck.runner.projects.project import find_project

from .checker import checker

SPECS = pytest.StashKey["Specs"]()


class Specs:
    """What `prove all` would select. Each folder is searched once."""

    def __init__(self, start: Path) -> None:
        self._start = start
        self._places = functools.cache(_places)
        self._files = functools.cache(lambda place: dict.fromkeys(_files(place)))

    def places(self, folder: Path) -> list[Path]:
        """The specs of its own project, and of the one in which pytest was started."""
        return list(dict.fromkeys(self._places(folder) + self._places(self._start)))

    def holds(self, file: Path) -> bool:
        around = (place for place in self.places(file.parent) if file.is_relative_to(place))
        return any(file in self._files(place) for place in around)

    def under(self, folder: Path) -> list[Path]:
        files = (file for place in self.places(folder.parent) for file in self._files(place))
        return [file for file in dict.fromkeys(files) if file.is_relative_to(folder)]


def _places(folder: Path) -> tuple[Path, ...]:
    project = find_project(folder)
    return project.specs if project.root else ()


def _files(place: Path) -> Iterator[Path]:
    return spec_files(place) if place.is_dir() else iter([place] if place.exists() else [])


def _specs(config: pytest.Config) -> Specs:
    if SPECS not in config.stash:
        config.stash[SPECS] = Specs(config.invocation_params.dir)
    return config.stash[SPECS]


def is_spec(path: Path, config: pytest.Config, is_named: bool) -> bool:
    """Whether `path` is among its project's specs, or states claims and was named: itself, or the
    folder that it is directly in. A spec kept as test data deeper down is left alone."""
    try:
        if _specs(config).holds(path):
            return True
    except WrongCall as error:  # which is no reason to stop the project's other tests
        if content_of(path) is Content.CLAIMS:
            raise pytest.UsageError(f"symcheck: {error}") from None
    is_test = any(map(path.match, config.getini("python_files")))
    return is_named and not is_test and content_of(path) in (Content.CLAIMS, Content.UNCLEAR)


def spec_file(path: Path, parent: pytest.Collector) -> SpecFile:
    """It hangs above any package, since pytest runs the `__init__.py` of each one over a test."""
    chain = parent.listchain()
    above = [node.parent for node in chain if isinstance(node, pytest.Package)]
    return SpecFile.from_parent([*above, parent][0], path=path)


def passed_over(folder: pytest.Collector, collected: set[Path]) -> list[SpecFile]:
    """The specs in folders such as `specs/dist`, which pytest takes for the output of a build.

    What `--ignore` names stays out, and so does a whole folder of specs in `norecursedirs`."""
    config, found = folder.config, []
    for inner in sorted(path for path in folder.path.iterdir() if path not in collected):
        if inner.is_dir() and any(map(inner.match, config.getini("norecursedirs"))):
            with contextlib.suppress(WrongCall):
                if inner not in _specs(config).places(folder.path):
                    found += _specs(config).under(inner)
    return [spec_file(file, folder) for file in found if not _is_ignored(file, config)]


def _is_ignored(file: Path, config: pytest.Config) -> bool:
    start = config.invocation_params.dir
    named, patterns = (
        [os.path.normpath(start / value) for value in config.getoption(option) or ()]
        for option in ("ignore", "ignore_glob")
    )
    paths = [str(path) for path in (file, *file.parents)]
    return any(path in named or any(fnmatch(path, each) for each in patterns) for path in paths)


class SpecFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        for entry in checker(self.config).session.catalog.entries(self.path):
            yield ClaimItem.from_parent(self, name=entry.name, entry=entry)


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, **node: Any) -> None:
        super().__init__(**node)
        self.entry = entry

    def runtest(self) -> None:
        result = checker(self.config).result(self.entry, self._following())
        if not passes(result, "prove"):
            pytest.fail(harmless("\n".join(text.failure(result, "prove"))), pytrace=False)

    def _following(self) -> Iterator[Entry]:
        """The claims that are due before any other test, which might change a file."""
        for item in islice(dropwhile(lambda item: item is not self, self.session.items), 1, None):
            if not isinstance(item, ClaimItem):
                return
            if not any(map(item.get_closest_marker, ("skip", "skipif", "xfail"))):
                yield item.entry

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.entry.line - 1, self.name
