"""Verdicts kept between runs: one record for each spec file.

The records lie in the user's own cache folder, never in a checkout, so nothing that arrives with a
project can supply a verdict. Each carries a checksum over its content, its file's path, and the
versions of symcheck and its solvers; one that does not match is ignored.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from symcheck.results import Counterexample, Example, Json, Result

from ..common.entry import Entry, Question
from ..common.files import digest, unchanged, write_whole

PACKAGE = Path(__file__).parents[2]
LIBRARIES = ("z3", "sympy", "mpmath", "torch")

PlacesOf = Callable[[Entry], str]


@dataclass
class Kept:
    result: Result
    fingerprint: str
    places: str | None  # their digest, if the result points into the definitions under its claim


@dataclass
class Record:
    """What is known of one spec file, for as long as `sources` have these digests."""

    root: str | None  # of its project, where imports and traced code are looked for
    sources: dict[str, str | None]
    entries: list[Entry]
    kept: dict[str, Kept] = field(default_factory=dict)

    def is_current(self, root: str | None) -> bool:
        is_readable = not any(entry.error for entry in self.entries)
        return is_readable and root == self.root and unchanged(self.sources)

    def recall(self, question: Question) -> Result | None:
        """For traced code, it holds only if the code is recorded as its `graph` again."""
        kept = self.kept.get(_key(question))
        if kept is None or question.where is not None:
            return None
        if question.timeout and not _is_settled(kept.result):  # it is asked again, for longer
            return None
        return _moved(kept.result, question.entry.line - kept.result.line)

    def keep(self, question: Question, result: Result, places_of: PlacesOf) -> None:
        # A `where` may name definitions that the fingerprint does not cover.
        if question.where is None and (result.graph or not question.entry.is_traced):
            places = None if _is_movable(result) else places_of(question.entry)
            self.kept[_key(question)] = Kept(result, question.entry.fingerprint, places)

    def inherit(self, older: Record, places_of: PlacesOf | None = None) -> None:
        """Takes over the results that an edit has left true, places included."""
        if older.root != self.root:
            return
        entries = {entry.fingerprint: entry for entry in self.entries}
        same_text = older.sources == self.sources
        for key, kept in older.kept.items():
            entry = entries.get(kept.fingerprint)
            if entry and (
                same_text or not kept.places or (places_of and places_of(entry) == kept.places)
            ):
                self.kept.setdefault(key, kept)


def load(spec: Path) -> Record | None:
    try:
        checksum, _, payload = _location(spec).read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != _checksum(spec, payload).encode():
        return None
    data = json.loads(payload)
    kept = {
        key: Kept(_result(item["result"]), item["fingerprint"], item["places"])
        for key, item in data["kept"].items()
    }
    entries = [Entry(**entry) for entry in data["entries"]]
    return Record(data["root"], data["sources"], entries, kept)


def store(spec: Path, record: Record) -> None:
    """Saves the settled results, with any that a parallel run has saved meanwhile."""
    settled = {key: kept for key, kept in record.kept.items() if _is_settled(kept.result)}
    record = replace(record, kept=settled)
    if (other := load(spec)) is not None:
        record.inherit(other)
    payload = json.dumps(record, default=vars)
    with contextlib.suppress(OSError):  # a read-only home only makes runs slower
        location = _location(spec)
        location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(location, f"{_checksum(spec, payload.encode())}\n{payload}")


def _key(question: Question) -> str:
    entry = question.entry
    asked = (question.dropped, question.needs and entry.needs, question.explain)
    return digest(json.dumps([entry.fingerprint, entry.source, *asked]).encode())


def _parts(result: Result) -> Iterator[Result]:
    yield result
    yield from result.needs


def _is_settled(result: Result) -> bool:
    return all(part.verdict not in ("unknown", "error") for part in _parts(result))


def _is_movable(result: Result) -> bool:
    """Whether it points only into its own claim, so that it can follow the claim up or down."""
    found = (part.counterexample for part in _parts(result))
    return all(example is None or example.failure == "assertion" for example in found)


def _moved(result: Result, lines: int) -> Result:
    if lines == 0:
        return result
    found = result.counterexample
    return replace(
        result,
        line=result.line + lines,
        counterexample=found and replace(found, line=found.line + lines),
        needs=[_moved(need, lines) for need in result.needs],
    )


def _result(data: Json) -> Result:
    result = Result(**data)
    result.counterexample = data["counterexample"] and Counterexample(**data["counterexample"])
    result.example = data["example"] and Example(**data["example"])
    result.needs = [_result(need) for need in data["needs"]]
    return result


def folder() -> Path:
    if chosen := os.environ.get("SYMCHECK_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_dir

    return Path(user_cache_dir("symcheck", appauthor=False))


def _location(spec: Path) -> Path:
    return folder() / digest(os.fsencode(f"{sys.prefix}\0{spec}"))


def _checksum(spec: Path, payload: bytes) -> str:
    return digest(os.fsencode(f"{_engine()}\0{spec}\0") + payload)


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    """Each source file with its size and the time of its last change, which no tool sets back."""
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            status = entry.stat()
            yield entry.path, status.st_size, max(status.st_ctime_ns, status.st_mtime_ns)
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps(entry.path)


@functools.cache
def _engine() -> str:
    """Changes with Python, and with each edit or install of symcheck or of a library."""
    marks: list[object] = [sys.version, *sorted(_stamps(str(PACKAGE)))]
    for library in LIBRARIES:
        found = importlib.util.find_spec(library)
        if found is not None and found.origin is not None:
            marks += [found.origin, os.stat(found.origin).st_mtime_ns]
    return digest(repr(marks).encode())
