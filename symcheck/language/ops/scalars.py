"""Arithmetic, comparison and logic on single values."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from symcheck.language import core, limits
from symcheck.language.errors import Misuse
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Builder, Typed, literal
from symcheck.language.ops.convert import choose, convert, unify
from symcheck.language.ops.nature import PLAIN
from symcheck.language.ops.types import BOOL, INT, NAT, REAL, Type

_FOLDED_BITS = 4096  # larger numbers are left for the run to compute
_FOLDS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda x, y: Fraction(x) / y,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
    "pow": operator.pow,
    "min": min,
    "max": max,
}

PI = Typed(core.Prim("pi", ()), REAL, pure=True, nature=PLAIN)
E = Typed(core.Prim("exp", (core.Const(1),)), REAL, pure=True, nature=PLAIN)

Relation = Literal["==", "!=", "<", "<=", ">", ">="]


def number(value: Typed) -> Typed:
    if not types.is_number(value.type):
        raise Misuse(f"a number is needed here, not {types.show(value.type)}")
    return value


def binary(
    b: Builder, op: core.Op, x: Typed, y: Typed, operand: str = "", within: str = ""
) -> Typed:
    """`operand` and `within` describe a partial operation, as in `core.Prim`."""
    if op == "pow" and y.type == REAL:
        return _real_power(b, convert(b, number(x), REAL), y)
    if op == "pow" and number(y).type == INT and not (y.size and y.size.natural()):
        return _signed_power(b, number(x), y, operand)
    if op in ("floordiv", "mod") and REAL in (x.type, y.type):
        x, y = b.share(x), b.share(y)
        times = convert(b, floor(binary(b, "div", x, y, operand, within)), REAL)
        return times if op == "floordiv" else binary(b, "sub", x, binary(b, "mul", y, times))
    type = _result(op, number(x), number(y))
    if isinstance(x.expr, core.Const) and isinstance(y.expr, core.Const):
        folded = _fold(op, x.expr.value, y.expr.value)
        if folded is not None:
            return literal(Fraction(folded) if type == REAL else int(folded))
    size = None
    if x.size is not None and y.size is not None and op in sizes.OPERATIONS:
        size = sizes.OPERATIONS[op](x.size, y.size)
        size = size if size is not None and size.small else None
    if size is not None and type == INT and size.natural():
        type = NAT
    if op in ("div", "floordiv", "mod", "pow"):
        expr: core.Expr = core.Prim(op, (x.expr, y.expr), b.place, operand, within)
    else:
        expr = _chain(op, x.expr, y.expr)
    return Typed(expr, type, size, pure=size is not None and x.pure and y.pure)


def unary(b: Builder, op: core.Op, x: Typed, operand: str = "", within: str = "") -> Typed:
    """`neg`, `abs`, or a real function such as `sqrt`."""
    number(x)
    if op == "abs":
        return Typed(core.Prim(op, (x.expr,)), REAL if x.type == REAL else NAT)
    if op != "neg":
        return Typed(core.Prim(op, (x.expr,), b.place, operand, within), REAL)
    if isinstance(x.expr, core.Const):
        return literal(Fraction(-x.expr.value) if x.type == REAL else -x.expr.value)
    size = None if x.size is None else -x.size
    return Typed(core.Prim(op, (x.expr,)), types.arithmetic(x.type, INT), size, x.pure)


def floor(x: Typed) -> Typed:
    number(x)
    if isinstance(x.expr, core.Const):
        return literal(math.floor(x.expr.value))
    return Typed(core.Prim("floor", (x.expr,)), INT)


def _signed_power(b: Builder, x: Typed, k: Typed, operand: str) -> Typed:
    """As in Python, a negative power is the reciprocal of a positive one."""

    def inverse(x: Typed, k: Typed) -> Typed:
        size = binary(b, "pow", x, unary(b, "neg", k)._replace(type=NAT))
        return binary(b, "div", literal(1), size, "the base", "**")

    if isinstance(k.expr, core.Const) and k.expr.value < 0:
        return inverse(x, k)
    x, k = b.share(x), b.share(k)
    natural = compare(b, ">=", k, literal(0)).expr
    power = binary(b, "pow", x, k._replace(type=NAT), operand)
    if x.type != REAL and b.is_narrow:
        b.model(natural, "a power with a negative exponent is used as an integer")
        return power
    b.could_narrow |= x.type != REAL
    return choose(b, natural, power, inverse(x, k))


def _real_power(b: Builder, x: Typed, y: Typed) -> Typed:
    """exp(y log x), but for the base 0, and a negative base with a whole exponent."""
    zero, one = literal(0), literal(1)
    known = y.constant
    if known is not None and known.denominator <= 2:
        base = x if known.denominator == 1 else unary(b, "sqrt", x, "the base", "**")
        size = binary(b, "pow", base, literal(abs(known.numerator)))
        return size if known >= 0 else binary(b, "div", one, size, "the base", "**")
    x, y = b.share(x), b.share(y)

    def grown(base: Typed) -> Typed:
        return unary(b, "exp", binary(b, "mul", y, unary(b, "log", base, "the base", "**")))

    result = grown(x)
    if isinstance(x.expr, core.Const) and x.expr.value > 0:
        return result
    if known is not None:
        return choose(b, equal(b, x, zero).expr, zero, result) if known > 0 else result
    is_odd = equal(b, binary(b, "mod", floor(y), literal(2)), one)
    mirrored = binary(b, "mul", choose(b, is_odd.expr, literal(-1), one), grown(unary(b, "neg", x)))
    is_mirrored = connect("and", [compare(b, "<", x, zero), equal(b, floor(y), y)])
    is_flat = connect("and", [equal(b, x, zero), compare(b, ">=", y, zero)])
    flat = choose(b, equal(b, y, zero).expr, one, zero)
    return choose(b, is_flat.expr, flat, choose(b, is_mirrored.expr, mirrored, result))


def relu(b: Builder, x: Typed) -> Typed:
    return binary(b, "max", literal(0), x)


def monus(b: Builder, x: Typed, y: Typed) -> Typed:
    return relu(b, binary(b, "sub", x, y))


def compare(b: Builder, relation: Relation, x: Typed, y: Typed) -> Typed:
    if relation == "==":
        return equal(b, x, y)
    if relation == "!=":
        return negate(equal(b, x, y))
    args = (number(x).expr, number(y).expr)
    op: core.Op = "lt" if relation in ("<", ">") else "le"
    return Typed(core.Prim(op, args if relation[0] == "<" else args[::-1]), BOOL)


def equal(b: Builder, x: Typed, y: Typed) -> Typed:
    """Python's `==` on values that hold no tensors."""
    try:
        (x, y), common = unify(b, (x, y))
    except Misuse as misuse:
        raise Misuse(f"these cannot be compared: {misuse}") from None
    comparable(common)
    return Typed(core.Prim("eq", (x.expr, y.expr)), BOOL)


