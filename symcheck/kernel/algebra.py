"""The normal form of arithmetic: a polynomial over atoms whose arguments are in normal form."""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction

from ..algebra.polynomials import atoms, expand, factor, monomials, prime_powers, remainder
from ..terms import build as b
from ..terms.term import Rational, Term

Powers = list[tuple[Term, int]]  # exponents of either sign; a negative one is a power of `inv`


def _product(powers: Powers) -> Term:
    return b.product((base, k) if k > 0 else (b.inv(base), -k) for base, k in powers)


def _exponents(monomial: Term) -> dict[Term, Rational]:
    """The exponent of a monomial's exponentials, as a coefficient for each of its monomials."""
    total = b.linear((base.args[0], k) for base, k in b.factors(monomial) if base.op == "exp")
    return dict(monomials(total))


class Algebra(ABC):
    """Each method takes terms in normal form, and returns an equal term in normal form."""

    @abstractmethod
    def settle(self, atom: Term) -> Term:
        """An atom, or what it is known to equal here."""

    def _nonzero(self, term: Term) -> bool:
        return self.settle(b.equal(term, b.ZERO)) is b.FALSE

    def polynomial(self, term: Term) -> Term:
        """Multiply out, and cancel what cancels."""
        term = expand(term)
        tidied = b.linear((self._monomial(part), weight) for part, weight in monomials(term))
        if tidied is not term:
            return self.polynomial(tidied)
        for atom in atoms(term):
            if atom.op == "inv" and (bottom := atom.args[0]).op == "add":
                # Cancel on the atoms with the most symbols, which a sum cannot take outside.
                leading = sorted(atoms(bottom), key=lambda t: (-len(t.free), t.key))
                if leading[0] in atoms(term) and self._nonzero(bottom):
                    reduced = remainder(term, b.sub(b.mul(atom, bottom), b.ONE), leading)
                    if reduced is not term:
                        return self.polynomial(reduced)
        return term

    def _monomial(self, monomial: Term) -> Term:
        powers = dict(b.factors(monomial))
        parts = [(b.exp(b.scale(m, c)), 1) for m, c in _exponents(monomial).items()]
        for base, k in powers.items():
            if base.op in ("sqrt", "abs") and k > 1:
                inside = base.args[0]
                square = self.absolute(inside) if base.op == "sqrt" else b.mul(inside, inside)
                parts += [(square, k // 2), (base, k % 2)]
            elif base.op != "exp":
                parts.append((base, k))
        if (joined := b.product(parts)) is not monomial:
            return joined
        for base, k in powers.items():
            if base.op == "inv" and (bottom := base.args[0]) in powers:
                rest = [(t, j) for t, j in powers.items() if t not in (base, bottom)]
                if powers[bottom] != k:
                    return _product([*rest, (bottom, powers[bottom] - k)])
                return b.mul(b.product(rest), self.indicator(b.not_(self.equation(bottom))))
        return monomial

    def indicator(self, condition: Term) -> Term:
        if condition.op == "not":
            return b.sub(b.ONE, self.indicator(condition.args[0]))
        if condition.op == "and":
            return expand(b.mul(*map(self.indicator, condition.args)))
        return b.indicator(condition)

    def _factors(self, term: Term) -> tuple[Rational, Powers]:
        """A constant times powers, with the denominators that are not 0 cleared first."""
        powers: Powers = []
        for atom in atoms(term):
            if atom.op == "inv" and term.op == "add" and self._nonzero(bottom := atom.args[0]):
                rows = [(dict(b.factors(part)), weight) for part, weight in monomials(term)]
                most = max((row.get(atom, 0) for row, _ in rows), default=0)
                for row, _ in rows:
                    row[bottom] = row.get(bottom, 0) + most - row.pop(atom, 0)
                term = self.polynomial(b.linear((b.product(r.items()), w) for r, w in rows))
                powers.append((bottom, -most))
        exponents = [_exponents(part) for part, _ in monomials(term)]
        for m in dict.fromkeys(m for row in exponents for m in row):
            if least := min(row.get(m, 0) for row in exponents):
                term = self.polynomial(b.mul(term, b.exp(b.scale(m, -least))))
                powers.append((b.exp(b.scale(m, least)), 1))
        content, rest = b.primitive(factor(term))
        powers += [(t.args[0], -k) if t.op == "inv" else (t, k) for t, k in b.factors(rest)]
        return content, [(base, k) for base, k in powers if k]

    def _raised(self, base: Term, k: int) -> Term:
        return b.product([(base, k) if k >= 0 else (self.reciprocal(base), -k)])

    def reciprocal(self, term: Term) -> Term:
        content, powers = self._factors(term)
        parts = [b.inv(b.const(content))]
        for base, k in powers:
            if k < 0 or b.is_indicator(base):
                inverse = base
            elif base.op == "exp":
                inverse = b.exp(b.neg(base.args[0]))
            elif base.op == "sqrt":
                inverse = b.mul(base, self.reciprocal(self.absolute(base.args[0])))
            else:
                inverse = b.inv(base)
            parts.append(b.product([(inverse, abs(k))]))
        return self.polynomial(b.mul(*parts))

    def _size(self, base: Term) -> Term:
        return self.settle(b.absolute(base)) if not base.sign else base

    def absolute(self, term: Term) -> Term:
        content, powers = self._factors(term)
        sizes = [self._raised(self._size(base) if k % 2 else base, k) for base, k in powers]
        return self.polynomial(b.mul(b.absolute(b.const(content)), *sizes))

    def root(self, term: Term) -> Term:
        content, powers = self._factors(term)
        if not content:
            return b.ZERO
        parts = []
        for base, k in [*_primes(content), *powers]:
            size = self._size(base)
            half = (
                b.exp(b.scale(base.args[0], Fraction(1, 2))) if base.op == "exp" else b.sqrt(size)
            )
            parts += [self._raised(size, k // 2), b.product([(half, k % 2)])]
        return self.polynomial(b.mul(*parts))

    def logarithm(self, term: Term) -> Term:
        content, powers = self._factors(term)
        if not content or not all(self._nonzero(base) for base, _ in powers):
            return b.log(term)
        parts: list[tuple[Term, Rational]] = []
        for base, k in [*_primes(content), *powers]:
            if base.op == "exp":
                parts.append((base.args[0], k))
            elif base.op == "sqrt":
                parts.append((self.logarithm(base.args[0]), Fraction(k, 2)))
            else:
                parts.append((self.settle(b.log(self._size(base))), k))
        return b.linear(parts)

    def exponential(self, term: Term) -> Term:
        parts = []
        for part, weight in monomials(term):
            small = weight.denominator <= 2 and -8 <= weight <= 8
            if part.op == "log" and small and self._nonzero(inside := part.args[0]):
                base = self.root(inside) if weight.denominator == 2 else self.absolute(inside)
                parts.append(self._raised(base, weight.numerator))
            else:
                parts.append(b.exp(b.scale(part, weight)))
        return self.polynomial(b.mul(*parts))

    def equation(self, gap: Term) -> Term:
        """`gap == 0`, as one of its factors being 0."""
        content, powers = self._factors(gap)
        bases = [base.args[0] if base.op in ("sqrt", "abs") else base for base, _ in powers]
        return b.or_(*[self.settle(b.equal(t, b.ZERO)) for t in bases]) if content else b.TRUE

    def inequality(self, gap: Term) -> Term:
        """`gap <= 0`, less the factors of known strict sign."""
        content, powers = self._factors(gap)
        parts = [b.const(content)]
        for base, k in powers:
            if len(powers) > 1 and self._nonzero(base):
                if k % 2 == 0:
                    continue
                if (side := self.settle(b.le(base, b.ZERO))) in (b.TRUE, b.FALSE):
                    parts.append(b.const(-1 if side is b.TRUE else 1))
                    continue
            parts.append(b.product([(base, 2 - k % 2)]))
        return self.settle(b.le(self.polynomial(b.mul(*parts)), b.ZERO))


def _primes(value: Rational) -> Powers:
    above, below = prime_powers(abs(value.numerator)), prime_powers(value.denominator)
    return [(b.const(p), k) for p, k in above.items()] + [
        (b.const(p), -k) for p, k in below.items()
    ]
