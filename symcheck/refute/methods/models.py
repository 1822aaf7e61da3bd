"""Asks the solver for a failing input of the same form as a given one.

The form keeps the sizes and the lengths of lists, and has unknowns in place of some values.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from symcheck import clock, solver, terms
from symcheck.exact import Abstract, Inputs, Stop, Symbolic, Table, Tensor, Value, real_root
from symcheck.exact.domains import belongs, filled
from symcheck.exact.reals.symbolic import whole
from symcheck.language import core
from symcheck.refute.inputs.edits import is_real, leaves, rewrite
from symcheck.refute.inputs.literals import literal
from symcheck.refute.judge import Found, Judge
from symcheck.terms import build
from symcheck.terms.binders import counterinstance

# all: every scalar is unknown.  reals: integers and booleans keep their values, which fixes ranges
# and indices.  levels: as reals, and equal entries of a parameter share one unknown.
Freedom = Literal["all", "reals", "levels"]
SCALARS = (core.ScalarType, core.FinType, core.AbstractType)

EFFORT_PER_UNKNOWN = 250
MAX_TERMS = 6000
QUERY_COST = 3000  # in the judge's steps


class Template:
    """An input with a `core.Var` in place of each unknown."""

    def __init__(self, values: tuple[Value, ...], kind: core.TupleType, freedom: Freedom) -> None:
        self.unknowns: list[core.Param] = []
        self.fixed: list[Hashable] = []
        self._freedom = freedom
        self.values = self._open(values, kind)

    def _open(self, value: Value, kind: core.Type) -> Value:
        if isinstance(kind, core.TupleType):
            return tuple(map(self._open, value, kind.items))
        if isinstance(kind, core.FunctionType):
            if all(isinstance(part, SCALARS) for part in (*kind.params, kind.result)):
                return self._unknown(kind)
            self.fixed.append(len(value.arguments))
        if isinstance(kind, core.ListType):
            self.fixed.append(len(value))
            if not isinstance(kind.item, SCALARS):
                return [self._open(item, kind.item) for item in value]
        levels: dict[Value, core.Var] = {}

        def opened(leaf: Value, leaf_kind: core.Type) -> Value:
            if self._freedom != "all" and not is_real(leaf_kind):
                self.fixed.append(leaf)
                return leaf
            if self._freedom != "levels" or isinstance(leaf, Symbolic):
                return self._unknown(leaf_kind)
            if leaf not in levels:
                levels[leaf] = self._unknown(leaf_kind)
            self.fixed.append(levels[leaf].name)
            return levels[leaf]

        return rewrite(value, kind, opened)

    def _unknown(self, kind: core.Type) -> core.Var:
        self.unknowns.append(core.Param(f"#unknown{len(self.unknowns)}", kind))
        return core.Var(self.unknowns[-1].name)


class Models:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self._asked: dict[Hashable, int] = {}  # the effort given to each form

    def like(self, inputs: Inputs, effort: int, *freedoms: Freedom) -> Found | None:
        """Tries each degree of freedom, until one gives the solver a question that it can take."""
        judge = self.judge
        values, kind = judge.values(inputs), judge.kind(inputs)
        if len(leaves(values, kind)) > MAX_TERMS // 10:
            return None
        for freedom in freedoms or ("all", "reals", "levels"):
            template = Template(values, kind, freedom)
            if not 0 < len(template.unknowns) <= effort // EFFORT_PER_UNKNOWN:
                continue
            sizes = {name: inputs[name] for name in judge.claim.sizes}
            form = (*sizes.values(), len(template.unknowns), *template.fixed)
            if self._asked.get(form, 0) >= effort:
                return None
            judge.spend(QUERY_COST)
            try:
                question = self._question(template, sizes)
                if question is not None:
                    self._asked[form] = effort
                    return self._ask(template, sizes, *question, effort)
            except (terms.Unsupported, terms.TooLarge, RecursionError, Stop):
                return None
        return None

    def _question(
        self, template: Template, sizes: Inputs
    ) -> tuple[list[terms.Term], terms.Lowered] | None:
        """Formulas that say that the claim fails, unless a range is still open in them."""
        judge = self.judge
        values = judge.inputs(sizes, template.values)
        lets = tuple(core.Let(name, literal(value)) for name, value in values.items())
        body = core.Block(lets, _without_hints(judge.claim.body))
        claim = replace(judge.claim, sizes=(), params=tuple(template.unknowns), body=body)
        lowered = terms.lower(claim)
        fails = build.FALSE
        for event in reversed(lowered.events):
            formula = terms.unroll(event.formula)
            if event.kind in ("defined", "assert"):
                fails = build.or_(build.not_(formula), fails)
            else:
                fails = build.and_(formula, fails)
        formulas = [fails]
        for formula in formulas:
            parts = list(terms.subterms([formula], ground=True))
            judge.spend(5 * len(parts))
            if len(parts) > MAX_TERMS or any(t.op in ("sum", "prod", "all", "top") for t in parts):
                return None
            for part in parts:
                if part.op == "every" and len(formulas) < 20:  # false only at a witness
                    witnessed = build.implies(terms.unroll(counterinstance(part)), part)
                    formulas += [witnessed] * (witnessed not in formulas)
        return formulas, lowered

    def _ask(
        self,
        template: Template,
        sizes: Inputs,
        formulas: list[terms.Term],
        lowered: terms.Lowered,
        effort: int,
    ) -> Found | None:
        judge = self.judge
        seconds = min(judge.deadline - clock.now(), 0.2 + effort / 200_000)
        if formulas[0] is build.FALSE:
            return None
        if solver.satisfiable(formulas, "linear", effort, seconds) is False:  # which costs least
            return None
        model = solver.find_model(formulas, effort, seconds)
        judge.spend(effort // 20)
        if model is None:
            return None
        reader = _Reader(model, lowered)
        known = {unknown.name: reader.value(unknown) for unknown in template.unknowns}
        inputs = judge.inputs(sizes, _filled_in(template.values, known))
        return judge.confirm(judge.completed(inputs))


def _without_hints(body: core.Block) -> core.Block:
    return replace(body, steps=tuple(s for s in body.steps if not isinstance(s, core.Use)))


def _filled_in(value: Value, known: Inputs) -> Value:
    match value:
        case core.Var():
            return known[value.name]
        case list() | tuple():
            return type(value)(_filled_in(item, known) for item in value)
        case Tensor():
            return value.map(lambda entry: _filled_in(entry, known))
        case Table():
            pieces = _filled_in((value.default, value.arguments, value.results), known)
            return Table(value.arity, *pieces)
    return value


class _Reader:
    """Reads the unknowns from a model, which leaves out those that do not matter."""

    def __init__(self, model: solver.Model, lowered: terms.Lowered) -> None:
        self.model = model
        self.abstract: dict[Hashable, int] = {}
        self.uses: dict[str, list[terms.Term]] = {}
        for term in model:
            if term.op == "app" and term.data in lowered.labels:
                self.uses.setdefault(lowered.labels[term.data], []).append(term)

    def value(self, unknown: core.Param) -> Value:
        kind, uses = unknown.type, self.uses.get(unknown.name, [])
        if not isinstance(kind, core.FunctionType):
            return self._scalar(uses[0], kind) if uses else filled(kind, 0)
        table: Table = filled(kind, 0)
        for use in uses:
            args = tuple(map(self._scalar, use.args, kind.params))
            result = self._scalar(use, kind.result)
            if all(map(belongs, (*args, result), (*kind.params, kind.result))):
                table.arguments.append(args)
                table.results.append(result)
        return table

    def _scalar(self, term: terms.Term, kind: core.Type) -> Value:
        value = self.model[term]
        if isinstance(kind, core.AbstractType):
            index = self.abstract.setdefault(value, len(self.abstract))
            return Abstract(kind.name, kind.key, index)
        if isinstance(value, solver.Algebraic):
            return real_root(*value)
        is_bool = isinstance(kind, core.ScalarType) and kind.name == "bool"
        return bool(value) if is_bool else whole(Fraction(value))
