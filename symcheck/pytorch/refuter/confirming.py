"""Checks a counterexample of the exact search, where its failure in the model shows too little.

The model may hold rounded numbers, or a value for an attribute that real runs leave as built."""

from __future__ import annotations

from functools import lru_cache

from symcheck.exact.domains import Empty
from symcheck.language import core, walk
from symcheck.results import Example

from ..kernels import ROUNDING
from ..models.resolution import explorations, hidden_inputs, resolved
from ..replay.witness import replay_of
from .calls import Surroundings
from .search import Trials


@lru_cache(maxsize=4)
def _is_exact(claim: core.Claim) -> bool:
    calls = walk.traced(claim)
    if any(each.unknown.role == "kept" for each in hidden_inputs(claim)):
        return False
    return not any(each.notes.has_rounded_constant for each in explorations(calls)) and not any(
        isinstance(node, core.Opaque) and node.kernel in ROUNDING
        for node in walk.nodes(resolved(claim, calls))
    )


@lru_cache(maxsize=4)
def _trials(claim: core.Claim) -> Trials:
    return Trials(claim, "real", [None])


def may_be_rounding(claim: core.Claim, example: Example) -> bool:
    """The least eigenvalue of `x.T @ x` may be -1e-14 in the model and in the real code alike."""
    if _is_exact(claim):
        return False
    replay = replay_of(claim)
    if not replay or not (witness := replay.witness(example)):
        return True
    try:
        trials = _trials(claim)
        input = trials.inputs.read(example)._replace(around=Surroundings(witness.seed or 0))
    except (ValueError, Empty, OverflowError):
        return True
    states = {
        (place, key[1:]): state
        for place, holder in replay.writer.holders.items()
        for key, state in witness.states.items()
        if key[0] == holder
    }
    with trials.active():
        return trials.run(input, claim, is_careful=True, states=states).status != "fails"
