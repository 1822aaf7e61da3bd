"""Terms as text close to Python, for people to read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal

from . import build as b
from .opaque import label_of
from .term import RANGED, Rational, Symbol, Term

_LOGIC, _COMPARE, _ADD, _MUL, _ATOM = range(5)
_INDICES = "ijklpqrstuvw"
_FOLDS = {"top": "max", "pack": "list"}
_LONGEST_FRACTION = 10**15  # `finfo(float64).max` has 309 digits


def show(term: Term, labels: Mapping[Symbol, str] | None = None, limit: int = 400) -> str:
    """The text of a term; what lies beyond about `limit` characters is elided."""
    return _Printer(labels or {}, limit).text(term, (), _LOGIC)


def stems(labels: Mapping[Symbol, str]) -> set[str]:
    """The names that the labels use."""
    return {name for label in labels.values() for name in re.findall(r"\w+", label)}


def _number(value: Rational) -> str:
    """A fraction, or where that is long, the nearest float as Python writes it."""
    if max(abs(value.numerator), value.denominator) < _LONGEST_FRACTION:
        return str(value)
    decimal = Decimal(value.numerator) / value.denominator
    is_float = abs(decimal.adjusted()) <= 307
    return repr(float(decimal)) if is_float else f"{decimal.normalize():.17g}"


class _Printer:
    def __init__(self, labels: Mapping[Symbol, str], limit: int) -> None:
        self.labels = labels
        self.room = limit
        taken = stems(labels)
        self.names = [name for name in _INDICES if name not in taken] or ["i"]

    def text(self, term: Term, scope: tuple[str, ...], context: int) -> str:
        self.room -= 4
        if self.room < 0 and term.args:
            return "..."
        text, level = self._form(term, scope)
        return f"({text})" if level < context else text

    def _list(self, args: tuple[Term, ...], scope: tuple[str, ...]) -> str:
        return ", ".join(self.text(arg, scope, _LOGIC) for arg in args)

    def _inner(self, scope: tuple[str, ...]) -> tuple[str, ...]:
        rounds, position = divmod(len(scope), len(self.names))
        return (self.names[position] + "'" * rounds, *scope)

    def _form(self, term: Term, scope: tuple[str, ...]) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "const":
            return _number(term.data), _ATOM if term.sign and term.integer else _ADD
        if op in ("app", "bound", "choice"):
            if op == "app":
                name = self.labels.get(term.data) or label_of(term.data) or term.data.name
            else:
                name = scope[term.data[0]] if op == "bound" else "witness"
            args = args[op == "choice" :]
            if "{}" in name:
                return name.format(*[self.text(arg, scope, _LOGIC) for arg in args]), _ATOM
            return f"{name}[{self._list(args, scope)}]" if args else name, _ATOM
        if op == "add":
            return self._sum(*b.summands(term), scope), _ADD
        if op in ("mul", "inv"):
            return self._product(term, scope), _MUL
        if op in ("pow", "floordiv"):
            symbol = " ** " if op == "pow" else " // "
            return symbol.join(self.text(arg, scope, _ATOM) for arg in args), _MUL
        if op == "ite":
            if b.is_indicator(term):
                return f"int({self.text(args[0], scope, _LOGIC)})", _ATOM
            test, then, otherwise = (self.text(arg, scope, _COMPARE) for arg in args)
            return f"{then} if {test} else {otherwise}", _LOGIC
        if op in ("true", "not", "and", "le", "eq", "all", "every"):
            return self._condition(term, scope, True)
        if op in RANGED:
            return self._fold(_FOLDS.get(op, op), term, args[1], scope), _ATOM
        return f"{op}({self._list(args, scope)})" if args else op, _ATOM

    def _fold(self, name: str, binder: Term, body: Term, scope: tuple[str, ...]) -> str:
        inner = self._inner(scope)
        size = self.text(binder.args[0], scope, _LOGIC)
        return f"{name}({self.text(body, inner, _LOGIC)} for {inner[0]} in range({size}))"

    def _sum(
        self, constant: Rational, parts: list[tuple[Term, Rational]], scope: tuple[str, ...]
    ) -> str:
        pieces = []
        for part, weight in sorted(parts, key=lambda pair: pair[1] < 0):
            factor = "" if abs(weight) == 1 else f"{_number(max(weight, -weight))} * "
            pieces.append(
                (
                    weight,
                    factor
                    + self.text(part, scope, _ATOM if factor and part.op == "floordiv" else _MUL),
                )
            )
        if constant or not pieces:
            pieces.append((constant, _number(max(constant, -constant))))
        text = "".join(f" {'-' if weight < 0 else '+'} {piece}" for weight, piece in pieces)
        return text[3:] if text[1] == "+" else "-" + text[3:]

    def _product(self, term: Term, scope: tuple[str, ...]) -> str:
        above: list[str] = []
        below: list[str] = []
        for base, times in b.factors(term):
            text = self.text(base.args[0] if base.op == "inv" else base, scope, _ATOM)
            (below if base.op == "inv" else above).append(text + f" ** {times}" * (times > 1))
        return " / ".join([" * ".join(above) or "1", *below])

    def _condition(self, term: Term, scope: tuple[str, ...], holds: bool) -> tuple[str, int]:
        if term.op == "not":
            return self._condition(term.args[0], scope, not holds)
        if term.op == "true":
            return str(holds), _ATOM
        if term.op == "and":
            parts = [self.text(arg if holds else b.not_(arg), scope, _COMPARE) for arg in term.args]
            return (" and " if holds else " or ").join(parts), _LOGIC
        if term.op in ("le", "eq"):
            constant, terms = b.summands(term.args[0])
            sign = {"le": ("<=", ">"), "eq": ("==", "!=")}[term.op][not holds]
            if term.op == "le" and constant == 1 and term.args[0].integer:
                constant, sign = 0, "<" if holds else ">="
            left = self._sum(max(constant, 0), [(t, c) for t, c in terms if c > 0], scope)
            right = self._sum(max(-constant, 0), [(t, -c) for t, c in terms if c < 0], scope)
            return f"{left} {sign} {right}", _COMPARE
        if term.op not in ("all", "every"):
            return f"not {self.text(term, scope, _ATOM)}", _COMPARE
        body = term.args[-1] if holds else b.not_(term.args[-1])
        if term.op == "all":
            return self._fold("all" if holds else "any", term, body, scope), _ATOM
        inner = self._inner(scope)
        name = "forall" if holds else "exists"
        return f"{name}(lambda {inner[0]}: {self.text(body, inner, _LOGIC)})", _ATOM
