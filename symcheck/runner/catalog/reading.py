"""The runner's use of the reader. Cached runs never import this."""

from __future__ import annotations

import gc
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from pathlib import Path

from symcheck import language
from symcheck.language import Loader, Module, SpecError, Unreadable, core, walk
from symcheck.language.core import Claim, Expr, Place

from ..common.deep import deeply
from ..common.entry import Entry
from ..common.errors import WrongCall
from ..common.files import digest, file_digest
from ..common.run import Outline
from .cache import Record

EMPTY = "the file is empty"
MOST_HELD = 300_000  # bytes of specs whose syntax trees, 100 times as large, stay in memory
FORM_FIELDS = ("op", "kind", "index", "axis")


class Reader:
    """Reads each file once, resolving its imports in the project that it lies in."""

    def __init__(self, root_of: Callable[[Path], str | None]) -> None:
        self._root_of = root_of
        self._loaders: dict[Path | None, Loader] = {}
        self._bytes_held = 0
        self._claims: dict[Path, dict[str, tuple[Claim, str]]] = {}

    def record(self, path: Path) -> Record:
        root = self._root_of(path)
        module = self._loader(None if root is None else Path(root)).load(path)
        self._note_size(len(module.sources.get(path, b"")))
        entries = [_error(path.name, path, error) for error in module.errors]
        if path.name != "__init__.py" and not entries and _is_blank(module):
            entries.append(_error(path.name, path, SpecError(Place(str(path), 1, 1, ""), EMPTY)))
        self._claims[path] = {}
        for claim in module.claims:
            if isinstance(claim, Unreadable):
                entries.append(_error(claim.name, path, claim.error))
            else:
                entries.append(_entry(claim, path))
                self._claims[path][claim.name] = claim, entries[-1].fingerprint
        sources: dict[str, str | None] = {str(file): None for file in module.absent}
        sources |= {str(file): digest(content) for file, content in module.sources.items()}
        if str(path) not in sources and module.sources:  # it was first read through another link
            sources[str(path)] = file_digest(str(path))
        return Record(root, sources, entries)

    def claim(self, entry: Entry) -> Claim | None:
        """None if the file no longer says what it said when `entry` was listed."""
        path = Path(entry.file)
        if path not in self._claims:
            deeply(lambda: self.record(path))
        claim, fingerprint = self._claims[path].get(entry.name, (None, None))
        return claim if fingerprint == entry.fingerprint else None

    def expression(
        self, text: str, files: Sequence[Path], root: Path | None
    ) -> tuple[Expr, core.Type | None]:
        """`text` and its type. It may use the definitions of `files`."""
        loader = self._loader(root)
        try:
            return deeply(lambda: loader.expression(text, [loader.load(f) for f in files]))
        except SpecError as error:
            raise WrongCall(f"cannot read the expression.\n{error}") from None

    def _loader(self, root: Path | None) -> Loader:
        if root not in self._loaders:
            self._loaders[root] = Loader([root] if root else [])
        return self._loaders[root]

    def _note_size(self, size: int) -> None:
        self._bytes_held += size
        if self._bytes_held > MOST_HELD:
            while self._loaders:
                self._loaders.popitem()[1].let_go()
            self._bytes_held = 0
            gc.collect()


def with_condition(claim: Claim, text: str) -> Claim:
    """Raises WrongCall unless `text` is a condition on the claim's own names."""
    try:
        return deeply(lambda: language.assuming(claim, text))
    except SpecError as error:
        raise WrongCall(f"cannot read --where for {claim.name}.\n{error}") from None


def form(claim: Claim) -> str:
    """A digest of the claim's operations, types and constants, which no renaming changes."""
    parts = []
    for node in walk.nodes(claim):
        fields = {key: value for key, value in vars(node).items() if key in FORM_FIELDS}
        if isinstance(node, core.Const):
            fields["value"] = [hex(part) for part in node.value.as_integer_ratio()]
        elif isinstance(node, core.ScalarType):
            fields["name"] = node.name
        parts.append((type(node).__name__, fields))
    return digest(repr(parts).encode())


def places(claim: Claim) -> str:
    found = [getattr(node, "place", None) for node in walk.nodes(claim)]
    return digest(ascii(found).encode())


def outline(claim: Claim) -> Outline:
    made = Outline(list(claim.sizes), _definitions(claim))
    for call in walk.traced(claim):
        made.code[call.name] = call.target
        made.ranks = max(made.ranks, call.wrappers.ranks)
        passed = zip(call.params, call.args[len(call.sizes) :], strict=True)
        made.ranked += [
            a.name for p, a in passed if p.name in call.ranked and isinstance(a, core.Var)
        ]
    inputs = [(param.name, param.type) for param in claim.params]
    for path, kind in inputs:
        match kind:
            case core.TensorType(_, shape):
                made.tensors[path] = len(shape)
            case core.ListType(core.TupleType((core.FinType(size), core.FinType()), None)):
                made.edge_lists[path] = size.name if isinstance(size, core.Var) else ""
            case core.TupleType(items, _, fields):
                inputs += [(f"{path}.{name}", item) for name, item in zip(fields, items)]
    return made


def _definitions(claim: Claim) -> list[str]:
    seen: dict[core.Definition, None] = {}
    bodies: list[Expr] = [claim.body]
    for body in bodies:
        for node in walk.nodes(body, skip=walk.is_shared):
            if isinstance(node, core.Call) and node.definition not in seen:
                seen[node.definition] = None
                bodies.append(node.definition.body)
    return list(dict.fromkeys(known.place.text for known in seen if known.place))


def _entry(claim: Claim, path: Path) -> Entry:
    return Entry(
        claim.name,
        str(path),
        claim.place.line,
        claim.place.column,
        claim.kind,
        claim.doc,
        claim.place.text,
        {step.name: step.place.text for step in language.hypotheses(claim)},
        list(claim.needs),
        language.fingerprint(claim),
        bool(walk.traced(claim)),
    )


def _is_blank(module: Module) -> bool:
    return not any(content.removeprefix(BOM_UTF8).strip() for content in module.sources.values())


def _error(name: str, path: Path, error: SpecError) -> Entry:
    place = error.place
    is_here = os.path.realpath(place.file) == os.path.realpath(path)
    line, column = (place.line, place.column) if is_here else (1, 1)
    return Entry(name, str(path), line, column, error=str(error))
