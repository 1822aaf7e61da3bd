"""Finding and reading the files that a spec imports."""

from __future__ import annotations

import ast
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from symcheck.language import limits
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.reader.files import top_level
from symcheck.language.reader.names import standard
from symcheck.language.reader.names.meanings import (
    Def,
    Meaning,
    Namespace,
    Package,
    Record,
    Unusable,
)
from symcheck.language.reader.names.memo import Memo
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.syntax.source import Source


class Files:
    """Reads each file once. An absolute import is looked for beside its spec, then in `roots`."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = tuple(roots)
        self._memo = Memo()
        self._known: dict[str, Namespace] = {}
        self._reading: list[Namespace] = []

    def namespace(self, path: Path) -> Namespace:
        key = os.path.realpath(path)
        if key not in self._known:
            home = self._known[key] = Namespace(Source(str(path)), self._memo)
            self._reading.append(home)
            try:
                home.data = _read(path)
                home.source = Source.decode(str(path), home.data)
                top_level.declare(home, self._bindings)
            except SpecError as error:
                home.failure = error
                home.errors.append(error)
            finally:
                self._reading.pop()
        return self._known[key]

    def _bindings(
        self, home: Namespace, statement: ast.Import | ast.ImportFrom, alias: ast.alias
    ) -> dict[str, Meaning]:
        """The names that one part of an import statement binds."""
        if isinstance(statement, ast.Import):
            package = self._package(home, alias.name, 0)
            if alias.asname:
                return {alias.asname: package}
            return {alias.name.partition(".")[0]: _nested(home, alias.name, package)}
        module, level = statement.module or "", statement.level
        if alias.name != "*":
            return {alias.asname or alias.name: self._member(home, module, level, alias.name)}
        package = self._package(home, module, level)
        if package.exported is not None:
            return {name: self._member(home, module, level, name) for name in package.exported}
        if not level and module.partition(".")[0] == "torch":
            raise Misuse(f"this would replace `sum`, `max` and more; write `import {module}`")
        return {
            name: meaning for name, meaning in package.names.items() if not name.startswith("_")
        }

    def _member(self, home: Namespace, module: str, level: int, name: str) -> Meaning:
        """As in Python, what a package defines comes before a file of that name."""
        inner = f"{module}.{name}" if module else name
        is_standard = not level and name in standard.MODULES.get(module, {})
        if not is_standard and self._is_module(home, inner, level):
            above = self._find(home, module, level)
            is_own = above and above.is_file() and (level or module not in standard.MODULES)
            if above and is_own and name in (other := self.namespace(above)).names:
                home.imports.append(other)
                return other.names[name]
            return self._package(home, inner, level)
        package = self._package(home, module, level, name)
        if name not in package.names:
            raise Misuse(standard.missing(package, name))
        return package.names[name]

    def _is_module(self, home: Namespace, module: str, level: int) -> bool:
        parent = module.rpartition(".")[0]
        if not level and parent in standard.MODULES:
            return module in (*standard.MODULES, "symcheck.specs", "symcheck.lemmas")
        above = self._find(home, parent, level)
        is_folder = above is not None and (above.name == "__init__.py" or above.is_dir())
        return is_folder and self._find(home, module, level) is not None

    def _package(self, home: Namespace, module: str, level: int, wanted: str = "name") -> Package:
        name = "." * level + module
        if not level and module in standard.MODULES:
            return Package(name, dict(standard.MODULES[module]))
        path = self._find(home, module, level)
        if path is None:
            if module.partition(".")[0] == "numpy":
                raise Misuse(f"a spec cannot import `{name}`; write it with `torch`")
            advice = standard.TRACE.replace("module:name", f"{module or 'module'}:{wanted}")
            raise Misuse(f"there is no spec `{name}` to import; {advice}")
        if path.is_dir():
            return Package(name, {})
        other = self._imported(home, path)
        return Package(name, other.names | _to_be_traced(other, module), other.exported)

    def _find(self, home: Namespace, module: str, level: int) -> Path | None:
        """The module's file, or its folder if it has none."""
        here = Path(os.path.abspath(home.source.file))
        parts = module.split(".") if module else []
        if level:
            bases = list(here.parents[level - 1 : level])
        elif parts[:2] in (["symcheck", "specs"], ["symcheck", "lemmas"]):
            bases, parts = _built_in(parts[1]), parts[2:]
        else:
            bases = [here.parent, *self.roots]
        stems = [base.joinpath(*parts) for base in bases]
        for stem in stems:
            for path in [stem / "__init__.py", *([Path(f"{stem}.py")] if parts else [])]:
                if os.path.isfile(path):
                    return path
                home.absent.add(path)
        return next((stem for stem in stems if os.path.isdir(stem)), None)

    def _imported(self, home: Namespace, path: Path) -> Namespace:
        if len(self._reading) > limits.IMPORT_DEPTH:
            raise Misuse(f"imports are nested more than {limits.IMPORT_DEPTH} deep")
        other = self.namespace(path)
        home.imports.append(other)
        if other in self._reading:
            cycle = self._reading[self._reading.index(other) :]
            for member in cycle:
                member.cycle = cycle
        if home in other.cycle:
            start = other.cycle.index(home)
            ring = [*other.cycle[start:], *other.cycle[: start + 1]]
            files = " -> ".join(Path(member.source.file).name for member in ring)
            raise Misuse(f"these specs import one another: {files}")
        if other.failure is not None:
            file, line, _, _ = other.failure.place
            raise Misuse(f"{Path(file).name} cannot be read: line {line}: {other.failure.message}")
        return other


def _to_be_traced(home: Namespace, module: str) -> dict[str, Meaning]:
    """In place of the functions and classes of a file that is PyTorch code, and no spec."""
    if home.data is None or b"symcheck" in home.data or b"torch" not in home.data:
        return {}
    advice = '`{1}` is PyTorch code; in place of the import, declare it with `@traced("{0}:{1}")`'
    return {
        name: Unusable(advice.format(module, name))
        for name, meaning in home.names.items()
        if _is_code(meaning)
    }


def _is_code(meaning: Meaning) -> bool:
    if isinstance(meaning, Def):
        written = [arg.annotation for arg in signatures.parameters(meaning.node)]
        return any(each is None or ast.unparse(each).endswith("Tensor") for each in written)
    return isinstance(meaning, Record) and not meaning.node.decorator_list and not meaning.is_dict


def _read(path: Path) -> bytes:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise Source(str(path)).fault("this is not a file")
        with open(path, "rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Source(str(path)).fault(f"the file cannot be read: {reason}") from None


def _built_in(package: str) -> list[Path]:
    """The folder that is installed as `symcheck.specs` or `symcheck.lemmas`."""
    spec = find_spec(f"symcheck.{package}")
    return [Path(folder) for folder in spec.submodule_search_locations or ()] if spec else []


def _nested(home: Namespace, module: str, package: Package) -> Package:
    """The package `a` of `import a.b.c`, with `c` put inside it."""
    first, *rest = module.split(".")
    top = home.names.get(first)
    if not isinstance(top, Package):
        top = Package(first, dict(standard.MODULES.get(first, {})))
    if not rest:
        top.names |= package.names
        return top
    outer = top
    for part in rest[:-1]:
        inner = outer.names.get(part)
        known = dict(inner.names) if isinstance(inner, Package) else {}
        inner = outer.names[part] = Package(f"{outer.name}.{part}", known)
        outer = inner
    outer.names[rest[-1]] = package
    return top
