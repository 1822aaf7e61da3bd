"""Writing a formula on tensors with Python's operators."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partialmethod

from symcheck.language import core
from symcheck.language.ops import scalars, tensors
from symcheck.language.ops.builder import Builder, Value, literal


class Formula:
    """A value that is evaluated wherever the formula is used."""

    def __init__(self, b: Builder, value: Value) -> None:
        self.b = b
        self.value = value

    def _lifted(self, other: Operand) -> Value:
        if isinstance(other, Formula):
            return other.value
        return other if isinstance(other, Value) else literal(other)

    def _binary(self, op: core.Op, other: Operand) -> Formula:
        return Formula(self.b, tensors.binary(self.b, op, self.value, self._lifted(other)))

    def _reflected(self, op: core.Op, other: Operand) -> Formula:
        return Formula(self.b, self._lifted(other))._binary(op, self)

    def _compare(self, relation: scalars.Relation, other: Operand) -> Formula:
        return Formula(self.b, tensors.compare(self.b, relation, self.value, self._lifted(other)))

    def _unary(self, op: core.Op) -> Formula:
        return Formula(self.b, tensors.unary(self.b, op, self.value))

    def choose(self, then: Operand, otherwise: Operand) -> Formula:
        branches = self._lifted(then), self._lifted(otherwise)
        return Formula(self.b, tensors.where(self.b, self.value, *branches))

    __add__, __radd__ = partialmethod(_binary, "add"), partialmethod(_reflected, "add")
    __sub__, __rsub__ = partialmethod(_binary, "sub"), partialmethod(_reflected, "sub")
    __mul__, __rmul__ = partialmethod(_binary, "mul"), partialmethod(_reflected, "mul")
    __truediv__, __rtruediv__ = partialmethod(_binary, "div"), partialmethod(_reflected, "div")
    __pow__ = partialmethod(_binary, "pow")
    at_least, at_most = partialmethod(_binary, "max"), partialmethod(_binary, "min")
    __lt__, __le__ = partialmethod(_compare, "<"), partialmethod(_compare, "<=")
    __gt__, equals = partialmethod(_compare, ">"), partialmethod(_compare, "==")
    __neg__, __abs__ = partialmethod(_unary, "neg"), partialmethod(_unary, "abs")
    exp, log = partialmethod(_unary, "exp"), partialmethod(_unary, "log")
    sqrt, erf = partialmethod(_unary, "sqrt"), partialmethod(_unary, "erf")


Operand = Formula | Value | int | Fraction


def entrywise(b: Builder, formula: Callable[..., Formula], *operands: Value) -> Value:
    """`formula` of the operands' entries, with broadcasting."""

    def entry(*entries: Value) -> Value:
        return formula(*[Formula(b, b.share(scalars.number(each))) for each in entries]).value

    return tensors.elementwise(b, entry, *operands)
