"""Finding the project around a folder, and reading its settings."""

from __future__ import annotations

import configparser
import importlib.util
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symcheck.language.dtypes import DTYPES

from ..common.errors import WrongCall, did_you_mean
from .discovery import spec_files

SETTINGS_FILES = ("setup.cfg", "pyproject.toml")
NUMBER_SETTINGS = {"timeout": (float, 1_000_000), "jobs": (int, 1024), "memory": (int, 2**30)}


@dataclass(frozen=True)
class Project:
    """Where the specs are. Outside a project, `root` is None and they are the built-in ones."""

    root: Path | None
    specs: tuple[Path, ...]
    repository: Path | None = None  # a repository without specs that the search passed through
    timeout: float | None = None
    jobs: int | None = None
    memory: int | None = None
    dtypes: tuple[str, ...] = tuple(DTYPES)


def built_in_specs() -> tuple[Path, ...]:
    """The folder that is installed as `symcheck.specs`; none if symcheck is not installed."""
    spec = importlib.util.find_spec("symcheck.specs")
    return (Path(spec.origin).parent,) if spec and spec.origin else ()


def find_project(start: Path) -> Project:
    """The nearest project at or above `start`. The search does not leave a git repository.

    A `specs/` folder alone makes one too, but yields to settings above that cover it, and to any
    project above if it holds no spec: `specs` is a common name."""
    repository = None
    bare: list[Project] = []
    for folder in (start, *start.parents):
        if (project := _project_at(folder)) is not None:
            own = (inner for inner in bare if not _overlap(inner, project))
            return next(filter(_has_specs, own), project)
        if os.path.isdir(folder / "specs"):
            bare.append(Project(folder, (folder / "specs",)))
        if any(os.path.exists(folder / mark) for mark in (".git", *SETTINGS_FILES)):
            repository = repository or folder
        if os.path.exists(folder / ".git"):
            break
    if len(bare) > 1:
        return next(filter(_has_specs, bare), bare[0])
    return bare[0] if bare else Project(None, built_in_specs(), repository)


def _overlap(inner: Project, outer: Project) -> bool:
    [folder] = inner.specs
    return any(
        place.is_relative_to(folder) or folder.is_relative_to(place) for place in outer.specs
    )


def _has_specs(project: Project) -> bool:
    return any(spec_files(project.specs[0]))


def settings_in(folder: Path) -> tuple[Path, dict[str, Any]] | None:
    """The file in `folder` that has a symcheck section, and that section."""
    found = []
    for path in (folder / name for name in SETTINGS_FILES):
        section = _section(path) if os.path.isfile(path) else None
        if section is not None:
            found.append((path, section))
    if len(found) > 1:
        raise WrongCall(f"{folder}: setup.cfg and pyproject.toml both have a symcheck section.")
    return found[0] if found else None


def checked_number(key: str, value: object) -> Any:
    """`value` as the number that the setting or option `key` takes."""
    kind, most = NUMBER_SETTINGS[key]
    try:
        number = kind(str(value))
    except ValueError:
        number = 0
    if not 0 < number <= most:
        wanted = "a number" if kind is float else "a whole number"
        raise WrongCall(f"{key} must be {wanted} above 0 and at most {most:,}, not {value!r}.")
    return number


def _project_at(folder: Path) -> Project | None:
    settings = settings_in(folder)
    if settings is None:
        return None
    path, section = settings
    try:
        values = {key: _setting(key, value) for key, value in {"specs": "specs", **section}.items()}
    except WrongCall as error:
        raise WrongCall(f"{path}: {error}") from None
    specs = tuple(Path(os.path.normpath(folder / spec)) for spec in values.pop("specs"))
    return Project(folder, specs, **values)


def _setting(key: str, value: object) -> Any:
    if key in NUMBER_SETTINGS:
        return checked_number(key, value)
    if key == "specs":
        return _words(value, r"[\n,]", "specs must list one or more files or folders.")
    if key == "dtypes":
        return _dtypes(value)
    keys = ["specs", *NUMBER_SETTINGS, "dtypes"]
    raise WrongCall(
        f"unknown setting {key!r}; the settings are {', '.join(keys)}." + did_you_mean(key, keys)
    )


def _dtypes(value: object) -> tuple[str, ...]:
    wanted = f"dtypes must list one or more of {', '.join(DTYPES)}"
    names = [name.removeprefix("torch.") for name in _words(value, r"[\s,]", f"{wanted}.")]
    for name in names:
        if name not in DTYPES:
            raise WrongCall(f"{wanted}, not {name!r}." + did_you_mean(name, DTYPES))
    return tuple(name for name in DTYPES if name in names)


def _words(value: object, separator: str, complaint: str) -> list[str]:
    """The items of a TOML array, or of a text as setup.cfg has it."""
    if isinstance(value, str):
        value = [part.strip() for part in re.split(separator, value) if part.strip()]
    if not (isinstance(value, list) and value and all(isinstance(v, str) and v for v in value)):
        raise WrongCall(complaint)
    return value


def _section(path: Path) -> dict[str, Any] | None:
    try:
        # Other tools' files need not parse. Ours, if it is saved as UTF-16, must be refused.
        if b"symcheck" not in path.read_bytes().replace(b"\0", b""):
            return None
        text = path.read_text(encoding="utf-8-sig")
        return _toml_section(text) if path.suffix == ".toml" else _cfg_section(text, path)
    except (OSError, ValueError, RecursionError, configparser.Error) as error:
        raise WrongCall(f"{path}: cannot read the settings: {error}") from None


def _toml_section(text: str) -> dict[str, Any] | None:
    import tomllib

    document = tomllib.loads(text)
    tools = document.get("tool")
    section = (tools if isinstance(tools, dict) else {}).get("symcheck", document.get("symcheck"))
    if section is not None and not isinstance(section, dict):
        raise ValueError("tool.symcheck must be a table")
    return section


def _cfg_section(text: str, path: Path) -> dict[str, Any] | None:
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes=("#", ";"), default_section=""
    )
    parser.read_string(text, path.name)
    names = [name for name in ("symcheck", "tool:symcheck") if name in parser]
    return {key: value for name in names for key, value in parser[name].items()} if names else None
