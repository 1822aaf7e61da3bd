"""Certificate files: writing one for each proved theorem, and rechecking a folder of them.

Only the kernel's recheck makes a theorem `proved` here. The rest of a file finds the spec again
and notices accidents: `form` a claim that says something else, though the same proof may fit it,
`checksum` an edited file, and `next`, which links the files of one run in a ring, a deleted one.
"""

from __future__ import annotations

import importlib.util
import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from symcheck.results import Json, Result

from . import tasks
from .deep import deeply
from .entry import Entry
from .errors import WrongCall
from .files import digest, relative, write_whole
from .order import InOrder
from .project import built_in_specs, find_project
from .reading import form
from .run import Listener, Run
from .session import SILENT, Session, as_result

FORMAT = 1
LARGEST = 64 * 2**20  # bytes
TEXT_FIELDS = ("name", "file", "root", "form", "next", "checksum")
BUILT_IN = "<built-in>"


class Unusable(Exception):
    """Why a certificate cannot even be given to the kernel."""


def write(session: Session, run: Run, folder: Path) -> int:
    """Writes the certificates of a run made with `explain`, and says how many."""
    folder = (session.folder / folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    proved = [r for r in run.results if r.verdict == "proved" and r.declared == "theorem"]
    names = list(_file_names(proved))
    places = {file: _place(session, file, folder) for file in {result.file for result in proved}}
    for result, name, following in zip(proved, names, names[1:] + names[:1]):
        root, file, entries = places[result.file]
        content = {
            "format": FORMAT,
            "name": result.name,
            "root": root,
            "file": file,
            "form": form(session.catalog.claim(entries[result.name])),
            "next": following,
            "certificate": result.certificate,
        }
        write_whole(folder / name, deeply(partial(_sealed, content)))
    return len(proved)


def verify(session: Session, folder: Path, solver: str, listener: Listener = SILENT) -> Run:
    began = time.monotonic()
    folder = (session.folder / folder).resolve()
    if solver == "cvc5" and importlib.util.find_spec("cvc5") is None:
        raise WrongCall("cvc5 is not installed. It is symcheck's `cvc5` extra: pip install cvc5")
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise WrongCall(f"no theorem selected: {folder} holds no certificate.")
    pool = session.pool(tasks.import_kernel)
    pool.grow(1)
    results, entries, work = [], [], []
    specs: dict[Path, dict[str, Entry]] = {}
    for path in paths:
        try:
            content = deeply(partial(_read, path))
            if not os.path.exists(folder / content["next"]):
                results.append(_rejected(folder / content["next"], "the certificate is missing"))
            spec = _find_spec(session, folder, content)
            if spec not in specs:
                specs[spec] = _entries_by_name(session, spec)
            entry = _same_claim(session, specs[spec], content)
        except Unusable as reason:
            results.append(_rejected(path, str(reason)))
            continue
        if entry.error:
            results.append(entry.result("error", reason=entry.error))
        else:
            entries.append(entry)
            work.append(
                tasks.about(session.subject(entry), tasks.recheck, content["certificate"], solver)
            )
    answers = InOrder(listener, len(results) + len(work))
    for index, result in enumerate(results):
        answers.add(index, session.shown(result))
    for index, answer in pool.run(work, answers.tick):
        answers.add(len(results) + index, session.shown(as_result(answer, entries[index])))
    return Run("verify", answers.results, seconds=time.monotonic() - began)


def _file_names(results: list[Result]) -> Iterator[str]:
    """Short names that differ even on a file system that ignores case."""
    seen: Counter[str] = Counter()
    for result in results:
        stem = f"{Path(result.file).stem}.{result.name}".encode(errors="replace")[:200]
        name = stem.decode(errors="ignore")
        seen[name.casefold()] += 1
        count = seen[name.casefold()]
        yield f"{name}.json" if count == 1 else f"{name}.{count}.json"


def _place(session: Session, file: str, folder: Path) -> tuple[str, str, dict[str, Entry]]:
    """The way from `folder` to the spec's project, the way on to the spec, and its claims."""
    path = session.absolute(file)
    entries = _entries_by_name(session, path)
    for built_in in built_in_specs():
        if path.is_relative_to(built_in) and session.project.root is None:
            return BUILT_IN, relative(path, built_in), entries
    root = find_project(path.parent).root
    root = root or (session.folder if path.is_relative_to(session.folder) else path.parent)
    return relative(root, folder), relative(path, root), entries


def _find_spec(session: Session, folder: Path, content: Json) -> Path:
    """A folder inside its project moves with it. Otherwise the current project comes first."""
    roots = [session.project.root or session.folder, folder / content["root"]]
    if content["root"] == BUILT_IN:
        roots = list(built_in_specs())
    elif set(content["root"].split("/")) <= {".", ".."}:
        roots.reverse()
    for root in roots:
        spec: Path = root / content["file"]
        if os.path.isfile(spec):
            return spec.resolve()
    raise Unusable(f"its spec {content['file']} was not found; run verify in that project")


def _entries_by_name(session: Session, spec: Path) -> dict[str, Entry]:
    return {entry.name: entry for entry in session.catalog.entries(spec)}


def _same_claim(session: Session, entries: dict[str, Entry], content: Json) -> Entry:
    name, file = content["name"], content["file"]
    entry = entries.get(name) or entries.get(Path(file).name)  # the latter if it is unreadable
    if entry is None or entry.declared != "theorem":
        raise Unusable(f"{file} no longer has a theorem {name}")
    if not entry.error and form(session.catalog.claim(entry)) != content["form"]:
        raise Unusable(f"{name} or a definition under it has changed since it was proved")
    return entry


def _sealed(content: Json) -> str:
    return json.dumps({**content, "checksum": _checksum(content)}) + "\n"


def _checksum(content: Json) -> str:
    rest = {key: value for key, value in content.items() if key != "checksum"}
    return digest(json.dumps(rest, sort_keys=True).encode())


def _read(path: Path) -> Json:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise Unusable(f"it is not a file of at most {LARGEST // 2**20} MB")
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise Unusable(f"it cannot be read: {error}") from None
    if not isinstance(content, dict) or "format" not in content:
        raise Unusable("it is not a certificate")
    if content["format"] != FORMAT:
        raise Unusable(f"its format is not version {FORMAT}; prove the theorem again")
    texts = [content.get(key) for key in TEXT_FIELDS]
    whole = "certificate" in content and all(isinstance(text, str) for text in texts)
    if not whole or content["checksum"] != _checksum(content):
        raise Unusable("it has been altered")
    return content


def _rejected(path: Path, reason: str) -> Result:
    """Names the theorem as the file's name does."""
    names = [part for part in path.stem.split(".") if part.isidentifier()] or [path.name]
    return Result(names[-1], str(path), "unknown", 1, 1, reason=reason)
