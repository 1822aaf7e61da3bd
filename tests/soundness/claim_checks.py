"""No claim is both proved and refuted, and no step of a proof is false.

The prover is called directly, so that the product's own cross-check hides nothing."""

import json
from collections import Counter
from contextlib import suppress
from random import Random

from symcheck import clock, exact, kernel, prove, refute
from symcheck.decide.inquiry import proves_quickly
from symcheck.kernel import Fact
from symcheck.prove.claims import OUT_OF_TIME
from symcheck.terms import lower
from tests.soundness import claims, programs
from tests.soundness.program_checks import world_of
from tests.soundness.term_checks import valid
from tests.soundness.trials import usually

INPUTS = 40


def _steps(facts):
    """These facts, and all those that they were made from."""
    seen, stack = {}, list(facts)
    while stack:
        item = stack.pop()
        if isinstance(item, Fact) and item not in seen:
            seen[item] = None
            stack += item.args
        elif isinstance(item, tuple):
            stack += item
    return list(seen)


def _is_quantified(source):
    """In the claim or in a lemma that it calls. No random world can decide that."""
    return "exists(" in source or "forall(" in source


def _counterexample(claim, rng, seconds):
    program = exact.Program(claim)
    for inputs in programs.inputs(program, rng, INPUTS):
        if program.run(inputs, exact.Tally(20_000)).fails:
            return inputs
    found = refute.Search(claim, proves_quickly).find(clock.now() + seconds, refute.LOOK)
    return found and found.inputs


def _verdict(source, claim, rng, seconds):
    """Only a proof or a contradiction can be wrong, so only they are held against the refuter."""
    proof = prove.prove(claim, seconds, "quick")
    if isinstance(proof, prove.Stuck) and proof.reason is not OUT_OF_TIME:
        proof = prove.prove(claim, seconds, "full")
    is_proved = isinstance(proof, prove.Proof)
    is_vacuous = (
        not is_proved
        and "assume(" in claim.place.text
        and prove.contradiction(claim, seconds / 4) is not None
    )
    if not is_proved and not is_vacuous:
        return "not proved"
    found = _counterexample(claim, rng, seconds)
    assert found is None, f"{'proved' if is_proved else 'vacuous'}, but fails on {found}"
    if is_vacuous:
        return "vacuous"
    kernel.verify(claim, json.loads(json.dumps(proof.certificate())))
    steps = [] if _is_quantified(source) else _steps(proof.theorem.facts)
    for fact in rng.sample(steps, min(len(steps), 10)):
        with suppress(exact.Undecided):
            valid(rng, fact, 2)
    return "proved"


def verdicts(count, first=0, seconds=0.1):
    """How many generated claims are "proved", "vacuous" and "not proved". A wrong one raises."""
    tally = Counter()
    for seed in range(first, first + count):
        rng = Random(f"verdict {seed}")
        source, claim = claims.claim(rng)
        try:
            tally[_verdict(source, claim, rng, seconds)] += 1
        except Exception as error:
            error.add_note(f"with the seed {seed}, in:\n{source}")
            raise
    return tally


@usually(400)
def hints(rng):
    """What a call of a true theorem grants is true, whatever the arguments."""
    claim = programs.read(claims.calling_a_true_lemma(rng))
    lowered, program = lower(claim), exact.Program(claim)
    for inputs in programs.inputs(program, rng, 10):
        world = world_of(claim, lowered, inputs, rng)
        for event in lowered.events:
            assert event.kind != "hint" or world.value(event.formula), (claim.place.text, inputs)
