"""The hypotheses of a claim, and the arguments of a call, as exact expressions.

What cannot be read here is an entry of which nothing is known, so a hypothesis is at worst unused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any

from symcheck.language import core
from symcheck.language.formats import FORMATS

from ...symbolic import scalars, terms
from ...symbolic.terms import SymTerm
from ..analysis import Analysis
from ..entries import INTEGERS, Adding, Entry, Grid, Holds, leaf, make, of_term
from ..numbers import errors, functions, spans
from ..values import exact_constant, unknown_position

_FIRST_INDEX = 100  # beyond those of any tensor's axes
_MOST_STEPS = 20_000
_FOLDS = {"sum": "sum", "max": "greatest", "min": "least", "all": "all", "any": "any"}
_ON_TERMS: dict[str, Callable[..., SymTerm]] = {
    "add": terms.add,
    "mul": terms.mul,
    "sub": SymTerm.__sub__,
    "neg": SymTerm.__neg__,
    "max": scalars.maximum,
    "min": scalars.minimum,
    "lt": scalars.less,
    "le": scalars.at_most,
    "eq": scalars.equal,
    "floordiv": scalars.floordiv,
    "mod": scalars.mod,
}
_PLAIN = {
    "add",
    "mul",
    "sub",
    "div",
    "neg",
    "abs",
    "max",
    "min",
    "lt",
    "le",
    "eq",
    "not",
    "and",
    "or",
}
_PLAIN |= {"sin", "cos", "floor", *functions.MONOTONE}


# What an expression of the claim stands for.
Content = Grid | tuple["Content", ...] | None  # None if nothing is known of it
Variables = Mapping[str, Content]


def number(entry: Entry) -> Grid:
    return Grid((), entry)


class Premises:
    """`sizes` gives some of the claim's sizes a term."""

    def __init__(self, claim: core.Claim, sizes: Mapping[str, SymTerm], analysis: Analysis) -> None:
        self.analysis = analysis
        self._positions, self._steps = count(_FIRST_INDEX), 0
        self._open: list[SymTerm] = []  # the indices of the loops that are being read
        self._is_sure = True  # whether what is being read is run on every input that gets this far
        self.leaves: dict[str, Grid] = {}  # of the parameters, by paths such as "batch.logits"
        self.sizes = {name: sizes.get(name) or terms.size(f"{name}'", 0) for name in claim.sizes}
        self.scope: dict[str, Content] = {
            name: number(of_term(t)) for name, t in self.sizes.items()
        }
        self.params = {
            p.name: self._param(p.name, p.type) for p in claim.params if p.name not in self.sizes
        }
        self.scope |= self.params

    def follow(self, steps: Iterable[core.Step]) -> None:
        self.scope = self._after(steps, self.scope)

    def term(self, expr: core.Expr, scope: Variables | None = None) -> SymTerm:
        entry = self._entry(expr, self.scope if scope is None else scope)
        if entry.op == "term":
            return scalars.numeric(entry.term)
        return terms.node(
            "input", "int", (terms.ZERO, *self._open), (f"integer#{next(self._positions)}", "int")
        )

    def grid(self, expr: core.Expr, rank: int) -> Grid:
        found = self._content(expr, self.scope)
        if isinstance(found, Grid) and len(found.indices) == rank:
            return found
        indices = self._indices([terms.size("?", 2)] * rank)
        return Grid(indices, self._unknown(indices))

    def _param(self, name: str, kind: core.Type) -> Content:
        if isinstance(kind, core.TupleType):
            keys = kind.fields or range(len(kind.items))
            return tuple(self._param(f"{name}.{key}", item) for key, item in zip(keys, kind.items))
        shape: list[SymTerm] = []
        if isinstance(kind, core.TensorType):
            shape, kind = [self.term(extent) for extent in kind.shape], kind.item
        span = spans.NUMBERS
        held: Holds = None
        match kind:
            case core.FloatType(dtype=dtype):
                held = format = FORMATS[dtype]
                span = spans.between(-format.largest, format.largest)
            case core.ScalarType(name="bool" | "Nat" | "int"):
                span, held = (
                    {"bool": spans.EITHER, "Nat": spans.NATURALS}.get(kind.name, span),
                    INTEGERS,
                )
            case core.FinType():
                span, held = spans.NATURALS, INTEGERS
            case core.ScalarType():
                pass
            case _:
                return None
        indices = self._indices(shape)
        entry = leaf("input", (name, errors.exactly(span)), indices, held)
        if isinstance(kind, core.FinType):
            entry = make("min", entry, of_term(self.term(kind.size) - 1))
        self.leaves[name] = Grid(indices, entry)
        return self.leaves[name]

    def _indices(self, shape: Sequence[SymTerm]) -> tuple[SymTerm, ...]:
        return tuple(terms.index(next(self._positions), extent) for extent in shape)

    def _unknown(self, indices: Sequence[SymTerm] = ()) -> Entry:
        return leaf("input", ("", errors.exactly(spans.NUMBERS)), (*self._open, *indices))

    def _after(self, steps: Iterable[core.Step], scope: Variables) -> dict[str, Content]:
        scope = dict(scope)
        for step in steps:
            if isinstance(step, core.Let):
                scope[step.name] = self._content(step.value, scope)
            elif isinstance(step, core.Assume) and self._is_sure:
                self.analysis.assume(self._flag(step.condition, scope))
        return scope

    def _entry(self, expr: core.Expr, scope: Variables) -> Entry:
        found = self._content(expr, scope)
        return found.entry if isinstance(found, Grid) and not found.indices else self._unknown()

    def _flag(self, expr: core.Expr, scope: Variables) -> Entry:
        entry = self._entry(expr, scope)
        if entry.table.holds == INTEGERS:
            return entry
        return leaf("input", ("", errors.exactly(spans.EITHER)), self._open, INTEGERS)

    def _content(self, expr: core.Expr, scope: Variables) -> Content:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return None
        is_sure = self._is_sure
        self._is_sure &= isinstance(expr, core.Block | core.Shown)
        try:
            return self._read(expr, scope)
        finally:
            self._is_sure = is_sure

    def _read(self, expr: core.Expr, scope: Variables) -> Content:
        match expr:
            case core.Const(value):
                return number(exact_constant(Fraction(value)))
            case core.Var(name):
                return scope.get(name)
            case core.Shown(value):
                return self._content(value, scope)
            case core.Block(steps, result):
                return self._content(result, self._after(steps, scope))
            case core.Prim():
                return self._primitive(expr, scope)
            case core.If(condition, then, otherwise):
                branches = [self._content(branch, scope) for branch in (then, otherwise)]
                entries = [b.entry for b in branches if isinstance(b, Grid) and not b.indices]
                return (
                    number(make("choose", self._flag(condition, scope), *entries))
                    if len(entries) == 2
                    else None
                )
            case core.TupleOf(items):
                return tuple(self._content(item, scope) for item in items)
            case core.Field(source, position):
                found = self._content(source, scope)
                return None if found is None or isinstance(found, Grid) else found[position]
            case core.Build(shape, names, entry):
                indices = self._indices([self.term(extent, scope) for extent in shape])
                return Grid(indices, self._within(dict(zip(names, indices)), entry, scope, False))
            case core.Size(source, axis) if isinstance(grid := self._content(source, scope), Grid):
                return number(of_term(grid.shape[axis]))
            case core.At(source, indices) if isinstance(grid := self._content(source, scope), Grid):
                return number(
                    grid.at([self._position(i, n, scope) for i, n in zip(indices, grid.shape)])
                )
            case core.Reduce(op, over) if op in _FOLDS:
                return self._reduction(_FOLDS[op], over, scope)
            case core.Call(definition, args):
                given = [self._content(arg, scope) for arg in args]
                return self._content(
                    definition.body, dict(zip(definition.params, given, strict=True))
                )
        return None

    def _position(self, expr: core.Expr, extent: SymTerm, scope: Variables) -> SymTerm:
        entry = self._entry(expr, scope)
        return (
            scalars.numeric(entry.term)
            if entry.op == "term"
            else unknown_position(extent, self._open)
        )

    def _within(
        self, indices: Mapping[str, SymTerm], body: core.Expr, scope: Variables, is_flag: bool
    ) -> Entry:
        outer, self._open = self._open, [*self._open, *indices.values()]
        inner = {**scope, **{name: number(of_term(index)) for name, index in indices.items()}}
        try:
            return self._flag(body, inner) if is_flag else self._entry(body, inner)
        finally:
            self._open = outer

    def _reduction(self, op: str, over: core.Comprehension, scope: Variables) -> Content:
        indices: dict[str, SymTerm] = {}
        for clause in over.clauses:
            if not isinstance(clause, core.For) or not isinstance(clause.source, core.Range):
                return None
            extent = self.term(clause.source.count, {**scope, **dict.fromkeys(indices)})
            if not extent.fixed:
                return None
            (indices[clause.name],) = self._indices([extent])
        item = self._within(indices, over.item, scope, op in ("all", "any"))
        bound = [index for index in indices.values() if index is not terms.ZERO]
        return number(
            make(op, item, data=Adding() if op == "sum" else None, bound=bound) if bound else item
        )

    def _primitive(self, expr: core.Prim, scope: Variables) -> Content:
        op: Any = expr.op
        if op in ("and", "or", "not"):
            operands = [self._flag(arg, scope) for arg in expr.args]
        else:
            contents = [self._content(arg, scope) for arg in expr.args]
            operands = [t.entry for t in contents if isinstance(t, Grid) and not t.indices]
        if len(operands) < len(expr.args) or not operands:
            return None
        if op in _ON_TERMS and len(operands) <= 2 and all(x.op == "term" for x in operands):
            is_single = len(operands) == 1 and op != "neg"
            given = [scalars.numeric(x.term) for x in operands]
            return number(of_term(given[0] if is_single else _ON_TERMS[op](*given)))
        first, last = operands[0], operands[-1]
        if op == "sqrt":
            return number(make("power", first, data=0.5))
        if op == "pow" and last.op == "term" and last.term.op == "const" and last.term.data > 1:
            return number(
                make("square", first)
                if last.term.data == 2
                else make("power", first, data=float(last.term.data))
            )
        if (
            op == "div"
            and first.op == "sum"
            and last.op == "term"
            and last.term is terms.mul(*first.extents)
        ):
            at = self._indices(first.extents)
            return number(make("mean", first.item(at), data=Adding(), bound=at))
        if op not in _PLAIN:
            return None
        if op in ("add", "mul", "max", "min", "and", "or") or len(operands) == 2:
            return number(reduce(lambda a, b: make(op, a, b), operands))
        return number(make(op, first))
