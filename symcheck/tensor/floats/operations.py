"""Bounds on one operation that works entry by entry, from those on its operands."""

from __future__ import annotations

from math import inf

from symcheck.language.formats import Format

from .entries import Entry
from .numbers import errors, functions, integers, spans
from .numbers.errors import NONE, UNKNOWN, Bounds, Error
from .numbers.rounding import Rounding
from .numbers.spans import Span, above, between, product, quotient
from .relations import means, norms, order, products
from .relations.sides import Knowledge, Side

_ARITHMETIC = {"add": spans.add, "mul": spans.multiply, "div": spans.divide}
_ARITHMETIC |= {"max": spans.maximum, "min": spans.minimum}


def bounds(known: Knowledge, root: Knowledge, entry: Entry) -> Bounds:
    """`root` knows less than `known`, but remembers how entries compare."""
    operands = [known.of(operand) for operand in entry.operands]
    computed = Side(known, False)
    if entry.op == "round":
        (x,) = operands
        if computed.is_idle(entry):
            return x
        error = _of_rounding(computed, entry, x) if x.error.is_known else UNKNOWN
        return Bounds(entry.data.apply(x.value), x.exact, error)
    value = _span(computed, root, entry, [x.value for x in operands])
    if all(x.error == NONE for x in operands):
        found = errors.exactly(value)
    elif any(x.exact == spans.ANYTHING for x in operands):
        found = Bounds(value, spans.ANYTHING, UNKNOWN)
    else:
        exact = _span(Side(known, True), root, entry, [x.exact for x in operands])
        is_lost = value.nan or exact.nan or not all(x.error.is_known for x in operands)
        found = Bounds(value, exact, UNKNOWN if is_lost else _error(entry, operands, exact))
    if entry.op != "div" or known is not root:
        return found
    if found.error.is_known and found.error != NONE:
        masked = means.error_of_masked_mean(computed, entry, found.size)
        found &= found._replace(error=errors.error(masked))
    other = means.as_mean(computed, entry)
    return found & known.of(other) if other else found


def _of_rounding(side: Side, entry: Entry, x: Bounds) -> Error:
    (operand,) = entry.operands
    format = entry.data.format
    is_sum = operand.op in ("add", "sub") and all(
        getattr(part.table.holds, "least", 0) >= format.least for part in operand.operands
    )
    if (
        operand.op in ("mul", "div")
        and not entry.data.ulps
        and not entry.data.may_overflow(x.value)
    ):
        # Scaling by a power of two changes no digit.
        scaled, scale = operand.operands
        if operand.op == "mul" and side.span(scaled).only is not None:
            scaled, scale = scale, scaled
        only = side.span(scale).only
        if (
            only
            and abs(only) < inf
            and spans.is_power_of_two(only)
            and scaled.table.holds == format
        ):
            tiny = entry.data.tiny_for(x.value)
            return errors.error(x.error.absolute + tiny, x.error.relative, x.error.floor + tiny)
    return errors.of_rounding(x, entry.data, is_sum)


def _span(side: Side, root: Knowledge, entry: Entry, ranges: list[Span]) -> Span:
    op, x, y = entry.op, ranges[0], ranges[-1]
    general = Side(root, side.is_exact)
    if op == "sub":
        return _difference(side, general, entry, x, y)
    if op in ("lt", "le", "eq"):
        return _comparison(side, entry, x, y)
    if op in _ARITHMETIC:
        plain = _ARITHMETIC[op](x, y)
        if op in ("mul", "div") and plain.size and x.only is None and y.only is None:
            return plain & _scale(side, general, entry, x, y)
        return plain
    if op in functions.MONOTONE:
        return functions.MONOTONE[op].over(x)
    if op in functions.STEPS:
        return functions.stepped(op, x)
    match op:
        case "neg":
            return -x
        case "abs":
            return abs(x)
        case "square":
            return spans.square(x)
        case "power":
            holds = entry.operands[0].table.holds
            is_held = isinstance(holds, Format) and not side.is_exact  # so sqrt(x) is 0 or not tiny
            return functions.raised(Rounding(holds).apply(x) if is_held else x, entry.data)  # type: ignore[arg-type]
        case "sin" | "cos":
            return functions.wave(op, x)
        case "sign":
            signs = (-1.0,) * (x.low < 0) + (0.0,) * (x.has(0) or x.nan) + (1.0,) * (x.high > 0)
            return spans.span([(sign, sign) for sign in signs], x.nan)
        case "isnan":
            return spans.truths(x.nan, bool(x.pieces))
        case "not":
            return spans.truths(x.has(0), x.has(1))
        case "and":
            return spans.truths(x.has(1) and y.has(1), x.has(0) or y.has(0))
        case "or":
            return spans.truths(x.has(1) or y.has(1), x.has(0) and y.has(0))
    raise AssertionError(f"no rule for {op}")


