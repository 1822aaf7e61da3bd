"""A claim as formulas: what is assumed and what must be proved, in the order of its run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..language import core
from . import build as b
from . import values as v
from .interpret import Env, Event, Interpreter, NeedsMembers
from .recurrences import EXPANSION, Recurrence
from .term import Sort, Symbol, Term, memo, subterms

GOALS = ("defined", "assert", "modelled")
_recent = memo()


@dataclass
class Lowered:
    """The claim holds if each event of a kind in `GOALS` follows from the events before it.

    Free symbols are the inputs; `inputs` gives each size and parameter in terms of them."""

    events: list[Event]
    inputs: dict[str, v.TermValue]
    labels: dict[Symbol, str]  # how the user writes each symbol, with {} for an argument
    extents: dict[Symbol, tuple[Term | None, ...]]  # the range of each argument, where known
    recurrences: dict[Symbol, Recurrence] = field(default_factory=dict)  # the states of loops


class _Claims(Interpreter):
    def use(self, step: core.Use, env: Env) -> None:
        """Note the theorem at these arguments. A hint that cannot be stated safely is left out."""
        tracked, self.quantified = self.quantified, frozenset()
        calls, self._calls = self._calls, {}
        try:
            formula = self._instance(step, env)
        except (NeedsMembers, TypeError, v.Unsupported):
            return
        finally:
            self.quantified, self._calls = tracked, calls
        self.note(Event("hint", formula, step.theorem.name, step.place, step.theorem))

    def _instance(self, step: core.Use, env: Env) -> Term:
        theorem = step.theorem

        def arguments() -> Env:
            args = self.run(step.args, env)
            if not isinstance(args, v.Record):
                raise TypeError("a tuple is needed")
            inner = dict(zip(theorem.variables, args.items, strict=True))
            for param in theorem.params:
                self._call_everywhere(inner[param.name], param.type, inner)
            return inner

        inner, checks = self.collect(arguments)
        _, events = self.collect(lambda: self.run(theorem.body, inner))
        formula = b.TRUE
        for event in reversed(events):
            if event.kind == "assume":
                formula = b.implies(event.formula, formula)
            elif event.kind in GOALS:
                formula = b.and_(event.formula, formula)
        return b.implies(b.and_(*[e.formula for e in checks if e.kind in GOALS]), formula)

    def _call_everywhere(self, value: v.TermValue, kind: core.Type, env: Env) -> None:
        """A theorem speaks of total functions, so note what makes each one in `value` total."""
        if isinstance(kind, core.FunctionType):

            def call(args: v.TermValue) -> Term:
                assert isinstance(args, v.Record)
                self._call_everywhere(self.apply(value, args.items), kind.result, env)
                return b.TRUE

            self.for_all(core.TupleType(kind.params), "argument", env, call)
        elif isinstance(kind, core.TupleType) and isinstance(value, v.Record):
            for part, item in zip(value.items, kind.items, strict=True):
                self._call_everywhere(part, item, env)
        elif _holds_function(kind):
            raise v.Unsupported("a list of functions in a hint")


def _holds_function(kind: core.Type) -> bool:
    if isinstance(kind, core.ListType):
        return _holds_function(kind.item)
    if isinstance(kind, core.TupleType):
        return any(map(_holds_function, kind.items))
    return isinstance(kind, core.FunctionType)


def run_claim(claim: core.Claim, sizes: Mapping[str, int], machine: Interpreter) -> Env:
    env: Env = {}
    for name in claim.sizes:
        unknown = b.app(machine.inputs.symbol(name, Sort.NAT))
        env[name] = b.const(sizes[name]) if name in sizes else unknown
    for param in claim.params:
        if param.name not in claim.sizes:
            env[param.name], facts = machine.inputs.make(
                param.type, param.name, lambda size: machine.number(size, env)
            )
        elif isinstance(param.type, core.FinType):
            facts = b.lt(v.number(env[param.name]), machine.number(param.type.size, env))
        else:
            facts = b.TRUE
        machine.note(Event("given", facts, param.name))
    machine.run(claim.body, env)
    return env


def lower(claim: core.Claim, sizes: Mapping[str, int] | None = None) -> Lowered:
    """Lower a claim, with the sizes in `sizes` fixed and the others unknown.

    A list's length is a symbol of its own. To get formulas without binders, `substitute` numbers
    for those too, and `unroll`. Raises `Unsupported` or `TooLarge`."""
    if sizes:
        return _lower(claim, sizes)
    if claim not in _recent:
        if len(_recent) > 16:
            _recent.clear()
        _recent[claim] = _lower(claim, {})
    lowered: Lowered = _recent[claim]
    return lowered


def _pruned(events: list[Event]) -> list[Event]:
    """A loop written as a sum of powers only hinders a claim that has no power of its own."""
    others = [event for event in events if (event.kind, event.text) != ("given", EXPANSION)]
    if len(others) == len(events):
        return events
    return events if any(t.op == "pow" for t in subterms(e.formula for e in others)) else others


def _lower(claim: core.Claim, sizes: Mapping[str, int]) -> Lowered:
    quantified: frozenset[str] = frozenset()
    while True:
        v.restart()
        machine = _Claims(quantified)
        try:
            env, events = machine.collect(lambda: run_claim(claim, sizes, machine))
        except NeedsMembers as needed:
            quantified |= needed.args[0]
        else:
            events = _pruned(events)
            labels, extents = machine.inputs.labels, machine.inputs.extents
            return Lowered(
                events, env, labels, extents, machine.recurrences.used_in(e.formula for e in events)
            )
