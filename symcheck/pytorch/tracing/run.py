"""One run of the code, in one case."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from symcheck.language.core import FinType, ListType, Place, ScalarType, TupleType, Type
from symcheck.language.errors import count
from symcheck.tensor.graph import PYTHON_NUMBER, Node
from symcheck.tensor.outcomes import Leaf, Raises, Returns, Uncovered, finished
from symcheck.tensor.symbolic import numbers
from symcheck.tensor.symbolic.arrays import Array, build, expect_same
from symcheck.tensor.symbolic.cases import (
    Case,
    Origin,
    Refused,
    Split,
    Unsupported,
    check,
    current,
    decide,
    unsupported,
)
from symcheck.tensor.symbolic.scalars import is_nonnegative
from symcheck.tensor.symbolic.terms import ZERO, SymTerm, node

from ..declarations import signature as signatures
from ..declarations.binding import entry_point, is_misfit
from ..declarations.signature import Signature, item_type, kind_of, shape_of, term_of
from ..machine import lacking
from ..standalone import calling
from ..standalone.failures import is_over_type, is_rejection
from ..standalone.parts import Misfit
from ..target import Target, describe, place_of_error, running_place
from . import weights
from .aten import draws
from .aten.dispatch import Dispatcher
from .aten.missing import listed
from .context import Trace, sample_of, trace
from .functions.initialisers import layer_modules, simpler_initialisers
from .functions.overrides import Overrides
from .functions.standins import needs_real_type, standing_in
from .hidden import SORTS
from .notes import Notes
from .outside.imported import imported_by
from .purity import pure
from .ranks import on_each_rank
from .values.dtypes import converted
from .values.scalars import number_of, scalar_of, symbol
from .values.tensors import fresh, node_of

_MOST_GUESSED = 12  # the sample size up to which a run goes on past an operation with no meaning


def run_case(signature: Signature, target: Target, case: Case, notes: Notes) -> Leaf | Split:
    loaded, had_plain_bools = len(sys.modules), notes.tests_identity
    outcome = _run_case(signature, target, case, notes)
    if notes.tests_identity and not had_plain_bools:
        return run_case(signature, target, case, notes)  # a symbol may have been made before
    if isinstance(outcome, Uncovered) and len(sys.modules) != loaded:
        return _run_case(signature, target, case, notes)  # a first import changes much, but once
    return outcome


def _run_case(signature: Signature, target: Target, case: Case, notes: Notes) -> Leaf | Split:
    sample = sample_of(case)
    if sample is None:
        return Uncovered(Origin("no small sizes are in this case of the code", signature.place))

    def locate() -> Place:
        return running_place(_outcome.__code__) or signature.place

    run = Trace(case, locate, sample=sample, imported=imported_by(target))
    run.tests_identity = notes.tests_identity
    dtypes = [signature.plan.dtype, *signature.plan.dtypes.values()]
    run.is_wide = not any(dtype.endswith("float16") for dtype in dtypes)
    token = current.set(run)
    try:
        outcome = _outcome(signature, target, run)
        return Uncovered(listed(run.missing)) if run.missing else outcome
    except Split as split:  # a guessed length would be compared with each size in turn
        is_endless = (
            run.missing and max(map(sample, case.sizes.values()), default=0) > _MOST_GUESSED
        )
        return Uncovered(listed(run.missing)) if is_endless else split
    except Unsupported as stop:
        return Uncovered(listed([*run.missing, Origin(str(stop), stop.place)]))
    except RecursionError:
        return Uncovered(Origin("the computation is nested too deeply", signature.place))
    finally:
        current.reset(token)
        notes.add(run)


def _outcome(signature: Signature, target: Target, run: Trace, conversions: bool = True) -> Leaf:
    sizes = {name: run.sample(term) for name, term in run.case.sizes.items()}
    try:
        results = _results(signature, target, run.case, conversions)
    except (Exception, SystemExit) as error:
        if run.stop or isinstance(error, RecursionError):
            raise run.stop or error from None
        if conversions and needs_real_type(error):
            return _outcome(signature, target, run, conversions=False)
        # PyTorch takes no symbol for a flag, as in `keepdim=len(x) > 1`.
        run.tests_identity |= isinstance(error, TypeError) and "SymBool" in str(error)
        place = place_of_error(error) or signature.place
        if need := lacking(error):
            return Uncovered(Origin(f"the code needs {need}", place))
        is_ours = isinstance(error, ResultError | Misfit)
        raised = f"an error: {error}" if isinstance(error, Refused) else describe(error)
        reason = str(error) if is_ours else f"the code raises {raised}"
        kinds = is_misfit(error, signature.plan), not is_ours and is_over_type(error)
        rejects = is_rejection(error) and (None if run.faults else True)
        return Raises(Origin(reason, place), sizes, run.case, *kinds, rejects)
    if run.stop:
        raise run.stop
    if run.narrowing and not signature.wrappers.floating:
        return Uncovered(run.narrowing)
    nodes, arrays = zip(*results) if results else ((), ())
    unexplained = Origin("the result is NaN or infinite", signature.place)
    faults, values = finished(run, arrays, lambda cause: run.origins.get(cause, unexplained))
    return Returns(faults, values, sizes, run.epsilon, nodes)


def _results(
    signature: Signature, target: Target, case: Case, conversions: bool
) -> list[tuple[Node, Array]]:
    values = {leaf.name: _argument(case, leaf, signature.plan) for leaf in signature.leaves}
    call = partial(_called, signature, target, case, conversions)
    result = on_each_rank(signature, values, call) if signature.plan.ranks else call(values, ())
    return list(_checked(result, signature.result, case))


def _called(
    signature: Signature,
    target: Target,
    case: Case,
    conversions: bool,
    values: dict[str, Any],
    rank: tuple[SymTerm, ...],
) -> Any:
    plan, modules = signature.plan, target.workspace.modules()
    sizes = {name: symbol(int, term) for name, term in case.sizes.items()}
    run, code = trace(), [*modules, *layer_modules()]
    told, run.hidden.rank = (run.tells_dtype, run.tells_recording), rank
    if run.imported.number:
        unsupported(f"`{run.imported.number}`, which an import may have drawn without a seed,")
    instance = target.function
    is_object = calling.is_object(instance, plan)
    if is_object and plan.constructor is None:
        with Dispatcher():
            replaced = weights.stand_ins(instance)
        instance = calling.built(instance, plan, sizes, replaced)
    with (
        pure(target.function),
        standing_in(code, conversions),
        simpler_initialisers(modules),
        calling.seeded(0),
        draws.hiding_the_seed(),
        Overrides(),
        Dispatcher(),
    ):
        made = len(run.recorded)
        if plan.constructor is not None:
            draws.begin(is_building=True, is_seeded=False, is_shared=signature.wrappers.initial)
            instance = calling.built(instance, plan, sizes, {})
        readied = partial(weights.ready, has_tensors=len(run.recorded) > made)
        watch = readied(instance, signature, entry_point(target)) if is_object else None
        run.tells_dtype, run.tells_recording = told  # no form reaches a constructor
        draws.begin(is_building=False, is_seeded=signature.wrappers.seeded)
        try:
            result = calling.called(instance, plan, sizes, values)
        except Exception:  # the caller may go on, with what the call has changed so far
            if watch and not run.stop and not signature.wrappers.initial:
                watch.note_changes(entry_point(target))
            raise
    if watch and not signature.wrappers.initial:
        watch.note_changes(entry_point(target))
    return result


def _argument(case: Case, leaf: signatures.Leaf, plan: calling.Plan) -> Any:
    if leaf.literal is not None:
        return leaf.literal
    name, item, shape = leaf.name, item_type(leaf.type), shape_of(leaf.type, case.sizes)
    for extent in shape:
        check(is_nonnegative(extent), "a size is negative")
    bound = term_of(item.size, case.sizes) if isinstance(item, FinType) else ZERO

    def entry(position: tuple[SymTerm, ...]) -> SymTerm:
        if name in case.sizes:
            return case.sizes[name]
        return node("input", SORTS[leaf.kind], (bound, *position), (name, leaf.kind))

    if name not in plan.plain:
        return fresh(build(shape, entry), getattr(torch, plan.dtypes[name]), name)
    if leaf.kind == "bool":
        return decide(entry(()))  # no symbol passes `flag is True`
    if name in plan.integers:
        whole = numbers.floor(value := numbers.number(entry(())))
        if decide(numbers.equal(whole, value)):
            return symbol(int, whole)
    return symbol(float if leaf.kind == "Real" else int, entry(()))


class ResultError(Exception):
    """The result contradicts the annotation."""


def _checked(result: Any, declared: Type, case: Case) -> Iterator[tuple[Node, Array]]:
    if isinstance(declared, ListType):  # its length comes before its items
        yield from _checked(len(result), ScalarType("Nat"), case)
        for item in result:
            yield from _checked(item, declared.item, case)
        return
    if isinstance(declared, TupleType):
        for part, kind in zip(result, declared.items, strict=True):
            yield from _checked(part, kind, case)
        return
    if isinstance(result, torch.Tensor):
        recorded = node_of(result)
    else:
        plain = Array((), number_of(result))
        recorded = Node(
            "opaque", (PYTHON_NUMBER, scalar_of(result)), {}, "float64", plain, trace().locate()
        )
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
    if value.entry.value.sort not in ("bool", SORTS[kind]):
        unsupported(f"a result of another type than the declared {kind}")
    return value if kind == "bool" else converted(value, torch.float64)
