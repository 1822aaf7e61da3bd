"""From what a user typed (`all`, a file, a folder, NAME or FILE::NAME) to claims."""

from __future__ import annotations

import functools
import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .common.entry import Entry
from .common.errors import WrongCall, did_you_mean
from .projects.discovery import Content, content_of
from .projects.project import find_project
from .session import Session


class Target(NamedTuple):
    """A target as certificates remember it, which means the same from any folder."""

    place: Path
    is_project: bool  # then it stands for the specs of the project whose root is `place`
    name: str | None

    @staticmethod
    def of(text: str, session: Session) -> Target:
        """`text` has selected something."""
        file, _, name = text.rpartition("::") if is_name(text, session) else (text, "", "")
        wanted = unicodedata.normalize("NFKC", name) or None
        if file and text != "all":
            return Target(session.absolute(file), False, wanted)
        root = session.project.root
        return Target(root or session.project.specs[0], root is not None, wanted)

    def entries(self, session: Session) -> list[Entry]:
        """What it selects now; nothing where its files are gone."""
        project = find_project(self.place) if self.is_project else None
        places = project.specs if project and project.root else [self.place]
        found = select((str(place) for place in places if place.exists()), session)
        return [entry for entry in found if self.name in (None, entry.name)]


def select(targets: Iterable[str], session: Session) -> list[Entry]:
    """Each claim once, in the order asked for. Whatever cannot be read comes as an error entry."""
    real = functools.cache(os.path.realpath)
    chosen: dict[object, Entry] = {}
    for target in targets:
        for entry in _entries(target, session):
            chosen.setdefault((real(entry.file), entry.name, entry.error), entry)
    return list(chosen.values())


def everything(session: Session) -> list[Entry]:
    """The project's claims, or outside a project the built-in ones."""
    for path in session.project.specs:
        if not path.exists():
            raise WrongCall(f"the settings name {path} as specs, but it does not exist.")
    return select(map(str, session.project.specs), session)


def is_name(target: str, session: Session) -> bool:
    """Whether `target` asks for one claim, and not for all those in some place."""
    return target != "all" and not (target and os.path.exists(session.folder / target))


def _entries(target: str, session: Session) -> list[Entry]:
    project = session.project
    if target == "all":
        if project.root is None and project.repository is not None:
            raise WrongCall(
                f"the repository {project.repository} has no specs. Run `symcheck init`, or name "
                "them in a symcheck section of setup.cfg or pyproject.toml."
            )
        return everything(session)
    file, separator, name = target.rpartition("::")
    if not is_name(target, session) or not (separator or name.isidentifier()):
        return _in_place(target, session)
    if separator:
        return _named(name, _in_place(file, session), f"in {file}", session)
    place = "in this project" if project.root else "among the built-in ones"
    return _named(name, everything(session), place, session)


def _in_place(place: str, session: Session) -> list[Entry]:
    path = session.absolute(place)
    if not (place and os.path.exists(path)):
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        raise WrongCall(f"no such file or folder: {place!r}." + did_you_mean(path.name, beside))
    entries = session.catalog.entries(path)
    if entries and path.is_file() and _is_pytorch_code(path, entries):
        advice = f"Run `symcheck scan {place}`, or declare a function in a spec, with `@traced`"
        error = f"{path}:1:1: error: this is PyTorch code, and no spec. {advice}"
        return [replace(entries[0], error=error)]
    return entries


def _is_pytorch_code(file: Path, entries: list[Entry]) -> bool:
    """Read as a spec, such a file has an error for each function."""
    if any(entry.name.isidentifier() for entry in entries):
        return False
    with suppress(OSError):
        return content_of(file) is Content.OTHER_CODE and b"torch" in file.read_bytes()
    return False


def _named(name: str, entries: list[Entry], place: str, session: Session) -> list[Entry]:
    name = unicodedata.normalize("NFKC", name)  # as Python does to identifiers
    found = [entry for entry in entries if entry.name == name]
    if found:
        return found
    message = f"no claim named {name!r} {place}." + did_you_mean(name, (e.name for e in entries))
    files = [*(e.file for e in entries), str(session.absolute(f"{name}.py"))]
    if file := next((f for f in files if Path(f).stem == name and os.path.isfile(f)), None):
        message += f" For all the claims in a file, give its path: {session.short(file)}"
    unreadable = [entry.error for entry in entries if entry.error and not entry.name.isidentifier()]
    if unreadable:
        message += " It may be in a file that cannot be read:\n" + "\n".join(unreadable)
    raise WrongCall(message)
