"""Certificate files: writing one for each proved theorem, and reading one back.

Around the kernel's proof, a file finds the spec again and notices accidents: `form` a claim that
says something else, though the same proof may fit it, `checksum` an edited file, `next`, which
links the files of one run in a ring, a deleted one, and `targets` a theorem that has none.
`engine`, `wording` and `code` let a later symcheck tell its own changes from the user's.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from symcheck.results import Json, Result

from ..catalog.cache import PACKAGE
from ..catalog.reading import form
from ..common.deep import deeply
from ..common.entry import Entry
from ..common.files import digest, file_digest, relative, write_whole
from ..common.run import Run
from ..projects.project import built_in_specs
from ..selection import Target
from ..session import Session
from .wording import Wording, code_digest

FORMAT = 2
LARGEST = 64 * 2**20  # bytes
FIELDS: dict[str, type] = dict.fromkeys(("name", "file", "root", "form", "next", "checksum"), str)
FIELDS_OF_2: dict[str, type] = {"engine": str, "wording": str, "code": dict, "targets": list}
BUILT_IN = "<built-in>"


class Unusable(Exception):
    """Why a certificate cannot even be given to the kernel."""


@dataclass
class Stored:
    """A certificate file that is whole."""

    path: Path
    content: Json
    root: Path  # of its spec's project, from which its paths start

    @property
    def spec(self) -> Path:
        return Path(self.root, self.content["file"]).resolve()

    @property
    def next(self) -> Path:
        return Path(self.path.parent, self.content["next"])

    @property
    def is_blank(self) -> bool:
        """Whether it is from a run that proved nothing, and only records that run's targets."""
        return self.content["certificate"] is None

    @property
    def targets(self) -> list[Target]:
        return [
            Target(Path(self.root, each["in"]).resolve(), each["all"], each["name"])
            for each in self.content.get("targets", ())
        ]


class Maker:
    """Makes the parts of a file that come from the spec, reading each spec once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._entries: dict[Path, dict[str, Entry]] = {}
        self._wordings: dict[str, Wording] = {}
        self._code_digest = functools.cache(lambda file: deeply(lambda: code_digest(file)))

    def entries(self, spec: Path) -> dict[str, Entry]:
        if spec not in self._entries:
            self._entries[spec] = {each.name: each for each in self.session.catalog.entries(spec)}
        return self._entries[spec]

    def wording(self, entry: Entry) -> Wording:
        """The built-in specs that a spec of the user's imports are a part of symcheck."""
        if entry.file not in self._wordings:
            spec, sources = Path(entry.file), self.session.catalog.record(entry).sources
            ours = [place for place in built_in_specs() if not spec.is_relative_to(place)]
            files = [Path(file) for file, known in sources.items() if known]
            users = [file for file in files if not any(map(file.is_relative_to, ours))]
            self._wordings[entry.file] = Wording(spec, users)
        return self._wordings[entry.file]

    def is_as_written(self, stored: Stored, entry: Entry) -> bool:
        code = stored.content["code"]
        now = self._written(entry, stored.root, [stored.root / file for file in code])
        return all(stored.content[key] == value for key, value in now.items())

    def content(self, entry: Entry, root: Path, proof: Json, depends: Sequence[str]) -> Json:
        return {
            "format": FORMAT,
            "name": entry.name,
            "form": form(self.session.catalog.claim(entry)),
            "engine": engine(),
            **self._written(entry, root, map(Path, depends)),
            "certificate": proof,
        }

    def renew(self, stored: Stored, entry: Entry, proof: Json, depends: Sequence[str]) -> None:
        content = (
            {"targets": []} | stored.content | self.content(entry, stored.root, proof, depends)
        )
        if content != stored.content:
            _save(stored.path, content)

    def _written(self, entry: Entry, root: Path, code: Iterable[Path]) -> dict[str, Json]:
        wording = self.wording(entry)
        files = (file for file in code if file.is_relative_to(root) and os.path.isfile(file))
        return {
            "wording": deeply(lambda: wording.digest(entry.name)),
            "code": {relative(file, root): self._code_digest(file) for file in files},
        }


