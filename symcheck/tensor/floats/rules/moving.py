"""Operations that make, cast, move or pick entries.

Where an entry comes from is worked out by the rule of the exact meaning, run on stand-ins.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ...graph import Node
from ...real import RULES as EXACT_RULES
from ...real.views import View
from ...symbolic import scalars, terms
from ...symbolic.arrays import Array, Shape, axis_of, build, indices_of
from ...symbolic.cases import Refused, Stop
from ...symbolic.signs import in_range
from ...symbolic.terms import ONE, ZERO, SymTerm
from ..analysis import joined
from ..entries import INTEGERS, Entry, make, of_term
from ..numbers import errors, spans
from ..numbers.errors import NONE
from ..values import FloatArray, Kernel, NoRule, any_of
from .reductions import window
from .registry import formulas, rule

_VIEWS = (
    *("alias", "detach", "view.default", "_unsafe_view", "unsqueeze", "squeeze", "permute", "t"),
    *("transpose", "expand", "select", "slice", "diagonal", "unfold", "unbind", "split"),
    *("unsafe_split", "split_with_sizes"),
)
_COPIES = (
    *("select_backward", "slice_backward", "diagonal_backward", "diag_embed", "cat", "stack"),
    *("flip", "roll", "repeat", "constant_pad_nd", "triu", "tril"),
)
_POSITIONS = ("argmax", "argmin", "max.dim", "min.dim", "sort", "topk", "kthvalue", "median.dim")


class _StandIns:
    def __init__(self, k: Kernel) -> None:
        self.k = k
        self.values: list[FloatArray] = []

    def of(self, argument: Any) -> Any:
        if isinstance(argument, list):
            return list(map(self.of, argument))
        if not isinstance(argument, FloatArray):
            return argument
        self.values.append(argument)
        name = f"stand-in#{len(self.values) - 1}", "Real"
        return build(argument.shape, lambda i: terms.node("input", "real", (ZERO, *i), name))

    def value(self, result: Array) -> FloatArray:
        if result.entry.bad is not terms.FALSE:
            raise NoRule(f"this use of `{self.k.node.primitive}`")
        return FloatArray(self.k, result.shape, self._entry(result.entry.value))

    def _entry(self, term: SymTerm) -> Entry:
        if term.op == "ite":
            return make("choose", of_term(term.args[0]), *map(self._entry, term.args[1:]))
        if term.op == "input" and term.data[0].startswith("stand-in#"):
            return self.values[int(term.data[0].partition("#")[2])].at(term.args[1:])
        if term is not ZERO:
            raise NoRule(f"this use of `{self.k.node.primitive}`")
        return self.k.value(0).entry


def _moved(k: Kernel, *args: Any, **keywords: Any) -> FloatArray:
    stand_ins = _StandIns(k)
    given = list(map(stand_ins.of, args))
    try:
        result = EXACT_RULES[k.node.primitive](*given, **keywords)
        result = result[k.node.output] if isinstance(result, list | tuple) else result
        return stand_ins.value(result.read(given[0]) if isinstance(result, View) else result)
    except (Stop, Refused):  # as for a slice at a loop's step, of which only the loop knew more
        sources = [*stand_ins.values, *[k.value(0)] * (k.node.primitive in _COPIES)]
        bounds = joined(each.cast(k.format).bounds if k.format else each.bounds for each in sources)
        return FloatArray(k, k.node.shape, any_of(bounds, k.node.shape, k.format or INTEGERS))


formulas("moving", dict.fromkeys((*_VIEWS, *_COPIES), _moved))


@rule("write", kind="moving")
def write(k: Kernel, whole: FloatArray, _old: FloatArray, part: FloatArray) -> FloatArray:
    stand_ins, made = _StandIns(k), k.node.args[1]
    before = stand_ins.of(whole)
    if made.primitive not in _VIEWS:
        raise NoRule(f"writing through `{made.primitive}`")
    view = EXACT_RULES[made.primitive](before, *made.args[1:], **made.keywords)
    view = view[made.output] if isinstance(view, list | tuple) else view
    return stand_ins.value(view.write(before, stand_ins.of(part)))


def _filled(number: float, k: Kernel, *_: Any, **__: Any) -> FloatArray:
    return k.value(number)


def _of_indices(k: Kernel, *_: Any) -> FloatArray:
    """`eye` and `arange` of integers."""
    term = k.node.exact.entry.value
    if term.sort == "real" or any(part.op == "input" for part in terms.subterms(term)):
        raise NoRule(f"`{k.node.primitive}` of numbers that are not whole")
    test, *outcomes = term.args if term.op == "ite" else (term,)
    value = FloatArray(k, k.node.shape, of_term(test if outcomes == [ONE, ZERO] else term))
    if k.format and value.bounds.value.size > 2**k.format.digits:  # it may step in this type
        return k.approximate(k.temporary(value), 2 * k.format.unit / (k.working or k.format).unit)
    return value


formulas(
    "moving",
    {
        **dict.fromkeys(("clone", "_to_copy", "lift_fresh_copy"), lambda k, x: x),
        **dict.fromkeys(("copy", "fill", "full", "full_like"), lambda k, _, x, *__: x),
        **dict.fromkeys(("zeros", "zeros_like", "new_zeros", "zero"), partial(_filled, 0)),
        **dict.fromkeys(("ones", "ones_like", "new_ones"), partial(_filled, 1)),
        **dict.fromkeys(
            ("empty", "empty_like", "new_empty", "new_empty_strided"),
            lambda k, *_: k.anything(k.node.shape),
        ),
        **dict.fromkeys(("eye", "arange", "arange.default"), _of_indices),
        "new_full": lambda k, _, _shape, x: x,
        "scalar_tensor": lambda k, x: x,
    },
)


# Positions that tensors give.


def _is_sure(index: FloatArray, node: Node, extent: SymTerm) -> bool:
    """Whether rounding leaves these positions as they are. Either way they must be in range."""
    if index.bounds.error == NONE:
        return True
    source = node
    while source.primitive in (*_VIEWS, "clone"):
        source = source.args[0]
    is_found = source.primitive in _POSITIONS and in_range(node.exact.entry.term, extent)
    span = index.bounds.value
    if not is_found and not 0 <= span.low <= span.high < index.kernel.count(extent).low:
        raise NoRule("an index that depends on rounding and may be out of range")
    return False


def _are_sure(
    x: FloatArray, indices: Sequence[FloatArray | None], nodes: Sequence[Node | None]
) -> bool:
    axes = zip(indices, nodes, x.shape, strict=False)
    answers = [_is_sure(index, node, extent) for index, node, extent in axes if index and node]
    if any(node and node.dtype == "bool" for node in nodes) and not all(answers):
        raise NoRule("a mask that depends on rounding, as an index")
    return all(answers)


def _unsure(x: FloatArray, shape: Shape) -> FloatArray:
    bounds = x.bounds._replace(error=errors.UNKNOWN)
    return FloatArray(x.kernel, shape, any_of(bounds, shape, x.entry.table.holds))


def _picked(k: Kernel, x: FloatArray, is_sure: bool, *rest: Any) -> FloatArray:
    if not is_sure:
        return _unsure(x, k.node.shape)
    exact = [
        [n and n.exact for n in a] if isinstance(a, list) else getattr(a, "exact", a) for a in rest
    ]
    stand_ins = _StandIns(k)
    return stand_ins.value(EXACT_RULES[k.node.primitive](stand_ins.of(x), *exact))


@rule("index", kind="moving")
def index(k: Kernel, x: FloatArray, indices: Sequence[FloatArray | None]) -> FloatArray:
    return _picked(k, x, _are_sure(x, indices, k.node.args[1]), k.node.args[1])


@rule("gather", "index_select", kind="moving")
def gather(
    k: Kernel, x: FloatArray, dim: int, positions: FloatArray, sparse_grad: bool = False
) -> FloatArray:
    is_sure = _is_sure(positions, k.node.args[2], x.count(dim))
    return _picked(k, x, is_sure, dim, k.node.args[2])


@rule("embedding", kind="moving")
def embedding(k: Kernel, table: FloatArray, positions: FloatArray, *_: object) -> FloatArray:
    return _picked(k, table, _is_sure(positions, k.node.args[1], table.shape[0]), k.node.args[1])


def _chance(k: Kernel, is_sure: bool) -> FloatArray:
    """Whether an entry is written to."""
    bounds = errors.Bounds(spans.EITHER, spans.EITHER, NONE if is_sure else errors.UNKNOWN)
    return FloatArray(k, k.node.shape, any_of(bounds, k.node.shape, INTEGERS))


def _overwritten(k: Kernel, x: FloatArray, source: FloatArray, is_sure: bool) -> FloatArray:
    new = FloatArray(k, x.shape, source.somewhere(indices_of(x.shape)))
    return k.where(_chance(k, is_sure), new, x)


def _accumulated(
    k: Kernel, x: FloatArray, source: FloatArray, count: SymTerm, is_sure: bool
) -> FloatArray:
    """At most `count` entries of the source are added to one of `x`, in the result's own type."""
    if x.bounds == errors.exactly(spans.FALSE):
        items = window(source, x.shape, count)
    else:
        items = window(source, x.shape, count + 1)
        first = k.condition(items.shape, lambda i: scalars.is_zero(i[-1]))
        items = k.where(first, x.unsqueeze(-1), items)
    total = k.value(items).sum(-1, adding=k.adding_in_half)
    return total if is_sure else _unsure(total, x.shape)


