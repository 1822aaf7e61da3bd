"""One run of the code, in one case."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from typing import Any

import torch

from symcheck.language.core import FinType, Place, TupleType, Type

from .. import outcomes
from ..outcomes import Leaf, Raises, Uncovered
from ..replay import runtime
from ..signature import Signature, item_type, kind_of, term_of
from ..symbolic.arrays import Array, build, expect_same
from ..symbolic.cases import Case, Origin, Split, Stop, check, current, unsupported
from ..symbolic.scalars import is_nonnegative
from ..symbolic.terms import ZERO, Sort, Term, node
from ..target import Target, describe, place_of_error, running_place
from .dispatch import Dispatcher
from .overrides import Overrides
from .scalars import SYMBOLS, number_of
from .standins import standing_in
from .state import Trace, sample_of
from .tensors import array_of, converted, fresh

_SORTS: dict[str, Sort] = {"Real": "real", "bool": "bool"}


def run_case(signature: Signature, target: Target, case: Case) -> Leaf | Split:
    sample = sample_of(case)
    if sample is None:
        return Uncovered(Origin("no small sizes are in this case of the code", signature.place))

    def locate() -> Place:
        return running_place(_outcome.__code__) or signature.place

    run = Trace(case, locate, sample=sample)
    token = current.set(run)
    try:
        return _outcome(signature, target, run)
    except Stop:
        if isinstance(run.stop, Split):
            return run.stop
        assert run.stop is not None
        return Uncovered(Origin(f"{run.stop} is not supported", run.stop.place))
    finally:
        current.reset(token)


def _outcome(signature: Signature, target: Target, run: Trace) -> Leaf:
    sizes = {name: run.sample(term) for name, term in run.case.sizes.items()}
    randomness = _random_state()
    failure: BaseException | None = None
    try:
        arrays = _results(signature, target, run)
    except (Exception, SystemExit) as error:
        failure = error
    if run.stop:
        raise run.stop
    if randomness != _random_state():
        unsupported("drawing random numbers")
    if len(run.errors) > (failure is not None):
        unsupported("catching an error that PyTorch raises")
    if failure is not None:
        place = place_of_error(failure) or signature.place
        return Raises(Origin(f"the code raises {describe(failure)}", place), sizes, run.case)
    unexplained = Origin("the result is NaN or infinite", signature.place)
    return outcomes.returns(
        run, arrays, lambda cause: run.origins.get(cause, unexplained)
    )._replace(sizes=sizes, epsilon=run.epsilon)


def _random_state() -> object:
    numpy = sys.modules.get("numpy.random")
    return random.getstate(), numpy and repr(numpy.get_state()[1:3])


def _results(signature: Signature, target: Target, run: Trace) -> list[Array]:
    args = [_argument(signature, run.case, param.name, param.type) for param in signature.params]
    with standing_in(target.workspace.modules()), Overrides(), Dispatcher():
        result = runtime.apply(target.function, signature.keywords, args, signature.gradient)
    return list(_checked(result, signature.result, signature, run.case))


def _argument(signature: Signature, case: Case, name: str, declared: Type) -> torch.Tensor:
    item, shape = item_type(declared), signature.shape(declared, case.sizes, name)
    for extent in shape:
        check(is_nonnegative(extent), "a size is negative")
    kind = kind_of(item)
    bound = term_of(item.size, case.sizes) if isinstance(item, FinType) else ZERO

    def entry(position: tuple[Term, ...]) -> Term:
        if name in case.sizes:
            return case.sizes[name]
        return node("input", _SORTS.get(kind, "int"), (bound, *position), (name, kind))

    return fresh(build(shape, entry), runtime.DTYPES[kind])


class ResultError(Exception):
    """The result contradicts the annotation."""


def _checked(result: Any, declared: Type, signature: Signature, case: Case) -> Iterator[Array]:
    if isinstance(declared, TupleType):
        if not isinstance(result, tuple | list) or len(result) != len(declared.items):
            raise ResultError(f"the result is not a tuple of {len(declared.items)} items")
        for part, kind in zip(result, declared.items, strict=True):
            yield from _checked(part, kind, signature, case)
        return
    if isinstance(result, torch.Tensor):
        value = array_of(result)
    elif isinstance(result, (int, float, *SYMBOLS)):
        value = Array((), number_of(result))
    else:
        raise ResultError(f"the result is a {type(result).__name__}, not a tensor")
    shape = signature.shape(declared, case.sizes)
    try:
        expect_same(value.shape, shape)
    except RuntimeError:
        raise ResultError("the result's shape contradicts the annotation") from None
    yield _in_type(value.expand(shape), kind_of(item_type(declared)))


def _in_type(value: Array, kind: str) -> Array:
    if kind == "Real":
        return converted(value, torch.float64)
    if value.entry.value.sort not in ("bool", _SORTS.get(kind, "int")):
        unsupported(f"a result of another type than the declared {kind}")
    return value if kind == "bool" else converted(value, torch.float64)
