"""Finds and imports the code that `@traced` names, and knows which files it comes from."""

from __future__ import annotations

import inspect
import linecache
import operator
import os
import pkgutil
import random
import re
import sys
import sysconfig
import textwrap
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache, cached_property, reduce
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from io import StringIO
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import torch

from symcheck.language.core import Place
from symcheck.language.errors import suggestion

from .errors import Unavailable, advice_for_hook
from .folders import PATHS, folders_near

_OURS = {"symcheck", "torch", "torchgen", "functorch", "sympy", "mpmath", "z3", "cvc5", "numpy"}
_OURS |= {"einops"}  # as torch does, it keeps caches and takes symbolic sizes
_PACKAGE = str(Path(__file__).parents[1]) + os.sep
_STANDARD = sysconfig.get_path("stdlib") + os.sep
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\](\w+)")
_LONGEST_ERROR = 200  # characters, where a message quotes one
_TO_INSTALL = "Install it in the environment that symcheck runs in"
_WHERE_SOUGHT = (
    "It is looked for beside the spec, in the project's root and among the installed packages; "
    f"name another folder, such as ../src, in a file {PATHS} beside the spec"
)

_imported: dict[str, ModuleType] = {}  # installed ones, by traced code in this process
_active: list[Workspace] = []


def describe(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    text = textwrap.shorten(lines[0], _LONGEST_ERROR, placeholder=" ...") if lines else ""
    return type(error).__name__ + (text and f": {text}")


def load_numpy_random() -> None:
    """NumPy, if it is loaded, loads it on first use."""
    getattr(sys.modules.get("numpy"), "random", None)


def numpy_state() -> object:
    """That of NumPy's global generator, if it is loaded."""
    numpy = sys.modules.get("numpy.random")
    _, keys, *rest = numpy.get_state() if numpy else (None, b"")
    return bytes(keys), rest


def generator_states() -> list[object]:
    """Each whole: every second normal draw only takes a number that the last one has left."""
    states: list[object] = [torch.get_rng_state().tolist(), random.getstate()]
    return states + [numpy_state()] * ("numpy.random" in sys.modules)


class Workspace:
    """The modules that the specs of one folder see: those beside them, those in the folders that a
    `symcheck.pth` there lists, then `sys.path`.

    Two folders may each have a module of one name. So a module that is not installed is in
    `sys.modules` only while its workspace is active."""

    def __init__(self, near: tuple[str, ...], path: tuple[str, ...]) -> None:
        self.near, self.path = near, path
        self.folders = (*near, *path)
        self.models: dict[object, Any] = {}
        self.used_generators = False  # whether an import has seeded one, or drawn from it
        self._loaded: dict[str, Any] = {}
        self._own: dict[str, ModuleType] = {}
        self._modules: dict[object, list[ModuleType]] = {}
        self._asked: dict[str, ModuleType | BaseException] = {}  # what each import gave or raised

    def imported(self, module: str) -> ModuleType | BaseException:
        """The module, or what its import raised. It is tried once."""
        if module not in self._asked:
            invalidate_caches()
            before = generator_states()
            try:
                with self.active():
                    self._asked[module] = import_module(module)
            except (Exception, SystemExit) as error:
                self._asked[module] = error
            self.used_generators |= any(map(operator.ne, before, generator_states()))
        return self._asked[module]

    def found(self, target: str, place: Place) -> Any:
        """What `module:name` names."""
        name, _, attribute = target.partition(":")
        module = self.imported(name)
        if isinstance(module, BaseException):
            raise _cannot_load(target, module, place)
        try:
            with self.active():
                found = reduce(getattr, attribute.split("."), module)
        except (Exception, SystemExit) as error:
            raise _cannot_load(target, error, place) from None
        return found

    def load(self, target: str, place: Place) -> Any:
        """The same, if it is a function or a class."""
        if target not in self._loaded:
            self._loaded[target] = self.found(target, place)
        found = self._loaded[target]
        if not callable(found):
            raise Unavailable(f"{target} is not a function or a class", place)
        return found

    @contextmanager
    def active(self) -> Iterator[None]:
        """Lets the user's code run, silently."""
        saved = sys.path[:], sys.dont_write_bytecode
        hidden = {name: sys.modules.pop(name) for name in self._shadowed()}
        before = set(sys.modules)
        sys.path[:], sys.dont_write_bytecode = self.folders, True
        sys.modules.update(self._own)
        _active.append(self)
        try:
            with (
                redirect_stdout(StringIO()),
                redirect_stderr(StringIO()),
                warnings.catch_warnings(),
            ):
                warnings.simplefilter("ignore")
                yield
        finally:
            _active.pop()
            sys.path[:], sys.dont_write_bytecode = saved
            self._keep(sorted(sys.modules.keys() - before))
            sys.modules.update(hidden)

    def _shadowed(self) -> list[str]:
        """Modules that this process already has, but which mean something else here."""
        clashing = self._beside & sys.modules.keys()
        names = (
            [name for name in sys.modules if name.partition(".")[0] in clashing] if clashing else []
        )
        foreign = [name for name in names if is_users(_file_of(sys.modules[name]))]
        return list(dict.fromkeys([*foreign, *(self._own.keys() & sys.modules.keys())]))

    @cached_property
    def _beside(self) -> set[str]:
        return {module.name for module in pkgutil.iter_modules(self.near)}

    def _keep(self, names: list[str]) -> None:
        files = {name: _file_of(sys.modules[name]) for name in names}
        for name, file in files.items():
            if is_users(file) and (_INSTALLED.search(file) or not file.endswith(".py")):
                _imported[name] = sys.modules[name]
            elif is_users(file):
                self._own[name] = sys.modules.pop(name)

    def modules(self) -> list[ModuleType]:
        """Every module that the code may call, but for Python's and PyTorch's."""
        # Each traced run asks, and the answer changes only with an import.
        imports = len(sys.modules), len(self._own), len(self._asked), len(_imported)
        if imports not in self._modules:
            self._modules[imports] = self._all_modules()
        return self._modules[imports]

    def _all_modules(self) -> list[ModuleType]:
        found = [*self._own.values(), *_imported.values()]
        packages = {name.partition(".")[0] for name in self._asked}
        for name, module in list(sys.modules.items()):
            if is_users(file := _file_of(module)) and module is not sys.modules["__main__"]:
                wanted = name.partition(".")[0] in packages or not _INSTALLED.search(file)
                found += [module] * wanted
        return list(dict.fromkeys(found))

    def own_modules(self) -> list[ModuleType]:
        return list(self._own.values())

    def folders_in_use(self) -> list[str]:
        """Those that its own modules were imported from."""
        files = [Path(_file_of(module)) for module in self._own.values()]
        folders = map(os.path.abspath, self.folders)
        return [folder for folder in folders if any(f.is_relative_to(folder) for f in files)]

    def sources(self) -> set[str]:
        """The files of its own modules and of failed imports, and where a target could appear."""
        files = set(map(_file_of, self._own.values()))
        for name, outcome in self._asked.items():
            if isinstance(outcome, BaseException):
                files.update(file for file, _ in _frames_of(outcome))
            stems = (
                os.path.join(folder, *name.split(".")) for folder in (*self.near, *self.path[:1])
            )
            files.update(os.path.abspath(f"{stem}.py") for stem in stems)
        return files


class Target(NamedTuple):
    name: str
    function: Any  # a function, a class or an instance
    workspace: Workspace
    method: str = ""  # of that class or instance

    @property
    def holder(self) -> str:
        """The name of `function`."""
        return self.name.removesuffix(f".{self.method}")


def target_of(name: str, place: Place) -> Target:
    workspace = workspace_of(place)
    found = workspace.load(name, place)
    above, _, last = name.rpartition(".")
    if ":" in above:
        module, _, path = above.partition(":")
        with workspace.active():
            holder = reduce(getattr, path.split("."), workspace.imported(module))
        if isinstance(holder, type):
            if isinstance(inspect.getattr_static(holder, last, None), FunctionType):
                return Target(name, holder, workspace, last)
        elif inspect.ismethod(found) and found.__self__ is holder:
            return Target(name, holder, workspace, last)
    is_object = is_users_object(type(found)) and not isinstance(found, type | torch.nn.Module)
    return Target(name, found, workspace, "__call__" if is_object else "")


def workspace_in(folder: str) -> Workspace:
    """It lasts as long as the process, which the runner starts afresh for each claim."""
    path = _active[0].path if _active else sys.path  # an active one has put its own folders there
    return _workspace(folders_near(folder), tuple(path))


def workspace_of(place: Place) -> Workspace:
    return workspace_in(str(Path(place.file).resolve().parent))


_workspace = cache(Workspace)


def _cannot_load(target: str, error: BaseException, place: Place) -> Unavailable:
    at = place_of_error(error)
    where = f" (at {at.file}:{at.line})" if at else ""
    message = f"cannot load {target}: {describe(error)}{where}"
    if isinstance(error, AttributeError) and error.name and not at:
        message += suggestion(error.name, dir(error.obj))
    elif isinstance(error, ModuleNotFoundError):
        message += f". {advice_for_hook() or (_TO_INSTALL if at else _WHERE_SOUGHT)}"
    return Unavailable(message, place)


def running_place(boundary: CodeType) -> Place | None:
    """The innermost line of the user's code that is running under a function of ours."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_code is boundary:
            break
        if is_users(frame.f_code.co_filename):
            return place_at(frame.f_code.co_filename, line)
    return None


def place_of_error(error: BaseException) -> Place | None:
    frames = _frames_of(error)
    return place_at(*frames[-1]) if frames else None


def _frames_of(error: BaseException) -> list[tuple[str, int]]:
    frames = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1))
    return [(file, line) for file, line in frames if is_users(file)]


def _file_of(module: object) -> str:
    names = getattr(module, "__dict__", {})
    spec = names.get("__spec__")
    if not names.get("__file__") and spec and spec.origin is None:  # a namespace package
        folders = getattr(spec.submodule_search_locations, "_path", ())
        return next((os.path.join(folder, "__init__.py") for folder in folders), "")
    return str(names.get("__file__") or "")


@cache
def is_users(file: str) -> bool:
    if installed := _INSTALLED.search(file):
        return installed[1] not in _OURS
    return os.path.isabs(file) and not file.startswith((_STANDARD, _PACKAGE))


def is_installed(function: FunctionType) -> bool:
    return bool(_INSTALLED.search(function.__code__.co_filename))


def is_projects(module: str) -> bool:
    """Whether an import of it would run code that is the user's, and not installed."""
    package = module.partition(".")[0]
    spec = getattr(sys.modules.get(package), "__spec__", None) or PathFinder.find_spec(package)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    return any(is_users(each) and not _INSTALLED.search(each) for each in places)


def is_users_object(thing: FunctionType | ModuleType | type) -> bool:
    """Whether it is defined in code that is neither Python's, PyTorch's nor ours."""
    if isinstance(thing, FunctionType):
        return is_users(thing.__code__.co_filename)
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    return is_users(_file_of(module))


def place_at(file: str, line: int) -> Place:
    linecache.checkcache(file)
    text = linecache.getline(file, line)
    return Place(file, line, 1 + len(text) - len(text.lstrip()), text.strip())
