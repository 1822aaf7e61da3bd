"""Where the reader stands: the definition that it builds, and the names that it can see."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from symcheck.language import limits
from symcheck.language.errors import Misuse, SpecError, suggestion
from symcheck.language.ops import lists, sizes, types
from symcheck.language.ops.builder import Builder, Typed
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import Abstract, Type
from symcheck.language.reader.names import standard
from symcheck.language.reader.names.meanings import Leftover, Meaning, Namespace, Unusable
from symcheck.language.reader.syntax.source import Located

Result = TypeVar("Result")


class Frame:
    """The state of reading one claim, definition or constant."""

    def __init__(self, tag: str = "") -> None:
        self.builder = Builder(tag)
        self.keys: dict[Abstract, str] = {}  # how the core names each type variable
        self.quantifies = False  # whether it quantifies over a type variable
        self.showing = False  # whether comparisons are marked for explanations
        self.is_eval = False  # whether a nested list may stand for a tensor argument
        self.asserts = 0
        self.inlined: list[object] = []  # the functions that are being written out
        self.lambdas = 0  # how many function values are being built
        self.captured: list[tuple[Scope, str]] = []  # the outer variables that those have read
        self.depth = 0
        self.parts = 0
        self.receiver: ast.expr | None = None  # the latest expression before a dot
        self.reached: set[ast.stmt] = set()  # the asserts that a run may come to
        self.is_dead = False  # whether no run can come here

    @contextmanager
    def unless(self, is_dead: bool) -> Iterator[None]:
        """Around statements that may be seen never to run."""
        before, self.is_dead = self.is_dead, self.is_dead or is_dead
        try:
            yield
        finally:
            self.is_dead = before

    def descend(self) -> None:
        """Counts one more expression or branch. The caller lowers `depth` when it is done."""
        self.depth += 1
        self.parts += 1
        if self.depth > limits.NESTING:
            raise Misuse(f"this is nested more than {limits.NESTING} deep")
        if self.parts > limits.PARTS:
            raise Misuse(f"this has more than {limits.PARTS:,} parts when written out")


class Scope:
    """The variables of one function or comprehension."""

    def __init__(self, frame: Frame, home: Namespace, parent: Scope | None = None) -> None:
        self.frame = frame
        self.b = frame.builder
        self.home = home
        self.source = home.source
        self.parent = parent
        self.lambdas = frame.lambdas
        self.variables: dict[str, Meaning] = {}
        self.sizes: dict[str, Poly | None] = {}  # None: the arguments do not fix it
        self.types: dict[Abstract, Type] = {}
        self.is_open = False  # whether naming a size brings it in, as in a claim or signature
        self.is_result = False  # whether a result type is being read
        self.is_traced = False  # whether `None` and `object` are types of values
        self.is_hint = False  # whether a type that checks nothing is being read
        self.in_loop = False
        self.enclosed: set[str] = set()  # the names in its lambdas and nested functions
        self.parameters: set[str] = set()  # of a claim: no other size may take these names
        self.captured_before = len(frame.captured)  # the statement that is being read
        self.frozen: set[str] = set()  # variables that a stored function has read
        self.hypotheses: set[str] | None = None  # in a claim's own body: those named so far

    @classmethod
    def opened(cls, home: Namespace, frame: Frame | None = None) -> Scope:
        scope = cls(frame or Frame(), home)
        scope.is_open = True
        return scope

    def child(self) -> Scope:
        return Scope(self.frame, self.home, self)

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def at(self, node: Located) -> Builder:
        """The builder, set to blame `node`."""
        self.b.place = self.source.place(node)
        return self.b

    def error(self, node: Located, message: str) -> SpecError:
        return self.source.error(node, message)

    @contextmanager
    def blaming(self, node: Located) -> Iterator[None]:
        """Gives the place of `node` to an error that has none yet."""
        try:
            yield
        except Misuse as misuse:
            raise self.error(node, str(misuse)) from None

    def lookup(self, name: str) -> Meaning:
        for scope in self.chain():
            if name in scope.variables:
                return usable(self._read(scope, name))
        found = self.home.names.get(name) or standard.PYTHON.get(name)
        if found is None:
            raise Misuse(self._unknown(name))
        return usable(found)

    def defines(self, name: str) -> bool:
        return name in self.home.names or any(name in scope.variables for scope in self.chain())

    def assign(self, name: str, meaning: Meaning) -> None:
        captured = self.frame.captured[self.captured_before :]
        for owner, variable in captured if captured and holds_function(meaning) else ():
            owner.frozen.add(variable)
        if name in self.frozen:
            raise Misuse(f"a stored function reads `{name}` and would see this; use a new name")
        self.variables[name] = meaning

    def fixed_size(self, name: str) -> Poly | None:
        return next((scope.sizes[name] for scope in self.chain() if name in scope.sizes), None)

    def knows_size(self, name: str) -> bool:
        return self._size(name) is not None

    def size(self, name: str) -> Poly | None:
        """The value of a size here. Only in a hint may nothing fix it."""
        size = self._size(name)
        if size is None and not self.is_hint:
            advice = "by a Tensor parameter's shape, or by a parameter of that name"
            raise Misuse(f"the size `{name}` has no value here; in a `def` it is fixed {advice}")
        return size

    def _size(self, name: str) -> Poly | None:
        for scope in self.chain():
            if name in scope.sizes:
                return scope.sizes[name]
            if scope.is_open:
                if name in scope.parameters:
                    raise Misuse(f"`{name}` is a size, so a parameter of that name must be an int")
                scope.sizes[name] = sizes.size(name)
                return scope.sizes[name]
        return None

    def type_of(self, variable: Abstract) -> Type:
        for scope in self.chain():
            if variable in scope.types:
                return scope.types[variable]
            if scope.is_open:
                scope.types[variable] = variable
        return variable

    def _read(self, owner: Scope, name: str) -> Meaning:
        meaning = owner.variables[name]
        if owner.lambdas < self.frame.lambdas:
            self.frame.captured.append((owner, name))
        if isinstance(meaning, Typed) and lists.is_iterator(meaning):
            reason = f"`{name}` is an iterator, which runs out; make a list with `list(...)`"
            if owner is not self:
                raise Misuse(reason)
            owner.variables[name] = Unusable(reason)
        return meaning.value if isinstance(meaning, Leftover) else meaning

    def _unknown(self, name: str) -> str:
        if module := standard.home_of(name):
            return f"unknown name `{name}`; import it from {module}"
        if hasattr(builtins, name):
            return f"Python's `{name}` is not part of the spec language"
        known = [
            *self.home.names,
            *standard.PYTHON,
            *(n for s in self.chain() for n in s.variables),
        ]
        return f"unknown name `{name}`{suggestion(name, known)}"


def in_new_frame(read: Callable[[Frame], Result]) -> Result:
    """Reads a claim or definition, and if need be again, narrowly (see `Builder`)."""
    first = Frame()
    try:
        return read(first)
    except (Misuse, SpecError):
        if not first.builder.could_narrow:
            raise
    second = Frame()
    second.builder.is_narrow = True
    return read(second)


def usable(meaning: Meaning) -> Meaning:
    if not isinstance(meaning, Unusable):
        return meaning
    if isinstance(meaning.reason, SpecError):
        raise meaning.reason.with_traceback(None)
    raise Misuse(meaning.reason)


def holds_function(meaning: Meaning) -> bool:
    if isinstance(meaning, Leftover | Unusable):
        return False
    return not isinstance(meaning, Typed) or types.holds(meaning.type, types.Function)
