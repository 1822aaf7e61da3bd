"""A recorded graph as expressions, by the rule of each primitive."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symcheck.language.core import Place
from symcheck.language.formats import FLOAT32, FLOAT64, FORMATS, Format

from ..graph import PYTHON_NUMBER, Node, Scalar
from ..symbolic import terms
from ..symbolic.arrays import indices_of
from ..symbolic.cases import Case, CaseRun, Refused, Stop, current
from ..symbolic.terms import FALSE, ONE
from .analysis import Analysis
from .entries import INTEGERS, Grid, leaf, of_term
from .invariants import Loop, Named, State, most_steps
from .numbers import errors, spans
from .numbers.errors import Bounds
from .numbers.integers import span_of
from .numbers.rounding import Rounding
from .python import LOOSE, PythonNumbers, as_meant, meaning_of
from .rules import RULES
from .rules.registry import Kind
from .stable import stable_form
from .values import FloatArray, Kernel, NoRule, any_of, format_of

_LIMITS = {"uint8": (0, 255), "int8": (-128, 127), "int16": (-(2**15), 2**15 - 1)}
# A normal draw is sqrt(-2 log u) at most, for a u that is at least 2 ** -53.
_DRAWS = {"uniform": spans.between(0.0, 1.0), "normal": spans.between(-8.6, 8.6)}
_LARGEST_INTEGER = 2.0**31  # that a float is cast to


class Unmodelled(Exception):
    def __init__(self, what: str, place: Place) -> None:
        super().__init__(what)
        self.place = place


class Program:
    """The graph of one case. `inputs` are the exact arguments, by name."""

    def __init__(
        self,
        analysis: Analysis,
        case: Case,
        inputs: Mapping[str, Grid],
        device: str,
        is_stable: bool = False,
    ) -> None:
        self.analysis, self.case, self.inputs, self.device = analysis, case, inputs, device
        self.is_stable = is_stable
        self.stable: list[str] = []  # the stable forms that were read in place of the code's
        self.values: dict[Node, FloatArray] = {}
        self.loops: dict[int, State] = {}  # by the list of each one's steps
        self.carried: State = {}
        self.python = PythonNumbers(analysis, inputs)
        self.unbounded: dict[str, None] = {}  # the inputs that are no arguments

    def value(self, root: Node) -> FloatArray:
        """Raises `Unmodelled`."""
        for node in () if root in self.values else self._pending(root):
            if node not in self.values:
                token = current.set(CaseRun(self.case, lambda: root.place))
                try:
                    value = self._of(node)  # which may put back an earlier `values`
                    self.values[node] = value
                except NoRule as error:
                    raise Unmodelled(str(error), node.place) from None
                except (Stop, Refused):
                    raise Unmodelled(f"this use of `{node.primitive}`", node.place) from None
                finally:
                    current.reset(token)
        return self.values[root]

    def _pending(self, root: Node) -> list[Node]:
        """Each after its operands. A loop reads its own body, several times."""
        found: dict[Node, None] = {}
        stack = [(root, False)]
        while stack:
            node, is_ready = stack.pop()
            if is_ready or node.primitive in ("loop", "carried"):
                found[node] = None
            elif node not in found and node not in self.values:
                stack += [(node, True), *((each, False) for each in reversed(node.operands))]
        return list(found)

    def _looped(self, k: Kernel, node: Node) -> FloatArray:
        name = node.args[0]
        if node.primitive == "carried" and name not in self.carried:
            raise NoRule("a test of what a loop carries")
        state = self.carried if node.primitive == "carried" else self._invariant(*node.args)
        bounds = state.get(name, Bounds(spans.ANYTHING, spans.ANYTHING, errors.UNKNOWN))
        return FloatArray(k, node.shape, any_of(bounds, node.shape, k.format or INTEGERS))

    def _invariant(self, name: str, starts: Named, nexts: Named) -> State:
        if id(nexts) not in self.loops:
            for _, node in starts:
                self.value(node)
            outside = self.values, self.loops, self.carried

            def reader(carried: State) -> Callable[[Node], Bounds]:
                self.values, self.loops = dict(outside[0]), dict(outside[1])
                self.carried = outside[2] | carried
                return lambda node: self.value(node).bounds

            steps = most_steps(name, nexts, lambda term: span_of(term, self.analysis.terms))
            found = Loop(starts, nexts, reader, steps).invariant(self.analysis.effort.errors)
            self.values, self.loops, self.carried = outside
            self.loops[id(nexts)] = found
        return self.loops[id(nexts)]

    def _of(self, node: Node) -> FloatArray:
        k = Kernel(self.analysis, node, format_of(node.dtype), device=self.device)
        if node.primitive == "input":
            result = self._input(k, node)
        elif node.primitive in ("loop", "carried"):
            result = self._looped(k, node)
        elif self.is_stable and (form := stable_form(node)):
            fused = replace(k, is_fused=True)
            result = form.compute(fused, *(fused.value(self.values[x]) for x in form.sources))
            self.stable.append(f"{form.advice} at {node.place.file}:{node.place.line}")
        elif node.primitive == "accumulated":
            result = self._accumulated(k, node)
        elif node.primitive == "constant":
            result = _constant(k, node)
        elif node.primitive == "opaque" and node.args[0] == PYTHON_NUMBER:
            result = FloatArray(k, node.shape, self.python.of(node.args[1]))
        elif node.primitive == "opaque":
            raise NoRule(f"a tensor of which only the exact value is known ({node.args[0]})")
        else:
            result = self._by_rule(k, node)
        return _stored(k.value(result), node)

    def _accumulated(self, k: Kernel, node: Node) -> FloatArray:
        """Autograd may add up the parts of a loop's gradient in another order than the trace."""
        times, *parts = node.args
        count, items = k.count(times).high, [self.values[part] for part in parts]
        size = spans.product(count, spans.above(sum(item.size for item in items)), k.drift(ONE))
        return k.up_to(size, *items)

    def _by_rule(self, k: Kernel, node: Node) -> FloatArray:
        if node.primitive not in RULES:
            return self._of_integers(k, node, f"the operation `{node.primitive}`")
        function, kind, flags = RULES[node.primitive]
        if kind != "moving":
            operands = [arg for position, arg in enumerate(node.args) if position not in flags]
            format, is_fused = _computing_format(k, kind, operands), kind == "fused"
            k = replace(k, format=format, is_fused=is_fused, rounds_temporaries=is_fused)

        def given(arg: Any, is_cast: bool) -> Any:
            if isinstance(arg, list):
                return [given(item, is_cast) for item in arg]
            if isinstance(arg, Scalar):
                return self._scalar(k, arg, is_cast)
            if not isinstance(arg, Node):
                return arg
            value = k.value(self.values[arg])
            may_stay = kind == "fused" and arg.dtype == "float32"  # as the weights of a layer norm
            is_other = FORMATS.get(arg.dtype) != k.format
            return _promoted(k, value, may_stay) if is_cast and is_other else value

        args = [given(arg, kind != "moving" and n not in flags) for n, arg in enumerate(node.args)]
        keywords = {name: given(arg, kind != "moving") for name, arg in node.keywords.items()}
        try:
            result = function(k, *args, **keywords)
        except NoRule as error:
            return self._of_integers(k, node, str(error))
        value: FloatArray = result[node.output] if isinstance(result, list) else result
        return value.cast(k.format) if k.format and node.dtype in FORMATS else value

    def _of_integers(self, k: Kernel, node: Node, what: str) -> FloatArray:
        """Integers from exact integers are exact, whatever the operation."""
        sources = [node, *node.operands]
        numbers = [arg for arg in node.args if isinstance(arg, Scalar)]
        is_whole = not any(each.dtype in FORMATS for each in sources)
        is_whole &= (
            all(each.kind is not float for each in numbers) and node.exact.entry.bad is FALSE
        )
        if is_whole and all(
            self.values[each].bounds.error == errors.NONE for each in node.operands
        ):
            return FloatArray(k, node.shape, of_term(node.exact.entry.value))
        raise NoRule(what)

    def _input(self, k: Kernel, node: Node) -> FloatArray:
        name = node.args[0]
        if name in self.inputs:
            return FloatArray(k, node.shape, self.inputs[name].at(indices_of(node.shape)))
        span = spans.between(-k.format.largest, k.format.largest) if k.format else spans.NUMBERS
        if node.dtype == "bool" or node.exact.entry.value.sort == "bool":
            span = spans.EITHER
        elif node.exact.entry.value.sort == "int":
            span &= self.analysis.of(self.python.term(node.exact.entry.value)).value
        elif len(node.args) > 1:
            span = self._drawn(k, node)
        else:
            self.unbounded[name.split()[1] if " " in name else name] = None
            span = abs(span) if node.exact.entry.value.op == "abs" else span  # a running variance
        entry = leaf(
            "input", (name, errors.exactly(span)), indices_of(node.shape), k.format or INTEGERS
        )
        return FloatArray(k, node.shape, entry)

    def _drawn(self, k: Kernel, node: Node) -> spans.Span:
        """Its exact value is written in the distribution's parameters and in one plain draw."""
        name, distribution = node.args
        if distribution not in _DRAWS or k.format is None:
            raise NoRule(f"a draw from `{distribution}`")
        for part in terms.subterms(node.exact.entry.value):
            if part.op == "input" and part.data[0] == name:
                self.python.read[part] = any_of(errors.exactly(_DRAWS[distribution]), ())
        exact = self.analysis.of(self.python.term(node.exact.entry.value)).exact
        if exact == _DRAWS["uniform"]:  # `rand` is a fraction of as many digits as its type has
            return spans.between(0.0, 1.0 if k.is_half else 1 - k.format.unit)
        wide = spans.widened(exact, 0, 4 * k.format.unit * exact.size)
        wide = wide.within(min(exact.low, 0) and -math.inf, math.inf)
        return Rounding(k.format).apply(wide)

    def _scalar(self, k: Kernel, scalar: Scalar, is_cast: bool) -> FloatArray:
        """A kernel holds a Python number in float32 or in its own type, either."""
        if scalar.value is None or (k.format is None and scalar.kind is not float):
            value = FloatArray(k, (), self.python.of(scalar))
            return _promoted(k, value, False) if is_cast else value
        held = replace(k, format=k.format or FLOAT64).number(
            scalar.value, meaning_of(scalar), is_cast
        )
        return FloatArray(k, (), as_meant(held, scalar))


