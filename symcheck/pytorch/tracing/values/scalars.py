"""Terms as `torch.SymInt`, `SymFloat` and `SymBool`, which PyTorch's C++ code also accepts."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from itertools import product
from numbers import Integral, Real
from typing import Any, NoReturn

import torch

from symcheck.tensor.graph import Scalar
from symcheck.tensor.loops.symbols import is_carried
from symcheck.tensor.symbolic import drift, numbers, scalars
from symcheck.tensor.symbolic.cases import check, decide, pin, unsupported
from symcheck.tensor.symbolic.drift import Drift, Grade, Rounded
from symcheck.tensor.symbolic.numbers import Number, Operand, number
from symcheck.tensor.symbolic.scalars import and_, not_, or_
from symcheck.tensor.symbolic.signs import nonnegative
from symcheck.tensor.symbolic.terms import FALSE, TRUE, SymTerm, subterms

from ... import private
from ...target import is_users
from ..context import trace
from .text import placeholder

SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)
_SYMBOL_OF: dict[type, Any] = dict(zip((int, float, bool), SYMBOLS, strict=True))


def symbol(kind: type, value: Operand) -> Any:
    """A Python `int`, `float` or `bool`, or its symbolic counterpart."""
    node = Node(kind, number(value))
    if node.has_hint():
        return kind(node.value.value.data)
    return _SYMBOL_OF[kind](node)


def number_of(value: Any) -> Number:
    return value.node.value if isinstance(value, SYMBOLS) else number(value)


def scalar_of(value: Any) -> Scalar:
    if isinstance(value, SYMBOLS):
        found: Scalar = value.node.scalar
        return found
    kind = next((each for each in (bool, int) if isinstance(value, each)), float)
    return Scalar(kind, value, number(value))


def computed(op: str, operands: Sequence[Any], value: Number) -> Any:
    """The float that a function of `math` gives."""
    result = symbol(float, value)
    given = [(number_of(each), drift_of(each)) for each in operands]
    result.node.drift = drift.of_function(op, given, value)
    result.node.scalar = Scalar(float, None, value, op, tuple(map(scalar_of, operands)))
    return result


def _method(
    function: Callable[..., Operand],
    kind: type | None = None,
    drifts: Callable[[Rounded, Rounded, Number], Drift] | None = None,
    op: str = "",
) -> Callable[..., Node]:
    """`drifts` gives the drift of a float from its two operands'. With one, that is passed on.

    `op` names the step for floating point. Without it, a float is its one operand."""

    def method(*nodes: Node) -> Node:
        result = Node(kind or nodes[-1].kind, number(function(*(node.value for node in nodes))))
        if result.kind is float and drifts:
            left, right = ((node.value, node.drift) for node in nodes)
            result.drift = drifts(left, right, result.value)
        elif result.kind is float and [node.kind for node in nodes] == [float]:
            result.drift = nodes[0].drift
        if result.kind is float:
            operands = tuple(node.scalar for node in nodes)
            result.scalar = Scalar(float, None, result.value, op, operands) if op else operands[0]
        return result

    return method


def _comparison(test: Callable[[Number, Number], SymTerm]) -> Callable[[Node, Node], Node]:
    def method(left: Node, right: Node) -> Node:
        drift.expect_no_tie(left.value, left.drift, right.value, right.drift)
        if TRUE in (left.value.bad, right.value.bad):
            expect_in_range(left, right)
        values = [left.value, right.value]
        if any(map(_is_endless, values)) and all(x.term.fixed for x in values):
            values = [x if x.term.op == "const" else number(0) for x in values]
        return Node(bool, number(test(*values)))

    return method


def expect_in_range(*nodes: Node) -> None:
    """Before a test for an infinity, which 1,024 steps of `t *= 2` reach."""
    if any(each.drift.grade is Grade.LOOSE and is_carried(each.value.term) for each in nodes):
        unsupported("a test for an infinity of a Python float that a loop carries")


def _is_endless(x: Number) -> bool:
    """Whether it is the end that PyTorch gives a slice with none, which no size reaches."""
    return x.term.op == "const" and x.term.data == sys.maxsize


def _floored(dividend: Any, divisor: Any) -> Any:
    """Python's `//` on floats does not round the quotient first: `1 // 0.01` is 99."""
    quotient = dividend / divisor
    quotient.node.drift = drift.of_unrounded_quotient(*map(drift_of, (dividend, divisor, quotient)))
    return symbol(float, number_of(math.floor(quotient)))


