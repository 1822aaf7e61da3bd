"""Normal forms of symbolic numbers, which show that two of them are equal.

A form is a polynomial with rational exponents over atoms, each a positive real. Every step keeps
the value, so an empty form is zero. The converse is never used: intervals show a difference.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from symcheck.exact.errors import Undecided
from symcheck.exact.reals.intervals import refined_sign
from symcheck.exact.reals.symbolic import (
    Number,
    Rational,
    Symbolic,
    add_all,
    meter,
    multiply_all,
    raised,
    rational_power,
    whole,
)

Monomial = tuple[tuple[int, Rational], ...]  # atoms by number, in order, with their exponents
Summand = tuple[Monomial, Rational]
Form = dict[Monomial, Rational]

MAX_PRODUCTS = 40_000
MAX_DIVISION = 400  # terms of the dividend times those of the divisor
PRIMES = [p for p in range(2, 1000) if all(p % q for q in range(2, math.isqrt(p) + 1))]


@dataclass
class Atom:
    """What `form` is depends on the kind, and it holds only earlier atoms.

    integer: the value.  sum: the value.  root: the value to the power `degree`, in lower powers
    of this atom.  exp: the logarithm of the value.  log: the exponential of the value.
    pi: nothing.  asin, erf: the operand.  cos: an angle whose cosine is ± the value."""

    kind: Literal["integer", "sum", "root", "exp", "log", "pi", "cos", "asin", "erf"]
    value: Number
    form: Form
    degree: int = 1


def collect(terms: Iterable[Summand]) -> Form:
    form: Form = {}
    for monomial, coefficient in terms:
        form[monomial] = form.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in form.items() if coefficient}


def _factorise(number: int) -> list[tuple[int, int]]:
    """Small primes and their multiplicities, then what is left of the number."""
    factors = []
    for prime in PRIMES:
        if prime * prime > number:
            break
        count = 0
        while number % prime == 0:
            number //= prime
            count += 1
        if count:
            factors.append((prime, count))
    count = 1
    while number > 1 and math.isqrt(number) ** 2 == number:
        number, count = math.isqrt(number), 2 * count
    return [*factors, (number, count)] if number > 1 else factors


class Normaliser:
    """Holds the atoms of one question, so that no answer depends on an earlier one."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.numbers: dict[Hashable, int] = {}
        self.forms: dict[int, Form] = {}
        self.factorings: dict[int, Form] = {}
        self.powers: dict[tuple[int, Rational], Number] = {}
        self.products = 0

    def simplify(self, number: Number) -> Number:
        """An equal number in normal form, which is rational if the form shows that."""
        return self.value(self.tidy(self.form(number)))

    def logs_cancel(self, number: Number) -> bool:
        """Whether the number is zero because its exponential is one."""
        form = self.tidy(self.form(number))
        if not any(self.atoms[atom].kind == "log" for monomial in form for atom, _ in monomial):
            return False
        scale = math.lcm(*(coefficient.denominator for coefficient in form.values()))
        exponential = self.exp(self.multiply(form, {(): scale}))
        return not self.clear(collect([*exponential.items(), ((), -1)]))[0]

    # From numbers to forms and back.

    def form(self, number: Number) -> Form:
        if not isinstance(number, Symbolic):
            return {(): number} if number else {}
        if id(number) not in self.forms:
            self.forms[id(number)] = self._form(number)
        return self.forms[id(number)]

    def _form(self, number: Symbolic) -> Form:
        args = number.args
        if number.kind == "add":
            return collect(term for arg in args for term in self.form(arg).items())
        if number.kind == "exp":
            return self.exp(self.tidy(self.form(args[0])))
        if number.kind == "log":
            return self.log(self.factored(args[0]))
        if number.kind == "root":
            return self.root(number)
        if number.kind == "mul":
            return self.product(self.form(arg) for arg in args)
        if args[1] == 2:
            return self.product([self.form(args[0])] * 2)
        return self.factored(number)

    def factored(self, number: Number) -> Form:
        """A form of at most one term. Products stay products, so roots and logs split them."""
        if not isinstance(number, Symbolic):
            return self.form(number)
        if id(number) not in self.factorings:
            if number.kind == "mul":
                form = self.product(self.factored(arg) for arg in number.args)
            elif number.kind == "pow":
                form = self.power(self.factored(number.args[0]), number.args[1])
            else:
                form = self.gather(self.form(number))
            self.factorings[id(number)] = form
        return self.factorings[id(number)]

    def value(self, form: Form) -> Number:
        return add_all(self._term_value(*term) for term in sorted(form.items()))

    def _term_value(self, monomial: Monomial, coefficient: Rational) -> Number:
        factors: list[Number] = [coefficient]
        exponents: list[Summand] = []
        for power in monomial:
            atom = self.atoms[power[0]]
            if atom.kind == "exp":
                exponents += [(part, power[1]) for part in atom.form]
                continue
            if power not in self.powers:
                self.powers[power] = raised(atom.value, power[1])
            factors.append(self.powers[power])
        if exponents:
            factors.append(Symbolic("exp", self.value(dict(exponents))))
        return multiply_all(factors)

    # Arithmetic on forms.

    def term(self, powers: Iterable[tuple[int, Rational]], coefficient: Rational = 1) -> Summand:
        """Merges powers of one atom. Whole powers of an integer go to the coefficient."""
        self.products += 1
        if self.products > MAX_PRODUCTS:
            raise Undecided("an exact comparison is too large to work out")
        exponents: dict[int, Rational] = {}
        for atom, exponent in powers:
            exponents[atom] = exponents.get(atom, 0) + exponent
        for atom, exponent in exponents.items():
            if self.atoms[atom].kind == "integer":
                count, exponents[atom] = divmod(exponent, 1)
                coefficient *= rational_power(self.atoms[atom].form[()], int(count))
        monomial = sorted((atom, whole(power)) for atom, power in exponents.items() if power)
        return tuple(monomial), coefficient

    def multiply(self, left: Form, right: Form) -> Form:
        return collect(self.term(a + b, x * y) for a, x in left.items() for b, y in right.items())

    def product(self, forms: Iterable[Form]) -> Form:
        result: Form = {(): 1}
        for form in forms:
            result = self.multiply(result, form)
        return result

    def power(self, single: Form, exponent: Rational) -> Form:
        if not single:
            return {}
        [(monomial, coefficient)] = single.items()
        if exponent.denominator == 1:
            coefficient = rational_power(coefficient, exponent.numerator)
        else:
            monomial, coefficient = monomial + self.integers(coefficient), 1
        return dict([self.term(((a, e * exponent) for a, e in monomial), coefficient)])

    def expand(self, form: Form) -> Form:
        """Multiplies out whole powers of sums, and reduces the powers of roots."""
        while True:
            high = [a for monomial in form for a, e in monomial if self._is_reducible(a, e)]
            if not high:
                return form
            meter.get()(len(form))  # a power of 1,000 takes as many passes
            number = max(high)
            atom = self.atoms[number]
            terms: list[Summand] = []
            for monomial, coefficient in form.items():
                if dict(monomial).get(number, 0) >= atom.degree:
                    rest = self.term((*monomial, (number, -atom.degree)), coefficient)
                    terms += self.multiply(dict([rest]), atom.form).items()
                else:
                    terms.append((monomial, coefficient))
            form = collect(terms)

    def _is_reducible(self, atom: int, exponent: Rational) -> bool:
        return self.atoms[atom].kind in ("sum", "root") and exponent >= self.atoms[atom].degree

    def clear(self, form: Form) -> tuple[Form, Form]:
        """The form as an expanded numerator times one term, which holds the denominators."""
        lowest: dict[int, int] = {}
        for monomial in form:
            for atom, exponent in monomial:
                if exponent < 0 and self.atoms[atom].kind in ("sum", "root", "cos"):
                    lowest[atom] = min(lowest.get(atom, 0), math.floor(exponent))
        below: Form = {tuple(sorted(lowest.items())): 1}
        return self.expand(self.multiply(form, self.power(below, -1))), below

    def cancel(self, numerator: Form, below: Form) -> tuple[Form, Form]:
        """Divides out each sum in the denominator that goes into the numerator."""
        for number, exponent in next(iter(below)):
            atom = self.atoms[number]
            for _ in range(int(-exponent) if atom.kind == "sum" else 0):
                quotient = self.quotient(numerator, atom.form)
                if quotient is None:
                    break
                numerator, below = quotient, self.multiply(below, {((number, 1),): 1})
        return numerator, below

    def quotient(self, dividend: Form, divisor: Form) -> Form | None:
        """By long division, if a few steps leave no remainder."""
        if not len(divisor) <= len(dividend) <= MAX_DIVISION // len(divisor):
            return None
        atoms = sorted({atom for monomial in (*dividend, *divisor) for atom, _ in monomial})

        def leading(form: Form) -> Form:
            top = max(form, key=lambda monomial: [dict(monomial).get(atom, 0) for atom in atoms])
            return {top: form[top]}

        inverse = self.power(leading(divisor), -1)
        steps: list[Summand] = []
        for _ in range(len(dividend) - len(divisor) + 2):
            steps += self.multiply(leading(dividend), inverse).items()
            removed = self.multiply({steps[-1][0]: -steps[-1][1]}, divisor)
            dividend = collect([*dividend.items(), *removed.items()])
            if not dividend:
                return collect(steps)
        return None

    def gather(self, form: Form) -> Form:
        """The form as at most one term: what its terms share, times an atom for the rest."""
        if len(form) < 2:
            return form
        numerator, below = self.cancel(*self.clear(form))
        if len(numerator) < 2:
            return self.multiply(numerator, below)
        powers = [dict(monomial) for monomial in numerator]
        atoms = {atom for power in powers for atom in power}
        content = Fraction(
            math.gcd(*(c.numerator for c in numerator.values())),
            math.lcm(*(c.denominator for c in numerator.values())),
        )
        least = [(atom, min(power.get(atom, 0) for power in powers)) for atom in atoms]
        shared = dict([self.term(least, whole(content))])
        rest = self.multiply(numerator, self.power(shared, -1))
        sign = refined_sign(self.value(rest))
        if sign == 0:
            return {}
        rest = self.multiply(rest, {(): sign})
        atom = self.atom(Atom("sum", self.value(rest), rest))
        return self.product([shared, below, {((atom, 1),): sign}])

    def tidy(self, form: Form) -> Form:
        """Expanded, over one denominator, with common factors cancelled."""
        divides = any(e < 0 and self.atoms[a].kind in ("sum", "cos") for m in form for a, e in m)
        return self.expand(self.gather(form) if divides else form)

    # Atoms.

    def atom(self, atom: Atom, key: Hashable = None) -> int:
        key = key or (atom.kind, frozenset(atom.form.items()))
        if key not in self.numbers:
            self.numbers[key] = len(self.atoms)
            self.atoms.append(atom)
        return self.numbers[key]

    def integers(self, number: Rational) -> Monomial:
        """A positive rational as powers of integers."""
        if number <= 0:
            raise Undecided("a positive number has a form that is not positive")
        return tuple(
            (self.atom(Atom("integer", factor, {(): factor})), side * count)
            for side, part in ((1, number.numerator), (-1, number.denominator))
            for factor, count in _factorise(part)
        )

    def root(self, number: Symbolic) -> Form:
        root = number.args[0]
        *lower, leading = root.coefficients
        atom = self.atom(Atom("root", number, {}, len(lower)), (root.coefficients, root.index))
        self.atoms[atom].form = collect(
            self.term([(atom, power)], Fraction(-coefficient, leading))
            for power, coefficient in enumerate(lower)
        )
        return {((atom, 1),): 1}

    def exp(self, form: Form) -> Form:
        factors = []
        for monomial, coefficient in form.items():
            only = self.atoms[monomial[0][0]] if [e for _, e in monomial] == [1] else None
            if only and only.kind == "log":
                [(powers, _)] = only.form.items()
            else:
                exponent: Form = {monomial: 1}
                value = Symbolic("exp", self.value(exponent))
                powers = ((self.atom(Atom("exp", value, exponent)), 1),)
            factors += [(atom, power * coefficient) for atom, power in powers]
        return dict([self.term(factors)])

    def log(self, single: Form) -> Form:
        [(monomial, coefficient)] = single.items()
        terms: list[Summand] = []
        for number, exponent in self.integers(coefficient) + monomial:
            atom = self.atoms[number]
            if atom.kind == "exp":
                terms += [(part, exponent) for part in atom.form]
            elif sign := refined_sign(atom.value - 1):
                value = Symbolic("log", atom.value) * sign
                log = self.atom(Atom("log", value, {((number, sign),): 1}))
                terms.append((((log, 1),), sign * exponent))
        return collect(terms)
