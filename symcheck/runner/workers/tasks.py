"""What a worker is asked to do. Each function imports its part of the engine there."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from symcheck.results import Example, Json, Result, Sought

from ..common.errors import NoValue
from ..projects.project import Project
from .worker import Channel, Isolated, Task

if TYPE_CHECKING:
    from symcheck.language.core import Claim, Expr, Type

Core = TypeVar("Core", "Claim", "Expr")
Modules = tuple[tuple[str, str], ...]

SECONDS = 10.0
TRACED_SECONDS = 30.0
# Each traced claim runs in a fork of its own, which would import these again.
SOMETIMES_NEEDED = (
    "decide.floating",
    "decide.running",
    "exact.reals.signs",
    "language.digest",
    "language.premises",
    "pytorch.refuter.confirming",
    "refute.methods.models",
)


@dataclass
class Subject(Generic[Core]):
    core: Core  # a claim or an expression
    root: str | None  # of its project, where traced code is looked for
    timeout: float | None  # None for the default
    dtypes: tuple[str, ...]  # the float types that traced code may be called with
    modules: Modules  # of its traced code, as `pytorch.modules_of` gives them
    patience: float | None = None  # for the import of `modules`, in place of `timeout`
    tracing: float | None = None  # for the trace, in place of `timeout`
    seeks: Sought = "verdict"
    suggests: bool = True  # whether to look for a hypothesis that mends a false claim
    is_one_of_many: bool = False  # then the worker imports once what only some claims need

    @staticmethod
    def of(core: Core, project: Project, timeout: float | None) -> Subject[Core]:
        from symcheck import pytorch

        modules = pytorch.modules_of(core)
        return replace(Subject.without_code(core, project, timeout), modules=modules)

    @staticmethod
    def without_code(core: Core, project: Project, timeout: float | None) -> Subject[Core]:
        root = None if project.root is None else str(project.root)
        return Subject(core, root, timeout, project.dtypes, ())


@dataclass
class Unchanged:
    """Answers a check of traced code that was recorded just as it was for the cached verdict."""

    depends: list[str]


def about(subject: Subject[Any], work: Callable[..., Any], *args: Any) -> Task | Isolated:
    """The task that calls `work(subject, *args, channel)`, apart from others if it is traced."""
    task = partial(work, subject, *args)
    if not subject.modules:
        return task
    from symcheck import pytorch

    seconds = subject.patience or subject.timeout or TRACED_SECONDS
    load = load_all if subject.is_one_of_many else pytorch.load
    return on_code(task, load, subject.root, subject.modules, seconds)


def on_code(
    task: Task, load: Callable[[], object], root: str | None, modules: Modules, seconds: float
) -> Isolated:
    """A task that finds the user's modules imported, if that takes at most `seconds`."""
    return Isolated(task, load, partial(_import_code, root, modules, seconds), (root, modules))


def import_nothing() -> None:
    """Prepares a worker that may need only a small part of the engine."""


def import_search() -> None:
    """Prepares a worker for `check`, while the parent is still reading."""
    importlib.import_module("symcheck.decide.checking")


def import_kernel() -> None:
    importlib.import_module("symcheck.decide.rechecking")


def check(
    subject: Subject[Claim],
    dropped: tuple[str, ...],
    where: str | None,
    needs: bool,
    explain: bool,
    known: str | None,
    channel: Channel,
) -> Result | Unchanged:
    """`known` is the `graph` of a cached verdict."""
    from symcheck import pytorch
    from symcheck.decide import check

    graph = None
    if subject.modules and subject.seeks != "failure":
        _start(replace(subject, timeout=subject.tracing or subject.timeout), channel)
        with contextlib.suppress(Exception):  # the check meets it again, and reports it
            recorded = pytorch.fingerprint(subject.core, subject.dtypes)
            graph = recorded and " ".join([recorded, *subject.dtypes])
        if graph is not None and graph == known:
            return Unchanged(pytorch.sources(subject.core))
    result = check(
        subject.core,
        dropped,
        where,
        timeout=_start(subject, channel),
        needs=needs,
        explain=explain,
        suggests=subject.suggests,
        seeks=subject.seeks,
        progress=channel.progress,
        dtypes=subject.dtypes,
    )
    result.graph = graph
    return result


def recheck(subject: Subject[Claim], certificate: Json, solver: str, channel: Channel) -> Result:
    from symcheck.decide import recheck

    return recheck(subject.core, certificate, solver, _start(subject, channel), subject.dtypes)


def replay(
    subject: Subject[Claim], dropped: tuple[str, ...], example: Example, channel: Channel
) -> Result:
    from symcheck.decide import replay

    _start(subject, channel)
    return replay(subject.core, dropped, example, subject.dtypes)


def evaluate(subject: Subject[Expr], kind: Type | None, channel: Channel) -> str | NoValue:
    from symcheck.decide import evaluating

    _start(subject, channel)
    try:
        return evaluating.evaluate(subject.core, kind)
    except evaluating.NoValue as error:
        return NoValue(str(error))


def load_all() -> None:
    from symcheck import algebra, pytorch

    algebra.load()
    for module in SOMETIMES_NEEDED if pytorch.load() else ():
        importlib.import_module(f"symcheck.{module}")


def _import_code(root: str | None, modules: Modules, seconds: float, channel: Channel) -> None:
    from symcheck import pytorch

    if root is not None:
        sys.path.insert(0, root)
    channel.start_clock(seconds)
    pytorch.import_modules(modules)


def _start(subject: Subject[Any], channel: Channel) -> float:
    """Starts the task's clock, and gives its limit."""
    seconds = subject.timeout or (TRACED_SECONDS if subject.modules else SECONDS)
    channel.start_clock(seconds)
    return seconds
