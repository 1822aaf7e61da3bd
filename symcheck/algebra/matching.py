"""Finds values for the unknown symbols of a pattern that make it a given term, up to the order
and grouping of sums and products. It only suggests: whoever uses a match proves it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from ..terms import Function, Sort, Symbol, Term, at, bind, rebuild
from ..terms import build as b
from ..terms.binders import filled as filled
from ..terms.term import RANGED
from .polynomials import monomials

MAX_SHARINGS = 36  # ways to share the factors or summands of a term among unknowns
Values = Mapping[Symbol, Function]
Powers = list[tuple[Term, int]]


def anywhere(function: Function) -> Function:
    """A function of indices as one of all integers, which is what a tensor's symbol is."""
    params = tuple(b.variable(f"at{k}", Sort.INT) for k in range(len(function.params)))
    return Function(params, function(*params))


def quotient(term: Term, powers: Powers) -> Term:
    """A product without some of its factors."""
    content, rest = b.primitive(term)
    gone = dict(powers)
    return b.scale(b.product((t, max(0, k - gone.get(t, 0))) for t, k in b.factors(rest)), content)


def collected(term: Term) -> Term:
    """`a * x + a * y` as `a * (x + y)`."""
    rows = [dict(b.factors(part)) for part, _ in monomials(term)]
    if len(rows) < 2:
        return term
    common = [(base, min(row.get(base, 0) for row in rows)) for base in rows[0]]
    rest = b.linear((quotient(part, common), weight) for part, weight in monomials(term))
    return b.product([*common, (rest, 1)])


def spread(term: Term) -> Term:
    """`a * (x + y)` as `a * x + a * y`, where there is one way to do it."""
    rest = b.primitive(term)[1]
    inner = [t for t, k in b.factors(rest) if t.op == "add" and k == 1] if rest.op == "mul" else []
    if len(inner) != 1:
        return term
    others = quotient(term, [(inner[0], 1)])
    return b.linear((b.mul(others, part), weight) for part, weight in monomials(inner[0]))


def as_one_sum(term: Term, index: Term, count: Term | None = None) -> tuple[Term, Term] | None:
    """If each summand is a multiple of a sum over one range: its count, and the joint body."""
    parts = []
    for part, weight in monomials(spread(term)):
        sums = [t for t, k in b.factors(part) if t.op == "sum" and k == 1]
        total = next((t for t in sums if count in (None, t.args[0])), None)
        if total is None:
            return None
        count = total.args[0]
        parts.append((b.mul(quotient(part, [(total, 1)]), at(total, index)), weight))
    return (count, collected(b.linear(parts))) if count else None


