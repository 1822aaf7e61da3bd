"""Instances of the kernel's axioms for the atoms of a goal, gathered in rounds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import Any, TypeVar

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, at, substitute, subterms
from ...terms import build as b
from ...terms.binders import counterinstance, instance, over
from ...terms.term import RANGED, memo, permanent
from ..goals.context import Context, Use
from ..goals.shapes import (
    MARK,
    accesses,
    atoms_of,
    body_of,
    capped,
    depends,
    integer_products,
    offset,
    per_term,
    stride,
    surface,
)
from . import functions, witnesses
from .products import multiplied_out

MAX_FACTS = 500
MAX_INDICES = 10
FEW_INDICES = 4  # those of the binder's own range come first
MAX_BINDERS = 24  # that are related in pairs
FACTS_PER_HYPOTHESIS = 3  # beyond MAX_FACTS
BACK = permanent(b.const(-1))
_PLAIN = ("app", "choice", "first", "all")
_stated = memo()
T = TypeVar("T")


def stated(make: Callable[..., T], *args: Any) -> T:
    """An instance of an axiom, or another pure function of terms, made once."""
    if (make, args) not in _stated:
        _stated[make, args] = make(*args)
    result: T = _stated[make, args]
    return result


@per_term
def triggers(binder: Term) -> list[tuple[Any, Term, Term]]:
    """The slots that a binder's body reads at step * index + start, or a little beyond that."""
    found = []
    for read in subterms([at(binder, MARK)]):
        head = read.data if read.op == "app" else read.args[0] if read.op == "choice" else None
        for position, arg in enumerate(read.args if head else ()):
            for place in _branches(arg) if arg.integer and depends(arg, MARK) else ():
                constant, parts = b.summands(place)
                line = stride(b.linear([p for p in parts if not p[0].loose], constant), MARK)
                if line and (not place.loose or line[0].op != "const" or abs(line[0].data) > 1):
                    found.append(((head, position), *line))
    return list(dict.fromkeys(found))