def _computing_format(k: Kernel, kind: Kind, args: list[Any]) -> Format | None:
    """That of the operands, where a tensor with axes counts for more than one without."""
    nodes = [arg for arg in args if isinstance(arg, Node) and format_of(arg.dtype)]
    formats = {FORMATS[node.dtype] for node in [each for each in nodes if each.shape] or nodes}
    if kind == "casting" or not formats:
        has_float = any(isinstance(arg, Scalar) and arg.kind is float for arg in args)
        return k.format or (FLOAT32 if has_float else None)
    common = formats.pop() if len(formats) == 1 else FLOAT64 if FLOAT64 in formats else FLOAT32
    return k.format if kind == "fused" and k.is_half and common is FLOAT32 else common


def _promoted(k: Kernel, value: FloatArray, may_stay_wide: bool) -> FloatArray:
    if k.format is None or k.working is None:
        return value
    if value.rank and not may_stay_wide:
        return value.cast(k.format)
    return k.temporary(value.cast(k.working))


def _constant(k: Kernel, node: Node) -> FloatArray:
    """A tensor that the code did not compute. Only the range of its entries is kept."""
    held = spans.joined(spans.point(x if isinstance(x, float) else Fraction(x)) for x in node.args)
    if k.format is None:
        return FloatArray(k, node.shape, of_term(node.exact.entry.value))
    exact = node.exact.entry
    if len(set(node.args)) == 1 and exact.value.op == "const":
        meant = Fraction(exact.value.data) if exact.bad is FALSE else node.args[0]
        return FloatArray(
            k, node.shape, leaf("constant", errors.of_constant(node.args[:1], meant), (), k.format)
        )
    # The exact meaning of an entry is a number that rounds to it, or that is within 1e-12.
    unit = max(2 * k.format.unit, LOOSE.relative)
    error = errors.error(unit * held.finite.size + k.format.least, 2 * unit, k.format.least)
    bounds = Bounds(held, spans.widened(held, unit, k.format.least), error)
    return FloatArray(k, node.shape, any_of(bounds, node.shape, k.format))


def _stored(value: FloatArray, node: Node) -> FloatArray:
    """What a tensor of the node's type and shape holds of a rule's result."""
    value = value.expand(node.shape) if value.rank <= len(node.shape) else value.reshape(node.shape)
    if format := value.kernel.format:
        return value.cast(format)
    if node.dtype == "bool":
        return value.truth()
    span = value.bounds.value
    low, high = _LIMITS.get(node.dtype, (-math.inf, math.inf))
    if value.entry.table.holds != INTEGERS:
        low, high = max(low, -_LARGEST_INTEGER), min(high, _LARGEST_INTEGER - 1)
        value = value.kernel.apply("trunc", value, data=INTEGERS)
    if span.within(low, high) != span:
        raise NoRule(f"a number that {node.dtype} may not hold")
    return value
