"""A tree of cases as an expression of the core language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any, cast

from symcheck.language import core
from symcheck.language.core import Const, Expr, Prim, Step, TupleType, Type, Var

from . import orderings
from .loops.symbols import names_in, opened_recurrence
from .outcomes import Branch, Raises, Returns, Tree
from .symbolic import listings
from .symbolic.cases import Origin
from .symbolic.folds import assuming
from .symbolic.scalars import as_guarded, not_
from .symbolic.selections import spelled_out
from .symbolic.tables import opened
from .symbolic.terms import (
    BINDERS,
    FALSE,
    TRUE,
    ZERO,
    SymTerm,
    extent_of,
    from_polynomial,
    index,
    polynomial,
    subterms,
)

Names = dict[SymTerm, Expr]

_LEAVES = ("const", "size", "index", "input", "lookup", "unknown", *BINDERS)
_SAME_NAME = ("div", "floordiv", "mod", "sqrt", "exp", "log", "abs", "max", "min")
_CURVES = ("pi", "sin", "cos", "asin", "erf", "floor")
_ITEMS = {
    "real": core.ScalarType("Real"),
    "int": core.ScalarType("int"),
    "bool": core.ScalarType("bool"),
}


class Emitter:
    """Each table is named once, by a step that comes before its first use."""

    def __init__(self, result: Type, place: core.Place) -> None:
        self.result = result
        self.place = place
        self.serial = count()
        self.steps: list[Step] = []
        self.tables: Names = {}
        self.applied: dict[str, Any] = {}

    def tree(self, tree: Tree) -> Expr:
        outer = self.steps, self.tables
        self.steps, self.tables = [], dict(self.tables)
        result = self._outcome(tree)
        block = core.Block(tuple(self.steps), result) if self.steps else result
        self.steps, self.tables = outer
        return block

    def _outcome(self, tree: Tree) -> Expr:
        if isinstance(tree, Branch):
            condition = self.scoped(tree.condition, {})
            return core.If(condition, self.tree(tree.then), self.tree(tree.otherwise))
        if isinstance(tree, Returns):
            for fault, origin in tree.faults:
                self._require(not_(fault), origin)
            if tree.values:
                return self._assembled(self.result, iter(tree.values))
        elif isinstance(tree, Raises):
            self._require(FALSE, tree.origin)
        else:
            self.steps.append(_not_modelled(tree.origin))
        return placeholder(self.result)

    def _require(self, condition: SymTerm, origin: Origin) -> None:
        reason = origin.reason.replace("{", "(").replace("}", ")")
        step = core.Require(self.scoped(condition, {}), reason, origin.place)
        self.steps.append(step)

    def _assembled(self, kind: Type, values: Iterator[tuple[tuple[SymTerm, ...], SymTerm]]) -> Expr:
        if isinstance(kind, TupleType):
            return core.TupleOf(tuple(self._assembled(item, values) for item in kind.items))
        shape, entry = next(values)
        if isinstance(kind, core.ListType):  # its length comes before its items
            return core.ListOf(tuple(self._assembled(kind.item, values) for _ in range(entry.data)))
        return self._array(shape, entry)

    def _array(self, shape: tuple[SymTerm, ...], entry: SymTerm) -> Expr:
        names = self._named([index(axis, extent) for axis, extent in enumerate(shape)])
        return self._build(shape, [n for _, n in names], self.scoped(entry, _variables(names)))

    def _named(self, variables: list[SymTerm] | tuple[SymTerm, ...]) -> list[tuple[SymTerm, str]]:
        return [(variable, f"i#{next(self.serial)}") for variable in variables]

    def _build(self, shape: tuple[SymTerm, ...], names: list[str], entry: Expr) -> Expr:
        if not shape:
            return entry
        return core.Build(tuple(self.expr(extent, {}) for extent in shape), tuple(names), entry)

    def scoped(self, term: SymTerm, names: Names) -> Expr:
        """Names each repeated subterm that is sure to be evaluated."""
        uses = Counter(
            arg for each in subterms(term) if each not in names for arg in dict.fromkeys(each.args)
        )
        steps, names = [], dict(names)
        for each in _certain(term, names):
            if uses[each] > 1 and each.op not in _LEAVES and not each.fixed:
                steps.append(core.Let(f"x#{next(self.serial)}", self.expr(each, names)))
                names[each] = Var(steps[-1].name)
        result = self.expr(term, names)
        return core.Block(tuple(steps), result) if steps else result

    def expr(self, term: SymTerm, names: Names) -> Expr:
        if term in names:
            return names[term]
        args = term.args
        match term.op:
            case "const":
                return Const(term.data)
            case "size":
                return Var(term.data[0])
            case "input" if len(term.data) > 2:  # an unknown function, and what it stands for
                self.applied[term.data[0]] = term.data[2]
                return core.Apply(Var(term.data[0]), tuple(self.expr(a, names) for a in args[1:]))
            case "input":
                return self._read(Var(term.data[0]), args[1:], names)
            case "lookup":
                return self._read(self._table(args[0]), args[1:], names)
            case "state":
                held = self._read(self._states(args[0]), args[1:2], names)
                return self._read(core.Field(held, term.data), args[2:], names)
            case "repeated":
                return Prim("pow", tuple(self.expr(arg, names) for arg in args), self.place)
            case "grid":
                return self._grid(term)
            case "place":
                position = orderings.moved(args[1:], args[0].data.axis)
                return self._read(
                    core.Field(self._ordering(args[0]), int(term.data)), position, names
                )
            case "opaque" if term.data.name == listings.LISTED and not listings.is_read_by_data(
                term
            ):
                return self.scoped(listings.written_out(term), names)
            case "opaque":
                kernel, operands = term.data, tuple(self.expr(arg, names) for arg in args)
                return core.Opaque(
                    kernel.label, kernel.name, kernel.options, operands, _ITEMS[term.sort]
                )
            case "add":
                gains, losses = (self._sum(side, names) for side in _sides(term))
                return gains if _sides(term)[1] is ZERO else Prim("sub", (gains, losses))
            case "mul":
                return self._product(term, names)
            case "is_zero" | "is_nonnegative":
                gains, losses = (self._sum(side, names) for side in _sides(args[0]))
                return (
                    Prim("eq", (gains, losses))
                    if term.op == "is_zero"
                    else Prim("le", (losses, gains))
                )
            case "not":
                return self._negation(args[0], names)
            case "and" | "or":
                later = (self.scoped(arg, names) for arg in args[1:])
                return Prim(cast(core.Op, term.op), (self.expr(args[0], names), *later))
            case "ite":
                branches = (self.scoped(arg, names) for arg in _branches(term))
                return core.If(self.expr(args[0], names), *branches)
            case "rank" | "nth" | "skip" | "unskip":
                return self.scoped(spelled_out(term), names)
            case "unknown":
                step = _not_modelled(Origin(f"{term.data} is not supported", self.place))
                return core.Block((step,), Const(False if term.sort == "bool" else 0))
        assert term.op in _SAME_NAME or term.op in _CURVES, term.op
        operands = tuple(self.expr(arg, names) for arg in args)
        return Prim(cast(core.Op, term.op), operands, self.place)

    def _read(self, source: Expr, position: tuple[SymTerm, ...], names: Names) -> Expr:
        if not position:
            return source
        return core.At(source, tuple(self.expr(i, names) for i in position), self.place, safe=True)

    def _sum(self, term: SymTerm, names: Names) -> Expr:
        if term.op != "add" or term in names:
            return self.expr(term, names)
        return Prim("add", tuple(self.expr(arg, names) for arg in term.args))

    def _product(self, term: SymTerm, names: Names) -> Expr:
        factors: list[Expr] = []
        for factor, power in Counter(term.args).items():
            base = self.expr(factor, names)
            factors.append(base if power == 1 else Prim("pow", (base, Const(power))))
        return factors[0] if len(factors) == 1 else Prim("mul", tuple(factors))

    def _negation(self, term: SymTerm, names: Names) -> Expr:
        inner = self.expr(term, names)
        if isinstance(inner, Prim) and inner.op == "le":
            return Prim("lt", inner.args[::-1])
        return Prim("not", (inner,))

    def _table(self, table: SymTerm) -> Expr:
        if table not in self.tables:
            params, whole = opened(table)
            body, guard = whole.body, whole.guard
            if whole.op == "sum" and (guarded := as_guarded(body)):
                guard, body = guarded[0], assuming(guarded[1], guarded[0])
            outer, inner = self._named(params), self._named(whole.variables)
            names = _variables(outer + inner)
            loops = [core.For(n, core.Range(self.expr(extent_of(i), {}))) for i, n in inner]
            tests = [] if guard is TRUE else [core.When(self.scoped(guard, names))]
            items = core.Comprehension((*loops, *tests), self.scoped(body, names))
            value: Expr = core.Reduce(whole.op, items, self.place)  # type: ignore[arg-type]
            if tests and whole.op in ("max", "min"):
                some = core.Reduce("any", core.Comprehension(tuple(loops), tests[0].condition))
                value = core.If(some, value, Const(0))
            value = self._build(tuple(map(extent_of, params)), [n for _, n in outer], value)
            self.steps.append(core.Let(name := f"t#{next(self.serial)}", value))
            self.tables[table] = Var(name)
        return self.tables[table]

    def _grid(self, grid: SymTerm) -> Expr:
        if grid not in self.tables:
            value = self._array(tuple(map(extent_of, grid.args[1:])), grid.args[0])
            self.steps.append(core.Let(name := f"t#{next(self.serial)}", value))
            self.tables[grid] = Var(name)
        return self.tables[grid]

    def _ordering(self, ordering: SymTerm) -> Expr:
        """A pair of tensors, the order and the ranks, with the sorted axis last."""
        if ordering not in self.tables:
            shape, keys, count = orderings.opened(ordering)
            tensors = [self._array(shape, key) for key in keys]
            name, extents = f"t#{next(self.serial)}", [self.expr(n, {}) for n in shape]
            self.steps += orderings.steps(
                name, ordering.data, tensors, self.expr(count, {}), extents
            )
            self.tables[ordering] = Var(name)
        return self.tables[ordering]

    def _states(self, whole: SymTerm) -> Expr:
        """The list of the states of a recurrence. Tables that read a state are inside its step."""
        if whole not in self.tables:
            turn, columns = opened_recurrence(whole)
            count, held = self.expr(turn.args[0], {}), f"s#{next(self.serial)}"
            start = core.TupleOf(tuple(self._array(each.shape, each.start) for each in columns))
            outer, bound = (self.steps, self.tables), {turn.data[0], *(c.name for c in columns)}
            self.steps = [core.Let(c.name, core.Field(Var(held), k)) for k, c in enumerate(columns)]
            self.tables = {t: name for t, name in outer[1].items() if not bound & names_in(t)}
            after = core.TupleOf(tuple(self._array(each.shape, each.step) for each in columns))
            step = core.Block(tuple(self.steps), after)
            self.steps, self.tables = outer
            states = core.Scan(count, turn.data[0], held, start, step)
            self.steps.append(core.Let(name := f"t#{next(self.serial)}", states))
            self.tables[whole] = Var(name)
        return self.tables[whole]


def _not_modelled(origin: Origin) -> core.Modelled:
    reason, place, _ = origin
    return core.Modelled(Const(False), f"{reason} (at {place.file}:{place.line})", place)


def _variables(named: list[tuple[SymTerm, str]]) -> Names:
    return {variable: Var(name) for variable, name in named if variable is not ZERO}


def _branches(choice: SymTerm) -> tuple[SymTerm, SymTerm]:
    """The branches of an `ite`, without the tests that repeat its own."""
    condition, then, otherwise = choice.args
    return assuming(then, condition), assuming(otherwise, not_(condition))


def _sides(term: SymTerm) -> tuple[SymTerm, SymTerm]:
    """The term as a difference of two sums with positive coefficients."""
    parts = polynomial(term).items()
    gains = from_polynomial((factors, c) for factors, c in parts if c > 0)
    return gains, from_polynomial((factors, -c) for factors, c in parts if c < 0)


def _certain(term: SymTerm, known: Names) -> list[SymTerm]:
    """The subterms that evaluating a term is sure to evaluate, each after its own."""
    found: dict[SymTerm, None] = {}

    def visit(term: SymTerm) -> None:
        if term not in found and term not in known and term.op not in ("index", *BINDERS):
            for arg in term.args[:1] if term.op in ("ite", "and", "or") else term.args:
                visit(arg)
            found[term] = None

    visit(term)
    return list(found)


def placeholder(kind: Type) -> Expr:
    """A value of the type, to follow a step that never lets a run through."""
    match kind:
        case TupleType(items=items):
            return core.TupleOf(tuple(map(placeholder, items)))
        case core.ListType():
            return core.ListOf(())
        case core.TensorType(item=item, shape=shape):
            extents = tuple(Prim("max", (extent, Const(0))) for extent in shape)
            names = tuple(f"i#{axis}" for axis in range(len(shape)))
            return core.Build(extents, names, placeholder(item))
    return Const(False if isinstance(kind, core.ScalarType) and kind.name == "bool" else 0)
