"""The commands as Python functions. They give the same results as the command line.

A target is `"all"`, a claim's name, `"FILE::NAME"`, or the path of a file or folder. A call that
cannot be carried out raises `WrongCall`.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from symcheck import runner
from symcheck.report import data, text
from symcheck.results import Counterexample, Example, Json, Result
from symcheck.runner import NoValue, Run, Session, WrongCall
from symcheck.runner.certificates import verification

__all__ = [
    "Counterexample",
    "NoValue",
    "Options",
    "Report",
    "Result",
    "WrongCall",
    "assert_holds_on",
    "audit",
    "counterexample",
    "diff",
    "evaluate",
    "prove",
    "scan",
    "verify",
]

Target = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords that every function takes."""

    folder: Target  # where paths start and the project is looked for; the current folder
    timeout: float | None  # seconds of processor time for one theorem
    jobs: int | None
    cache: bool


class Report:
    """The results of a command. It prints as text, and a notebook shows it typeset."""

    def __init__(self, run: Run, session: Session) -> None:
        self.results: list[Result] = run.results
        self.failures: list[Result] = run.failures
        self.status: int = run.status  # the exit status of the command line
        self.ok: bool = run.ok
        self._run = run
        self._session = session

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str | tuple[str, str]) -> Result:
        """The first result for the claim of that name, or for a function's name and a check."""
        keyed = ((key, r) for r in reversed(self.results) for key in (r.name, (r.name, r.check)))
        return dict(keyed)[name]

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            lines += [text.headline(result, self._run.command)]
            lines += text.indented(text.details(result))
        for remark in self._run.remarks:
            lines += text.remark(remark)
        return "\n".join([*lines, *self._run.notes, text.summary(self._run)])

    def json(self) -> Json:
        """The object that `--json` prints."""
        return data.as_json(self._run)

    def _repr_html_(self) -> str:
        from symcheck.report.page import as_fragment

        outlines = self._run.outlines or runner.outlines(self._session, self.results)
        return as_fragment(self._run, outlines)


def prove(*targets: Target, explain: bool = False, **options: Unpack[Options]) -> Report:
    """Checks the claims, by default `"all"`. With `explain`, a proof comes with its `steps`."""
    with Session(**options) as session:
        return Report(runner.prove(session, _texts(targets), explain=explain), session)


def scan(
    *targets: Target,
    dtype: str | Sequence[str] = (),
    write: Target | None = None,
    command: Sequence[str] = (),
    **options: Unpack[Options],
) -> Report:
    """Checks the losses and metrics in files, folders, `module` or `module:name`; by default in
    `folder`. With `command`, signatures come from the calls that this program makes."""
    from symcheck.scan.scanning import scan

    if isinstance(command, str):
        raise WrongCall("command is a list of words, as in ['pytest', 'tests'].")
    with Session(**options) as session:
        run = scan(
            session,
            [os.fspath(target) for target in targets] or ["."],
            dtypes=[dtype] if isinstance(dtype, str) else dtype,
            write=None if write is None else Path(write),
            command=command,
        )
        return Report(run, session)


def diff(*targets: Target, since: str | None = None, **options: Unpack[Options]) -> Report:
    """Compares the old target with the new, or with `since` each target with that revision."""
    from symcheck.scan.diffing import diff

    with Session(**options) as session:
        return Report(diff(session, [os.fspath(target) for target in targets], since), session)


def counterexample(
    target: Target | None = None,
    *,
    drop: str | Sequence[str] = (),
    where: str | None = None,
    **options: Unpack[Options],
) -> Report:
    """Looks for a counterexample without the hypotheses in `drop`, among inputs `where`."""
    name = None if target is None else os.fspath(target)
    dropped = [drop] if isinstance(drop, str) else drop
    with Session(**options) as session:
        return Report(runner.counterexample(session, name, dropped, where), session)


def audit(*targets: Target, **options: Unpack[Options]) -> Report:
    """Drops each hypothesis in turn: `refuted` means that it is needed, `proved` redundant."""
    with Session(**options) as session:
        return Report(runner.audit(session, _texts(targets)), session)


def verify(
    directory: Target,
    *,
    solver: Literal["z3", "cvc5"] = "z3",
    update: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Rechecks the certificates in `directory` with the kernel.

    With `update`, those that an older symcheck wrote are written again."""
    options["cache"] = False
    with Session(**options) as session:
        run = verification.verify(session, Path(directory), solver, update=update)
        return Report(run, session)


def evaluate(expression: str, *, file: Target | None = None, **options: Unpack[Options]) -> str:
    """The exact value of `expression`, as text. Raises `NoValue` if it is undefined."""
    with Session(**options) as session:
        return runner.evaluate(session, expression, None if file is None else os.fspath(file))


def assert_holds_on(
    file: Target,
    name: str,
    *,
    sizes: dict[str, int],
    values: dict[str, Json],
    drop: Sequence[str] = (),
    **options: Unpack[Options],
) -> None:
    """Runs a claim on one input in the JSON form, and raises AssertionError unless it holds."""
    __tracebackhide__ = True
    with Session(**options) as session:
        result = runner.replay(session, f"{os.fspath(file)}::{name}", drop, Example(sizes, values))
    if result.verdict != "proved":
        raise AssertionError("\n".join(text.failure(result, "prove")))


def _texts(targets: Sequence[Target]) -> list[str]:
    return [os.fspath(target) for target in targets] or ["all"]