def _difference(side: Side, general: Side, entry: Entry, x: Span, y: Span) -> Span:
    a, b = entry.operands
    plain = spans.add(x, -y)
    if side.same(a, b):
        return Span(spans.FALSE.pieces, not x.is_finite)
    if not plain.low < 0 < plain.high or x.only is not None or y.only is not None:
        return plain
    low = 0.0 if order.at_most(side, b, a) else -inf
    high = 0.0 if order.at_most(side, a, b) else inf
    if low and high and min(x.low, y.low) >= 0:  # a union is at least its overlap
        low = -min([inf, *(slack for scale, slack in norms.lines(general, b, a) if scale <= 1)])
    return plain.within(low, high).with_nan(plain.nan)


def _comparison(side: Side, entry: Entry, x: Span, y: Span) -> Span:
    nan = x.nan or y.nan
    if side.same(entry.operands[0], entry.operands[1]):
        return spans.truths(entry.op != "lt", nan or entry.op == "lt")
    if entry.op == "eq":
        return spans.truths(bool((x & y).pieces), x.only is None or x.only != y.only)
    a, b = entry.operands
    is_open = x.only is None and y.only is None
    if entry.op == "lt":
        may_hold = x.low < y.high and not (is_open and order.at_most(side, b, a))
        return spans.truths(may_hold, nan or x.high >= y.low)
    may_fail = x.high > y.low and not (is_open and order.at_most(side, a, b))
    return spans.truths(x.low <= y.high, nan or may_fail)


def _scale(side: Side, general: Side, entry: Entry, x: Span, y: Span) -> Span:
    """A bound on a quotient, or on a product with a reciprocal, from how its operands compare."""
    a, b = entry.operands
    if entry.op == "mul":
        found = [(norms.lines(general, a, b, -1), y.size), (norms.lines(general, b, a, -1), x.size)]
        sizes = [scale + product(slack, size) for lines, size in found for scale, slack in lines]
        most = above(min(sizes, default=inf))
    else:
        lines = norms.lines(general, a, b)
        sizes = [scale + quotient(slack, y.least_size) for scale, slack in lines]
        most = above(min([norms.smoothed_ratio(general, a, b), *sizes]))
        if most > 1 and min(x.low, y.low) >= 0 and order.at_most(side, a, b):
            most = 1.0
        if (top := general.seen(a)).op == (bottom := general.seen(b)).op == "term":
            return integers.ratio(top.term, bottom.term, side.known.terms)
    if side.known is general.known and side.known.is_thorough:
        most = min(most, products.size_of(general, entry))
    return between(-most, most).with_nan(True)


def _error(entry: Entry, operands: list[Bounds], exact: Span) -> Error:
    x, y = operands[0], operands[-1]
    match entry.op:
        case "neg" | "abs":
            return x.error
        case "add" | "sub":
            return errors.of_sum(x, y, entry.op == "sub")
        case "mul" | "square":
            return errors.of_product(x, y)
        case "div":
            return errors.of_quotient(x, y, exact.finite.size)
        case "max" | "min":
            return errors.worst(x.error, y.error)
        case "power":
            return errors.of_power(x, entry.data)
        case "sign" if x.share < 1:
            return NONE
        case "lt" | "le" | "eq" if x.share < 1 and y.value.only == y.exact.only == 0:
            return NONE
    if entry.op in (*functions.MONOTONE, "sin", "cos"):
        return errors.of_function(entry.op, x)
    return UNKNOWN
