"""Terms as z3 formulas. Whatever z3 does not know is an unknown function or constant, so every
true assignment gives a model, and `unsat` carries over to the terms."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

from ..terms import build as b
from ..terms import curves
from ..terms.term import BINDERS, Rational, Sign, Sort, Term
from .native import array, z

MAX_CONGRUENCES = 400
_FUNCTIONS = {"app", "mul", "inv", "sqrt", "exp", "log", "pow", "floordiv", *curves.FUNCTIONS}


class Method(NamedTuple):
    """How much of the meaning an encoding keeps."""

    products: bool  # otherwise a product is an unknown function with the right sign
    integers: bool  # otherwise an integer is a real that is not strictly between 0 and ±1
    functions: bool  # otherwise each application is a constant, with congruence spelled out


METHODS = {
    "linear": Method(products=False, integers=True, functions=True),
    "real": Method(products=True, integers=False, functions=False),
    "mixed": Method(products=True, integers=True, functions=False),
    "exact": Method(products=True, integers=True, functions=True),
}


def _definition(term: Term, products: bool) -> list[Term]:
    """Facts that follow from a term's own meaning."""
    args, zero = term.args, b.ZERO
    if term.op == "floordiv":
        top, bottom = args
        rest = b.sub(top, b.mul(bottom, term))
        return [
            b.implies(b.lt(zero, bottom), b.within(rest, bottom)),
            b.implies(b.lt(bottom, zero), b.within(b.neg(rest), b.neg(bottom))),
            b.implies(b.equal(bottom, zero), b.equal(term, zero)),
        ]
    if term.op == "floor":
        return [b.within(b.sub(args[0], term), b.ONE)]
    if term.op == "inv":
        undone = b.equal(b.mul(term, args[0]), b.indicator(b.nonzero(args[0])))
        return [b.iff(b.equal(term, zero), b.equal(args[0], zero)), undone]
    if term.op == "sqrt":
        return [b.equal(b.mul(term, term), b.absolute(args[0]))]
    if term.op == "mul" and not products:
        negative = b.FALSE
        for base, times in b.factors(term):
            if times % 2 and not base.sign:
                negative = b.not_(b.iff(negative, b.lt(base, zero)))
        vanishes = b.or_(*[b.equal(base, zero) for base in args])
        return [
            b.iff(b.equal(term, zero), vanishes),
            b.or_(vanishes, b.iff(b.lt(term, zero), negative)),
        ]
    return []