def write(session: Session, run: Run, folder: Path, targets: Sequence[str]) -> None:
    """Writes the certificates of a run that was made on `targets` with `explain`."""
    folder = (session.folder / folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    maker = Maker(session)
    theorems = [r for r in run.results if r.declared == "theorem" and r.verdict != "error"]
    results = [result for result in theorems if result.verdict == "proved"]
    if not results and any(folder.glob("*.json")):  # or the older ones would verify without these
        results = [r for r in theorems if not (folder / file_name(r)).exists()][:1]
    names = list(_file_names(results))
    asked = [Target.of(target, session) for target in targets]
    for result, name, following in zip(results, names, names[1:] + names[:1]):
        spec = session.absolute(result.file)
        way, root = _root(session, spec, folder)
        entry = maker.entries(spec)[result.name]
        content = maker.content(entry, root, result.certificate, result.depends)
        covered = list(asked)
        with contextlib.suppress(Unusable):  # proving one theorem again does not narrow the folder
            covered += read(session, folder / name).targets
        listed = [
            {"in": relative(target.place, root), "all": target.is_project, "name": target.name}
            for target in dict.fromkeys(covered)
        ]
        places = {"root": way, "file": relative(spec, root), "next": following, "targets": listed}
        _save(folder / name, places | content)


def read(session: Session, path: Path) -> Stored:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise Unusable(f"it is not a file of at most {LARGEST // 2**20} MB")
        content = deeply(lambda: json.loads(path.read_bytes()))
        if not isinstance(content, dict) or "format" not in content:
            raise Unusable("it is not a certificate")
        if content["format"] not in range(1, FORMAT + 1):
            raise Unusable(
                f"its format is not version 1 to {FORMAT}; upgrade symcheck, or prove again"
            )
        if not deeply(lambda: _is_whole(content)):
            raise Unusable("it has been altered")
        return Stored(path, content, _found_root(session, path.parent, content))
    except (OSError, ValueError, RecursionError) as error:
        raise Unusable(f"it cannot be read: {error}") from None


@functools.cache
def engine() -> str:
    """Changes with all that a proof's replay rests on, but not from one install to the next."""
    marks = [file_digest(str(file)) for file in sorted(PACKAGE.glob("**/*.py"))]
    for library in ("z3-solver", "torch"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            marks.append(importlib.metadata.version(library))
    return digest(repr(marks).encode())


def file_name(theorem: Entry | Result, count: int = 1) -> str:
    stem = f"{Path(theorem.file).stem}.{theorem.name}".encode(errors="replace")[:200]
    return stem.decode(errors="ignore") + (".json" if count == 1 else f".{count}.json")


def _file_names(results: list[Result]) -> Iterator[str]:
    """Short names that differ even on a file system that ignores case."""
    seen: Counter[str] = Counter()
    for result in results:
        key = file_name(result).casefold()
        seen[key] += 1
        yield file_name(result, seen[key])


def _root(session: Session, spec: Path, folder: Path) -> tuple[str, Path]:
    """The way from `folder` to the spec's project, and that project's root."""
    for built_in in built_in_specs():
        if spec.is_relative_to(built_in) and session.project.root is None:
            return BUILT_IN, built_in
    root = session.catalog.project_of(spec).root
    root = root or (session.folder if spec.is_relative_to(session.folder) else spec.parent)
    return relative(root, folder), root


def _found_root(session: Session, folder: Path, content: Json) -> Path:
    """A folder inside its project moves with it. Otherwise the current project comes first."""
    roots = [session.project.root or session.folder, folder / content["root"]]
    if content["root"] == BUILT_IN:
        roots = [*built_in_specs()] or roots
    elif set(content["root"].split("/")) <= {".", ".."}:
        roots.reverse()
    found = (root for root in roots if os.path.isfile(root / content["file"]))
    root: Path = next(found, roots[0])
    return root.resolve()


def _save(path: Path, content: Json) -> None:
    write_whole(path, deeply(lambda: _sealed(content)))


def _sealed(content: Json) -> str:
    return json.dumps({**content, "checksum": _checksum(content)}) + "\n"


def _checksum(content: Json) -> str:
    rest = {key: value for key, value in content.items() if key != "checksum"}
    return digest(json.dumps(rest, sort_keys=True).encode())


def _is_whole(content: Json) -> bool:
    """The kernel seals its proof in the same way, and a later kernel may not read that far."""
    fields = FIELDS | (FIELDS_OF_2 if content["format"] > 1 else {})
    if not all(isinstance(content.get(key), kind) for key, kind in fields.items()):
        return False
    proof = content.get("certificate", ())
    proofs = [] if proof is None and content.get("targets") else [proof]
    if isinstance(proof, dict) and isinstance(proof.get("forms"), list):
        proofs = [each for each in proof["forms"] if each is not None]  # None: it is vacuous there
    return all(map(_is_target, content.get("targets", ()))) and all(
        isinstance(part, dict) and part.get("checksum") == _checksum(part)
        for part in (content, *proofs)
    )


def _is_target(value: Json) -> bool:
    match value:
        case {"in": str(), "all": bool(), "name": str() | None}:
            return True
    return False
