"""Normal forms of numbers with pi, sin, cos, asin and erf.

Each sine is a cosine a quarter turn later, and a product of cosines is a sum of cosines. That
shows the identities of trigonometry, such as sin(1)² + cos(1)² = 1.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from symcheck.exact.reals import numbers
from symcheck.exact.reals.intervals import refined_sign
from symcheck.exact.reals.normal import Atom, Form, Monomial, Normaliser, Summand, collect
from symcheck.exact.reals.symbolic import Number, Rational, Symbolic, pi

HALF = Fraction(1, 2)
MAX_ARCS = 8  # how many times an angle may hold one asin, for its cosine to be worked out


def _mixed(*parts: tuple[Form, Rational]) -> Form:
    return collect((term, c * weight) for form, weight in parts for term, c in form.items())


class WaveNormaliser(Normaliser):
    def __init__(self) -> None:
        super().__init__()
        self.sides: dict[int, int] = {}  # the sign of each atom's cosine
        self.known: dict[Rational, Number | None] = {}  # forms are found by id, so these must live

    def _form(self, number: Symbolic) -> Form:
        if number.kind == "pi":
            return self._turns(1)
        if number.kind in ("sin", "cos"):
            angle = self.tidy(self.form(number.args[0]))
            return self.sin(angle) if number.kind == "sin" else self.cos(angle)
        if number.kind == "asin" or number.kind == "erf":
            return self._odd(number.kind, self.tidy(self.form(number.args[0])))
        return super()._form(number)

    def _turns(self, count: Rational) -> Form:
        return {((self.atom(Atom("pi", pi(), {})), 1),): count} if count else {}

    def _odd(self, kind: Literal["asin", "erf"], operand: Form) -> Form:
        side = refined_sign(self.value(operand))
        if not side:
            return {}
        size = _mixed((operand, side))
        return {((self.atom(Atom(kind, Symbolic(kind, self.value(size)), size)), 1),): side}

    def sin(self, angle: Form) -> Form:
        return self.cos(_mixed((angle, 1), (self._turns(HALF), -1)))

    def cos(self, angle: Form) -> Form:
        [unit] = self._turns(1)
        count, rest = (
            Fraction(angle.get(unit, 0)),
            {term: c for term, c in angle.items() if term != unit},
        )
        known = self.known.setdefault(count, numbers.cos_of_turns(count))
        if not rest and known is not None:
            return self.form(known)
        if rest[min(rest)] < 0 if rest else count % 2 > 1:
            return self.cos(_mixed((angle, -1)))
        if count // 1 % 2 or (not rest and count % 2 > HALF):
            return _mixed((self.cos(_mixed((rest, 1), (self._turns(count % 2 - 1), 1))), -1))
        if known is not None and count % HALF:
            sine = self.sin(self._turns(count))
            return self._added(self.form(known), sine, rest)
        for term, times in rest.items():
            if (sine_of_arc := self._arc(term)) and times in range(-MAX_ARCS, MAX_ARCS + 1):
                step = 1 if times > 0 else -1
                square = _mixed(({(): 1}, 1), (self.multiply(sine_of_arc, sine_of_arc), -1))
                cosine = self.power(self.gather(self.tidy(square)), HALF)
                others = _mixed((angle, 1), ({term: step}, -1))
                return self._added(cosine, _mixed((sine_of_arc, step)), others)
        return self._cosine(rest, count % 2)

    def _arc(self, term: Monomial) -> Form | None:
        """x, if the term is asin(x)."""
        is_arc = len(term) == 1 and term[0][1] == 1 and self.atoms[term[0][0]].kind == "asin"
        return self.atoms[term[0][0]].form if is_arc else None

    def _added(self, cosine: Form, sine: Form, other: Form) -> Form:
        """cos(angle + other), from the cosine and the sine of the angle."""
        first, second = self.multiply(cosine, self.cos(other)), self.multiply(sine, self.sin(other))
        return _mixed((first, 1), (second, -1))

    def _cosine(self, rest: Form, count: Rational) -> Form:
        angle = _mixed((rest, 1), (self._turns(count), 1))
        if count == HALF:
            value = -Symbolic("sin", self.value(rest))
        else:
            value = Symbolic("cos", self.value(angle))
        side = refined_sign(value)
        if not side:
            return {}
        atom = self.atom(Atom("cos", value * side, angle))
        self.sides[atom] = side
        return {((atom, 1),): side}

    def expand(self, form: Form) -> Form:
        form = super().expand(form)
        while self.sides and any(len(self._cosines(monomial)) > 1 for monomial in form):
            form = super().expand(collect(new for old in form.items() for new in self._joined(old)))
        return form

    def _cosines(self, monomial: Monomial) -> list[int]:
        """Two of the cosines among the factors, or as many as there are."""
        return [a for a, e in monomial if a in self.sides for k in (1, 2) if e >= k][:2]

    def _joined(self, term: Summand) -> list[Summand]:
        """The term, with one product cos(x) cos(y) as (cos(x + y) + cos(x - y)) / 2."""
        pair = self._cosines(term[0])
        if len(pair) < 2:
            return [term]
        x, y = (self.atoms[atom].form for atom in pair)
        weight = HALF * self.sides[pair[0]] * self.sides[pair[1]]
        both = _mixed(*[(self.cos(_mixed((x, 1), (y, side))), weight) for side in (1, -1)])
        rest = self.term((*term[0], *[(atom, -1) for atom in pair]), term[1])
        return list(self.multiply(dict([rest]), both).items())