class Encoder:
    """One z3 context, and the translations made in it."""

    def __init__(self, method: Method) -> None:
        self.method = method
        config = z.Z3_mk_config()
        self.context = z.Z3_mk_context(config)
        z.Z3_del_config(config)
        z.Z3_set_error_handler(self.context, None)  # its own would end the process
        self._real = z.Z3_mk_real_sort(self.context)
        self._int = z.Z3_mk_int_sort(self.context) if method.integers else self._real
        self._bool = z.Z3_mk_bool_sort(self.context)
        self.asts: dict[Term, Any] = {}
        self._needs: dict[Term, list[Term]] = {}  # the terms that a translation mentions
        self._facts: dict[Term, list[Any]] = {}  # what holds of a term, beyond its translation
        self._functions: dict[object, Any] = {}
        self._support: dict[Term, dict[Term, list[Any]]] = {}

    def close(self) -> None:
        z.Z3_del_context(self.context)

    def background(self, formulas: Iterable[Term]) -> list[Any]:
        """True facts about the terms in these formulas."""
        support: dict[Term, list[Any]] = {}
        for formula in formulas:
            support.update(self._supporting(formula))
        facts = [fact for group in support.values() for fact in group]
        if not self.method.functions:
            for congruence in _congruences(support):
                facts.append(self.ast(congruence))
                facts += [fact for group in self._supporting(congruence).values() for fact in group]
        return facts

    def _supporting(self, formula: Term) -> dict[Term, list[Any]]:
        if formula not in self._support:
            found: dict[Term, list[Any]] = {}
            seen, stack = set(), [formula]
            while stack:
                term = stack.pop()
                if term not in seen:
                    seen.add(term)
                    if term not in self._facts:
                        self._describe(term)
                    if self._facts[term] or (_head(term) and not self.method.functions):
                        found[term] = self._facts[term]
                    stack += self._needs[term]
            self._support[formula] = found
        return self._support[formula]

    def _describe(self, term: Term) -> None:
        c, ast = self.context, self.ast(term)
        formulas = [f for f in _definition(term, self.method.products) if f is not b.TRUE]
        facts = [self.ast(formula) for formula in formulas]
        if term.sign and term.op not in ("const", "add", "ite", "abs", "max", "min"):
            compare = z.Z3_mk_gt if term.sign is Sign.POSITIVE else z.Z3_mk_ge
            facts.append(compare(c, ast, self._number(0, term)))
        if term.op in ("le", "eq") and term.args[0].integer and not self.method.integers:
            gap = self.ast(term.args[0])
            low, zero, high = (self._number(k, term.args[0]) for k in (-1, 0, 1))
            cases = [z.Z3_mk_le(c, gap, low), z.Z3_mk_eq(c, gap, zero), z.Z3_mk_ge(c, gap, high)]
            facts.append(z.Z3_mk_or(c, *array(cases)))
        self._facts[term] = facts
        self._needs[term] = [*_visible(term), *formulas]

    def ast(self, term: Term) -> Any:
        found = self.asts.get(term)
        if found is None:
            found = self.asts[term] = self._translate(term)
        return found

    def _sort(self, sort: Sort) -> Any:
        return self._bool if sort is Sort.BOOL else self._real if sort is Sort.REAL else self._int

    def _number(self, value: Rational, like: Term) -> Any:
        return z.Z3_mk_numeral(self.context, str(value).encode(), self._sort(like.sort))

    def _as(self, term: Term, sort: Sort) -> Any:
        widen = sort is Sort.REAL and term.integer and self.method.integers
        return z.Z3_mk_int2real(self.context, self.ast(term)) if widen else self.ast(term)

    def _translate(self, term: Term) -> Any:
        c, op = self.context, term.op
        match op:
            case "true":
                return z.Z3_mk_true(c)
            case "const":
                return self._number(term.data, term)
            case "not":
                return z.Z3_mk_not(c, self.ast(term.args[0]))
            case "and":
                return z.Z3_mk_and(c, *array([self.ast(arg) for arg in term.args]))
            case "le" | "eq":
                compare = z.Z3_mk_le if op == "le" else z.Z3_mk_eq
                return compare(c, self.ast(term.args[0]), self._number(0, term.args[0]))
            case "add":
                constant, parts = b.summands(term)
                items = [self._number(constant, term)] if constant else []
                for part, weight in parts:
                    item = self._as(part, term.sort)
                    if weight != 1:
                        item = z.Z3_mk_mul(c, *array([self._number(weight, term), item]))
                    items.append(item)
                return z.Z3_mk_add(c, *array(items)) if len(items) > 1 else items[0]
            case "ite":
                branches = [self._as(arg, term.sort) for arg in term.args[1:]]
                return z.Z3_mk_ite(c, self.ast(term.args[0]), *branches)
            case "abs" | "max" | "min":
                x = self._as(term.args[0], term.sort)
                y = z.Z3_mk_unary_minus(c, x) if op == "abs" else self._as(term.args[1], term.sort)
                compare = z.Z3_mk_le if op == "min" else z.Z3_mk_ge
                return z.Z3_mk_ite(c, compare(c, x, y), x, y)
            case "mul" if (cases := _by_cases(term)) is not None:
                return self._as(cases, term.sort)
            case "mul" if self.method.products:
                items = [self._as(t, term.sort) for t, k in b.factors(term) for _ in range(k)]
                return z.Z3_mk_mul(c, *array(items))
        return self._unknown(term)

    def _unknown(self, term: Term) -> Any:
        c = self.context
        head = _head(term) if self.method.functions else None
        args = _visible(term) if head else ()
        domain = term.data.params if term.op == "app" and head else (Sort.REAL,) * len(args)
        key = (head, self._sort(term.sort)) if head else term
        if key not in self._functions:
            name = z.Z3_mk_string_symbol(c, b"u%d" % len(self._functions))
            sorts = array([self._sort(sort) for sort in domain])
            self._functions[key] = z.Z3_mk_func_decl(c, name, *sorts, self._sort(term.sort))
        values = [self._as(arg, sort) for arg, sort in zip(args, domain, strict=True)]
        return z.Z3_mk_app(c, self._functions[key], *array(values))


def _by_cases(product: Term) -> Term | None:
    """A product with a factor that chooses between two constants, as a choice."""
    for base, times in b.factors(product):
        if base.op == "ite" and base.args[1].op == base.args[2].op == "const":
            rest = [pair for pair in b.factors(product) if pair[0] is not base]
            return b.ite(base.args[0], *[b.product([(t, times), *rest]) for t in base.args[1:]])
    return None


def _visible(term: Term) -> tuple[Term, ...]:
    """The terms that a term's translation mentions."""
    if term.op == "mul" and (cases := _by_cases(term)) is not None:
        return (cases,)
    return () if term.op in BINDERS else term.args[term.op == "choice" :]


def _head(term: Term) -> object:
    """What identifies the function that a term applies, if z3 is not told its meaning."""
    if term.op == "choice":
        return (term.args[0], term.data)
    if term.op in _FUNCTIONS and term.args:
        return (term.op, term.data)
    return None


def _congruences(terms: Iterable[Term]) -> list[Term]:
    groups: dict[object, list[Term]] = {}
    for term in terms:
        if term.op not in ("mul", "inv", "sqrt") and (head := _head(term)):
            groups.setdefault(head, []).append(term)
    found = []
    for group in groups.values():
        for x, y in combinations(group, 2):
            alike = b.and_(*map(b.equal, _visible(x), _visible(y)))
            if alike is not b.FALSE:
                found.append(b.implies(alike, b.equal(x, y)))
            if len(found) >= MAX_CONGRUENCES:
                return found
    return found
