"""The evaluator that judges real runs agrees with the exact one, wherever it decides."""

from collections import Counter

import pytest

from symcheck import exact, refute
from symcheck.language import core, walk
from tests.support.claims import REPOSITORY, claims_in

pytest.importorskip("torch")

from symcheck.pytorch.refuter.drawing.inputs import Inputs
from symcheck.pytorch.refuter.judging.enclosures import Undecided
from symcheck.pytorch.refuter.judging.evaluator import Evaluator, Fails, Unmet
from symcheck.tensor.floats.numbers import spans


def status(claim, scope):
    evaluator = Evaluator(None, asserts=True)
    try:
        evaluator.of(claim.body, scope)
    except Unmet:
        return "undecided"  # as a doubtful hypothesis counts as unmet too
    except Fails as failure:
        return "open" if evaluator.is_open else failure.kind
    except Undecided:
        return "undecided"
    return "open" if evaluator.is_open else "holds"


@pytest.mark.parametrize("name", ["traps", "objectives", "metrics", "index_lists"])
def test_it_agrees_on_the_corpus(name):
    seen = Counter()
    for claim in claims_in(REPOSITORY / "tests" / "corpus" / f"{name}.py").values():
        if any(isinstance(node, core.FunctionType) for p in claim.params for node in walk.nodes(p)):
            continue
        inputs, program = Inputs(claim, [], spans.NUMBERS, is_plain=True), exact.Program(claim)
        for sample in refute.samples(claim, 6):
            input = inputs.read(program.write(sample))
            rounded = program.read(inputs.write(input))
            ours, theirs = status(claim, inputs.scope(input)), program.run(rounded).status
            assert ours in (theirs, "undecided", "open") or theirs == "undecided", (
                claim.name,
                input,
            )
            seen[ours] += 1
    assert seen["holds"] > 10
