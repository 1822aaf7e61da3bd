"""A proof as numbered lines that a person can follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..kernel import Theorem
from ..kernel.facts import Fact
from ..language.core import Place
from ..terms import EXPANSION, GOALS, LOOP, Symbol, Term, show, subterms
from ..terms import build as b
from ..terms.show import stems
from .evident import Step, evident

WIDTH = 240
_NAMES = "abcefghmrstuvwxyz"
_REASONS = {
    "all_at": "taking an instance",
    "all_or_witness": "taking a witness",
    "every_at": "taking an instance",
    "every_or_witness": "taking a witness",
    "induction": "induction",
    "leibniz": "equals for equals",
    "congruence": "equal terms give equal totals",
    "reverse": "the order of terms does not matter",
    "empty": "an empty range",
    "top_at": "a maximum bounds each term",
    "top_attained": "a maximum is attained",
    "sum_sign": "a sum has the sign of its terms",
    "sum_at": "terms of one sign are each within their sum",
    "linearity": "sums are linear",
    "swap": "sums commute",
    "split": "a range splits",
    "window": "a change of index",
    "blocks": "a range as a grid",
    "image": "a one-to-one change of index",
    "cauchy_schwarz": "Cauchy-Schwarz",
    "normal_form": "algebra",
    "solve": "arithmetic",
    "for_each": "the index was arbitrary",
    "for_every": "the value was arbitrary",
    "discharge": "closing the case",
}


def _premises(value: object) -> Iterator[Fact]:
    if isinstance(value, Fact):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _premises(item)


def used(theorem: Theorem) -> set[Fact]:
    """The facts that a theorem's proof rests on."""
    return _under(theorem.facts)


def _under(facts: Iterable[Fact]) -> set[Fact]:
    found, pending = set(), list(facts)
    while pending:
        if (fact := pending.pop()) not in found:
            found.add(fact)
            pending += _premises(fact.args)
    return found


class _Writer:
    def __init__(self, theorem: Theorem) -> None:
        self.labels: dict[Symbol, str] = dict(theorem.lowered.labels)
        self.lines: list[str] = []
        self.cited: dict[object, str] = {}  # how later lines refer to a fact or an assumption
        self.count = 0
        self.file = theorem.claim.place.file

    def text(self, formula: Term) -> str:
        for term in subterms([formula]):
            if term.op == "app" and term.data not in self.labels:
                unused = (name for name in _NAMES if name not in stems(self.labels))
                self.labels[term.data] = next(unused, term.data.name)
        return show(formula, self.labels, WIDTH)

    def line(self, formula: Term | str, reason: str) -> str:
        self.count += 1
        text = formula if isinstance(formula, str) else self.text(formula)
        self.lines.append(f"{self.count}. {text}   [{reason}]")
        return str(self.count)

    def goal(self, aim: str, place: Place | None) -> None:
        where = ""
        if place:
            where = f" ({'line ' if place.file == self.file else f'{place.file}:'}{place.line})"
        self.lines.append(f"Goal{where}: {' '.join(aim.split())}")

    def evident(self, place: Place, step: Step | None) -> None:
        self.goal(f"assert {place.text}", place)
        if step is None:
            self.line(" ".join(place.text.split()), "the definitions, written out")
        else:
            self.line(step.form.format(*map(self.text, step.terms)), step.reason)

    def premise(self, fact: Fact) -> str:
        """A lemma speaks of none of the claim's inputs, and its own proof is left out."""
        if fact.rule != "for_every" or fact.assumptions or fact.formula.free:
            return self.cite(fact)
        rules = {each.rule for each in _under([fact])}
        method = next((_REASONS[r] for r in ("cauchy_schwarz", "induction") if r in rules), "")
        return f"a lemma by {method}" if method else "a general lemma"

    def cite(self, fact: Fact) -> str:
        if fact.rule == "assume":
            if fact.formula not in self.cited:
                new = fact.formula.free.difference(self.labels)
                self.cited[fact.formula] = self.line(
                    fact.formula, "any index" if new else "suppose"
                )
            return self.cited[fact.formula]
        key = (fact.formula, fact.assumptions)
        if key not in self.cited:
            used = [self.premise(p) for p in _premises(fact.args) if p.formula is not b.TRUE]
            reason = _REASONS.get(fact.rule, fact.rule.replace("_", " "))
            sources = ", ".join(dict.fromkeys(", ".join(used).split(", ")))
            if fact.rule in ("conjunct", "cut"):
                self.cited[key] = sources
            elif not used and fact.rule not in ("solve", "normal_form"):
                self.cited[key] = reason  # an axiom is named where it is used
            else:
                self.cited[key] = self.line(
                    fact.formula, f"{reason}: {sources}" if used else reason
                )
        return self.cited[key]


def describe(theorem: Theorem) -> list[str]:
    """Each line gives a formula, then the rule and the earlier lines that it rests on."""
    writer = _Writer(theorem)
    facts = iter(theorem.facts)
    needed = frozenset().union(*[fact.assumptions for fact in theorem.facts])
    plain = evident(theorem.claim, theorem.lowered.events)
    for event in theorem.lowered.events:
        if event.kind in GOALS:
            if event.kind == "assert" and event.place:
                for place in [place for place in plain if place < event.place]:
                    writer.evident(place, plain.pop(place))
                writer.goal(f"assert {event.text}", event.place)
            elif event.kind == "defined" and event.place:
                writer.goal(f"`{event.place.text}` is defined", event.place)
            else:
                writer.goal(f"rule out: {event.text}", event.place)
            fact = next(facts)
            source = writer.cite(fact)
            own = source.isdigit() and fact.rule != "conjunct"
            writer.cited[event.formula] = source if own else writer.line(event.formula, source)
        elif event.formula in needed:
            origin = {"assume": "hypothesis", "hint": "theorem", "given": "the type of"}[event.kind]
            is_loop = event.kind == "given" and event.text in (LOOP, EXPANSION)
            reason = "the loop" if is_loop else f"{origin} {event.text or 'a result'}"
            writer.cited[event.formula] = writer.line(event.formula, reason)
    for place, step in plain.items():
        writer.evident(place, step)
    return writer.lines or [
        "With the definitions written out, each assertion is true as it stands."
    ]