def drift_of(value: Any) -> Drift:
    if isinstance(value, SYMBOLS):
        found: Drift = value.node.drift
        return found
    return drift.of_constant(value, number(value)) if isinstance(value, float) else drift.EXACT


def _on_floats(kind: type, name: str, order: int, function: Callable[[Any, Any], Any]) -> None:
    """Makes an operator follow `function` where an operand is a float."""
    original = getattr(kind, name)

    def operator(*operands: Any) -> Any:
        is_number = isinstance(operands[1], (int, float, *SYMBOLS))
        has_float = any(isinstance(each, float | torch.SymFloat) for each in operands)
        return function(*operands[::order]) if is_number and has_float else original(*operands)

    setattr(kind, name, operator)


for _kind, (_prefix, _order) in product((torch.SymInt, torch.SymFloat), (("", 1), ("r", -1))):
    _on_floats(_kind, f"__{_prefix}floordiv__", _order, _floored)
    _on_floats(_kind, f"__{_prefix}mod__", _order, lambda x, y: x - _floored(x, y) * y)


def _float_power(base: Any, exponent: Any, original: Any = torch.SymFloat.__pow__) -> Any:
    """PyTorch's own refuses a negative base, which Python takes to a whole power."""
    if type(exponent) is int or (type(exponent) is float and exponent.is_integer()):
        return base.__float_pow__(exponent)
    if isinstance(exponent, (float, *SYMBOLS)) and decide(numbers.less(number_of(base), 0)):
        unsupported("a power of a negative Python float, which may be complex,")
    return original(base, exponent)


def _hash(size: Any, original: Any = torch.SymInt.__hash__) -> int:
    """PyTorch's own raises, which its caches count on and `scales[len(x)]` does not."""
    return hash(int(size)) if is_users(sys._getframe(1).f_code.co_filename) else int(original(size))


setattr(torch.SymFloat, "__pow__", _float_power)  # noqa: B010
setattr(torch.SymInt, "__hash__", _hash)  # noqa: B010
setattr(torch.SymInt, "__invert__", lambda index: -1 - index)  # noqa: B010


def plain_if_needed(value: Any) -> Any:
    """A condition is decided at once for code that may test it by `is True`."""
    is_needed = isinstance(value, torch.SymBool) and trace().tests_identity
    return bool(value) if is_needed else value


def _with_plain_answers(kind: type, name: str) -> None:
    original = getattr(kind, name)

    def compare(left: Any, right: Any) -> Any:
        answer = original(left, right)
        return plain_if_needed(answer) if is_users(sys._getframe(1).f_code.co_filename) else answer

    setattr(kind, name, compare)


for _kind, _name in product(SYMBOLS[:2], ("eq", "ne", "lt", "le", "gt", "ge")):
    _with_plain_answers(_kind, f"__{_name}__")
# `np.isscalar` asks these.
Integral.register(torch.SymInt)
Real.register(torch.SymFloat)


def _expect_nonzero(divisor: Number) -> None:
    if not trace().catches_division:
        check(not_(divisor.zero), "division by zero")
    elif decide(divisor.zero):
        raise ZeroDivisionError("division by zero")


def _python_division(dividend: Number, divisor: Number) -> Number:
    _expect_nonzero(divisor)
    return dividend / divisor


