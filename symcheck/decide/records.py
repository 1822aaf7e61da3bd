"""What every result starts from, and how an accident becomes a verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from symcheck import clock, pytorch
from symcheck.language import SpecError, hypotheses
from symcheck.language.core import Claim
from symcheck.results import Result


def blank(claim: Claim, dropped: Sequence[str] = ()) -> Result:
    return Result(
        name=claim.name,
        file=claim.place.file,
        verdict="unknown",
        line=claim.place.line,
        column=claim.place.column,
        declared=claim.kind,
        doc=claim.doc,
        source=claim.place.text,
        hypotheses={step.name: step.place.text for step in hypotheses(claim)},
        dropped=list(dropped),
    )


@contextmanager
def recording(result: Result) -> Iterator[Result]:
    """Times the work. Bad input makes the verdict `error`, and any other exception `unknown`."""
    start = clock.now()
    try:
        yield result
    except SpecError as error:
        result.verdict, result.reason = "error", str(error)
    except pytorch.Unavailable as error:
        result.verdict, result.reason = "error", error.message
    except pytorch.Unsettled as error:
        result.verdict, result.reason = "unknown", str(error)
    except Exception as error:
        result.verdict, result.reason = "unknown", accident(error)
        result.counterexample = result.example = result.certificate = None
    result.seconds = clock.now() - start


def accident(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the claim is nested too deeply"
    if isinstance(error, MemoryError):
        return "symcheck ran out of memory"
    return f"symcheck failed with {type(error).__name__}: {error}"


def resolved(claim: Claim, result: Result) -> Claim:
    """The claim with its PyTorch code traced. Notes the files that this reads."""
    if not pytorch.is_traced(claim):
        return claim
    try:
        return pytorch.resolve(claim)
    finally:
        result.depends = pytorch.sources(claim)


def misfit(result: Result, error: ValueError) -> None:
    result.verdict, result.reason = "error", f"the stored input no longer fits: {error}"


def end_of_turn(deadline: float, waiting: int) -> float:
    """Twice the time of each part that is still waiting, as most leave theirs unused."""
    now = clock.now()
    return now + 2 / (waiting + 2) * (deadline - now)
