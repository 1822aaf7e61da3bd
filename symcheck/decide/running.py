"""Runs of the real code: on ordinary inputs after a proof, and in place of a missing model."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from symcheck import clock, refute
from symcheck.decide.records import misfit
from symcheck.language import core, walk
from symcheck.pytorch.refuter import reporting, shrinking
from symcheck.pytorch.refuter.search import Outcome, Trials
from symcheck.results import Example, Result
from symcheck.tensor.floats.claims import lemmas

ORDINARY_SECONDS = 2.0  # a backstop: the series is bounded by its number of runs
SHRINKING_SECONDS = 2.0
TRUE_OVER_THE_REALS = "it is true over the reals; `@theorem(exact=True)` asks about those alone"


def record(
    trials: Trials, found: Outcome, result: Result, deadline: float, may_trace: bool = True
) -> None:
    found = shrinking.smallest(trials, found, min(deadline, clock.now() + SHRINKING_SECONDS))
    result.verdict, result.counterexample = "refuted", reporting.describe(trials, found, may_trace)
    result.reason = result.goal = result.searched = result.advice = ""
    _forget_proof(result)


def _forget_proof(result: Result) -> None:
    result.example = result.certificate = None
    result.steps, result.dtypes, result.left_out, result.assumed = [], [], [], []


def on_ordinary_inputs(claim: core.Claim, result: Result) -> None:
    """Refutes a claim whose code gives NaN or an infinity there in float32."""
    trials, deadline = (
        Trials(claim, "ordinary", ["float32"], counts_floating=True),
        clock.now() + ORDINARY_SECONDS,
    )
    examples = chain(filter(None, [result.example]), refute.meeting_hypotheses(claim))
    found = trials.find_ordinary(deadline, examples)
    was_proved, result.runs = result.verdict == "proved", trials.ordinary
    if found:
        record(trials, found, result, clock.now() + SHRINKING_SECONDS)
        assert result.counterexample
        result.counterexample.explanation += [TRUE_OVER_THE_REALS] * was_proved
    elif was_proved and trials.left_open:
        result.verdict = "unknown"
        result.reason = f"in float32, on ordinary inputs, {trials.left_open}"
        result.advice = TRUE_OVER_THE_REALS
        _forget_proof(result)


def in_place_of_a_model(claim: core.Claim, dtypes: Sequence[str], counts_floating: bool) -> Trials:
    """Autocast does nothing in float64, so float32 is run too."""
    if walk.is_floating(claim):
        return Trials(lemmas.typed(claim), "twin", [None])
    wide = [dtype for dtype in ("float64", "float32") if dtype in dtypes]
    return Trials(claim, "real", wide or dtypes, counts_floating)


def replay(
    claim: core.Claim,
    example: Example,
    result: Result,
    dtypes: Sequence[str],
    counts_floating: bool,
) -> None:
    """For a claim that the exact evaluator has not seen fail on this input, or cannot run."""
    if result.verdict == "proved" and not walk.is_floating(claim):
        trials = Trials(claim, "ordinary", ["float32"], counts_floating)
    else:
        trials = in_place_of_a_model(claim, dtypes, counts_floating)
    try:
        input = trials.inputs.read(example)
    except ValueError as error:
        misfit(result, error)
        return
    if found := trials.replay(input, getattr(example, "seed", None)):
        record(trials, found, result, 0)
    elif trials.judged or not trials.doubt:
        result.verdict, result.reason = "proved", ""
    elif result.verdict != "proved":
        result.reason = trials.doubt