def _integer_division(
    op: Callable[[SymTerm, SymTerm], SymTerm],
) -> Callable[[Number, Number], SymTerm]:
    def divide(dividend: Number, divisor: Number) -> SymTerm:
        _expect_nonzero(divisor)
        return numbers.integer_division(op, dividend.term, divisor.term)

    return divide


def _python_power(base: Number, exponent: Number) -> Number:
    check(not_(and_(base.zero, numbers.less(exponent, 0))), "division by zero")
    result = numbers.power(base, exponent)
    drift.expect_no_overflow(result, base, exponent)
    return result


def _whole(rounding: Callable[[Number], Number], way: int) -> Callable[[Node], Node]:
    def method(node: Node) -> Node:
        check(not_(node.value.bad), "NaN or an infinity is no integer")
        return Node(int, number(drift.rounded(node.value, node.drift, rounding, way).term))

    return method


class Node:
    """What PyTorch calls a SymNode. Its method names are PyTorch's."""

    def __init__(self, kind: type, value: Number) -> None:
        self.kind = kind
        self.value = value
        self.drift = drift.of_value(value) if kind is float else drift.EXACT
        self.scalar = Scalar(kind, None, value)

    add = _method(Number.__add__, drifts=drift.of_sum, op="add")
    sub = _method(Number.__sub__, drifts=drift.of_sum, op="sub")
    mul = _method(Number.__mul__, drifts=drift.of_product, op="mul")
    neg = _method(Number.__neg__, op="neg")
    abs = _method(numbers.absolute, op="abs")
    pos = clone = _method(lambda x: x)
    truediv = _method(Number.__truediv__, float, drift.of_quotient, "div")  # as C++ divides
    floordiv = int_floordiv = _method(_integer_division(scalars.floordiv), op="floordiv")
    mod = _method(_integer_division(scalars.mod), op="mod")
    pow_by_natural = _method(lambda x, y: numbers.power(x, pin(y.term)), op="pow")
    sym_max = _method(numbers.maximum, drifts=drift.of_choice, op="max")
    sym_min = _method(numbers.minimum, drifts=drift.of_choice, op="min")
    sym_float = _method(lambda x: x, float)
    floor = _whole(numbers.floor, -1)
    ceil = _whole(lambda x: -numbers.floor(-x), 1)
    trunc = sym_int = _whole(numbers.truncated, -1)
    eq = _comparison(numbers.equal)
    ne = _comparison(lambda x, y: not_(numbers.equal(x, y)))
    lt = _comparison(numbers.less)
    le = _comparison(numbers.at_most)
    gt = _comparison(lambda x, y: numbers.less(y, x))
    ge = _comparison(lambda x, y: numbers.at_most(y, x))
    sym_not = _method(lambda x: x.zero)
    sym_and = and_ = _method(lambda x, y: scalars.and_(x.value, y.value))
    sym_or = or_ = _method(lambda x, y: or_(x.value, y.value))
    sym_ite = _method(lambda condition, x, y: numbers.choose(condition.value, x, y), op="ite")

    def float_truediv(self, divisor: Node) -> Node:
        drift.expect_clear_of(0, divisor.value, divisor.drift)
        return _method(_python_division, float, drift.of_quotient, "div")(self, divisor)

    def float_pow(self, exponent: Node) -> Node:
        if exponent.kind is float or not nonnegative(exponent.value.term):
            drift.expect_clear_of(0, self.value, self.drift)
        return _method(_python_power, float, drift.of_power, "pow")(self, exponent)

    int_truediv, pow = float_truediv, float_pow

    def round(self, digits: int | None = None) -> Node:
        if digits is not None:
            unsupported("`round` of a Python float to some digits")
        check(not_(self.value.bad), "NaN or an infinity is no integer")
        half = number(0.5)
        drift.expect_no_tie(self.value, self.drift, numbers.floor(self.value) + half, drift.EXACT)
        return Node(int, number(numbers.nearest(self.value).term))

    def sym_sqrt(self) -> Node:
        result = Node(float, numbers.sqrt(self.value))
        result.drift = drift.of_function("sqrt", [(self.value, self.drift)], result.value)
        result.scalar = Scalar(float, None, result.value, "sqrt", (self.scalar,))
        return result

    def __deepcopy__(self, _memo: object) -> Node:
        return self

    def is_int(self) -> bool:
        return self.kind is int

    def is_float(self) -> bool:
        return self.kind is float

    def is_bool(self) -> bool:
        return self.kind is bool

    def is_nested_int(self) -> bool:
        return False

    def has_hint(self) -> bool:
        return self.kind is not float and self.value.value.op == "const"

    def is_constant(self) -> bool:
        return self.has_hint() and (self.kind is bool or private.FOLDS_CONSTANTS)

    def maybe_as_int(self) -> int | None:
        return int(self.value.value.data) if self.has_hint() else None

    def wrap_int(self, value: int | float) -> Node:
        node = Node(type(value), number(value))
        if isinstance(value, float):
            node.drift, node.scalar = drift.of_constant(value, node.value), scalar_of(value)
        return node

    wrap_float = wrap_bool = wrap_int

    def guard_int(self, *_place: object) -> int:
        return pin(self.value.term)

    def guard_float(self, *_place: object) -> float:
        value = self.value.term
        if value.op == "const" and self.value.bad is FALSE:
            return float(value.data)
        if value.sort != "int" and not value.fixed:
            unsupported("using an entry as a plain Python float")
        if value.sort != "int" and all(term.op != "size" for term in subterms(value)):
            unsupported("using an irrational number as a plain Python float")
        return float(pin(value))

    def guard_bool(self, *_place: object) -> bool:
        if self.kind is float:
            drift.expect_no_tie(self.value, self.drift, number(0), drift.EXACT)
        return decide(not_(self.value.zero))

    int_ = guard_int
    bool_ = guard_size_oblivious = guard_bool

    # PyTorch asks these where the default answer leads to code that is right for every size, or
    # to `expect_true`, which fails if it is not.

    def guard_or_false(self, *_place: object) -> bool:
        return self._answer(default=False)

    def guard_or_true(self, *_place: object) -> bool:
        return self._answer(default=True)

    statically_known_true = guard_or_false

    def _answer(self, default: bool) -> bool:
        question = trace().case.question(self.value.value)
        if isinstance(question, bool):
            return question
        trace().waived.append(question)
        return default

    def expect_true(self, *_place: object) -> bool:
        if self.guard_bool():
            return True
        for question in trace().waived:
            decide(question)
        return False

    def is_contiguous(self, _sizes: object, _strides: object) -> Node:
        return self.wrap_bool(True)

    def is_channels_last_contiguous_2d(self, _sizes: object, _strides: object) -> Node:
        return self.wrap_bool(False)

    is_non_overlapping_and_dense = is_contiguous
    is_channels_last_contiguous_3d = is_channels_last_contiguous_2d
    is_channels_last_strides_2d = is_channels_last_strides_3d = is_channels_last_contiguous_2d

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("_") or name == "shape_env":
            raise AttributeError(name)
        return lambda *_args: unsupported(f"`{name}` of a size or of an entry")

    def _graph_repr(self) -> str:
        term = self.value.term
        if term.op == "const":
            return f"{term.data}"
        return placeholder(term.data[0] if term.op == "size" else "?")

    str = _graph_repr


class _Stride(Node):
    """Strides only choose between ways to compute one result, so they make no cases."""

    def eq(self, other: Node) -> Node:
        return self.wrap_bool(self.value == other.value)


def stride(term: SymTerm) -> Any:
    return term.data if term.op == "const" else _SYMBOL_OF[int](_Stride(int, number(term)))
