"""Integers as known before a run: polynomials in sizes, variables and lengths.

A polynomial is total, and can be turned back into an expression wherever its variables are in
scope. The reader uses them to compare shapes and to leave out checks that cannot fail.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, cast

from symcheck.language import core

_BOUNDS_TRIED = 4  # how many atoms `natural` replaces by their upper bounds


class Atom(NamedTuple):
    """An integer that is not a sum or product. `text` identifies it."""

    text: str
    expr: core.Expr
    natural: bool
    birth: int = 0  # the serial number of the youngest variable in it
    most: tuple[Poly, ...] = ()  # upper bounds
    op: str = ""  # "size", or the operation that `args` belong to
    args: tuple[Poly, ...] = ()
    least: int = 0  # a lower bound, if it is natural


Monomial = tuple[str, ...]  # the sorted texts of its atoms


class Poly:
    """A polynomial with integer coefficients."""

    __slots__ = ("atoms", "birth", "terms")

    def __init__(self, terms: dict[Monomial, int], atoms: Mapping[str, Atom]) -> None:
        self.terms: dict[Monomial, int] = {}
        self.atoms: dict[str, Atom] = {}
        self.birth = 0
        for monomial, factor in terms.items():
            if factor:
                self.terms[monomial] = factor
                for text in monomial:
                    atom = self.atoms[text] = atoms[text]
                    if atom.birth > self.birth:
                        self.birth = atom.birth

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Poly | int) -> Poly:
        other = _lift(other)
        terms = dict(self.terms)
        for monomial, factor in other.terms.items():
            terms[monomial] = terms.get(monomial, 0) + factor
        return Poly(terms, self.atoms | other.atoms)

    def __neg__(self) -> Poly:
        return Poly({monomial: -factor for monomial, factor in self.terms.items()}, self.atoms)

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | int) -> Poly:
        other = _lift(other)
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms.get(monomial, 0) + a * b
        return Poly(terms, self.atoms | other.atoms)

    def __str__(self) -> str:
        return re.sub(r"(?<=\w)#\w+", "", self.text)

    @property
    def text(self) -> str:
        """A normal form that tells variables of one name apart."""
        text = ""
        for monomial, factor in self._ordered():
            number = [str(abs(factor))] if abs(factor) != 1 or not monomial else []
            sign = (" - " if text else "-") if factor < 0 else (" + " if text else "")
            text += sign + " * ".join([*number, *monomial])
        return text or "0"

    @property
    def constant(self) -> int | None:
        return None if self.atoms else self.terms.get((), 0)

    @property
    def rigid(self) -> bool:
        """Whether it is written in sizes alone."""
        return all(atom.op == "size" for atom in self.atoms.values())

    @property
    def small(self) -> bool:
        """Whether it is worth carrying along. Dropping the others keeps reading linear."""
        weight = 0
        for monomial, factor in self.terms.items():
            weight += factor.bit_length() + sum([8 + len(text) for text in monomial])
        return weight <= 300

    def natural(self, tries: int = _BOUNDS_TRIED) -> bool:
        """Whether it is certainly 0 or more."""
        for atom in self.atoms.values():
            if not atom.natural:
                return False
        negative = [term for term in self.terms.items() if term[1] < 0]
        if not negative:
            return True
        for monomial, factor in negative if tries else ():
            for at, text in enumerate(monomial):
                if bounds := self.atoms[text].most:
                    others = Poly({monomial[:at] + monomial[at + 1 :]: factor}, self.atoms)
                    rest = self - Poly({monomial: factor}, self.atoms)
                    return any((rest + others * most).natural(tries - 1) for most in bounds)
        return False

    def never_negative(self) -> bool:
        """As `natural`, and it also knows that `t - 1` is, for `t` in `range(1, n)`."""
        lowest = self
        for text, atom in self.atoms.items():
            if atom.least and (factor := self.terms.get((text,), 0)) > 0:
                lowest += Poly({(text,): -factor, (): factor * atom.least}, self.atoms)
        return self.natural() or lowest.natural()

    def positive(self) -> bool:
        return (self - 1).natural()

    def expr(self) -> core.Expr:
        if (atom := self._alone()) is not None:
            return atom.expr
        added: list[core.Expr] = []
        subtracted: list[core.Expr] = []
        for monomial, factor in self._ordered():
            if not monomial and not added:
                added.append(core.Const(factor))
                continue
            factors = [self.atoms[text].expr for text in monomial]
            if abs(factor) != 1 or not factors:
                factors.insert(0, core.Const(abs(factor)))
            (added if factor > 0 else subtracted).append(_fold("mul", factors))
        total = _fold("add", added or [core.Const(0)])
        return core.Prim("sub", (total, _fold("add", subtracted))) if subtracted else total

    def sizes(self) -> Iterator[str]:
        """The names of the sizes in it, perhaps with repeats."""
        for atom in self.atoms.values():
            if atom.op == "size":
                yield atom.text
            for arg in atom.args:
                yield from arg.sizes()

    def substitute(self, sizes: Mapping[str, Poly | None]) -> Poly | None:
        """With every size replaced, or None if one of them is not known."""
        if (atom := self._alone()) is not None:
            return _substitute(atom, sizes)
        total = ZERO
        for monomial, factor in self.terms.items():
            term = constant(factor)
            for text in monomial:
                value = _substitute(self.atoms[text], sizes)
                if value is None:
                    return None
                term *= value
            total += term
        return total

    def linear_in(self, name: str) -> tuple[Poly, Poly] | None:
        """The `a` and `b`, free of the size `name`, for which this is `a * name + b`."""
        slope = {}
        for monomial, factor in self.terms.items():
            if name in monomial:
                at = monomial.index(name)
                slope[monomial[:at] + monomial[at + 1 :]] = factor
        a = Poly(slope, self.atoms)
        b = self - a * size(name)
        return None if name in (*a.sizes(), *b.sizes()) else (a, b)

    def quotient(self, divisor: Poly) -> Poly | None:
        """The polynomial that gives this one when multiplied by `divisor`, if there is one."""
        if not divisor.terms:
            return None
        lead, lead_factor = divisor._leading()
        result, rest = ZERO, self
        while rest.terms:
            monomial, factor = rest._leading()
            left = list(monomial)
            for text in lead:
                if text not in left:
                    return None
                left.remove(text)
            if factor % lead_factor:
                return None
            term = Poly({tuple(left): factor // lead_factor}, rest.atoms)
            result, rest = result + term, rest - term * divisor
        return result

    def _alone(self) -> Atom | None:
        """The atom that it is, which is the usual case."""
        if len(self.terms) == 1:
            for text, atom in self.atoms.items():
                return atom if self.terms.get((text,)) == 1 else None
        return None

    def _ordered(self) -> list[tuple[Monomial, int]]:
        return sorted(self.terms.items(), key=lambda term: (-len(term[0]), term[0]))

    def _leading(self) -> tuple[Monomial, int]:
        return self._ordered()[0]


@lru_cache(maxsize=256)
def constant(value: int) -> Poly:
    return Poly({(): value}, {})


ZERO = constant(0)
ONE = constant(1)


def of_atom(atom: Atom) -> Poly:
    return Poly({(atom.text,): 1}, {atom.text: atom})


def size(name: str) -> Poly:
    return of_atom(Atom(name, core.Var(name), natural=True, op="size"))


def product(factors: tuple[Poly, ...] | list[Poly]) -> Poly:
    total = ONE
    for factor in factors:
        total *= factor
    return total


def minimum(a: Poly, b: Poly) -> Poly:
    if (b - a).natural():
        return a
    if (a - b).natural():
        return b
    a, b = sorted((a, b), key=lambda poly: poly.text)
    return _operation("min", "min({}, {})", a, b, a.natural() and b.natural(), (a, b))


def maximum(a: Poly, b: Poly) -> Poly:
    if (b - a).natural():
        return b
    if (a - b).natural():
        return a
    a, b = sorted((a, b), key=lambda poly: poly.text)
    return _operation("max", "max({}, {})", a, b, a.natural() or b.natural())


def floordiv(a: Poly, b: Poly) -> Poly | None:
    """None unless the divisor is certainly positive; so too for `mod`."""
    if not b.positive():
        return None
    if a.constant is not None and b.constant is not None:
        return constant(a.constant // b.constant)
    if (exact := a.quotient(b)) is not None:
        return exact
    natural = a.natural()
    return _operation("floordiv", "(({}) // ({}))", a, b, natural, (a,) if natural else ())


def mod(a: Poly, b: Poly) -> Poly | None:
    if not b.positive():
        return None
    if a.constant is not None and b.constant is not None:
        return constant(a.constant % b.constant)
    return _operation("mod", "(({}) % ({}))", a, b, True, (b - 1,))


def power(a: Poly, b: Poly) -> Poly | None:
    """None unless the exponent is certainly not negative."""
    if b.constant is not None and 0 <= b.constant <= 4:
        return product([a] * b.constant)
    return _operation("pow", "(({}) ** ({}))", a, b, a.natural()) if b.natural() else None


OPERATIONS: dict[str, Callable[[Poly, Poly], Poly | None]] = {
    "add": Poly.__add__,
    "sub": Poly.__sub__,
    "mul": Poly.__mul__,
    "min": minimum,
    "max": maximum,
    "floordiv": floordiv,
    "mod": mod,
    "pow": power,
}


def _operation(
    op: str, form: str, a: Poly, b: Poly, natural: bool, most: tuple[Poly, ...] = ()
) -> Poly:
    expr = core.Prim(cast(core.Op, op), (a.expr(), b.expr()))
    birth = max(a.birth, b.birth)
    return of_atom(Atom(form.format(a.text, b.text), expr, natural, birth, most, op, (a, b)))


def _substitute(atom: Atom, sizes: Mapping[str, Poly | None]) -> Poly | None:
    if atom.op == "size":
        return sizes.get(atom.text)
    if not atom.args:
        return of_atom(atom)
    a, b = (arg.substitute(sizes) for arg in atom.args)
    return None if a is None or b is None else OPERATIONS[atom.op](a, b)


def _lift(value: Poly | int) -> Poly:
    return constant(value) if isinstance(value, int) else value


def _fold(op: core.Op, args: list[core.Expr]) -> core.Expr:
    return args[0] if len(args) == 1 else core.Prim(op, tuple(args))
