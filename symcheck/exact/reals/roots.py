"""Real roots of integer polynomials, which a solver's models may hold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from symcheck.exact.reals.numbers import divide, sqrt
from symcheck.exact.reals.symbolic import Number, Rational, Symbolic, raised, sign

Polynomial = Sequence[Rational]  # the constant first; the last is not 0


def _at(polynomial: Polynomial, x: Rational) -> Rational:
    value: Rational = 0
    for coefficient in reversed(polynomial):
        value = value * x + coefficient
    return value


def _divide(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    rest = list(dividend)
    quotient: list[Rational] = []
    for shift in reversed(range(len(dividend) - len(divisor) + 1)):
        quotient.insert(0, Fraction(rest.pop()) / divisor[-1])
        for power, coefficient in enumerate(divisor[:-1]):
            rest[shift + power] -= quotient[0] * coefficient
    while rest and rest[-1] == 0:
        rest.pop()
    return quotient, rest


def _sturm_chain(polynomial: Polynomial) -> list[Polynomial]:
    chain = [polynomial, [power * c for power, c in enumerate(polynomial)][1:]]
    while rest := _divide(chain[-2], chain[-1])[1]:
        chain.append([-coefficient for coefficient in rest])
    return chain


class Root:
    """The real root at `index`, from the least, of a polynomial with no repeated root."""

    def __init__(self, coefficients: tuple[int, ...], index: int) -> None:
        self.coefficients = coefficients
        self.index = index
        chain = _sturm_chain(coefficients)

        def changes(x: Fraction) -> int:
            signs = [s for part in chain if (s := sign(_at(part, x)))]
            return sum(a != b for a, b in pairwise(signs))

        bound = Fraction(2 ** sum(map(abs, coefficients)).bit_length())
        most = changes(-bound)
        self.count = most - changes(bound)
        if not 0 <= index < self.count:
            raise ValueError(f"the polynomial has no real root number {index}")
        self.low, self.high = -bound, bound  # the root is above `low` and at most `high`
        while changes(self.low) - changes(self.high) > 1 or self.low < 0 < self.high:
            middle = (self.low + self.high) / 2
            if most - changes(middle) > index:
                self.high = middle
            else:
                self.low = middle

    def between(self, precision: int) -> tuple[Fraction, Fraction]:
        """Narrows by secant steps on a grid that is squared after each hit."""
        cells = 4
        while (self.high - self.low) * 2**precision > 1:
            below, above = _at(self.coefficients, self.low), _at(self.coefficients, self.high)
            if above == 0:
                return self.high, self.high
            width = (self.high - self.low) / cells
            guess = self.low + width * math.floor(Fraction(cells * below, below - above))
            for point in (guess, guess + width, (self.low + self.high) / 2):
                if self.low < point < self.high:
                    if sign(_at(self.coefficients, point)) == -sign(above):
                        self.low = point
                    else:
                        self.high = point
            cells = cells**2 if self.high - self.low <= width else max(4, math.isqrt(cells))
        return self.low, self.high


def real_root(coefficients: Polynomial, index: int) -> Number:
    """The distinct real root at `index`, from 0 for the least. The constant comes first."""
    if len(coefficients) < 2 or coefficients[-1] == 0:
        raise ValueError("a polynomial needs a leading coefficient")
    simple = _divide(coefficients, _sturm_chain(coefficients)[-1])[0]
    monic = [Fraction(coefficient) / simple[-1] for coefficient in simple]
    scale = math.lcm(*(coefficient.denominator for coefficient in monic))
    root = Root(tuple(int(coefficient * scale) for coefficient in monic), index)
    if len(monic) == 2:
        return divide(-monic[0], 1)
    if _at(monic, root.high) == 0:
        return divide(root.high, 1)
    if len(monic) == 3:
        centre = -monic[1] / 2
        return centre + (2 * index - 1) * sqrt(centre**2 - monic[0])
    if root.high <= 0:
        mirrored = [c * (-1) ** power for power, c in enumerate(monic)]
        return -real_root(mirrored, root.count - 1 - index)
    if not any(monic[1:-1]):
        return raised(-monic[0], Fraction(1, len(monic) - 1))
    return Symbolic("root", root)