def comparable(type: Type) -> None:
    for part in types.parts(type):
        if part == types.OBJECT:
            raise Misuse("a part that is declared as `object` cannot be compared")
        if isinstance(part, types.Function):
            raise Misuse("functions cannot be compared; compare their values with `forall`")
        if isinstance(part, types.Tensor):
            raise Misuse("this compares tensors as a whole; write `(a == b).all()` for each")
        if isinstance(part, types.List) and part.kind in ("iterator", "generator"):
            raise Misuse(f"{part.kind}s cannot be compared; make lists with `list(...)`")


def negate(x: Typed) -> Typed:
    return Typed(core.Prim("not", (x.expr,)), BOOL)


def connect(op: Literal["and", "or"], conditions: Sequence[Typed]) -> Typed:
    if len(conditions) == 1:
        return conditions[0]
    return Typed(core.Prim(op, tuple(condition.expr for condition in conditions)), BOOL)


def truth(value: Typed) -> Typed:
    """Python's `bool(value)`."""
    type = value.type
    if type == BOOL:
        return value
    if types.is_number(type):
        return negate(Typed(core.Prim("eq", (value.expr, core.Const(0))), BOOL))
    if isinstance(type, types.List) and type.kind in ("list", "range"):
        return Typed(core.Prim("lt", (core.Const(0), core.Size(value.expr))), BOOL)
    if isinstance(type, types.Tensor):
        raise Misuse("a tensor is not a condition; use `.all()` or `.any()`")
    raise Misuse(f"{types.show(type)} is not a condition")


def settled(condition: core.Expr) -> bool | None:
    """Its truth, if it compares written numbers alone."""
    match condition:
        case core.Const(value):
            return bool(value)
        case core.Prim("lt" | "le" | "eq" as op, (core.Const(left), core.Const(right))):
            return bool(getattr(operator, op)(left, right))
        case core.Prim("not", (inner,)):
            return None if (truth := settled(inner)) is None else not truth
        case core.Prim("and" | "or" as op, args):
            truths, decisive = set(map(settled, args)), op == "or"
            return decisive if decisive in truths else None if None in truths else not decisive
    return None


def _result(op: core.Op, x: Typed, y: Typed) -> Type:
    common = types.arithmetic(x.type, y.type)
    if op == "div":
        return REAL
    if op == "sub":
        return types.arithmetic(common, INT)
    if op == "pow":
        return types.arithmetic(x.type)
    if op == "mod":
        return types.arithmetic(y.type)
    if op == "max" and common == INT and (types.is_natural(x.type) or types.is_natural(y.type)):
        return NAT
    return common


def _fold(op: core.Op, x: int | Fraction, y: int | Fraction) -> int | Fraction | None:
    """The result, if it is defined and small."""
    bits = _bits(x) + _bits(y)
    if op == "pow":
        bits = (_bits(x) - 1) * int(y)
        if bits > limits.POWER_BITS:
            raise Misuse(f"this power has more than {limits.POWER_BITS:,} binary digits")
    undefined = y < 0 if op == "pow" else y == 0 and op in ("div", "floordiv", "mod")
    if undefined or bits > _FOLDED_BITS:
        return None
    result: int | Fraction = _FOLDS[op](x, y)  # type: ignore[operator]
    return result


def _bits(x: int | Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def _chain(op: core.Op, x: core.Expr, y: core.Expr) -> core.Expr:
    """Keeps a long sum or product flat."""
    if isinstance(x, core.Prim):
        if op in ("add", "sub") and x.op in ("add", "sub"):
            terms = x.args if x.op == "add" else (x.args[0], core.Prim("neg", x.args[1:]))
            return core.Prim("add", (*terms, y if op == "add" else core.Prim("neg", (y,))))
        if x.op == op:
            return core.Prim(op, (*x.args, y))
    return core.Prim(op, (x, y))
