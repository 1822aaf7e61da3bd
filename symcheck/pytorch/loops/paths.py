"""The ways through one step. A question about the step forks the path, and the paths are merged."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from symcheck.tensor.loops.integers import SolvedCase, compares_integers
from symcheck.tensor.loops.symbols import guarded, innermost
from symcheck.tensor.symbolic.cases import Case, Origin, Split, Stop, unsupported
from symcheck.tensor.symbolic.scalars import ite, not_
from symcheck.tensor.symbolic.terms import SymTerm

from ..tracing.context import Sample, sample_of, trace

MOST_PATHS = 48


class Path(NamedTuple):
    value: Any  # None if the step raises
    faults: Mapping[SymTerm, Origin]
    facts: Mapping[SymTerm, bool]
    sample: Sample


class Fork(NamedTuple):
    condition: SymTerm
    then: Paths
    otherwise: Paths


Paths = Path | Fork


def paths_in(tree: Paths) -> list[Path]:
    return [tree] if isinstance(tree, Path) else [*paths_in(tree.then), *paths_in(tree.otherwise)]


def forks_in(tree: Paths) -> list[SymTerm]:
    if isinstance(tree, Path):
        return []
    return [tree.condition, *forks_in(tree.then), *forks_in(tree.otherwise)]


def mapped(tree: Paths, change: Callable[[Path], Paths]) -> Paths:
    if isinstance(tree, Path):
        return change(tree)
    return Fork(tree.condition, mapped(tree.then, change), mapped(tree.otherwise, change))


def merged(tree: Paths, term_of: Callable[[Path], SymTerm | None]) -> SymTerm | None:
    """One term for all paths. None is for a path on which any value will do."""
    if isinstance(tree, Path):
        return term_of(tree)
    test, then, otherwise = (
        tree.condition,
        merged(tree.then, term_of),
        merged(tree.otherwise, term_of),
    )
    if then is otherwise:
        return then
    if compares_integers(test):  # only these keep a read in range, or a length above 0
        then = then and guarded(then, test, innermost(test))
        otherwise = otherwise and guarded(otherwise, not_(test), innermost(test))
    return ite(test, then, otherwise) if then and otherwise else then or otherwise


def explored(
    serial: int,
    facts: Mapping[SymTerm, bool],
    attempt: Callable[[], Any],
    sample: Sample | None = None,
) -> Paths:
    """Calls `attempt` for each answer to its questions about this loop. Others end the run."""
    run, attempts = trace(), 0

    def visit(facts: Mapping[SymTerm, bool]) -> Paths:
        nonlocal attempts
        if (attempts := attempts + 1) > 2 * MOST_PATHS:
            unsupported(f"more than {MOST_PATHS} ways through the body")
        case = SolvedCase(run.case.sizes, {**run.case.facts, **facts})
        chosen = sample or sample_of(case) or unsupported("a branch that no small size takes")
        try:
            with _inside(case, chosen) as faults:
                value = attempt()
        except Split as split:
            if innermost(split.condition) != serial:
                raise
            run.stop = None
            sides = (visit({**facts, split.condition: holds}) for holds in (True, False))
            return Fork(split.condition, *sides)
        return Path(value, dict(faults), case.facts, chosen)

    return visit(facts)


@contextmanager
def _inside(case: Case, sample: Sample) -> Iterator[list[tuple[SymTerm, Origin]]]:
    run = trace()
    outer = run.case, run.sample, run.faults, run.waived
    run.case, run.sample, run.faults, run.waived = case, sample, [], run.waived[:]
    try:
        yield run.faults
    except (Exception, Stop) as error:
        raise run.stop or error from None
    else:
        if run.stop:  # the code has caught it
            raise run.stop
    finally:
        run.case, run.sample, run.faults, run.waived = outer
