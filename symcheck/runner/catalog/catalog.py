"""The claims of each spec file: from the cache while it is unchanged, else from the reader."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.deep import deeply
from ..common.entry import Entry
from ..common.errors import WrongCall
from ..projects.discovery import Content, content_of, python_files
from ..projects.project import Project, find_project
from . import cache
from .cache import Record

if TYPE_CHECKING:
    from symcheck.language.core import Claim

    from .reading import Reader


class Catalog:
    """Imports the reader only when some file has to be read. `before_reading` hears its size."""

    def __init__(self, use_cache: bool) -> None:
        self.use_cache = use_cache
        self.before_reading: Callable[[int], None] = lambda size: None
        self.records: dict[Path, Record] = {}
        self._current: set[Path] = set()  # the records compared with the disk since `refresh`
        self._unsaved: set[Path] = set()
        self._projects: dict[Path, Project] = {}
        self._reader: Reader | None = None

    def refresh(self) -> None:
        """Looks at the files again from now on, as they may have been edited."""
        self._current.clear()
        self._projects.clear()
        self._reader = None

    def entries(self, path: Path) -> list[Entry]:
        """The claims and errors of a spec, or of every spec under a folder."""
        if not path.is_dir():
            if not self._is_known(path):
                self._read(path)
            return self.records[path].entries
        entries = []
        for file in python_files(path):
            if self._is_known(file) and self.records[file].entries:
                entries += self.records[file].entries
            elif file not in self._current and content_of(file) is not Content.OTHER_CODE:
                entries += self._read(file).entries
        return entries

    def record(self, entry: Entry) -> Record:
        return self.records[Path(entry.file)]

    def changed(self, entry: Entry) -> None:
        self._unsaved.add(Path(entry.file))

    def claim(self, entry: Entry) -> Claim:
        claim = self.reader.claim(entry)
        if claim is None:
            raise WrongCall(f"{entry.file} was edited while it was being checked.")
        return claim

    def places_of(self, entry: Entry) -> str:
        """A digest of where the claim and all that is under it stand in their files."""
        from .reading import places

        return places(self.claim(entry))

    @property
    def reader(self) -> Reader:
        if self._reader is None:
            from .reading import Reader

            self._reader = Reader(self._root_of)
        return self._reader

    def save(self) -> None:
        while self.use_cache and self._unsaved:
            path = self._unsaved.pop()
            cache.store(path, self.records[path])

    def project_of(self, spec: Path) -> Project:
        if spec.parent not in self._projects:
            self._projects[spec.parent] = find_project(spec.parent)
        return self._projects[spec.parent]

    def _root_of(self, spec: Path) -> str | None:
        root = self.project_of(spec).root
        return None if root is None else str(root)

    def _is_known(self, path: Path) -> bool:
        if path not in self.records and self.use_cache and (record := cache.load(path)):
            self.records[path] = record
        is_due = path in self.records and path not in self._current
        if is_due and self.records[path].is_current(self._root_of(path)):
            self._current.add(path)
        return path in self._current

    def _read(self, path: Path) -> Record:
        self.before_reading(os.path.getsize(path) if os.path.isfile(path) else 0)
        reader = self.reader
        record = deeply(lambda: reader.record(path))
        if path in self.records:
            record.inherit(self.records[path], self.places_of)
        self.records[path] = record
        self._current.add(path)
        self._unsaved.add(path)
        return record
