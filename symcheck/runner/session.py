"""Answers questions about claims, from the cache or from workers."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from symcheck.results import Result

from .catalog.catalog import Catalog
from .common.entry import Entry, Question
from .common.files import relative
from .common.run import Listener, passes
from .order import InOrder
from .projects.project import checked_number, find_project

if TYPE_CHECKING:
    from symcheck.language.core import Claim

    from .workers.pool import Pool, Stopped
    from .workers.tasks import Subject
    from .workers.worker import Isolated, Task

MOST_JOBS = 8  # by default; more workers seldom repay their start
MEGABYTES = 4096
LONG_SPECS = 8000  # bytes, which take as long to read as a worker takes to start
MANY_TRACED = 4  # claims for each worker
PATH_START = r"(?<![^\s'`(])"  # at the start of the text, or of a word or quotation in it
SILENT = Listener()


class Job(NamedTuple):
    task: Task | Isolated
    # From the worker's answer to the result, and whether that is the cached one after all.
    finish: Callable[[Any], tuple[Result, bool]]


class Session:
    """The project around `folder`, its cache, and workers that stay warm until `close`.

    `fork` starts workers faster, and is safe only in a process that has no other threads."""

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        timeout: float | None = None,
        jobs: int | None = None,
        cache: bool = True,
        fork: bool = False,
    ) -> None:
        self.folder = Path(folder).resolve()
        self.project = find_project(self.folder)
        self._timeout = None if timeout is None else checked_number("timeout", timeout)
        self._jobs = None if jobs is None else checked_number("jobs", jobs)
        self._method = "fork" if fork else "spawn"
        self._pool: Pool | None = None
        self.code_files: set[str] = set()  # those of the traced code that has been run
        self.catalog = Catalog(cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
        self.catalog.save()

    def refresh(self) -> None:
        """Takes note of edits. Until the next call, each file is read once."""
        if self._pool is not None:
            self._pool.reset()
        self.catalog.refresh()
        self.project = find_project(self.folder)

    @contextmanager
    def expecting_search(self) -> Iterator[None]:
        """Lets workers import the engine while this process reads the specs, if it has to."""
        read = 0

        def start_workers(size: int) -> None:
            nonlocal read
            read += size
            self._searchers().grow(_cores() if read > LONG_SPECS else max(1, _cores() - 1))

        self.catalog.before_reading = start_workers
        try:
            yield
        finally:
            self.catalog.before_reading = lambda size: None

    @property
    def timeout(self) -> float | None:
        return self._timeout or self.project.timeout

    def ask(
        self, questions: Sequence[Question], listener: Listener = SILENT
    ) -> tuple[list[Result], int]:
        """A result for each question, and how many of them came from the cache."""
        answers = InOrder(listener, len(questions))
        cached = 0
        for index, result, is_cached in self.answers(questions, answers.tick):
            cached += is_cached
            answers.add(index, result, cached=is_cached)
        return answers.results, cached

    def answers(
        self, questions: Sequence[Question], tick: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[int, Result, bool]]:
        """As they come: a question's position, its result, and whether that is from the cache."""
        fresh = []
        for index, question in enumerate(questions):
            if (known := self._known(question)) is None:
                fresh.append(index)
            else:
                yield index, self.shown(known), not question.entry.error
        if fresh:
            for position, result, is_cached in self._decide([questions[k] for k in fresh], tick):
                yield fresh[position], self.shown(result), is_cached

    def job(self, question: Question, is_one_of_many: bool) -> Job:
        """For a claim that can be read."""
        from .workers.tasks import Unchanged, about, check

        record = self.catalog.record(question.entry)
        kept = record.recall(question)

        def finish(answer: Result | Unchanged | Stopped) -> tuple[Result, bool]:
            if isinstance(answer, Unchanged):
                assert kept is not None
                self.code_files.update(answer.depends)
                return kept, True
            result = as_result(answer, question.entry, question.dropped)
            self.code_files.update(result.depends)
            if result is answer:
                record.keep(question, result, self.catalog.places_of)
                self.catalog.changed(question.entry)
            return result, False

        subject = self._subject_of(question, is_one_of_many)
        asked = question.dropped, question.where, question.needs, question.explain
        return Job(about(subject, check, *asked, kept and kept.graph), finish)

    def subject(self, entry: Entry, where: str | None = None) -> Subject[Claim]:
        """A condition `where` may call traced code that the claim does not."""
        from .catalog.reading import with_condition
        from .workers.tasks import Subject

        claim, project = self.catalog.claim(entry), self.catalog.project_of(Path(entry.file))
        if where is None and not entry.is_traced:
            return Subject.without_code(claim, project, self.timeout)
        whole = claim if where is None else with_condition(claim, where)
        return replace(Subject.of(whole, project, self.timeout), core=claim)

    def pool(self, prepare: Callable[[], None]) -> Pool:
        """The workers; any new one calls `prepare` before its first task."""
        from .workers.pool import Pool

        if self._pool is None:
            jobs = self._jobs or self.project.jobs or min(_cores(), MOST_JOBS)
            self._pool = Pool(jobs, self.project.memory or MEGABYTES, self._method, prepare)
        self._pool.prepare = prepare
        return self._pool

    def shown(self, result: Result) -> Result:
        """`result` with paths as the user would type them."""
        found = result.counterexample
        return replace(
            result,
            file=self.short(result.file),
            reason=self.short(result.reason),
            goal=self.short(result.goal),
            advice=self.short(result.advice),
            left_out=list(map(self.short, result.left_out)),
            steps=list(map(self.short, result.steps)),
            counterexample=found
            and replace(found, explanation=[*map(self.short, found.explanation)]),
            needs=[self.shown(need) for need in result.needs],
        )

    def short(self, text: str) -> str:
        """`text`, in which paths inside the project start from the current folder."""
        for base in (self.folder, self.project.root):
            if base is not None and base.name and (prefix := f"{base}{os.sep}") in text:
                way = "" if base == self.folder else relative(base, self.folder) + "/"
                text = way.join(re.split(PATH_START + re.escape(prefix), text))
        return text

    def absolute(self, file: str) -> Path:
        return Path(os.path.normpath(self.folder / file))

    def _subject_of(self, question: Question, is_one_of_many: bool) -> Subject[Claim]:
        from .workers.tasks import TRACED_SECONDS

        subject = self.subject(question.entry, question.where)
        timeout = subject.timeout or question.timeout
        modules = question.modules or subject.modules
        subject = replace(
            subject,
            seeks=question.seeks,
            suggests=question.suggests,
            tracing=subject.timeout or question.tracing,
            patience=subject.timeout or TRACED_SECONDS,
        )
        return replace(subject, timeout=timeout, modules=modules, is_one_of_many=is_one_of_many)

    def _searchers(self) -> Pool:
        from .workers.tasks import import_search

        return self.pool(import_search)

    def _known(self, question: Question) -> Result | None:
        entry = question.entry
        if entry.error:
            return entry.result("error", reason=entry.error)
        return None if entry.is_traced else self.catalog.record(entry).recall(question)

    def _decide(
        self, questions: list[Question], tick: Callable[[], None]
    ) -> Iterator[tuple[int, Result, bool]]:
        """Each question's position and result, and whether that is the cached one after all."""
        recalled = (self.catalog.record(each.entry).recall(each) for each in questions)
        to_search = sum(q.entry.is_traced and not kept for q, kept in zip(questions, recalled))
        is_one_of_many = to_search > MANY_TRACED * self._searchers().jobs
        jobs = [self.job(question, is_one_of_many) for question in questions]
        for index, answer in self._searchers().run([job.task for job in jobs], tick):
            yield index, *jobs[index].finish(answer)


def as_result(answer: Result | Stopped, entry: Entry, dropped: Sequence[str] = ()) -> Result:
    """A worker's answer. A stopped one is `unknown`, but for what it had settled already."""
    if isinstance(answer, Result):
        result = answer
    else:
        result = answer.partial or entry.result("unknown", dropped=list(dropped))
        result.seconds = answer.seconds
        if result.verdict == "proved" and passes(result, "prove"):
            result.verdict = "unknown"  # it was still working, so something is unchecked
        for part in (result, *result.needs):
            if part.verdict == "unknown":
                part.reason = answer.reason
    for part in (result, *result.needs):
        part.file = entry.file  # as it was named, which may be through a link
    return result


def _cores() -> int:
    """The cores that this process may use, which in a container can be few of many."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
