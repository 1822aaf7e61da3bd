"""Where a goal stands: the facts at hand, and the ways to ask for more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice
from math import inf
from typing import Any, NamedTuple

from ... import clock, solver
from ...kernel import facts as rules
from ...kernel.facts import Fact
from ...language.core import Claim
from ...terms import Recurrence, Symbol, Term, bind
from ...terms import build as b
from ...terms.binders import index_variable
from . import samples, sampling
from .samples import Sample
from .shapes import Slot, size

LINEAR_WORK = 400_000
BACKSTOP_SECONDS = 0.3  # z3 counts no work while it computes with algebraic numbers
WORK_PER_SECOND = 100_000
MAX_SAMPLES = 48
FEW_SAMPLES = 6
MIN_SAMPLES = 4  # that meet a condition, or more are drawn
MAX_INDEX = 4  # values of an index in each sample
MAX_DOUBTED = 2  # samples on which a claim fails by rounding
MAX_SCANNED = 300
PARTS_PER_TICK = 8  # of a formula that is tested on the samples
_TRUTH = rules.truth()


class OutOfTime(Exception):
    """The search has reached its deadline."""


class Effort(IntEnum):
    """How far a search may go. Each level includes the ones before it."""

    LOOKUP = 0  # instances of the facts at hand, and linear arithmetic
    SIGNS = 1  # signs of sums, and small nonlinear queries
    ALGEBRA = 2  # normal forms, and comparing sums term by term
    LEMMAS = 3  # inequalities between sums, convexity, cases
    INDUCTION = 4


class Use(IntEnum):
    """When a fact is given to the solver. Most consequences are only noise to most goals."""

    ALWAYS = 0
    IF_RELATED = 1  # where it shares a compound atom with what is there already
    IF_COVERED = 2  # where all its compound atoms are there already


class Round(NamedTuple):
    """One attempt at a goal. Limits count solver calls, not time, so that verdicts repeat."""

    effort: Effort
    allowance: float = inf  # solver calls for one tactic
    work: int = 1  # multiplies the nonlinear solver's budget
    total: float = inf  # solver calls for the whole round


@dataclass
class Search:
    """What all the contexts of one proof share."""

    prove: Callable[[Context, Term, Effort], Fact | None]
    normalise: Callable[[Context, Term], tuple[Term, Fact]]
    extents: dict[Symbol, tuple[Term | None, ...]]
    deadline: float
    round: Round
    statement: Callable[[Claim], Fact | None] = lambda theorem: None  # proves a theorem
    loops: dict[Symbol, Recurrence] = field(default_factory=dict)
    is_called_off: Callable[[], bool] | None = None
    claim: Claim | None = None
    theorems: list[Claim] = field(default_factory=list)  # those that it calls as hints
    subgoals: dict[tuple[Context, Term], None] = field(default_factory=dict)  # the direct ones
    laws: dict[Term, Fact | None] = field(default_factory=dict)
    tactics: dict[Fact, set[str]] = field(default_factory=dict)  # which ones gave each fact
    uses: dict[Fact, Use] = field(default_factory=dict)
    failed: dict[object, bool] = field(default_factory=dict)  # queries, and whether they stalled
    cores: dict[object, list[list[Term] | None]] = field(default_factory=dict)
    calls: int = 0  # solver calls so far
    ticks: int = 0  # finer steps of work so far, such as tests on the samples
    wasted: dict[Round, int] = field(default_factory=dict)  # ticks, on chains that led nowhere
    limit: float = inf  # beyond this many calls, the running tactic gives up
    is_stalled: bool = False  # the last query ran into its limit
    sample_from: float = 0  # an easy goal is over in fewer calls than this, and draws no samples
    is_guessing: bool = False  # a running tactic has passed on a goal that it guessed
    is_direct: bool = True  # the running tactics have only taken the goal or its sums apart
    epoch: int = 0  # grows with each fact learnt, which outdates cheap failures

    def extent(self, slot: Slot) -> Term | None:
        """The length of the axis that a slot reads."""
        symbol, position = slot
        extents = self.extents.get(symbol) if isinstance(symbol, Symbol) else None
        return extents[position] if extents else None

    def seconds(self) -> float:
        self.ticks += 1
        left = self.deadline - clock.now()
        if left <= 0 or (self.is_called_off and self.is_called_off()):
            raise OutOfTime
        return left


class Context:
    """The claim's hypotheses, or a parent context with one more assumption or index."""

    def __init__(
        self,
        search: Search,
        parent: Context | None = None,
        assumption: Term = b.TRUE,
        count: Term | None = None,
    ) -> None:
        self.search, self.parent, self.assumption, self.count = search, parent, assumption, count
        self.level: int = parent.level + (count is not None) if parent else 0
        self.own: dict[Term, Fact] = {}
        self.hypotheses: list[Fact] = []  # the part of `own` that says something about the input
        self.proved: dict[Term, Fact] = {}
        self.denies_goal = False  # a goal is assumed false inside it
        self.is_chosen = False  # its samples were made by `choose`
        self.inducts = False  # it assumes the claim at the step before
        # These two are forgotten when a hypothesis is added.
        self.normal_forms: dict[Term, tuple[Term, Fact]] = {}
        self.cache: dict[Any, Any] = {}
        if assumption is not b.TRUE:
            self.add(rules.assume(assumption))

    @property
    def index(self) -> Term:
        """The innermost index."""
        return index_variable(self.level - 1)

    def total(self, term: Term) -> Term:
        """The sum of a term over the innermost index."""
        assert self.count
        return bind("sum", self.count, self.index, term)

    def chain(self) -> list[Context]:
        """This context and those around it, the outermost first."""
        return [*self.parent.chain(), self] if self.parent else [self]

    # Facts.

    def add(self, fact: Fact) -> None:
        """Add a hypothesis."""
        self.hypotheses += _parts(fact)
        self.learn(fact)
        self.normal_forms.clear()
        self.cache.clear()

    def retire(self, formula: Term) -> None:
        """Treat a hypothesis as a mere consequence from now on."""
        parts = b.conjuncts(formula)
        self.hypotheses = [fact for fact in self.hypotheses if fact.formula not in parts]
        self.search.uses.update((self.own[part], Use.IF_COVERED) for part in parts)

    def learn(self, fact: Fact, use: Use = Use.ALWAYS) -> None:
        """Add a consequence of the hypotheses."""
        new = {part.formula: part for part in _parts(fact) if part.formula not in self.own}
        self.own.update(new)
        self.search.uses.update(dict.fromkeys(new.values(), use))
        self.search.epoch += bool(new and (self.cache or not self.parent))

    def publish(self, fact: Fact) -> None:
        """Learn a fact in the outermost context, under the conditions on which it rests."""
        if self.parent is None:
            self.learn(fact, Use.IF_RELATED)
            return
        local = self.assumption in fact.assumptions
        indexed = self.count is not None and self.index.data in fact.formula.free
        self.parent.publish(self.lift(fact) if local or indexed else fact)

    @contextmanager
    def aside(self, learnt: dict[Term, Fact]) -> Iterator[None]:
        """Keep what a search learns of its own terms in `learnt`, out of other tactics' way."""
        root, written = self.chain()[0], dict(self.cache.get("written sums", ()))
        before = set(root.own)
        root.own.update(learnt)
        try:
            yield
        finally:
            learnt.update((f, root.own.pop(f)) for f in list(root.own) if f not in before)
            self.cache["written sums"] = written

    def facts(self) -> Iterator[Fact]:
        return (fact for context in self.chain() for fact in list(context.own.values()))

    def all_hypotheses(self) -> list[Fact]:
        return [fact for context in self.chain() for fact in context.hypotheses]

    def find(self, formula: Term) -> Fact | None:
        found = self.own.get(formula) or self.proved.get(formula)
        return found or (self.parent.find(formula) if self.parent else None)

    def remember(self, key: Any, compute: Callable[[], Any]) -> Any:
        if key not in self.cache:
            self.cache[key] = compute()
        return self.cache[key]

    def first_time(self, *key: object) -> bool:
        new = key not in self.cache
        self.cache[key] = True
        return new

    # Inner contexts.

    def assume(self, formula: Term) -> Context:
        inner: Context = self.remember(formula, lambda: Context(self.search, self, formula))
        return inner

    def enter(self, count: Term) -> Context:
        """With a new index below `count`."""
        inside = b.lt(index_variable(self.level), count)
        inner: Context = self.remember(count, lambda: Context(self.search, self, inside, count))
        return inner

    def choose(self, variable: Term, condition: Term, points: Sequence[Term]) -> Context:
        """With a new variable that meets a condition, and is sampled at some points."""
        inner = self.assume(condition)
        inner.is_chosen = True
        if "samples" not in inner.cache:
            drawn = [
                sample.extended(variable, value)
                for sample in self.samples()
                for point in points
                for value in samples.values([sample], point)
            ]
            inner.cache["samples"] = sampling.spaced(
                [s for s in drawn if any(samples.values([s], condition))], MAX_SAMPLES
            )
        return inner

    def only(self, hypotheses: Iterable[Fact]) -> Context:
        """One that knows just these, and has samples of its own."""
        other = Context(self.search)
        other.level = self.level
        for fact in hypotheses:
            other.add(fact)
        return other

    def denying(self, goal: Term, target: Fact) -> Context:
        """With the goal assumed false, and without a hypothesis, which is then to be refuted."""

        def make() -> Context:
            others = self.only(fact for fact in self.all_hypotheses() if fact is not target)
            others.denies_goal = True
            return others.assume(b.not_(goal))

        found: Context = self.remember(("denying", goal, target), make)
        return found

    def lift(self, fact: Fact) -> Fact:
        """A fact of this context, as one of its parent."""
        if self.count is None:
            return rules.discharge(self.assumption, fact)
        return rules.for_each(self.index, self.count, fact)

    # Proving.

    def prove(self, goal: Term, effort: Effort) -> Fact | None:
        if goal is b.TRUE:
            return _TRUTH
        return self.find(goal) or self.search.prove(self, goal, effort)

    def check(self, goal: Term, effort: Effort = Effort.SIGNS) -> Fact | None:
        """Prove a guess, unless a sample shows it false."""
        return self.find(goal) or (self.prove(goal, effort) if self.plausible(goal) else None)

    def normal(self, term: Term) -> tuple[Term, Fact]:
        """The normal form here, and its equation."""
        return self.search.normalise(self, term)

    def normal_fact(self, fact: Fact) -> Fact:
        form, equation = self.normal(fact.formula)
        return fact if form is fact.formula else self.follows(form, [fact, equation]) or fact

    def solve(self, goal: Term, facts: Sequence[Fact], method: str, work: int) -> Fact | None:
        search, query = self.search, (goal, method, work, *[fact.formula for fact in facts])
        search.calls += 1
        if query not in search.failed:
            seconds = min(search.seconds(), BACKSTOP_SECONDS + work / WORK_PER_SECOND)
            fact, is_stalled = rules.solve(goal, facts, method, work, seconds)
            if fact:
                return fact
            search.failed[query] = is_stalled
        search.is_stalled = search.failed[query]
        return None

    def cores(
        self, goals: Sequence[Term], formulas: Sequence[Term], work: int = LINEAR_WORK
    ) -> list[list[Term] | None]:
        self.search.calls += 1
        return solver.linear_cores(formulas, goals, work, self.search.seconds())

    def follows(self, goal: Term, facts: Iterable[Fact | None]) -> Fact | None:
        """The goal by linear reasoning from just these facts, resting on those that it needs."""
        given = {fact.formula: fact for fact in facts if fact}
        if goal in given or goal is b.TRUE:
            return given.get(goal, _TRUTH)
        core = self.cores([goal], list(given))[0] if len(given) > 2 else list(given)
        if core is None:
            return None
        return self.solve(goal, [given[formula] for formula in core], "linear", LINEAR_WORK)

    # Samples.

    def samples(self) -> list[Sample]:
        if self.search.calls < self.search.sample_from:
            return []
        found: list[Sample] = self.remember("samples", self._sample)
        return found

    def _sample(self) -> list[Sample]:
        formulas = [fact.formula for fact in self.all_hypotheses()]
        loops = self.search.loops
        if self.parent is None:
            return sampling.draw(formulas, loops)
        outer = self.parent.samples()
        if self.count is None:
            kept = [s for s in outer if any(samples.values([s], self.assumption))]
            is_short = len(kept) < MIN_SAMPLES
            indexed = any(context.count for context in self.chain())
            if indexed and len(kept) < FEW_SAMPLES:
                return list(islice(self._every_sample(), 2 * FEW_SAMPLES))
            return kept + (sampling.draw(formulas, loops, MIN_SAMPLES + 1) if is_short else [])
        extended = [extension for sample in outer for extension in self._extensions(sample)]
        return sampling.spaced(extended, MAX_SAMPLES)

    def _every_sample(self) -> Iterator[Sample]:
        """All that can be made of the outermost samples, for a condition that few of them meet."""
        if not self.parent or not any(outer.count for outer in self.chain()) or self.is_chosen:
            yield from self.samples()
            return
        for sample in islice(self.parent._every_sample(), MAX_SCANNED):
            if self.count:
                yield from self._extensions(sample)
            elif any(samples.values([sample], self.assumption)):
                yield sample

    def _extensions(self, sample: Sample) -> Iterator[Sample]:
        assert self.count
        for count in samples.values([sample], self.count):
            yield from (sample.extended(self.index, k) for k in range(min(int(count), MAX_INDEX)))

    def distrust_samples(self, goal: Term) -> None:
        """If only a few samples contradict the claim itself, take them for rounding error."""
        kept = [s for s in self.samples() if all(samples.values([s], goal))]
        if 0 < len(self.samples()) - len(kept) <= MAX_DOUBTED:
            self.cache = {"samples": kept}

    def plausible(self, formula: Term) -> bool:
        """False if the formula fails on a sample."""
        self.search.seconds()
        self.search.ticks += size(formula) // PARTS_PER_TICK
        return formula is not b.FALSE and all(samples.values(self.samples(), formula))


def _parts(fact: Fact) -> list[Fact]:
    parts = b.conjuncts(fact.formula)
    return [fact] if len(parts) == 1 else [rules.conjunct(fact, part) for part in parts]
