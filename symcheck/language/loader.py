"""Loading specs, and reading expressions in their names."""

from __future__ import annotations

import ast
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.ops import types
from symcheck.language.origin import LoadedClaim, Origin
from symcheck.language.reader.files.imports import Files
from symcheck.language.reader.grammar import claims, definitions, expressions, records, traced_defs
from symcheck.language.reader.names import standard
from symcheck.language.reader.names.meanings import (
    Assignment,
    Builtin,
    ClaimDef,
    Declaration,
    Def,
    Meaning,
    Namespace,
    Record,
    Size,
    Unusable,
)
from symcheck.language.reader.names.scope import Frame, Scope
from symcheck.language.reader.syntax import unread
from symcheck.language.reader.syntax.recovery import Damage
from symcheck.language.reader.syntax.source import Source

_RECURSION = 5_000  # Python frames: enough for `limits.NESTING`


class Unreadable(NamedTuple):
    """A claim that has an error, or uses something that has."""

    name: str
    error: SpecError


class Module(NamedTuple):
    path: Path
    doc: str
    claims: list[core.Claim | Unreadable]  # in source order
    errors: list[SpecError]  # those that make no claim unreadable
    sources: dict[Path, bytes]  # every file read for it, through all imports
    absent: set[Path]  # where its imports were looked for in vain


class Loader:
    """Reads specs, each file once. Absolute imports are looked for in `roots` too."""

    def __init__(self, roots: Sequence[Path] = ()) -> None:
        self._files = Files(roots)
        self._modules: dict[Namespace, Module] = {}
        self._origin = Origin(self._files.roots, self)

    def load(self, path: Path | str) -> Module:
        """Never raises on bad input: what is wrong is in the result."""
        with _collector_paused():
            home = self._files.namespace(Path(path))
            if home not in self._modules:
                self._modules[home] = self._module(Path(path), home)
        return self._modules[home]

    def let_go(self) -> None:
        """Its claims no longer keep it in memory: one that needs a loader makes a new one."""
        self._origin.loader = None

    def expression(
        self, text: str, modules: Sequence[Module]
    ) -> tuple[core.Expr, core.Type | None]:
        """A closed expression in the names of `modules` and symcheck's own, and its type."""
        home = Namespace(Source("<expression>", _cleaned(text)))
        home.names = _together([self._files.namespace(module.path) for module in modules])
        scope = Scope(Frame(), home)
        scope.frame.is_eval = True
        node = home.source.expression()
        with _guarded(home.source):
            value = expressions.value(scope, node)
            if isinstance(value.type, types.Function):
                raise scope.error(node, "this is a function; call it")
            return value.expr, types.lower(value.type, scope.frame.keys)

    def hypothesis(self, claim: core.Claim, text: str) -> core.Assume:
        """Reads a condition on the claim's sizes and parameters."""
        spec = self._files.namespace(Path(claim.place.file))
        home = Namespace(Source("<condition>", _cleaned(text)))
        home.names = standard.SYMCHECK | spec.names | {size: Size(size) for size in claim.sizes}
        for other, meaning in home.names.items():
            if isinstance(meaning, Size) and other not in claim.sizes:
                home.names[other] = Unusable(f"`{claim.name}` has no size `{other}`")
        found = [d for d in spec.declared if isinstance(d, ClaimDef) and d.name == claim.name]
        if not found:
            raise spec.source.fault(f"the claim `{claim.name}` is no longer in this file")
        node = home.source.expression()
        with _guarded(home.source):
            _, signature, frame = claims.read(found[0])
            scope = Scope(Frame(tag=f"h{len(claim.body.steps)}_"), home)
            scope.frame.keys = dict(frame.keys)
            claims.parameters(scope, signature)
            condition = expressions.condition(scope, node)
        place = home.source.place(node)
        return core.Assume(place.text, condition.expr, place)

    def _declared(self, home: Namespace) -> list[Declaration | Damage]:
        """What a file declares, with an error in place of a claim that lacks its decorator."""
        spec, roots = Path(home.source.file), self._files.roots
        forgotten: dict[ast.stmt, Damage] = {
            node: unread.forgotten(home.source, node)
            for node in home.unused
            if not unread.is_used_elsewhere(node.name, spec, roots)
        }
        return [
            forgotten.get(item.node, item) if isinstance(item, Def) else item
            for item in home.declared
        ]

    def _module(self, path: Path, home: Namespace) -> Module:
        found: list[tuple[int, core.Claim | Unreadable]] = []
        errors = list(home.errors)
        for item in self._declared(home):
            if isinstance(item, Damage):
                if item.claim:
                    found.append((item.error.place.line, Unreadable(item.claim, item.error)))
                else:
                    errors.append(item.error)
                continue
            try:
                with _guarded(home.source, item.node.lineno):
                    if isinstance(item, ClaimDef):
                        claim = LoadedClaim(**vars(claims.read(item).claim), origin=self._origin)
                        found.append((item.node.lineno, claim))
                    else:
                        _check(item)
            except SpecError as error:
                if isinstance(item, ClaimDef):
                    found.append((item.node.lineno, Unreadable(item.name, error)))
                else:
                    errors.append(error)
        carried = {claim.error for _, claim in found if isinstance(claim, Unreadable)}
        errors = [error for error in dict.fromkeys(errors) if error not in carried]
        reached = _reachable(home)
        return Module(
            path,
            home.doc,
            [claim for _, claim in sorted(found, key=lambda pair: pair[0])],
            sorted(errors, key=lambda error: error.place),
            {Path(file.source.file): file.data for file in reached if file.data is not None},
            {path for file in reached for path in file.absent},
        )


def _check(declaration: Declaration) -> None:
    if isinstance(declaration, Def):
        definitions.check(declaration)
    elif isinstance(declaration, Record):
        records.check(declaration)
    elif isinstance(declaration, Assignment) and not traced_defs.is_setting(declaration):
        definitions.constant(declaration)


@contextmanager
def _guarded(source: Source, line: int = 1) -> Iterator[None]:
    """Gives the reader room to recurse, and a place to any error that has none."""
    limit = sys.getrecursionlimit()
    if limit < _RECURSION:
        sys.setrecursionlimit(_RECURSION)
    try:
        yield
    except RecursionError:
        raise source.fault("this is nested too deeply", line) from None
    except Misuse as misuse:
        raise source.fault(str(misuse), line) from None
    finally:
        sys.setrecursionlimit(limit)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading keeps most of what it makes, so looking for garbage would only slow it down."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _cleaned(text: str) -> str:
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def _reachable(home: Namespace) -> list[Namespace]:
    found = [home]
    seen = {home}
    for file in found:
        found += [other for other in dict.fromkeys(file.imports) if other not in seen]
        seen.update(file.imports)
    return found


def _together(files: Sequence[Namespace]) -> dict[str, Meaning]:
    """The names of several files. One that they define differently is ambiguous."""
    merged: dict[str, Meaning] = {}
    homes: dict[str, Namespace] = {}
    for file in files:
        for name, meaning in file.names.items():
            earlier = merged.get(name)
            if earlier is None or isinstance(earlier, Builtin):
                merged[name], homes[name] = meaning, file
            elif isinstance(meaning, Declaration) and meaning is not earlier:
                where = " and ".join(Path(h.source.file).name for h in (homes[name], file))
                merged[name] = Unusable(f"`{name}` is defined in both {where}")
    return standard.MODULES["dataclasses"] | standard.SYMCHECK | merged
