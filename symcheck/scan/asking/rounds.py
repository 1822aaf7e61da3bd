"""Runs many lines of inquiry side by side, on the ordinary runner.

A line of inquiry is a generator. It yields a list of requests and further lines, is sent their
answers, and returns what it has learnt. No line waits for anything but what it has yielded.
"""

from __future__ import annotations

import importlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from symcheck import pytorch
from symcheck.results import Result, Sought
from symcheck.runner import Listener, Question, Session, write_whole
from symcheck.runner.catalog import cache
from symcheck.runner.common.files import digest
from symcheck.runner.workers import tasks
from symcheck.runner.workers.worker import Channel, Isolated, Task

from ..search.modules import Module
from . import series

Learnt = TypeVar("Learnt")
Then = Callable[[Any], object]  # takes an answer
REAL_RUNS = re.compile(r"([1-9][\d,]*) inputs? on the real code")
ENOUGH_RUNS = 50
IMPORT_SECONDS = 20.0  # for an import, and for the trial runs of one function


@dataclass(frozen=True)
class Home:
    """A folder for generated specs, from which one version of the user's code is seen."""

    folder: Path
    package: str  # whose import the workers share

    def save(self, text: str) -> Path:
        path = self.folder / f"symcheck_{digest(text.encode(errors='replace'))[:20]}.py"
        if not path.exists():
            write_whole(path, text)
        return path


class Aim(NamedTuple):
    seconds: float  # of processor time, where the user has set no limit
    seeks: Sought = "verdict"
    tracing: float | None = None  # seconds before those, if not as many again


ONLY_RUNNING = Aim(0.6, "failure")


@dataclass(frozen=True)
class Ask:
    """For a list with the `Result` of each claim in a spec. They are checked in one process, and
    share its traces. The list ends early if the first is not proved, or if one is stopped."""

    homes: tuple[Home, ...]  # the spec goes into the first
    spec: str
    aims: Sequence[Aim]  # one for each claim


@dataclass(frozen=True)
class Work:
    """For what a function gives in a worker, or the `Stopped` that says why it gave nothing."""

    homes: tuple[Home, ...]
    function: Callable[[], object]


Line = Generator[Sequence["Ask | Work | Line[Any]"], list[Any], Learnt]


def one(request: Ask | Work) -> Line[Any]:
    return (yield [request])[0]


def answer_to(ask: Ask, answer: Result | None = None) -> Line[Result]:
    """For one claim, whose first `answer` may be at hand. If it ran out of time, it may hardly
    have been tried on the real code, so then it is."""
    if answer is None:
        answer = (yield from one(ask))[0]
    runs = REAL_RUNS.search(answer.searched)
    is_tried = runs is not None and int(runs[1].replace(",", "")) >= ENOUGH_RUNS
    if answer.verdict != "unknown" or is_tried or ask.aims[0] == ONLY_RUNNING:
        return answer
    tried: Result = (yield from one(replace(ask, aims=[ONLY_RUNNING])))[0]
    return tried if tried.verdict == "refuted" else replace(answer, searched=tried.searched)


def together(lines: Sequence[Line[Learnt]]) -> Line[list[Learnt]]:
    return (yield lines)


