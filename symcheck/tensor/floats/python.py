"""The numbers that Python computes from sizes, from arguments and from what it has read."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from symcheck.language.formats import FLOAT64

from ..graph import Scalar
from ..symbolic import terms
from ..symbolic.numbers import Number
from ..symbolic.terms import FALSE, ZERO, SymTerm
from .analysis import Analysis
from .entries import Entry, Grid, leaf, make, of_term, rounded
from .numbers import errors, functions, spans
from .numbers.rounding import LIBRARY_ULPS, Rounding
from .values import ANCHORED, NoRule, constant, exact_constant

# One step of an exact value, with the error of reading its constants as decimals.
LOOSE = Rounding(FLOAT64, ulps=2**13)
_OF_TERMS = ("abs", "max", "min", "exp", "log", "sin", "cos", "erf", "div", "add", "mul")
_ARITHMETIC = ("add", "sub", "mul", "div", "neg", "abs", "max", "min")
_LIBRARY = Rounding(FLOAT64, LIBRARY_ULPS)


class PythonNumbers:
    def __init__(self, analysis: Analysis, inputs: Mapping[str, Grid]) -> None:
        self.analysis, self.inputs = analysis, inputs
        self.read: dict[SymTerm, Entry] = {}  # the symbols for what Python has read from tensors
        self._known: dict[int, Entry] = {}  # by the identity of a scalar, which the graph keeps

    def of(self, scalar: Scalar) -> Entry:
        """Step by step, since the exact value of `(1 + t) - 1` has forgotten that it may be 0."""
        if id(scalar) not in self._known:
            entry = self._step(scalar) if scalar.op else self._given(scalar)
            if scalar.op and not self.analysis.of(entry).value.is_finite:  # Python may raise
                raise NoRule("a Python number that may be NaN or infinite")
            self._known[id(scalar)] = entry
        return self._known[id(scalar)]

    def _given(self, scalar: Scalar) -> Entry:
        if isinstance(scalar.value, float):
            return as_meant(constant([scalar.value], meaning_of(scalar), FLOAT64), scalar)
        return self._number(scalar.exact)

    def _step(self, scalar: Scalar) -> Entry:
        op, operands = scalar.op.replace("fabs", "abs"), list(map(self.of, scalar.operands))
        if op in _ARITHMETIC:
            return rounded(make(op, *operands), Rounding(FLOAT64))
        last = self.analysis.of(operands[-1])
        if op == "pow" and last.error == errors.NONE and last.value.only:
            result = make("power", operands[0], data=last.value.only)
        elif op == "pow" and self.analysis.of(operands[0]).value.low > 0:
            result = make("exp", make("mul", operands[1], make("log", operands[0])))
        elif op == "sqrt":
            result = make("power", *operands, data=0.5)
        elif op in (*functions.MONOTONE, "sin", "cos") and len(operands) == 1:
            result = make(op, *operands)
        elif op in ("log", "log2", "log10"):
            base = operands[1] if op == "log" else exact_constant(int(op[3:]))
            result = make("div", make("log", operands[0]), make("log", base))
        else:
            raise NoRule(f"`{op}` of Python floats")
        return rounded(result, _LIBRARY._replace(is_anchored=op in (*ANCHORED, "pow", "sqrt")))

    def _number(self, number: Number) -> Entry:
        if number.bad is terms.TRUE and number.nan.op == number.minus.op == "const":
            special = math.nan if number.nan.data else -math.inf if number.minus.data else math.inf
            return leaf("constant", errors.exactly(spans.point(special)))
        if number.bad is not FALSE and self.analysis.of(self.term(number.bad)).value.has(1):
            raise NoRule("a Python number that may be NaN or infinite")
        return self.term(number.value)

    def term(self, term: SymTerm) -> Entry:
        if term in self.read:
            return self.read[term]
        if term.op == "input" and term.sort == "real" and term.data[0] not in self.inputs:
            raise NoRule("a Python number that nothing bounds")
        if term.op == "input" and term.data[0] in self.inputs:
            entry = self.inputs[term.data[0]].at(term.args[1:])
            return rounded(entry, Rounding(FLOAT64)) if term.sort == "real" else entry
        parts = terms.subterms(term)
        if term.sort != "real" and not any(p.sort == "real" or p.op == "input" for p in parts):
            return of_term(term)
        if term.op == "const":
            return rounded(exact_constant(term.data), LOOSE)
        if term.op in ("lookup", "input") and term.sort != "real":
            return of_term(term)
        operands = [self.term(arg) for arg in term.args] if term.op != "lookup" else []
        if term.op in ("is_zero", "is_nonnegative"):
            return make("eq" if term.op == "is_zero" else "le", of_term(ZERO), *operands)
        if term.op in ("not", "ite"):
            return make("choose" if term.op == "ite" else "not", *operands)
        if term.op == "sqrt":
            return rounded(make("power", *operands, data=0.5), LOOSE)
        if term.op == "pi":
            return _nearly(leaf("constant", errors.exactly(spans.point(math.pi))))
        if term.op not in (*_OF_TERMS, "and", "or"):
            if term.sort == "real":
                raise NoRule("this arithmetic on Python floats")
            return of_term(term)
        joined = reduce(lambda a, b: make(term.op, a, b), operands)
        result = joined if len(operands) > 1 else make(term.op, joined)
        is_exact = term.sort != "real" or term.op in ("abs", "max", "min")
        return result if is_exact else rounded(result, LOOSE)


def meaning_of(scalar: Scalar) -> Fraction | float:
    """Of a number that the code wrote: 1/10 for 0.1. An irrational one is left as it is."""
    assert scalar.value is not None
    is_rational = scalar.exact.bad is FALSE and scalar.exact.value.op == "const"
    return Fraction(scalar.exact.value.data) if is_rational else float(scalar.value)


def as_meant(entry: Entry, scalar: Scalar) -> Entry:
    """The constant for a scalar, with room for the irrational number that it may stand for."""
    meant = meaning_of(scalar)
    return _nearly(entry) if isinstance(meant, float) and math.isfinite(meant) else entry


def _nearly(constant: Entry) -> Entry:
    """A Python float that stands for an irrational number."""
    value, exact, _ = constant.data
    near = spans.widened(exact, LOOSE.relative, 0)
    return leaf("constant", errors.settled(value, near, errors.UNKNOWN), (), constant.table.holds)
