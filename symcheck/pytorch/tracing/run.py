"""One run of the code, in one case."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from symcheck.language.core import FinType, Place, TupleType, Type
from symcheck.language.errors import count
from symcheck.tensor.graph import Node
from symcheck.tensor.outcomes import Leaf, Raises, Returns, Uncovered, finished
from symcheck.tensor.symbolic.arrays import Array, build, expect_same
from symcheck.tensor.symbolic.cases import (
    Case,
    Origin,
    Split,
    Unsupported,
    check,
    current,
    unsupported,
)
from symcheck.tensor.symbolic.scalars import is_nonnegative
from symcheck.tensor.symbolic.terms import ZERO, Sort, Term, node

from ..replay import runtime
from ..signature import Signature, item_type, kind_of, shape_of, term_of
from ..target import Target, describe, place_of_error, running_place
from .dispatch import Dispatcher
from .dtypes import converted
from .overrides import Overrides
from .purity import pure
from .scalars import SYMBOLS, number_of
from .standins import needs_real_type, standing_in
from .state import Trace, sample_of, trace
from .tensors import fresh, node_of

_SORTS: dict[str, Sort] = {"Real": "real", "bool": "bool"}


def run_case(signature: Signature, target: Target, case: Case) -> Leaf | Split:
    sample = sample_of(case)
    if sample is None:
        return Uncovered(Origin("no small sizes are in this case of the code", signature.place))

    def locate() -> Place:
        return running_place(_outcome.__code__) or signature.place

    run = Trace(case, locate, sample=sample, random_constants=target.workspace.drew_randomly)
    token = current.set(run)
    try:
        return _outcome(signature, target, run)
    except Split as split:
        return split
    except Unsupported as stop:
        return Uncovered(Origin(f"{stop} is not supported", stop.place))
    except RecursionError:
        return Uncovered(Origin("the computation is nested too deeply", signature.place))
    finally:
        current.reset(token)


def _outcome(signature: Signature, target: Target, run: Trace, conversions: bool = True) -> Leaf:
    sizes = {name: run.sample(term) for name, term in run.case.sizes.items()}
    try:
        results = _results(signature, target, run.case, conversions)
    except (Exception, SystemExit) as error:
        if run.stop or isinstance(error, RecursionError):
            raise run.stop or error from None
        if conversions and needs_real_type(error):
            return _outcome(signature, target, run, conversions=False)
        place = place_of_error(error) or signature.place
        is_ours = isinstance(error, ResultError)
        reason = str(error) if is_ours else f"the code raises {describe(error)}"
        return Raises(Origin(reason, place), sizes, run.case)
    if run.stop:
        raise run.stop
    if run.narrowing:
        return Uncovered(run.narrowing)
    nodes, arrays = zip(*results) if results else ((), ())
    unexplained = Origin("the result is NaN or infinite", signature.place)
    faults, values = finished(run, arrays, lambda cause: run.origins.get(cause, unexplained))
    return Returns(faults, values, sizes, run.epsilon, nodes)


def _results(
    signature: Signature, target: Target, case: Case, conversions: bool
) -> list[tuple[Node, Array]]:
    args = [_argument(case, param.name, param.type) for param in signature.params]
    function, modules = runtime.own_copy(target.function), target.workspace.modules()
    with pure(target.function), standing_in(modules, conversions), Overrides(), Dispatcher():
        result = runtime.apply(function, signature.keywords, args, signature.gradient)
    return list(_checked(result, signature.result, case))


def _argument(case: Case, name: str, declared: Type) -> torch.Tensor:
    item, shape = item_type(declared), shape_of(declared, case.sizes)
    for extent in shape:
        check(is_nonnegative(extent), "a size is negative")
    kind = kind_of(item)
    bound = term_of(item.size, case.sizes) if isinstance(item, FinType) else ZERO

    def entry(position: tuple[Term, ...]) -> Term:
        if name in case.sizes:
            return case.sizes[name]
        return node("input", _SORTS.get(kind, "int"), (bound, *position), (name, kind))

    return fresh(build(shape, entry), runtime.DTYPES[kind], name)


class ResultError(Exception):
    """The result contradicts the annotation."""


def _checked(result: Any, declared: Type, case: Case) -> Iterator[tuple[Node, Array]]:
    if isinstance(declared, TupleType):
        if not isinstance(result, tuple | list) or len(result) != len(declared.items):
            raise ResultError(f"the result is not a tuple of {len(declared.items)} items")
        for part, kind in zip(result, declared.items, strict=True):
            yield from _checked(part, kind, case)
        return
    if isinstance(result, torch.Tensor):
        recorded = node_of(result)
    elif isinstance(result, (int, float, *SYMBOLS)):
        plain = Array((), number_of(result))
        recorded = Node(
            "opaque", ("it is a Python number",), {}, "float64", plain, trace().locate()
        )
    else:
        raise ResultError(f"the result is a {type(result).__name__}, not a tensor")
    value, shape = recorded.exact, shape_of(declared, case.sizes)
    try:
        expect_same(value.shape, shape)
    except RuntimeError:
        axes = f": it has {count(value.rank, 'axis', 'axes')}" * (value.rank != len(shape))
        raise ResultError(f"the result's shape contradicts the annotation{axes}") from None
    yield recorded, _in_type(value.expand(shape), kind_of(item_type(declared)))


def _in_type(value: Array, kind: str) -> Array:
    if kind == "Real":
        return converted(value, torch.float64)
    if value.entry.value.sort not in ("bool", _SORTS.get(kind, "int")):
        unsupported(f"a result of another type than the declared {kind}")
    return value if kind == "bool" else converted(value, torch.float64)