class Matcher(NamedTuple):
    unknowns: frozenset[Symbol]
    scope: tuple[Term, ...] = ()  # the indices of the binders that have been opened

    def matches(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        if not self._is_open(pattern, values):
            if filled(pattern, values) is term:
                yield values
        elif self._is_free(pattern, values):
            yield from self._assign(pattern, term, values)
        elif pattern.op in RANGED:
            yield from self._binder(pattern, term, values)
        elif pattern.op == "add":
            yield from self._sum(monomials(pattern), spread(term), values)
        elif pattern.op == "mul" and len(pattern.args) == 1:
            for root in _roots(term, pattern.data[0]):
                yield from self.matches(pattern.args[0], root, values)
        elif pattern.op == "mul":
            yield from self._product(b.factors(pattern), collected(term), values)
        elif pattern.op == term.op and pattern.data == term.data:
            if pattern.op == "abs":
                yield from self.matches(pattern.args[0], b.neg(term.args[0]), values)
            elif pattern.op in ("max", "min"):
                yield from self._each(pattern.args, term.args[::-1], values)
            yield from self._each(pattern.args, term.args, values)

    def _is_open(self, pattern: Term, values: Values) -> bool:
        return any(symbol not in values for symbol in pattern.free & self.unknowns)

    def _is_free(self, pattern: Term, values: Values) -> bool:
        """Whether it is an unknown with no value yet, read at opened indices."""
        is_unknown = pattern.op == "app" and pattern.data in self.unknowns
        return is_unknown and pattern.data not in values and set(pattern.args) <= set(self.scope)

    def _each(self, ps: Sequence[Term], ts: Sequence[Term], values: Values) -> Iterator[Values]:
        if len(ps) != len(ts):
            return
        if not ps:
            yield values
            return
        for more in self.matches(ps[0], ts[0], values):
            yield from self._each(ps[1:], ts[1:], more)

    def _assign(self, unknown: Term, term: Term, values: Values) -> Iterator[Values]:
        strays = [i for i in self.scope if i.data in term.free and i not in unknown.args]
        fits = term.sort is unknown.sort or (term.integer and unknown.sort is not Sort.BOOL)
        if fits and not strays:
            yield {**values, unknown.data: anywhere(Function(unknown.args, term))}

    def _binder(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        index = b.variable(f"matched{len(self.scope)}")
        if term.op == pattern.op:
            opened: tuple[Term, Term] | None = term.args[0], at(term, index)
        else:
            opened = as_one_sum(term, index) if pattern.op == "sum" else None
        if opened:
            inner = Matcher(self.unknowns, (*self.scope, index))
            for more in self.matches(pattern.args[0], opened[0], values):
                yield from inner.matches(at(pattern, index), opened[1], more)

    def _sum(
        self, parts: Sequence[tuple[Term, int | Fraction]], term: Term, values: Values
    ) -> Iterator[Values]:
        """The fixed parts of the pattern take their summands, and the unknowns share the rest."""
        fixed = next((p for p in parts if not self._is_free(p[0], values)), None)
        if fixed:
            others, (pattern, weight) = [p for p in parts if p is not fixed], fixed
            if not self._is_open(pattern, values):
                rest = b.linear([(term, 1), (filled(pattern, values), -weight)])
                yield from self._sum(others, rest, values)
                return
            for part, share in monomials(term):
                for more in self.matches(pattern, b.scale(part, Fraction(share) / weight), values):
                    yield from self._sum(others, b.linear([(term, 1), (part, -share)]), more)
        elif len(parts) < 2:
            if parts or term is b.ZERO:
                value = [b.scale(term, Fraction(1) / weight) for _, weight in parts]
                yield from self._each([pattern for pattern, _ in parts], value, values)
        else:
            items = monomials(term)
            for owners in islice(product(parts, repeat=len(items)), MAX_SHARINGS):
                if all(part in owners for part in parts):
                    pairs = list(zip(items, owners, strict=True))
                    shares = [b.linear(item for item, o in pairs if o is part) for part in parts]
                    scaled = [b.scale(s, Fraction(1) / w) for s, (_, w) in zip(shares, parts)]
                    yield from self._each([pattern for pattern, _ in parts], scaled, values)

    def _product(self, parts: Powers, term: Term, values: Values) -> Iterator[Values]:
        content, rest = b.primitive(term)
        fixed = next((p for p in parts if not self._is_free(p[0], values)), None)
        if fixed:
            others, (pattern, times) = [p for p in parts if p is not fixed], fixed
            if not self._is_open(pattern, values):
                known = b.product([(filled(pattern, values), times)])
                if b.mul(known, left := _divided(term, known)) is term:
                    yield from self._product(others, left, values)
                return
            for base in (base for base, k in b.factors(rest) if k >= times):
                for more in self.matches(pattern, base, values):
                    yield from self._product(others, quotient(term, [(base, times)]), more)
            return
        if not parts:
            yield from [values] if term is b.ONE else []
            return
        # What holds no opened index goes to one unknown as a whole, and so does the sign.
        moving = [p for p in b.factors(rest) if any(i.data in p[0].free for i in self.scope)]
        moving = moving if self.scope else b.factors(rest)
        steady = b.scale(quotient(rest, moving), max(content, -content))
        lumps = [(t, 1) for t in (steady, b.const(-1 if content < 0 else 1)) if t is not b.ONE]
        items = [*lumps, *moving]
        options = [list(_partitions(k, [times for _, times in parts])) for _, k in items]
        for choice in islice(product(*options), MAX_SHARINGS):
            shares = [
                b.product((base, powers[n]) for (base, _), powers in zip(items, choice))
                for n in range(len(parts))
            ]
            if self.scope or all(share.free for share in shares):
                yield from self._each([pattern for pattern, _ in parts], shares, values)


def _divided(term: Term, divisor: Term) -> Term:
    content, rest = b.primitive(divisor)
    return b.scale(quotient(term, b.factors(rest)), 1 / Fraction(content)) if content else term


def _partitions(total: int, weights: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for counts in product(*[range(total // weight + 1) for weight in weights]):
        if sum(c * w for c, w in zip(counts, weights, strict=True)) == total:
            yield counts


def _roots(term: Term, degree: int) -> list[Term]:
    """The terms of which this one is plainly a power."""
    content, rest = b.primitive(term)
    scale = b.sqrt(b.const(content)) if degree == 2 and content > 0 else b.const(content)
    if scale.op != "const" or scale.data**degree != content:
        return []
    if any(k % degree for _, k in b.factors(rest)):
        return []
    root = b.product([(scale, 1), *[(base, k // degree) for base, k in b.factors(rest)]])
    return [root] if degree % 2 else [root, b.neg(root)]


def tidied(term: Term, depth: int = 0) -> Term:
    """As a person would write it: factors taken out of sums, and inverse functions cancelled."""
    if term.op == "sum":
        index = b.variable(f"tidied{depth}")
        body = collected(tidied(at(term, index), depth + 1))
        moving = [p for p in b.factors(b.primitive(body)[1]) if index.data in p[0].free]
        return b.mul(quotient(body, moving), bind("sum", term.args[0], index, b.product(moving)))
    if term.op not in ("add", "mul", "inv", "sqrt", "exp", "log", "abs"):
        return term
    term = rebuild(term, [tidied(arg, depth) for arg in term.args])
    content, rest = b.primitive(term)
    if rest.op == "mul":
        return b.scale(_cancelled(dict(b.factors(rest))), content)
    if term.op == "log" and term.args[0].op == "exp":
        return term.args[0].args[0]
    if term.op == "sqrt" and (roots := _roots(term.args[0], 2)):
        return b.absolute(roots[0])
    if term.op == "exp":
        logs = [(t, w) for t, w in monomials(term.args[0]) if t.op == "log" and w in (1, -1)]
        bases = [t.args[0] if w > 0 else b.inv(t.args[0]) for t, w in logs]
        return b.mul(b.exp(b.sub(term.args[0], b.linear(logs))), *bases)
    return term


def _cancelled(powers: dict[Term, int]) -> Term:
    exponents = [(t.args[0], k) for t, k in powers.items() if t.op == "exp"]
    below = [t for t in powers if t.op == "inv" and t.args[0].op == "exp"]
    exponents += [(t.args[0].args[0], -powers[t]) for t in below]
    parts: Powers = []
    if len(b.summands(joint := b.linear(exponents))[1]) < len(exponents):
        parts, powers = (
            [(b.exp(joint), 1)],
            {t: k for t, k in powers.items() if t.op != "exp" and t not in below},
        )
    for base, times in powers.items():
        inverse = base.args[0] if base.op == "inv" else b.inv(base)
        times -= min(times, powers.get(inverse, 0))
        if base.op in ("sqrt", "abs") and times > 1:
            parts += [(base.args[0], times // 2 * (1 if base.op == "sqrt" else 2))]
            times %= 2
        parts.append((base, times))
    return b.product(parts)
