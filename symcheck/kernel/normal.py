"""The rule that a term equals its normal form.

Sums are made linear, nested ones are joined, and their indices put in a standard order. On the
way an untrusted oracle may offer a proved equation for any atom, under the conditions that hold
where the atom stands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain, groupby, islice, permutations, product

from ..algebra.polynomials import monomials
from ..terms import build as b
from ..terms.binders import at, bind, index_variable, nest, rebuild, substitute
from ..terms.term import RANGED, Sort, Symbol, Term
from .algebra import Algebra
from .facts import RULES, Fact, _sealed, require

MAX_INDICES = 6
MAX_ORDERS = 24
MAX_REWRITES = 2000

Path = tuple[tuple[Term, Term | None], ...]  # each range's count and index, or a condition
Oracle = Callable[[Term, Path, bool], tuple[Term, Fact] | None]  # True: the term is as written
Offer = tuple[Term, Path, bool, Term, Fact]
Ranges = list[tuple[Term, Term]]


class _Run:
    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.offers: list[Offer] = []
        self.assumptions: set[Term] = set()
        self.opened: set[Symbol] = set()


class _Scope(Algebra):
    """Normalises under the ranges and conditions of `path`."""

    def __init__(self, run: _Run, path: Path, level: int, parent: _Scope | None) -> None:
        self.run, self.path, self.level, self.parent = run, path, level, parent
        self.children: dict[Term, _Scope] = {}
        self.forms: dict[Term, Term] = {}
        self.offered: dict[tuple[Term, bool], Term | None] = {}

    def _under(self, term: Term, index: Term | None = None) -> _Scope:
        if term not in self.children:
            level = self.level + (index is not None)
            self.children[term] = _Scope(self.run, (*self.path, (term, index)), level, self)
        return self.children[term]

    def _index(self, offset: int, *around: Term) -> Term:
        index = index_variable(self.level + offset)
        held = chain(around, [term for term, _ in self.path])
        require(all(index.data not in term.free for term in held), "an index is not fresh")
        self.run.opened.add(index.data)
        return index

    def _offer(self, term: Term, written: bool) -> Term | None:
        """The normal form of what the oracle proves equal to `term`, or `term` left alone."""
        if (term, written) not in self.offered:
            self.offered[term, written] = None
            if answer := self.run.oracle(term, self.path, written):
                new, fact = answer
                require(fact.formula is b.equal(term, new), "the equation is about other terms")
                require((term.sort is Sort.BOOL) == (new.sort is Sort.BOOL), "the sort differs")
                self.run.offers.append((term, self.path, written, new, fact))
                if len(self.run.offers) > MAX_REWRITES:
                    raise b.TooLarge("too many rewrites")
                local = {t if index is None else b.lt(index, t) for t, index in self.path}
                self.run.assumptions |= fact.assumptions - local
                self.offered[term, written] = term if new is term else self.form(new)
        return self.offered[term, written]

    def settle(self, atom: Term) -> Term:
        if atom.op == "not":
            return b.not_(self.settle(atom.args[0]))
        if atom.op in ("true", "const", "add", "mul", "and"):
            return atom
        return self._offer(atom, False) or atom

    def form(self, term: Term) -> Term:
        if term not in self.forms:
            self.forms[term] = self._form(term)
        return self.forms[term]

    def _whole(self, term: Term) -> Term:
        """The normal form, unless that would hide that the term is an integer."""
        form = self.form(term)
        return term if term.integer and not form.integer else form

    def _form(self, term: Term) -> Term:
        op = term.op
        if op in ("const", "true", "every", "predicate", "choice"):
            return term
        if op in ("add", "mul"):
            return self.polynomial(rebuild(term, [self.form(arg) for arg in term.args]))
        if op in ("not", "and"):
            return rebuild(term, [self.form(arg) for arg in term.args])
        index = self.path[-1][1] if self.path else None
        if op in RANGED and self.parent and index and index.data not in term.free:
            return self.parent.form(term)
        if offered := self._offer(term, True):
            return offered
        if op in RANGED:
            return self._binder(term)
        if op == "ite":
            return self._choice(*term.args)
        if op in _FUNCTIONS:
            return _FUNCTIONS[op](self, self.form(term.args[0]))
        if op in ("max", "min") and not term.integer:
            x, y = map(self.form, term.args)
            gap = (self.absolute(b.sub(x, y)), Fraction(1 if op == "max" else -1, 2))
            return b.linear([(x, Fraction(1, 2)), (y, Fraction(1, 2)), gap])
        new = rebuild(term, [self._whole(arg) for arg in term.args])
        return self.settle(new) if new is term else self.form(new)

    def _choice(self, condition: Term, then: Term, otherwise: Term) -> Term:
        test = self.form(condition)
        if test in (b.TRUE, b.FALSE):
            return self.form(then if test is b.TRUE else otherwise)
        taken = self.indicator(test)
        x, y = self._under(condition).form(then), self._under(b.not_(condition)).form(otherwise)
        return self.polynomial(b.add(y, b.mul(taken, b.sub(x, y))))

    def _binder(self, term: Term) -> Term:
        count = self._whole(term.args[0])
        if count is not term.args[0]:
            return self.form(rebuild(term, [count, term.args[1]]))
        index = self._index(0, term)
        inner = self._under(count, index)
        if term.op != "sum":
            new = bind(term.op, count, index, inner._whole(at(term, index)))
            return self.settle(new) if new.op == term.op else self.form(new)
        parts = []
        for monomial, weight in monomials(inner.form(at(term, index))):
            outside = [pair for pair in b.factors(monomial) if index.data not in pair[0].free]
            inside = [pair for pair in b.factors(monomial) if index.data in pair[0].free]
            total = (
                self._sum(count, index, inside) if inside else self.form(b.maximum(count, b.ZERO))
            )
            parts.append((b.product([*outside, (total, 1)]), weight))
        return self.polynomial(b.linear(parts))

    def _sum(self, count: Term, index: Term, powers: list[tuple[Term, int]]) -> Term:
        """The sum of a monomial, all of whose factors depend on the index."""
        ranges, parts = [(count, index)], []
        for part in [base for base, times in powers for _ in range(times)]:
            while part.op == "sum" and len(ranges) < MAX_INDICES:
                if any(i.data in part.args[0].free for _, i in ranges):
                    break
                ranges.append((part.args[0], self._index(len(ranges), *dict(powers), count)))
                part = at(part, ranges[-1][1])
            parts.append(part)
        body = b.mul(*parts)
        for size, i in ranges:
            if value := _pinned(body, i):
                rest = [pair for pair in ranges if pair[1] is not i]
                only = b.ite(b.within(value, size), substitute(body, {i: value}), b.ZERO)
                return self.form(nest("sum", rest, only))
        # A denominator can cancel a sum only if the denominator's indices stand outside it.
        held = {symbol for base, _ in b.factors(body) if base.op == "inv" for symbol in base.free}
        ordered = sorted(ranges, key=lambda pair: pair[1].data not in held)
        if ordered[0][1] is not index:
            return self.form(nest("sum", ordered, body))
        return self.settle(_standard_order(ranges, body))


_FUNCTIONS: dict[str, Callable[[Algebra, Term], Term]] = {
    "inv": Algebra.reciprocal,
    "abs": Algebra.absolute,
    "sqrt": Algebra.root,
    "log": Algebra.logarithm,
    "exp": Algebra.exponential,
    "eq": Algebra.equation,
    "le": Algebra.inequality,
}


def _pinned(body: Term, index: Term) -> Term | None:
    """The one integer value of the index at which a factor of the body is not 0."""
    for base, _ in b.factors(body):
        if b.is_indicator(base) and base.args[0].op == "eq":
            gap = base.args[0].args[0]
            weight = dict(b.summands(gap)[1]).get(index)
            if weight in (1, -1):
                value = b.sub(index, b.scale(gap, weight))
                if value.integer and index.data not in value.free:
                    return value
    return None


def _standard_order(ranges: Ranges, body: Term) -> Term:
    """The nested sum, with its indices in an order that does not depend on their names."""
    if len(ranges) == 1:
        return nest("sum", ranges, body)
    this, other = b.variable("this"), b.variable("other")

    def role(pair: tuple[Term, Term]) -> tuple[int, int]:
        marks = {i: this if i is pair[1] else other for _, i in ranges}
        return pair[0].key, substitute(body, marks).key

    roles = {pair: role(pair) for pair in ranges}
    ties = [list(group) for _, group in groupby(sorted(ranges, key=roles.__getitem__), roles.get)]
    orders = islice(product(*map(permutations, ties)), MAX_ORDERS)
    return min((nest("sum", list(chain(*order)), body) for order in orders), key=lambda t: t.key)


def normalise(term: Term, level: int, oracle: Oracle) -> tuple[Term, Fact]:
    """The normal form and its equation. Indices are opened as variables from `level` up."""
    run = _Run(oracle)
    form = _Scope(run, (), level, None).form(term)
    for formula in (term, *run.assumptions):
        require(run.opened.isdisjoint(formula.free), "an index is not arbitrary")
    args = (term, level, tuple(run.offers))
    return form, _sealed(b.equal(term, form), frozenset(run.assumptions), "normal_form", args)


def _replay(term: Term, level: int, offers: Sequence[Offer]) -> Fact:
    table = {offer[:3]: offer[3:] for offer in offers}
    return normalise(term, level, lambda *question: table.get(question))[1]


RULES["normal_form"] = _replay
