"""The case that one run of traced code covers, and the questions that the run asks of it.

A run never guesses. A question that its case leaves open ends it with `Split`, and the code is run
again for each answer.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from symcheck.language.core import Place

from .bounds import ALWAYS
from .folds import rewriter
from .scalars import equal, not_, operands, or_
from .terms import FALSE, TRUE, SymTerm, const, size, subterms

PINNED_UP_TO = 4  # code that needs a plain int is run once for each value up to this one
MAY_RAISE = "may raise"
_NEAR = 3  # a comparison of a size with a number this near its least value is split value by value


class Stop(BaseException):
    """Ends a run. It is no `Exception`, and the run remembers it, so user code cannot hide it."""

    place: Place


class Split(Stop):
    def __init__(self, condition: SymTerm) -> None:
        self.condition = condition


class Unsupported(Stop):
    """Something that is not modelled. Its argument says what."""


class Refused(RuntimeError):
    """PyTorch raises for every input of the case."""


class Origin(NamedTuple):
    """Why and where a call is undefined."""

    reason: str
    place: Place
    is_sure: bool = True  # else PyTorch may give a value after all, which is not modelled


@dataclass(frozen=True)
class Case:
    sizes: Mapping[str, SymTerm]
    facts: Mapping[SymTerm, bool]

    def question(self, condition: SymTerm) -> bool | SymTerm:
        """The truth of a condition, or else its first open part."""
        if condition.op == "const":
            return bool(condition.data)
        if condition.op == "not":
            inner = self.question(condition.args[0])
            return not inner if isinstance(inner, bool) else inner
        if condition.op in ("and", "or"):
            decisive = condition.op == "or"
            answers = [self.question(part) for part in condition.args]
            if decisive in answers:
                return decisive
            return next((each for each in answers if isinstance(each, SymTerm)), not decisive)
        return self.facts.get(condition, condition)

    def simplified(self, term: SymTerm) -> SymTerm:
        """Without tests that the facts settle. Only a case with a loop looks for them."""
        return term

    def split(self, condition: SymTerm) -> tuple[SymTerm, Case | None, Case | None]:
        """A condition that helps to settle this one, and the cases where it holds and fails.

        None is a case that no input is in."""
        if variable := _size_near_threshold(condition):
            name, least = variable.data
            pinned, above = const(least), size(name, least + 1)
            return equal(variable, least), self._with(variable, pinned), self._with(variable, above)
        failing = Case(self.sizes, {**self.facts, condition: False})
        if pair := _equated_sizes(condition):
            return condition, self._with(*pair), failing
        return condition, Case(self.sizes, {**self.facts, condition: True}), failing

    def _with(self, old: SymTerm, new: SymTerm) -> Case | None:
        rewrite = rewriter({old: new}.get)
        facts: dict[SymTerm, bool] = {TRUE: True, FALSE: False}
        for condition, holds in self.facts.items():
            literal = rewrite(condition if holds else not_(condition))
            key, value = (literal.args[0], False) if literal.op == "not" else (literal, True)
            if facts.setdefault(key, value) != value:
                return None
        del facts[TRUE], facts[FALSE]
        return Case({name: rewrite(value) for name, value in self.sizes.items()}, facts)


def _sizes_in(term: SymTerm) -> list[SymTerm]:
    return sorted((each for each in subterms(term) if each.op == "size"), key=_least)


def _least(variable: SymTerm) -> int:
    return int(variable.data[1])


def _size_near_threshold(condition: SymTerm) -> SymTerm | None:
    """A size whose least values are all that keep the condition open."""
    variables = _sizes_in(condition) if condition.fixed else []
    for group in [*([variable] for variable in variables), variables]:
        raised = {old: size(old.data[0], _least(old) + _NEAR) for old in group}
        if group and rewriter(raised.get)(condition).op == "const":
            return group[0]
    return None


def _equated_sizes(condition: SymTerm) -> tuple[SymTerm, SymTerm] | None:
    """For n == d: the size that may be smaller, and the other."""
    match _sizes_in(condition):
        case [low, high] if condition is equal(low, high):
            return low, high
    return None


@dataclass
class CaseRun:
    """What one run has met so far."""

    case: Case
    locate: Callable[[], Place]  # the user's line that is running
    faults: list[tuple[SymTerm, Origin]] = field(
        default_factory=list
    )  # PyTorch raises if one holds
    stop: Stop | None = None
    recorded: list[Any] = field(default_factory=list)  # each node of the graph, as it was made
    has_minus_zero: Callable[[], bool] = lambda: True  # may the operation's operands hold -0.0?


current: ContextVar[CaseRun] = ContextVar("run")
# It may end the run, for one in which loops keep their lengths symbolic.
before_pinning: ContextVar[Callable[[], None]] = ContextVar("before_pinning", default=lambda: None)


def stop(reason: Stop) -> NoReturn:
    run = current.get()
    if run.stop is None:
        run.stop, reason.place = reason, run.locate()
    raise run.stop


def unsupported(what: str) -> NoReturn:
    stop(Unsupported(what))


def refused(name: str) -> Callable[..., NoReturn]:
    """A stand-in for a function that is not modelled."""
    return lambda *_args, **_kwargs: unsupported(f"`{name}`")


def decide(condition: SymTerm) -> bool:
    answer = current.get().case.question(condition)
    return answer if isinstance(answer, bool) else stop(Split(answer))


def same(left: SymTerm, right: SymTerm | int) -> bool:
    return left is right or decide(equal(left, right))


def settled(condition: SymTerm) -> SymTerm:
    """The condition, with the parts that depend on sizes alone decided, and those left out that
    never hold."""
    parts = (part for part in operands("or", condition) if ALWAYS.truth(part) is not False)
    return or_(*(truth(decide(part)) if part.fixed else part for part in parts))


def truth(value: bool) -> SymTerm:
    return TRUE if value else FALSE


def check(condition: SymTerm, message: str, is_sure: bool = True) -> None:
    """PyTorch raises, or if that `is_sure` is false it may, unless the condition holds."""
    run = current.get()
    fault = settled(not_(condition))
    if fault is TRUE and is_sure:
        raise Refused(message)
    if fault is not FALSE:
        reason = f"PyTorch {'raises' if is_sure else MAY_RAISE}: {message}"
        run.faults.append((fault, Origin(reason, run.locate(), is_sure)))


def pin(term: SymTerm) -> int:
    """The value of an integer term, for code that cannot take a symbol."""
    if term.op == "const":
        return int(term.data)
    before_pinning.get()()
    if term.fixed:
        variable = _sizes_in(term)[0]
        if _least(variable) <= PINNED_UP_TO:
            decide(equal(variable, _least(variable)))
    else:
        for value in range(PINNED_UP_TO + 1):
            if same(term, value):
                return value
    unsupported("using a size or an entry as a plain Python number (a loop over it, say)")
