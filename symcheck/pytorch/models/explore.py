"""Runs the code case by case until every size and every input is in some case."""

from __future__ import annotations

from collections.abc import Mapping

from symcheck.tensor.loops.integers import is_possible
from symcheck.tensor.outcomes import Branch, Tree, Uncovered, covers, leaves
from symcheck.tensor.symbolic.cases import Case, Origin, Split
from symcheck.tensor.symbolic.terms import SymTerm

from ..declarations.signature import Signature
from ..loops.session import Loops
from ..target import Target
from ..tracing import Notes, run_case

MOST_RUNS = 400
MOST_FACTS = 12  # branches on data, or on several sizes at once, along one path


def explore(
    signature: Signature, target: Target, sizes: Mapping[str, SymTerm], notes: Notes
) -> Tree:
    runs, loops = 0, Loops()

    def visit(case: Case) -> Tree:
        nonlocal runs
        runs += 1
        if runs > MOST_RUNS or len(case.facts) > MOST_FACTS:
            limit = f"{MOST_RUNS} ways" if runs > MOST_RUNS else f"{MOST_FACTS} times in a row"
            reason = f"the code branches on its input more than {limit}"
            return Uncovered(Origin(reason, signature.place))
        outcome = loops.run(lambda: run_case(signature, target, case, notes))
        if not isinstance(outcome, Split):
            return outcome
        condition, *sides = case.split(outcome.condition)
        holding, failing = (side if side and is_possible(side) else None for side in sides)
        if holding is None or failing is None:
            only = holding or failing
            return visit(only) if only else Uncovered(Origin("no input", signature.place))
        then, otherwise = visit(holding), visit(failing)
        for name, value in holding.sizes.items():
            pinned = value.op == "const" and case.sizes[name].op == "size"
            if pinned and covers(otherwise, then, case.sizes[name].data[0], value):
                return otherwise
        return Branch(condition, then, otherwise)

    tree = visit(Case(sizes, {}))
    notes.state.is_cut_short |= any(isinstance(end, Uncovered) for end in leaves(tree))
    return tree
