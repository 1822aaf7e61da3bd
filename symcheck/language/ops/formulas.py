"""The primitives of `composites` on a spec's numbers, so that formulas use Python's operators."""

from __future__ import annotations

from collections.abc import Callable
from functools import partialmethod

from symcheck.language import composites, core
from symcheck.language.composites import Constant
from symcheck.language.ops import convert, scalars, tensors
from symcheck.language.ops.builder import Builder, Typed, literal


class Formula:
    """One number, which is evaluated wherever the formula is used.

    `within` and `text` describe a step that is undefined, as in "n - 1 is 0 in var"."""

    def __init__(self, b: Builder, value: Typed, within: str = "", text: str = "") -> None:
        self.b, self.value, self.within, self.text = b, value, within, text

    def _of(self, value: Typed, text: str = "") -> Formula:
        return Formula(self.b, value, self.within, text)

    def constant(self, value: Formula | Constant) -> Formula:
        return value if isinstance(value, Formula) else self._of(literal(value))

    def _binary(self, op: core.Op, other: Formula | Constant) -> Formula:
        y = self.constant(other)
        return self._of(scalars.binary(self.b, op, self.value, y.value, y.text, self.within))

    def _reflected(self, op: core.Op, other: Constant) -> Formula:
        return self.constant(other)._binary(op, self)

    def _compare(self, relation: scalars.Relation, other: Formula | Constant) -> Formula:
        return self._of(scalars.compare(self.b, relation, self.value, self.constant(other).value))

    def _unary(self, op: core.Op) -> Formula:
        return self._of(scalars.unary(self.b, op, self.value, self.text, self.within))

    __add__, __radd__ = partialmethod(_binary, "add"), partialmethod(_reflected, "add")
    __sub__, __rsub__ = partialmethod(_binary, "sub"), partialmethod(_reflected, "sub")
    __mul__, __rmul__ = partialmethod(_binary, "mul"), partialmethod(_reflected, "mul")
    __truediv__, __rtruediv__ = partialmethod(_binary, "div"), partialmethod(_reflected, "div")
    __pow__, square = partialmethod(_binary, "pow"), partialmethod(_binary, "pow", 2)
    __neg__, abs = partialmethod(_unary, "neg"), partialmethod(_unary, "abs")
    maximum, eq = partialmethod(_binary, "max"), partialmethod(_compare, "==")
    lt, gt = partialmethod(_compare, "<"), partialmethod(_compare, ">")
    exp, log = partialmethod(_unary, "exp"), partialmethod(_unary, "log")
    sqrt, erf = partialmethod(_unary, "sqrt"), partialmethod(_unary, "erf")
    sin, cos = partialmethod(_unary, "sin"), partialmethod(_unary, "cos")
    asin, le = partialmethod(_unary, "asin"), partialmethod(_compare, "<=")

    def floor(self) -> Formula:
        return self._of(scalars.floor(self.value))

    def pi(self) -> Formula:
        return self._of(scalars.PI)

    def choose(self, then: Formula | Constant, otherwise: Formula | Constant) -> Formula:
        branches = self.constant(then).value, self.constant(otherwise).value
        return self._of(convert.choose(self.b, self.value.expr, *branches))

    def shared(self) -> Formula:
        return self._of(self.b.share(self.value), self.text)

    def called(self, text: str) -> Formula:
        return self._of(self.value, text)


def entrywise(
    b: Builder, formula: Callable[..., Formula], *operands: Typed, within: str = ""
) -> Typed:
    """`formula` of the operands' entries, with broadcasting. It may use each many times."""

    def entry(*entries: Typed) -> Typed:
        return formula(*[Formula(b, scalars.number(x), within).shared() for x in entries]).value

    return tensors.elementwise(b, entry, *operands)


def unary(name: str, b: Builder, x: Typed) -> Typed:
    """A row of `composites.UNARY`."""
    formula = composites.UNARY[name]
    if name in ("sigmoid", "tanh"):  # they use x once, and certificates hold them with no `Let`
        return tensors.elementwise(b, lambda p: formula(Formula(b, p)).value, x)
    return entrywise(b, lambda p: formula(p.called(b.operand)), x, within=name)