@per_term
def _singled_out(binder: Term) -> list[Term]:
    """The indices that a binder's body compares its own with."""
    tests = [t.args[0] for t in subterms([at(binder, MARK)]) if t.op == "eq" and not t.loose]
    shifts = [offset(gap, MARK) for gap in tests if gap.integer]
    return [b.scale(start, -sign) for sign, start in filter(None, shifts)][: FEW_INDICES // 2]


@per_term
def _repeats(binder: Term) -> list[tuple[Any, Term]]:
    """The slots that a binder's body reads at index // times, as `repeat_interleave` does."""
    reads = [(slot, t) for slot, t in accesses(at(binder, MARK)) if t.op == "floordiv"]
    return [(slot, t.args[1]) for slot, t in reads if t.args[0] is MARK]


def _branches(term: Term) -> list[Term]:
    if term.op != "ite":
        return [term]
    return [*_branches(term.args[1]), *_branches(term.args[2])]


class Instances:
    """A growing set of facts from which the negation of a goal may be refuted."""

    def __init__(self, context: Context, goal: Term, extra: Sequence[Fact]) -> None:
        self.context, self.goal = context, goal
        self.facts: dict[Term, Fact] = {}
        self.payloads: dict[Term, None] = {}  # what the facts say once their guards are met
        self.atoms: dict[Term, None] = {}
        self.signs: dict[Term, bool] = {}  # sums whose terms have one sign: is it upward?
        self._universal: dict[Term, None] = {}
        self._slots: dict[Any, dict[Term, None]] = {}
        self._ranged: dict[Term, dict[Term, None]] = {}  # indices by the count that bounds them
        self._products: dict[Term, None] = {}
        self._capped: set[Term] = set()
        self._witnesses: set[Term] = set()
        self._seen: set[tuple[Term, bool]] = set()
        self._done: set[Any] = set()
        for outer in context.chain():
            if outer.count is not None:
                self._ranged.setdefault(outer.count, {})[outer.index] = None
        self._room = MAX_FACTS + FACTS_PER_HYPOTHESIS * len(context.all_hypotheses())
        # For a universal that reads no data at its index.
        self._integers = [
            t for t in subterms([goal]) if t.integer and t.op == "app" and not t.loose
        ]
        self._scan(b.not_(goal))
        self._waiting: list[Fact] = []  # consequences that are added only where they are relevant
        for fact in (*extra, *context.facts()):
            if context.search.uses.get(fact):
                self._waiting.append(fact)
            else:
                self.add(fact)

    def _admit(
        self, formula: Term, use: Use, steps: list[tuple[Term, Term]]
    ) -> Iterator[list[tuple[Term, Term]]]:
        """The ways to take instances of a waiting fact that end in a relevant formula."""
        inner = [t for t in atoms_of(formula) if t.op == "all" and t in _asserted(formula)]
        if len(inner) == 1:
            for index in self._indices(inner[0])[: max(1, FEW_INDICES + 1 - 2 * len(steps))]:
                yield from self._admit(at(inner[0], index), use, [*steps, (inner[0], index)])
        else:
            compound = [atom in self.atoms for atom in atoms_of(formula) if atom.op not in _PLAIN]
            if all(compound) or (use is Use.IF_RELATED and any(compound)):
                yield steps

    def _admit_waiting(self) -> None:
        for fact in self._waiting:
            for steps in list(self._admit(fact.formula, self.context.search.uses[fact], [])):
                if not steps:
                    self.add(fact)
                    continue
                self.facts[fact.formula] = fact
                laws = [stated(ranges.all_at, *step) for step in steps]
                self.facts.update((law.formula, law) for law in laws[:-1])
                self.add(laws[-1], at(*steps[-1]))

    def add(self, fact: Fact, payload: Term | None = None) -> None:
        if fact.formula not in self.facts and fact.formula is not b.TRUE:
            self.facts[fact.formula] = fact
            self.payloads.update(dict.fromkeys(b.conjuncts(payload or fact.formula)))
            self._scan(payload or fact.formula)

    def _scan(self, formula: Term) -> None:
        for slot, index in accesses(formula):
            self._slots.setdefault(slot, {})[index] = None
        self.atoms.update(dict.fromkeys(atoms_of(formula)))
        self._products.update(dict.fromkeys(integer_products(formula)))
        self._capped |= capped(formula)
        self._polarise(formula, True)

    def _polarise(self, term: Term, positive: bool) -> None:
        """Note each quantifier that may be true, and give a witness to each that may be false."""
        if (term, positive) in self._seen:
            return
        self._seen.add((term, positive))
        if term.op in ("not", "and"):
            for arg in term.args:
                self._polarise(arg, positive == (term.op == "and"))
        elif term.op in ("all", "every") and positive:
            self._universal[term] = None
        elif term.op == "all":
            witness = self._witness(term, b.not_(at(term, MARK)))
            self.add(stated(ranges.all_or_witness, term), b.not_(at(term, witness)))
        elif term.op == "every":
            fact = stated(ranges.every_or_witness, term)
            self.add(fact, b.not_(counterinstance(term)))
        else:
            for atom in atoms_of(term):
                if atom.op in ("all", "every"):
                    self._polarise(atom, True)
                    self._polarise(atom, False)

    def _witness(self, binder: Term, condition: Term) -> Term:
        witness = over("first", binder.args[0], Function((MARK,), condition))
        self._witnesses.add(witness)
        self._ranged.setdefault(binder.args[0], {})[witness] = None
        return witness

    def _once(self, *key: Any) -> bool:
        self.context.search.seconds()
        new = key not in self._done and len(self.facts) < self._room
        self._done.add(key)
        return new

    def _indices(self, binder: Term) -> list[Term]:
        """Indices of the same range, and those at which the binder's data is read elsewhere."""
        ranged = list(self._ranged.get(binder.args[0], ()))
        matches = (
            b.sub(start, index) if step is BACK else b.floordiv(b.sub(index, start), step)
            for slot, step, start in triggers(binder)
            for index in islice(self._slots.get(slot, ()), MAX_INDICES)
            if step in (b.ONE, BACK) or not any(t.op == "floordiv" for t in surface(index))
        )
        repeated = (
            b.mul(index, times)
            for slot, times in _repeats(binder)
            for index in self._slots.get(slot, ())
            if not depends(times, MARK) and all(t.op != "floordiv" for t in surface(index))
        )
        others = () if triggers(binder) else self._integers
        found: dict[Term, None] = {}
        for index in chain(
            ranged[:FEW_INDICES], _singled_out(binder), matches, repeated, ranged, others
        ):
            found[index] = None
            if len(found) == MAX_INDICES:
                break
        return list(found)

    def grow(self, deep: bool) -> bool:
        """One more round. A deep one also looks at single terms of sums. True if it added any."""
        before = len(self.facts)
        self._admit_waiting()
        # Indices are chosen first, so that a round does not feed on its own results.
        planned = [
            (binder, self._indices(binder)) for binder in self._universal if binder.op == "all"
        ]
        atoms = list(self.atoms)
        bounded = [(atom, self._indices(atom)) for atom in atoms if atom.op in RANGED]
        for binder, indices in planned:
            for index in indices or [b.ZERO] * deep:
                if self._once(binder, index):
                    self.add(stated(ranges.all_at, binder, index), at(binder, index))
        for quantified in [term for term in self._universal if term.op == "every"]:
            for value in witnesses.candidates(quantified, atoms):
                if self._once(quantified, value):
                    self.add(
                        stated(ranges.every_at, quantified, value),
                        instance(quantified, value),
                    )
        for binder, indices in bounded:
            self._describe(binder, indices, deep)
        for axiom, *args in functions.laws(atoms, list(self._products), deep):
            if self._once(axiom, *args):
                fact = stated(axiom, *args)
                self.facts[fact.formula] = fact
                self.payloads[fact.formula] = None
        if deep:
            for fact in (*self._relations(atoms), *self._expansions(atoms)):
                self.add(fact)
        return len(self.facts) > before

    def _describe(self, binder: Term, indices: Sequence[Term], deep: bool) -> None:
        op = binder.op
        if op in ("all", "pack") or binder in self._witnesses:
            return
        if self._once(binder):
            self.add(stated(ranges.empty, binder))
            if op != "first" and {step for _, step, _ in triggers(binder)} == {BACK}:
                self.add(stated(ranges.reverse, binder))
            if op == "top":
                attained = self._witness(binder, b.le(binder, at(binder, MARK)))
                self.add(stated(ranges.top_attained, binder), b.equal(at(binder, attained), binder))
            elif op == "first":
                self._ranged.setdefault(binder.args[0], {})[binder] = None
                self.add(stated(ranges.first_found, binder))
        if op == "prod" and deep and self._once(binder, "zero"):
            self.add(stated(ranges.product_zero, binder))
        if op == "sum" and binder.args[1].sign:
            self.signs[binder] = True
        for index in (*indices, b.ZERO):
            if op == "top" and self._once(binder, index):
                self.add(stated(ranges.top_at, binder, index), b.le(at(binder, index), binder))
            elif op == "first" and index is not binder and self._once(binder, index):
                self.add(stated(ranges.first_at, binder, index))
            elif deep and self._has_bounded_terms(binder) and self._once(binder, index):
                upward, term = self.signs[binder], at(binder, index)
                payload = b.le(term, binder) if upward else b.le(binder, term)
                self.add(stated(ranges.sum_at, binder, upward, (index,)), payload)

    def _has_bounded_terms(self, total: Term) -> bool:
        return total in self.signs and (total in self._capped or not self.signs[total])

    def pairs_of_terms(self, totals: Sequence[Term]) -> None:
        """A sum of terms of one sign is beyond any two of them."""
        for total in (t for t in totals if t in self.signs):
            indices = list(dict.fromkeys([*self._indices(total)[: FEW_INDICES - 1], b.ZERO, b.ONE]))
            for pair in combinations(indices, 2):
                terms = b.add(*[at(total, index) for index in pair])
                payload = b.le(terms, total) if self.signs[total] else b.le(total, terms)
                self.add(stated(ranges.sum_at, total, self.signs[total], pair), payload)

    def _expansions(self, atoms: Sequence[Term]) -> Iterator[Fact]:
        """A remainder by `n + 1` may stand in a goal multiplied out."""
        root = self.context.chain()[0]
        for atom in atoms:
            if atom.op == "floordiv" and atom.args[1].op == "add" and self._once(atom):
                term = b.mul(atom, atom.args[1])
                if fact := root.remember(("flat", term), lambda: multiplied_out(root, term)):
                    yield fact

    def _relations(self, atoms: Sequence[Term]) -> Iterator[Fact]:
        """Equations between binders that differ only in an index, a count or a few terms."""
        binders = [a for a in atoms if a.op in RANGED and a not in self._witnesses][:MAX_BINDERS]
        for x, y in combinations(binders, 2):
            if x.op != y.op or not self._once(x, y):
                continue
            if x.args[1] is y.args[1] and x.op in ("sum", "prod"):
                yield stated(ranges.split, x, y.args[0])
                yield stated(ranges.split, y, x.args[0])
            if x.op in ("pack", "first", "prod") or (x.args[1] is y.args[1] and x.op != "all"):
                yield stated(ranges.congruence, x, y)
            if x.op != "all" and (change := stated(_one_change, x, y)):
                yield stated(ranges.leibniz, *change)
        for binder in binders:
            if binder.op == "prod" and self._once(binder, "order"):
                self.payloads.update(dict.fromkeys((b.le(binder, b.ONE), b.le(b.ONE, binder))))
                one = Function((MARK,), b.ONE)
                yield stated(ranges.product_order, binder.args[0], body_of(binder), one)
                yield stated(ranges.product_order, binder.args[0], one, body_of(binder))
                yield stated(ranges.product_order, binder.args[0], body_of(binder), body_of(binder))


def _one_change(x: Term, y: Term) -> tuple[Function, Term, Term] | None:
    """A context that gives `x` at one index and `y` at another."""
    hole = b.variable("hole", Sort.INT)
    for this, that in ((x, y), (y, x)):
        old, new = (dict.fromkeys(index for _, index in accesses(t)) for t in (this, that))
        gone = [index for index in old if index not in new and index.free]
        if len(gone) == 1:
            context = Function((hole,), substitute(this, {gone[0]: hole}))
            for index in new:
                if context(index) is that:
                    return context, gone[0], index
    return None


@per_term
def _asserted(formula: Term) -> list[Term]:
    """The parts of a formula that it asserts, perhaps under a condition."""
    if formula.op == "and":
        return [part for arg in formula.args for part in _asserted(arg)]
    if formula.op == "not" and formula.args[0].op == "and":
        return [part for arg in formula.args[0].args for part in _asserted(b.not_(arg))]
    return [formula]
