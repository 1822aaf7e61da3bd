"""Runs many lines of inquiry side by side, on the ordinary runner.

A line of inquiry is a generator. It yields requests, is sent their answers, and returns what it
has learnt. The requests of all lines go to the workers together, round by round.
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
from typing import Any, TypeVar

from symcheck import pytorch
from symcheck.results import Result
from symcheck.runner import Listener, Question, Session, write_whole
from symcheck.runner.catalog import cache
from symcheck.runner.common.files import digest
from symcheck.runner.workers import tasks
from symcheck.runner.workers.worker import Channel

from ..search.modules import Module

Learnt = TypeVar("Learnt")
REAL_RUNS = re.compile(r"([1-9][\d,]*) inputs? on the real code")
ENOUGH_RUNS, RUNNING_SECONDS = 50, 0.6
IMPORT_SECONDS = 20.0  # for an import, and for the trial runs of one function


@dataclass(frozen=True)
class Home:
    """A folder for generated specs, from which one version of the user's code is seen."""

    folder: Path
    package: str  # whose import the workers share

    @property
    def imports(self) -> tuple[str, str]:
        return str(self.folder), self.package

    def save(self, text: str) -> Path:
        path = self.folder / f"symcheck_{digest(text.encode(errors='replace'))[:20]}.py"
        if not path.exists():
            write_whole(path, text)
        return path


@dataclass(frozen=True)
class Ask:
    """For the `Result` of the one claim in a spec."""

    homes: tuple[Home, ...]  # the spec goes into the first
    spec: str
    seconds: float
    traces: bool = True


@dataclass(frozen=True)
class Work:
    """For what a function gives in a worker, or the `Stopped` that says why it gave nothing."""

    homes: tuple[Home, ...]
    function: Callable[[], object]


Line = Generator[list[Ask | Work], list[Any], Learnt]


def one(request: Ask | Work) -> Line[Any]:
    return (yield [request])[0]


def answer_to(ask: Ask) -> Line[Result]:
    """A claim that runs out of time may hardly have been tried on the real code, so then it is."""
    answer: Result = yield from one(ask)
    runs = REAL_RUNS.search(answer.searched)
    is_tried = runs is not None and int(runs[1].replace(",", "")) >= ENOUGH_RUNS
    if answer.verdict != "unknown" or is_tried or not ask.traces:
        return answer
    tried: Result = yield from one(replace(ask, seconds=RUNNING_SECONDS, traces=False))
    return tried if tried.verdict == "refuted" else replace(answer, searched=tried.searched)


def together(lines: Sequence[Line[Learnt]]) -> Line[list[Learnt]]:
    learnt: dict[int, Learnt] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(lines)))
    while True:
        asked = {}
        for position, answer in answers.items():
            try:
                asked[position] = lines[position].send(answer)
            except StopIteration as end:
                learnt[position] = end.value
        if not asked:
            return [learnt[position] for position in range(len(lines))]
        given = iter((yield [request for requests in asked.values() for request in requests]))
        answers = {position: [next(given) for _ in asked[position]] for position in asked}


class Rounds:
    def __init__(self, session: Session, listener: Listener, base: Path) -> None:
        self.session = session
        self.listener = listener
        self.cached = 0
        self._base = base
        self._total = 0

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
        answers: Any = None
        while True:
            try:
                requests = line.send(answers)
            except StopIteration as end:
                learnt: Learnt = end.value
                return learnt
            self._total += len(requests)
            self.listener.begin(self._total)
            works = self._work([each for each in requests if isinstance(each, Work)])
            asks = self._ask([each for each in requests if isinstance(each, Ask)])
            answers = [next(works if isinstance(each, Work) else asks) for each in requests]

    def _work(self, requests: list[Work]) -> Iterator[Any]:
        seconds = self.session.timeout or IMPORT_SECONDS
        jobs = []
        for each in requests:
            imports = tuple(home.imports for home in each.homes)
            task = partial(_timed, seconds, each.function)
            jobs.append(tasks.on_code(task, _load, str(each.homes[0].folder), imports, seconds))
        pool = self.session.pool(tasks.import_search)
        # The other workers import torch meanwhile, and not when the next round is waiting.
        idle = pool.jobs - len(jobs) if jobs and not pool.workers else 0
        jobs += [tasks.on_code(partial(_timed, seconds, int), _load, None, (), seconds)] * idle
        answers = {}
        for index, answer in pool.run(jobs, self.listener.tick):
            answers[index] = answer
            if index < len(requests):
                self.listener.advance()
        return (answers[index] for index in range(len(requests)))

    def _ask(self, requests: list[Ask]) -> Iterator[Result]:
        def turn(position: int) -> tuple[str, float]:
            """Those that share an import go together, and among them the long ones first."""
            return repr(requests[position].homes), -requests[position].seconds

        order = sorted(range(len(requests)), key=turn)
        questions = []
        for each in (requests[position] for position in order):
            entries = self.session.catalog.entries(each.homes[0].save(each.spec))
            entry = max(entries, key=lambda entry: bool(entry.error))
            imports = tuple(home.imports for home in each.homes)
            questions.append(
                Question(
                    entry, traces=each.traces, suggests=False, timeout=each.seconds, modules=imports
                )
            )
        results, cached = self.session.ask(questions, _Counting(self.listener))
        self.cached += cached
        return (result for _, result in sorted(zip(order, results), key=lambda pair: pair[0]))


class _Counting(Listener):
    """Tells a listener how far the claims are, and keeps their results from it."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def result(self, result: Result, cached: bool) -> None:
        self._listener.advance()

    def tick(self) -> None:
        self._listener.tick()


def _load() -> None:
    tasks.load_all()
    importlib.import_module("symcheck.pytorch.trials.blame")


def _timed(seconds: float, function: Callable[[], object], channel: Channel) -> object:
    channel.start_clock(seconds)
    return function()