def _scatter(
    accumulate: bool, k: Kernel, x: FloatArray, dim: int, positions: FloatArray, source: FloatArray
) -> FloatArray:
    is_sure = _is_sure(positions, k.node.args[2], x.count(dim))
    if accumulate:
        return _accumulated(k, x, source, positions.count(dim), is_sure)
    return _overwritten(k, x, source, is_sure)


formulas(
    "moving",
    dict.fromkeys(("scatter.src", "scatter.value", "index_fill"), partial(_scatter, False)),
)
formulas("moving", {"scatter_add": partial(_scatter, True)})


@rule("scatter_reduce", kind="moving")
def scatter_reduce(
    k: Kernel,
    x: FloatArray,
    dim: int,
    positions: FloatArray,
    source: FloatArray,
    how: str,
    include_self: bool,
) -> FloatArray:
    if how not in ("amax", "amin"):
        raise NoRule(f"`scatter_reduce` by {how}")
    _is_sure(positions, k.node.args[2], x.count(dim))
    return k.within(x.bounds.value | source.bounds.value, x, source)


@rule("index_add", kind="plain", flags=(2,))
def index_add(
    k: Kernel, x: FloatArray, dim: int, positions: FloatArray, source: FloatArray, alpha: FloatArray
) -> FloatArray:
    source = source if alpha.bounds.exact.only == 1 else k.temporary(source * alpha)
    is_sure = _is_sure(positions, k.node.args[2], x.count(dim))
    return _accumulated(k, x, source, positions.count(), is_sure)


