"""The state of a run, and the sample sizes at which PyTorch's own kernels are consulted."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any, cast

from symcheck.language.core import Place
from symcheck.tensor.graph import Node
from symcheck.tensor.symbolic.cases import Case, CaseRun, Origin, current
from symcheck.tensor.symbolic.signs import greatest, nonnegative
from symcheck.tensor.symbolic.solving import example
from symcheck.tensor.symbolic.terms import SymTerm, subterms

from .hidden import Hidden
from .outside.imported import Imported

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *values: sum(values),
    "mul": lambda *values: prod(values),
    "floordiv": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else 0,
    "max": max,
    "min": min,
    "abs": abs,
    "not": operator.not_,
    "is_zero": operator.not_,
    "is_nonnegative": lambda value: value >= 0,
}
_USUAL = 3  # of a quantity that nothing constrains, such as the number of masked entries
_POSITIONS = ("input", "lookup", "nth", "place")  # terms that may be an index into an axis
_SEARCH_LIMIT = 2_000


@dataclass
class Sample:
    """Values for the sizes, and for the integers read from data, that are in a case."""

    values: dict[SymTerm, int]
    facts: Mapping[SymTerm, bool] = field(default_factory=dict)  # of that case

    def __call__(self, term: SymTerm) -> Any:
        if term.op == "const":
            return term.data
        if term.op in _FUNCTIONS:
            return _FUNCTIONS[term.op](*map(self, term.args))
        if term not in self.values and term.op in _POSITIONS and (last := greatest(term)):
            return max(0, min(_USUAL, self(last)))  # as in `x[scores.argmax()]`
        return self.values.get(term, (_choices(term, self.facts) or [_USUAL])[0])


def _choices(term: SymTerm, facts: Mapping[SymTerm, bool]) -> list[int]:
    """The values of a choice between numbers, such as an entry of a mask that is counted."""
    sides = term.args[1:] if term.op == "ite" else ()
    if sides and isinstance(answer := Case({}, facts).question(term.args[0]), bool):
        sides = (sides[not answer],)
    return [side.data for side in sides] if all(side.op == "const" for side in sides) else []


def _quantities(term: SymTerm) -> list[SymTerm]:
    if term.op in _FUNCTIONS:
        return [quantity for arg in term.args for quantity in _quantities(arg)]
    return [] if term.op == "const" else [term]


def sample_of(case: Case) -> Sample | None:
    """Prefers sizes that are distinct and above 2, which no kernel treats specially."""
    variables = dict.fromkeys(size for size in case.sizes.values() if size.op == "size")
    usual = {size: max(_USUAL, size.data[1]) + k for k, size in enumerate(variables)}
    facts = {
        fact: holds
        for fact, holds in case.facts.items()
        if all(quantity.sort == "int" for quantity in _quantities(fact))
    }
    quantities = list(dict.fromkeys(each for fact in facts for each in _quantities(fact)))
    constants = [abs(term.data) for term in subterms(*facts) if term.op == "const" and term.data]
    limits = [int(max(each, 1 / each)) for each in constants]  # `step / 1000 < 1`
    values = [*range(_USUAL, 13), 2, 1, 0, *(n + step for n in limits for step in (0, 1)), -1]
    chosen, tries = Sample(dict(usual), case.facts), iter(range(_SEARCH_LIMIT))

    def extend(done: int) -> bool:
        """Chooses the next quantity. A fact is tested as soon as all of its own have values."""
        if done == len(quantities):
            return True
        each, later = quantities[done], set(quantities[done + 1 :])
        least = each.data[1] if each.op == "size" else 0 if nonnegative(each) else -1
        options = [usual.get(each, _USUAL), *(n for n in values if n >= least)]
        options = _choices(each, case.facts) or options
        ready = [fact for fact in facts if later.isdisjoint(_quantities(fact))]
        for chosen.values[each], _ in zip(options, tries):
            if all(chosen(fact) == facts[fact] for fact in ready) and extend(done + 1):
                return True
        return False

    if extend(0):
        return chosen
    found = example(facts.items(), quantities)  # n // 128 > 1, say
    sample = Sample(usual | (found or {}), case.facts)
    return sample if all(sample(fact) == holds for fact, holds in facts.items()) else None


@dataclass
class Trace(CaseRun):
    sample: Sample = field(default_factory=lambda: Sample({}))
    waived: list[SymTerm] = field(default_factory=list)  # shortcuts that PyTorch was not to take
    origins: dict[SymTerm, Origin] = field(default_factory=dict)  # of each NaN and infinity
    forward_lines: dict[int, Place] = field(default_factory=dict)  # by autograd's node
    # For its node of a matrix product, the storage of each factor that is not contiguous.
    strided_products: dict[int, dict[int, int]] = field(default_factory=dict)
    imported: Imported = field(default_factory=Imported)
    reads_text: bool = False  # whether the result may rest on the text of a size or an entry
    epsilon: float = 0.0  # of the coarsest float type that was used
    hidden: Hidden = field(default_factory=Hidden)
    missing: list[Origin] = field(default_factory=list)  # operations whose results were guessed
    # For `floating`: each tensor that Python has read, with its symbol; None if it must be exact.
    reads: list[tuple[Node, SymTerm | None]] = field(default_factory=list)
    # Each `functools.cache` that the run has added to, with the result and what that then held.
    cached: list[tuple[Any, object, object]] = field(default_factory=list)
    # For each stay in `inference_mode`, the serials between which lie the storages that it made.
    inference: list[tuple[int, float]] = field(default_factory=list)
    tests_identity: bool = False  # whether the code has `is True`, and so needs plain bools
    catches_division: bool = False  # whether it names `ZeroDivisionError`
    asks_types: bool = False  # whether it has a way to tell a Python number from a tensor
    thresholds: set[int] = field(default_factory=set)  # that the code compares something with
    is_wide: bool = True  # whether the arguments' float types have 32 bits or more
    narrowing: Origin | None = None  # the first cast that loses more than exact values allow for
    tells_dtype: bool = False  # whether the code might do something else in another float type
    tells_recording: bool = False  # or if its arguments recorded gradients
    tells_grad_mode: bool = False  # or if it were called under `torch.no_grad()`
    tells_ints: bool = False  # or if it were given 2 in place of 2.0
    asked_about: set[str] = field(default_factory=set)  # the inputs of which it asks if they do

    def note_float(self, dtype: str, bits: int, epsilon: float) -> None:
        self.epsilon = max(self.epsilon, epsilon)
        if self.narrowing is None and bits < (32 if self.is_wide else 16):
            reason = f"a cast to {dtype} changes values, so state the claim with `floating`"
            self.narrowing = Origin(reason, self.locate())


def trace() -> Trace:
    return cast(Trace, current.get())
