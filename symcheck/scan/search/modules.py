"""From a file, a folder, `module` or `module:name` to source files and their names in imports."""

from __future__ import annotations

import ast
import importlib.util
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from symcheck.runner import WrongCall
from symcheck.runner.common.errors import did_you_mean
from symcheck.runner.projects.discovery import python_files

LARGEST_FILE = 2**22  # bytes
# Skipped inside a folder, unless named themselves.
OTHER_FOLDERS = {"test", "tests", "testing", "build", "dist", "node_modules", "site-packages"}
OTHER_FILES = ("test_*.py", "*_test.py", "conftest.py", "setup.py", "__main__.py")
INSTALLED = ("site-packages", "dist-packages")  # folders that hold many projects


@dataclass(frozen=True)
class Module:
    name: str
    file: Path
    roots: tuple[Path, ...]  # where its imports are looked for, before the installed packages
    # Those that were reached from it, so that each is parsed once.
    _others: dict[str, Module] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def _parsed(self) -> ast.Module | str:
        try:
            if not self.file.is_file() or self.file.stat().st_size > LARGEST_FILE:
                return f"it is not a file of at most {LARGEST_FILE:,} bytes"
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.file.read_bytes(), self.file.name)
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return f"{type(error).__name__}: {error}"

    @property
    def tree(self) -> ast.Module:
        return ast.Module([], []) if isinstance(self._parsed, str) else self._parsed

    @property
    def error(self) -> str:
        """Why it cannot be read, if so."""
        return self._parsed if isinstance(self._parsed, str) else ""

    def imported_by(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        """The full names of the modules that a statement here may import."""
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        package = self.name.split(".")[: None if self.file.stem == "__init__" else -1]
        above = package[: len(package) - node.level + 1] if node.level else []
        base = ".".join([*above, *filter(None, [node.module])])
        return [base, *(f"{base}.{alias.name}" for alias in node.names)]

    def beside(self, name: str) -> Module | None:
        """The module of that name in the same project. torch is no part of what lies next to it."""
        is_kin = name.partition(".")[0] == self.name.partition(".")[0]
        for root in (each for each in self.roots if is_kin or each.name not in INSTALLED):
            if (place := _place_of(root, name)) and (file := _file_of(place)).is_file():
                return self._others.setdefault(name, Module(name, file, self.roots, self._others))
        return None


@dataclass(frozen=True)
class Selection:
    module: Module
    is_named: bool  # the user named it, and not a folder around it
    only: str | None = None  # the `name` of `module:name`
    depth: int = 1  # how many parts of its path lie under the folder that was named


def select(target: str, folder: Path) -> list[Selection]:
    """The modules that `target` names, for a user who stands in `folder`."""
    place, only = target, None
    if not os.path.exists(folder / target) and ":" in target:
        place, _, only = target.rpartition(":")
        place = place.removesuffix(":")  # FILE::NAME, as the other commands have it
        if not is_dotted(only):
            raise WrongCall(f"{target!r} is not of the form module:name.")
    path = Path(os.path.normpath(folder / place))
    if not (place and os.path.exists(path)):
        return _importable(place, only, folder)
    if path.is_dir() and only is None:
        found = [module_at(file, folder) for file in _files_in(path)]
        return [_under(path, module) for module in _told_apart(found, path)]
    if _file_of(path).suffix != ".py":
        raise WrongCall(f"{place} is not a Python file.")
    return [Selection(module_at(_file_of(path), folder), True, only)]


def module_at(file: Path, folder: Path) -> Module:
    """The file as Python would import it: from above its packages, and with `folder` at hand."""
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    name = _name_of(file, root)
    # `models/losses.py` may say `from .common import ...` with no `__init__.py` beside it.
    imports = (
        node for node in Module(name, file, ()).tree.body if isinstance(node, ast.ImportFrom)
    )
    levels = max((node.level for node in imports), default=0)
    while len(file.relative_to(root).parts) <= levels and root.name.isidentifier():
        root = root.parent
    roots = (root, folder) if root != folder and file.is_relative_to(folder) else (root,)
    return Module(_name_of(file, root), file, roots)


def is_dotted(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("."))


def _importable(name: str, only: str | None, folder: Path) -> list[Selection]:
    for root in _roots_of(name, folder) if is_dotted(name) else ():
        if place := _place_of(root, name):
            if place.is_dir() and only is None:
                modules = (Module(_name_of(f, root), f, (root,)) for f in _files_in(place))
                return [_under(place, module) for module in modules]
            return [Selection(Module(name, _file_of(place), (root,)), True, only)]
    path = folder / name
    beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
    raise WrongCall(f"no such file, folder or module: {name!r}." + did_you_mean(path.name, beside))


def _told_apart(found: list[Module], folder: Path) -> Iterator[Module]:
    """`a/losses.py` and `b/losses.py` become `a.losses` and `b.losses`."""
    counts = Counter(module.name for module in found)
    for module in found:
        longer = _name_of(module.file, folder)
        if counts[module.name] > 1 and module.roots[0].is_relative_to(folder) and is_dotted(longer):
            module = Module(longer, module.file, tuple(dict.fromkeys([*module.roots, folder])))
        yield module


def _under(folder: Path, module: Module) -> Selection:
    return Selection(module, False, depth=len(module.file.relative_to(folder).parts))


def _roots_of(name: str, folder: Path) -> Iterator[Path]:
    yield folder
    try:
        spec = importlib.util.find_spec(name.partition(".")[0])  # a top-level name is not imported
    except ValueError:
        spec = None
    if spec is not None:
        places: Sequence[str] = spec.submodule_search_locations or [spec.origin or ""]
        yield from (Path(place).parent for place in places)
    yield folder / "src"


def _place_of(root: Path, name: str) -> Path | None:
    stem = root.joinpath(*name.split("."))
    file = stem.with_name(f"{stem.name}.py")
    if os.path.isfile(file) and not os.path.isfile(stem / "__init__.py"):
        return file
    return stem if os.path.isdir(stem) else None


def _file_of(place: Path) -> Path:
    return place / "__init__.py" if place.is_dir() else place


def _name_of(file: Path, root: Path) -> str:
    parts = file.relative_to(root).with_suffix("").parts
    return ".".join(parts[:-1] if parts[1:] and parts[-1] == "__init__" else parts)


def _files_in(folder: Path) -> Iterator[Path]:
    for file in python_files(folder):
        is_other = OTHER_FOLDERS.intersection(file.relative_to(folder).parts)
        if not is_other and not any(map(file.match, OTHER_FILES)):
            yield file