@rule("index_put", "_index_put_impl", kind="moving")
def index_put(
    k: Kernel,
    x: FloatArray,
    indices: Sequence[FloatArray | None],
    values: FloatArray,
    accumulate: bool,
    *_: bool,
) -> FloatArray:
    nodes = k.node.args[1]
    given = [(axis, index) for axis, index in enumerate(indices) if index]
    if len(given) == 1 and nodes[given[0][0]].dtype == "bool":
        axis, mask = given[0]
        if values.count() is not ONE and mask.bounds.error != NONE:
            raise NoRule("a mask that depends on rounding, as an index")
        mask = mask.reshape((*mask.shape, *[ONE] * (x.rank - axis - mask.rank)))
        new = FloatArray(k, x.shape, values.somewhere(indices_of(x.shape)))
        return k.where(mask.truth(), x + new if accumulate else new, x)
    is_sure = _are_sure(x, indices, nodes)
    if not accumulate:
        return _overwritten(k, x, values, is_sure)
    shapes = {index.shape for _, index in given}
    count = terms.mul(*(extent for shape in shapes for extent in shape))
    return _accumulated(k, x, values, count, is_sure)


@rule("masked_scatter", kind="moving")
def masked_scatter(k: Kernel, x: FloatArray, mask: FloatArray, source: FloatArray) -> FloatArray:
    if mask.bounds.error != NONE:
        raise NoRule("a mask that depends on rounding, as an index")
    return k.where(mask.truth(), FloatArray(k, x.shape, source.somewhere(indices_of(x.shape))), x)


@rule("embedding_dense_backward", kind="moving")
def embedding_backward(
    k: Kernel,
    grad: FloatArray,
    positions: FloatArray,
    rows: SymTerm,
    _padding: SymTerm,
    by_frequency: bool,
) -> FloatArray:
    if by_frequency:
        raise NoRule("`scale_grad_by_freq`")
    zeros = k.value(0).expand(k.node.shape)
    return _accumulated(
        k, zeros, grad, positions.count(), _is_sure(positions, k.node.args[1], rows)
    )


def one_hot(labels: FloatArray, node: Node, classes: SymTerm, dim: int = -1) -> FloatArray:
    """With a new axis, along which it is true at the label."""
    k, axis = labels.kernel, axis_of(dim, labels.rank + 1)
    shape = (*labels.shape[:axis], classes, *labels.shape[axis:])
    if not _is_sure(labels, node, classes):
        bounds = errors.Bounds(spans.EITHER, spans.EITHER, errors.UNKNOWN)
        return FloatArray(k, shape, any_of(bounds, shape, INTEGERS))
    label: Callable[[Shape], SymTerm] = lambda i: node.exact.at((*i[:axis], *i[axis + 1 :])).term  # noqa: E731
    return k.condition(shape, lambda i: scalars.equal(label(i), i[axis]))


formulas("moving", {"one_hot": lambda k, labels, classes: one_hot(labels, k.node.args[0], classes)})
