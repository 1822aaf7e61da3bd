"""Terms as polynomials over their atoms, in SymPy's rings.

An atom is any term that is not a sum, a product or a constant. SymPy sees only anonymous
generators, so it can never cancel a division or a root."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any

from ..terms import build as b
from ..terms.term import Rational, Term, memo, order

MAX_TERMS = 20_000
_expanded = memo()
_factored = memo()


def atoms(*terms: Term) -> list[Term]:
    found: dict[Term, None] = {}
    stack, seen = list(terms), set()
    while stack:
        term = stack.pop()
        if term.op in ("add", "mul") and term not in seen:
            seen.add(term)
            stack += term.args
        elif term.op not in ("add", "mul", "const"):
            found[term] = None
    return sorted(found, key=order)


def monomials(term: Term) -> list[tuple[Term, Rational]]:
    """The summands of a term, its constant among them."""
    constant, parts = b.summands(term)
    return [*parts, (b.ONE, constant)] if constant else parts


@cache
def _ring(size: int) -> Any:
    from sympy.polys.domains import QQ
    from sympy.polys.rings import PolyRing

    return PolyRing([f"g{k}" for k in range(size)], QQ)


class _Space:
    """Converts between terms and polynomials in the given atoms, in lexicographic order."""

    def __init__(self, generators: Sequence[Term], exact: bool = False) -> None:
        size = len(generators)
        self.ring = _ring(size if exact else 1 << max(size - 1, 3).bit_length())
        self.generators = generators
        self.known: dict[Term, Any] = dict(zip(generators, self.ring.gens, strict=False))

    def polynomial(self, term: Term) -> Any:
        if term not in self.known:
            if term.op == "mul":
                result = self.ring.one
                for base, times in b.factors(term):
                    factor = self.polynomial(base)
                    if len(result) * comb(len(factor) + times - 1, times) > MAX_TERMS:
                        raise b.TooLarge("a polynomial has too many terms")
                    result *= factor**times
            else:
                result = self.ring.zero
                for part, weight in monomials(term):
                    scalar = self.ring.domain(weight.numerator, weight.denominator)
                    result += (self.ring.one if part is b.ONE else self.polynomial(part)) * scalar
            self.known[term] = result
        return self.known[term]

    def term(self, polynomial: Any) -> Term:
        return b.linear(
            (b.product(zip(self.generators, exponents, strict=False)), _rational(weight))
            for exponents, weight in polynomial.items()
        )


def _rational(value: Any) -> Rational:
    top, bottom = int(value.numerator), int(value.denominator)
    return top if bottom == 1 else Fraction(top, bottom)


def expand(term: Term) -> Term:
    """The term multiplied out."""
    if not any(base.op == "add" for part, _ in b.summands(term)[1] for base, _ in b.factors(part)):
        return term
    if term not in _expanded:
        space = _Space(atoms(term))
        _expanded[term] = space.term(space.polynomial(term))
    result: Term = _expanded[term]
    return result


def remainder(term: Term, zero: Term, leading: Sequence[Term]) -> Term:
    """`term` less a multiple of `zero`, chosen to eliminate the atoms in `leading` first."""
    space = _Space(list(dict.fromkeys([*leading, *atoms(term, zero)])))
    return space.term(space.polynomial(term).rem(space.polynomial(zero)))


def quotient(term: Term, divisor: Term) -> Term:
    """The polynomial quotient. It only suggests; nothing rests on it."""
    space = _Space(atoms(term, divisor))
    return space.term(space.polynomial(term).quo(space.polynomial(divisor)))


def factor(term: Term) -> Term:
    """An expanded term as a product of powers: irreducible ones, unless it is large."""
    parts = monomials(term)
    if len(parts) < 2:
        return term
    powers = [dict(b.factors(part)) for part, _ in parts]
    common = {base: min(p.get(base, 0) for p in powers) for base in powers[0]}
    rest = b.linear(
        (b.product((base, k - common.get(base, 0)) for base, k in p.items()), weight)
        for p, (_, weight) in zip(powers, parts, strict=True)
    )
    return b.product([*common.items(), (_split(rest), 1)])


def _split(term: Term) -> Term:
    generators, parts = atoms(term), [part for part, _ in monomials(term)]
    if len(generators) > 8 or len(parts) > 24 or len(parts) < 2:
        return term
    # With no monomial factor, a term that has some atom once, to the first power, is irreducible.
    uses = [pair for part in parts for pair in b.factors(part)]
    if any([k for base, k in uses if base is atom] == [1] for atom in generators):
        return term
    if max(k for _, k in uses) > 12:
        return term
    if term not in _factored:
        space = _Space(generators, exact=True)
        content, found = space.polynomial(term).factor_list()
        result = b.product((space.term(polynomial), times) for polynomial, times in found)
        _factored[term] = b.scale(result, _rational(content))
    product: Term = _factored[term]
    return product


def prime_powers(number: int) -> dict[int, int]:
    """A positive integer as a product of powers: of primes, unless it has large ones."""
    if number < 4:
        return {number: 1} if number > 1 else {}
    from sympy.ntheory import factorint

    return {int(p): int(k) for p, k in factorint(number, limit=1000).items()}
