"""What a name can stand for. Only a `Typed` exists during a run; the rest is for the reader."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from symcheck.language import core
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.ops.builder import Typed
from symcheck.language.ops.types import Abstract, RecordClass, Type
from symcheck.language.reader.names.memo import Memo
from symcheck.language.reader.syntax.recovery import Damage
from symcheck.language.reader.syntax.source import Source

if TYPE_CHECKING:
    from symcheck.language.reader.names.scope import Scope

Result = TypeVar("Result")


class Namespace:
    """One file: its top-level names, and what reading them took."""

    def __init__(self, source: Source, memo: Memo | None = None) -> None:
        self.source = source
        self.memo = memo or Memo()  # shared by the files that can import one another
        self.doc = ""
        self.names: dict[str, Meaning] = {}
        self.starred: set[str] = set()  # the names that `import *` gave
        self.exported: list[str] | None = None  # its `__all__`
        self.evaluated: set[str] = set()  # the names that its top level has looked up so far
        self.unused: list[ast.FunctionDef] = []  # functions that only check, and it never calls
        self.declared: list[Declaration | Damage] = []  # its own, in source order
        self.errors: list[SpecError] = []
        self.failure: SpecError | None = None  # why nothing of it could be read
        self.data: bytes | None = None
        self.imports: list[Namespace] = []
        self.absent: set[Path] = set()
        self.cycle: list[Namespace] = []


class Declaration:
    """Something at the top of a file, which is read when it is first needed."""

    def __init__(self, name: str, node: ast.stmt, home: Namespace) -> None:
        self.name = name
        self.node = node
        self.home = home

    def once(self, key: Hashable, read: Callable[[], Result]) -> Result:
        """What `read` gives or raises, remembered under `key`."""

        def placed() -> Result:
            try:
                return read()
            except Misuse as misuse:
                raise self.home.source.error(self.node, str(misuse)) from None

        return self.home.memo.get((self, key), placed, self.name)


class Assignment(Declaration):
    """A constant, or another name for a type or function."""

    def __init__(
        self, name: str, node: ast.Assign | ast.AnnAssign, value: ast.expr, home: Namespace
    ) -> None:
        super().__init__(name, node, home)
        self.value = value


class Def(Declaration):
    node: ast.FunctionDef
    owner: Record | None = None  # of a method
    decorator: str = ""  # "traced", "property" or "staticmethod"


class ClaimDef(Declaration):
    node: ast.FunctionDef
    clash: str = ""  # what to say if an earlier claim has its name


class Record(Declaration, RecordClass):
    node: ast.ClassDef

    def __init__(self, node: ast.ClassDef, home: Namespace) -> None:
        Declaration.__init__(self, node.name, node, home)
        targets = [item.target for item in node.body if isinstance(item, ast.AnnAssign)]
        written = tuple(target.id for target in targets if isinstance(target, ast.Name))
        bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
        RecordClass.__init__(self, node.name, written, is_dict="TypedDict" in bases)
        self.methods: dict[str, Def] = {}


class Builtin(NamedTuple):
    """A name that Python, symcheck or a standard module gives."""

    name: str


class Text(NamedTuple):
    """An option of a library function: a text in quotes, or a dtype such as `torch.float32`."""

    text: str


class Size(NamedTuple):
    """A name that `sizes` made."""

    label: str


class Template(NamedTuple):
    """A type, generic in the type variables and sizes that it names."""

    type: Type
    variables: tuple[Abstract, ...] = ()
    sizes: tuple[str, ...] = ()


class Package:
    """An imported module or folder."""

    def __init__(
        self, name: str, names: dict[str, Meaning], exported: list[str] | None = None
    ) -> None:
        self.name = name
        self.exported = exported
        self.names = names


class Closure(NamedTuple):
    """A lambda or a nested `def`. It is read where it is used, so it sees later rebindings."""

    node: ast.Lambda | ast.FunctionDef
    scope: Scope
    defaults: dict[str, Meaning]


class Method(NamedTuple):
    function: Def | Builtin
    receiver: Typed


class Wrapped(NamedTuple):
    """A traced function under `grad`, `after`, `seeded` and the like."""

    function: Def
    wrappers: core.Wrappers


class Postponed(NamedTuple):
    """An argument with lambdas inside, which is read once its type is known."""

    node: ast.expr
    scope: Scope


class Leftover(NamedTuple):
    """What a loop's last pass left in a variable. It is computed where it is read, if it is."""

    value: Typed


class Unusable(NamedTuple):
    """A name that it is an error to use: the error, or what to say at the use."""

    reason: str | SpecError


Meaning: TypeAlias = (
    Typed | Assignment | Def | ClaimDef | Record | Builtin | Size | Template | Package | Closure
    | Method | Wrapped | Postponed | Leftover | Text | Unusable
)  # fmt: skip