class Rounds:
    def __init__(self, session: Session, listener: Listener, base: Path) -> None:
        self.session = session
        self.listener = listener
        self.cached = 0
        self._base = base
        self._tasks: list[Task | Isolated] = []
        self._sequels: list[Then] = []  # one for each task

    @staticmethod
    @contextmanager
    def open(session: Session, listener: Listener) -> Iterator[Rounds]:
        """Specs are kept beside the cache, which knows each by its path."""
        with tempfile.TemporaryDirectory(prefix="symcheck-") as scratch:
            base = cache.folder() / "scan"
            try:
                base.mkdir(mode=0o700, parents=True, exist_ok=True)
                is_kept = session.catalog.use_cache and os.access(base, os.W_OK)
            except OSError:
                is_kept = False
            session.catalog.use_cache = is_kept
            yield Rounds(session, listener, (base if is_kept else Path(scratch)).resolve())

    def home(self, module: Module, inside: Home | None = None) -> Home:
        """A spec in the home `inside` can import from the new one."""
        installed = set(sys.path) - {str(self.session.folder)} if inside is None else set()
        roots = [root for root in module.roots if str(root) not in installed]
        listed = "".join(f"{root}\n" for root in roots)
        dtypes = ", ".join(self.session.project.dtypes)
        name = digest(os.fsencode(listed + dtypes))[:20]
        folder = (self._base if inside is None else inside.folder) / f"symcheck_{name}"
        if not (folder / pytorch.PATHS).exists():
            if inside is None:
                write_whole(folder / "setup.cfg", f"[symcheck]\nspecs = .\ndtypes = {dtypes}\n")
            write_whole(folder / pytorch.PATHS, listed)
        return Home(folder, module.name.partition(".")[0])

    def run(self, line: Line[Learnt]) -> Learnt:
        learnt: list[Learnt] = []
        self._start(line, learnt.append)
        pool = self.session.pool(tasks.import_search)
        # The other workers import torch now, and not when their first task is waiting.
        for _ in range(pool.jobs - len(self._tasks) if self._tasks else 0):
            self._add(tasks.on_code(partial(_timed, IMPORT_SECONDS, int), _load, None, (), 1), id)
        for index, answer in pool.run(self._tasks, self.listener.tick):
            self.listener.advance()
            self._sequels[index](answer)
        return learnt[0]

    def _start(self, step: Ask | Work | Line[Any], then: Then) -> None:
        if isinstance(step, Ask):
            self._ask(step, then)
        elif isinstance(step, Work):
            seconds, folder = self.session.timeout or IMPORT_SECONDS, str(step.homes[0].folder)
            task = partial(_timed, seconds, step.function)
            self._add(tasks.on_code(task, _load, folder, _imports(step.homes), seconds), then)
        else:
            self._resume(step, None, then)

    def _resume(self, line: Line[Any], sent: Any, then: Then) -> None:
        try:
            while not (steps := line.send(sent)):
                sent = []
        except StopIteration as end:
            then(end.value)
            return
        answers = {}

        def note(position: int, answer: object) -> None:
            answers[position] = answer
            if len(answers) == len(steps):
                self._resume(line, [answers[k] for k in range(len(steps))], then)

        for position, step in enumerate(steps):
            self._start(step, partial(note, position))

    def _ask(self, ask: Ask, then: Then) -> None:
        entries = self.session.catalog.entries(ask.homes[0].save(ask.spec))
        if broken := next((entry for entry in entries if entry.error), None):
            if broken is entries[0] or len(entries) != len(ask.aims):
                then([broken.result("error", reason=broken.error)])
                return
            entries = entries[: entries.index(broken)]
        question = partial(Question, suggests=False, modules=_imports(ask.homes))
        jobs = [
            self.session.job(
                question(entry, seeks=seeks, timeout=seconds, tracing=tracing), is_one_of_many=True
            )
            for entry, (seconds, seeks, tracing) in zip(entries, ask.aims)
        ]

        def finish(answer: object) -> None:
            finished = [job.finish(each) for job, each in zip(jobs, series.answers_in(answer))]
            self.cached += sum(is_cached for _, is_cached in finished)
            then([self.session.shown(result) for result, _ in finished])

        self._add(series.in_turn([job.task for job in jobs]), finish)

    def _add(self, task: Task | Isolated, then: Then) -> None:
        self._tasks.append(task)
        self._sequels.append(then)
        self.listener.begin(len(self._tasks))


def _imports(homes: Sequence[Home]) -> tuple[tuple[str, str], ...]:
    return tuple((str(home.folder), home.package) for home in homes)


def _load() -> None:
    tasks.load_all()
    importlib.import_module("symcheck.pytorch.trials.watching")


def _timed(seconds: float, function: Callable[[], object], channel: Channel) -> object:
    channel.start_clock(seconds)
    return function()
