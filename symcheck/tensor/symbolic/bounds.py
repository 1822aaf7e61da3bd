"""Shows by intervals that an operation cannot fail, where the form of its operand does not.

So `x / where(d > eps, d, 1)` and `log(1 - sigmoid(x))` need no flags for NaN. Such flags are read
by every later operation, and soon outgrow the value itself.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from math import inf
from weakref import WeakKeyDictionary

from .folds import fold, rewriter, substitute
from .scalars import not_, operands
from .signs import nonnegative, positive
from .spans import NONNEGATIVE, POSITIVE, End, Span
from .tables import fresh_indices, opened
from .terms import (
    FALSE,
    TRUE,
    ZERO,
    SymTerm,
    add,
    atoms,
    extent_of,
    long_division,
    mul,
    node,
    polynomial,
)

_ZERO, _ONE, _UNIT = Span.between(0, 0), Span.between(1, 1), Span.between(-1, 1)
_HALVES = Span.between(-inf, Fraction(1, 2)), Span.between(Fraction(1, 2), inf)
_CURVES = dict.fromkeys(("sin", "cos", "erf"), _UNIT)
_CURVES |= {"asin": Span.between(-2, 2), "pi": Span.between(3, 4)}


class Bounds:
    """What holds wherever a term is defined, if the entries of the named inputs are in `given`."""

    def __init__(self, given: Mapping[str, Span]) -> None:
        self._given, self._halves = given, dict[str, Span]()
        self._spans: WeakKeyDictionary[SymTerm, Span] = WeakKeyDictionary()
        self._truths: WeakKeyDictionary[SymTerm, bool | None] = WeakKeyDictionary()

    def span(self, term: SymTerm) -> Span:
        if term not in self._spans:
            span = self._span(term)
            if not span.is_positive and nonnegative(term):
                span &= POSITIVE if positive(term) else NONNEGATIVE
            self._spans[term] = span
        return self._spans[term]

    def truth(self, condition: SymTerm) -> bool | None:
        """None if it may be either."""
        if condition not in self._truths:
            self._truths[condition] = self._truth(condition)
        return self._truths[condition]

    def simplified(self, term: SymTerm) -> SymTerm:
        """Without the tests in it that have one answer, such as those that guard a division."""
        answers = {True: TRUE, False: FALSE, None: None}
        return rewriter(lambda t: answers[self.truth(t)] if t.sort == "bool" else None)(term)

    def _truth(self, condition: SymTerm) -> bool | None:
        args = condition.args
        match condition.op:
            case "const":
                return bool(condition.data)
            case "not":
                return None if (inner := self.truth(args[0])) is None else not inner
            case "and" | "or":
                answers, decisive = set(map(self.truth, args)), condition.op == "or"
                return (
                    decisive if decisive in answers else None if None in answers else not decisive
                )
            case "ite":
                answers = set(map(self.truth, self._branches(condition)))
                return answers.pop() if len(answers) == 1 else None
            case "is_zero" if self._is_nonzero(args[0]):
                return False
            case "is_nonnegative":
                span = self.span(args[0])
                return True if span.is_nonnegative else False if (-span).is_positive else None
            case "lookup" if args[0].data[0] == "any" and self.truth(args[0].args[0]) is False:
                return False
        return None

    def _is_nonzero(self, term: SymTerm) -> bool:
        if term.op == "ite" and term.args[0].op == "is_zero":  # where(d == 0, 1, d)
            tested, then, otherwise = term.args[0].args[0], *term.args[1:]
            if otherwise in (tested, -tested) and self._is_nonzero(then):
                return True
        return self.span(term).absolute().is_positive

    def _branches(self, choice: SymTerm) -> tuple[SymTerm, ...]:
        holds = self.truth(choice.args[0])
        return choice.args[1:] if holds is None else (choice.args[1 if holds else 2],)

    def _span(self, term: SymTerm) -> Span:
        args = term.args
        match term.op:
            case "const":
                return Span.between(term.data, term.data)
            case "size":
                return Span.between(term.data[1], inf)
            case "input" if len(term.data) == 2:
                return self._given.get(term.data[0]) or self._halves.get(term.data[0], Span())
            case "add":
                span = self._by_summands(term)
                for closer in (self._in_halves, self._as_one_sum, self._by_first_items):
                    span &= closer(term) if self._given and span.low == End(0) else span
                return span
            case "mul":
                return reduce(Span.times, map(self._power, Counter(args).items()))
            case "div":
                return self._quotient(*args)
            case "max":
                return reduce(Span.maximum, map(self.span, args))
            case "min":
                return -reduce(Span.maximum, (-self.span(arg) for arg in args))
            case "abs":
                return self.span(args[0]).absolute()
            case "exp":
                return _signs(self.span(args[0])).plus(_ONE) & POSITIVE
            case "log":
                return _signs(self.span(args[0]).plus(-_ONE))
            case "sqrt":  # it lies between its argument and 1
                inner = self.span(args[0])
                return (inner | _ONE) & _signs(inner.plus(-_ONE)).plus(_ONE) & NONNEGATIVE
            case "ite":
                holds = self.truth(args[0])
                sides = {True: (args[1], args[0]), False: (args[2], not_(args[0]))}
                taken = (self._under(*side) for k, side in sides.items() if holds in (k, None))
                return reduce(Span.__or__, taken)
            case "lookup":
                return self._table(args[0])
        return _CURVES.get(term.op, Span())

    def _by_summands(self, term: SymTerm) -> Span:
        return reduce(Span.plus, map(self.span, operands("add", term)))

    def _in_halves(self, term: SymTerm) -> Span:
        """`y * p + (1 - y) * q` is positive both where y is below a half and where it is above."""
        factors = atoms(term)
        mirrored = (atoms(factor) for factor in factors if factor.op == "add")
        for weight, *others in mirrored:
            is_given = weight.op == "input" and weight.data[0] in self._given
            if is_given and not others and weight in factors:
                name, *rest = weight.data
                spans = []
                for k, half in enumerate(_HALVES):
                    self._halves[f"{name}#{k}"] = self.span(weight) & half
                    twin = node("input", weight.sort, weight.args, (f"{name}#{k}", *rest))
                    spans.append(self._by_summands(substitute(term, {weight: twin})))
                return spans[0] | spans[1]
        return Span()

    def _as_one_sum(self, term: SymTerm) -> Span:
        """The false positives and the false negatives, which are not both 0."""
        items, variables = [], None
        for factors, coefficient in polynomial(term).items():
            if len(factors) != 1 or factors[0].op != "lookup":
                return Span()
            table, *args = factors[0].args
            params, whole = opened(table)
            extents = list(map(extent_of, whole.variables))
            variables = variables or tuple(fresh_indices([term], extents))
            if whole.op != "sum" or extents != list(map(extent_of, variables)):
                return Span()
            values = dict(zip((*params, *whole.variables), (*args, *variables), strict=True))
            items.append(substitute(whole.body, values) * coefficient)
        return self._count(variables or ()).times(self.span(add(*items)))

    def _by_first_items(self, term: SymTerm) -> Span:
        """`y.sum() + (1 - y).cumsum(0)[i]` is at least `y[0] + 1 - y[0]`."""
        least = add(*map(self._first_item, operands("add", term)))
        return Span() if least is term else Span(self.span(least).low)

    def _first_item(self, term: SymTerm) -> SymTerm:
        """Of a sum that has one, and none below 0. Any other term is left as it is."""
        if not _is_sum(term):
            return term
        params, whole = opened(term.args[0])
        if not (self._count(whole.variables).is_positive and self.span(whole.body).is_nonnegative):
            return term
        first = substitute(whole.body, dict.fromkeys(whole.variables, ZERO))  # settles `0 <= i`
        return substitute(first, dict(zip(params, term.args[1:], strict=True)))

    def _power(self, power: tuple[SymTerm, int]) -> Span:
        base, exponent = self.span(power[0]), power[1]
        return reduce(Span.times, [base if exponent % 2 else base.absolute()] * exponent)

    def _quotient(self, part: SymTerm, whole: SymTerm) -> Span:
        over = tuple(each for each in part.free if each not in whole.free)
        span = self.span(part).times(self.span(whole).reciprocal())
        span &= _UNIT if self._is_short(part, whole, over) else Span()
        return span & self._share(part, whole, over) & self._mean(part, whole)

    def _share(self, part: SymTerm, whole: SymTerm, over: tuple[SymTerm, ...]) -> Span:
        """Of `a / (a + b)` and of `x[i] / x.sum()`."""
        own = self.span(part)
        if not own.is_nonnegative:
            return Span()
        rest = self.span(whole - part)
        if over and whole.op == "lookup" and fold("sum", over, part) is whole:
            rest = own.times(self._count(over).plus(-_ONE) & NONNEGATIVE)
        return Span(End(0), End(-1, rest.is_positive)) if rest.is_nonnegative else Span()

    def _mean(self, total: SymTerm, count: SymTerm) -> Span:
        """It lies among the items, also where they are summed in parts, as after `cat`."""
        span = _ZERO
        for factors, coefficient in polynomial(total).items():
            if len(factors) != 1 or not _is_sum(factors[0]) or count.sort != "int":
                return Span()
            whole = opened(factors[0].args[0])[1]
            extents = list(map(extent_of, whole.variables))
            times, rest = long_division(count, mul(*extents))
            if times.op != "const" or times is ZERO or rest is not ZERO:
                return Span()
            if not all(map(nonnegative, extents)):
                return Span()
            weight = Fraction(coefficient, times.data)
            span = span.plus(self.span(whole.body).times(Span.between(weight, weight)))
        return span

    def _is_short(self, part: SymTerm, length: SymTerm, over: tuple[SymTerm, ...]) -> bool:
        """Whether the squares of `part / length` sum to 1 at most, as after `normalize`."""
        return set(over).isdisjoint(length.free) and any(
            norm.args[0] is fold("sum", over, part * part)
            and (length.op == "max" or self.span(length - norm).is_nonnegative)
            for norm in (length.args if length.op in ("add", "max") else [length])
            if norm.op == "sqrt" and (_is_sum(norm.args[0]) or not over)
        )

    def _is_cosine(self, item: SymTerm, over: tuple[SymTerm, ...]) -> bool:
        factors = operands("mul", item)
        return len(factors) == 2 and all(
            each.op == "div" and self._is_short(each.args[0], each.args[1], over)
            for each in factors
        )

    def _under(self, term: SymTerm, condition: SymTerm) -> Span:
        """Where `d - eps` is positive, `d` is above `eps`."""
        span = self.span(term)
        for tested, known in self._tests(condition) if term.op != "const" else ():
            span &= self.span(term - tested).plus(known) & self.span(term + tested).plus(-known)
        return span

    def _tests(self, condition: SymTerm) -> Iterator[tuple[SymTerm, Span]]:
        parts = operands("and", condition)
        if condition.op == "not":
            parts = tuple(map(not_, operands("or", condition.args[0])))
        for part in parts:
            test = part.args[0] if part.op == "not" else part
            if test.op == "is_nonnegative":
                yield test.args[0], NONNEGATIVE if test is part else -POSITIVE
            elif test.op == "is_zero" and test is not part:
                yield test.args[0], POSITIVE if self.span(test.args[0]).is_nonnegative else Span()

    def _count(self, variables: tuple[SymTerm, ...]) -> Span:
        extents = (self.span(extent_of(each)).maximum(_ZERO) for each in variables)
        return reduce(Span.times, extents, _ONE)

    def _table(self, table: SymTerm) -> Span:
        whole = opened(table)[1]
        if whole.op not in ("sum", "max", "min"):
            return Span()
        item, count = self.span(whole.body), self._count(whole.variables)
        item = item if whole.guard is TRUE else item | _ZERO
        if whole.op == "sum":
            is_cosine = self._is_cosine(whole.body, whole.variables)
            return count.times(item) & (_UNIT if is_cosine else Span())
        return item if count.is_positive else item | _ZERO


def _is_sum(term: SymTerm) -> bool:
    return term.op == "lookup" and term.args[0].data[0] == "sum"


def _signs(span: Span) -> Span:
    """Of the numbers that have a sign in common with one of these."""
    return Span(*(min(end, End(0, True)) if end >= End(0) else Span().low for end in span))


ALWAYS = Bounds({})
