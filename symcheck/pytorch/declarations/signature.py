"""What a `@traced` declaration says about the arguments and the result of its code."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from symcheck.language import core
from symcheck.language.core import (
    FinType,
    Place,
    ScalarType,
    TensorType,
    Traced,
    TupleType,
    Type,
)
from symcheck.tensor.symbolic import scalars, terms
from symcheck.tensor.symbolic.terms import SymTerm

from ..standalone import calling
from ..state.coverage import Findings
from ..target import Target
from .binding import bound, bound_setup, portable

_PYTHON_TYPES: dict[str, type] = {"Real": float, "bool": bool}
_SIZE_OPERATIONS: dict[str, Callable[..., SymTerm]] = {
    "add": terms.add,
    "mul": terms.mul,
    "sub": SymTerm.__sub__,
    "neg": SymTerm.__neg__,
    "floordiv": scalars.floordiv,
    "mod": scalars.mod,
    "max": scalars.maximum,
    "min": scalars.minimum,
    "pow": lambda base, exponent: terms.mul(*[base] * _literal(exponent)),
}
_GREATEST_POWER = 8


class Untraceable(Exception):
    """A declaration whose types no tensor stands for."""


class Leaf(NamedTuple):
    """One number or tensor that the code is given."""

    name: str  # such as "x", "batch.logits" or "views.0"
    type: Type
    pin: str = ""  # its one form: "number", "tensor" or a dtype; "" if it has several
    attribute: str = ""  # for state, its path in the instance
    literal: bool | int | float | None = None  # the Python number that the call writes

    @property
    def kind(self) -> str:
        return kind_of(item_type(self.type))


@dataclass(frozen=True)
class Signature:
    """One call. Under `on_ranks`, its leaves and its result have their axis for the ranks."""

    name: str
    sizes: tuple[str, ...]
    leaves: tuple[Leaf, ...]  # what the call passes, after its sizes
    result: Type  # after the readings
    place: Place
    wrappers: core.Wrappers
    form: core.Form
    plan: calling.Plan
    left_out: Mapping[str, str]  # the kind of each `state()` attribute that the call leaves out
    changed: Findings

    @classmethod
    def of(cls, call: Traced, target: Target) -> Signature:
        """Raises `Misfit`."""
        binding = bound(call, target)
        pins, state, form = dict(call.pins), dict(call.state), call.form
        slopes = [r.part.name for r in call.wrappers.readings if r.kind == "grad"]
        leaves, integers = [], []
        for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True):
            name, pin = param.name, pins.get(param.name) or binding.pins.get(param.name, "")
            is_int = pin == "default" and name in binding.int_defaults
            pin = "number" if pin == "default" else pin
            is_tensor = isinstance(param.type, TensorType) or name in slopes
            if (is_tensor and pin in ("", "number")) or (name in state and not pin):
                pin = "tensor"
            kind = _with_ranks(param.type, call) if name in call.ranked else param.type
            leaf = Leaf(name, kind, pin, state.get(name, ""))
            is_int |= form.integers and not pin
            integers += [name] * (is_int and leaf.kind == "Real" and _is_plain(leaf, form))
            if _is_plain(leaf, form) and isinstance(arg, core.Const):
                is_int = name in integers and arg.value % 1 == 0
                python_type = int if is_int else _PYTHON_TYPES.get(leaf.kind, int)
                leaf = leaf._replace(literal=python_type(arg.value))
            leaves.append(leaf)
        tensors = [leaf for leaf in leaves if not _is_plain(leaf, form) and not leaf.attribute]
        real = [leaf.name for leaf in tensors if leaf.kind == "Real"]
        floating = call.wrappers.floating or core.Floating()
        plan = calling.Plan(
            binding.positional,
            binding.named,
            dtypes={leaf.name: _dtype(leaf, form) for leaf in leaves},
            plain=tuple(leaf.name for leaf in leaves if _is_plain(leaf, form)),
            integers=tuple(integers),
            recording=tuple(name for name in real if name in slopes or name in form.recording),
            returns=portable(call.returns),
            readings=tuple(_readings(call)),
            constructor=binding.constructor,
            method=target.method,
            state=state,
            dtype=form.dtype,
            evaluating=call.wrappers.evaluating,
            no_grad=form.no_grad,
            autocast=(floating.device, floating.autocast) if floating.autocast else None,
            ranks=call.wrappers.ranks,
            ranked=call.ranked,
            setup=call.wrappers.setup and bound_setup(call.wrappers.setup, call.place),
            instead=tuple(cls.of(replace(call, form=each), target).plan for each in form.instead),
        )
        place = call.place._replace(text=call.name)
        kinds = {state[each.name]: kind_of(item_type(each.type)) for each in call.unknowns}
        left_out = {path: kind.replace("Fin", "Nat") for path, kind in kinds.items()}
        wrappers = call.wrappers._replace(asks="")  # `defined(f)` shares the trace of `f`
        described = (
            call.name,
            call.sizes,
            tuple(leaves),
            _with_ranks(call.gives, call),
            place,
            wrappers,
        )
        return cls(*described, form, plan, left_out, changed=Findings())

    def validate(self) -> None:
        sizes = {name: terms.size(name, 0) for name in self.sizes}
        for declared in (*(leaf.type for leaf in self.leaves), *result_parts(self.result)):
            shape_of(declared, sizes)
        for leaf in self.leaves:
            if isinstance(item := item_type(leaf.type), FinType):
                term_of(item.size, sizes)


def _with_ranks(declared: Type, call: Traced) -> Type:
    if not call.wrappers.ranks:
        return declared
    if isinstance(declared, TupleType):
        return replace(declared, items=tuple(_with_ranks(each, call) for each in declared.items))
    if isinstance(declared, core.ListType):
        return core.ListType(_with_ranks(declared.item, call))
    shape = declared.shape if isinstance(declared, TensorType) else ()
    return TensorType(item_type(declared), (core.Const(call.wrappers.ranks), *shape))


def _is_plain(leaf: Leaf, form: core.Form) -> bool:
    return leaf.pin == "number" or (not leaf.pin and leaf.name in form.plain)


def _dtype(leaf: Leaf, form: core.Form) -> str:
    if leaf.kind != "Real":
        return "bool" if leaf.kind == "bool" else "int64"
    return leaf.pin if "float" in leaf.pin else "float64" if _is_plain(leaf, form) else form.dtype


def _readings(call: Traced) -> Iterator[tuple[Any, ...]]:
    current = call.result
    types = {param.name: param.type for param in (*call.params, *call.unknowns)}
    for kind, part, way, along in call.wrappers.readings:
        if kind == "grad":
            for position in way:
                assert isinstance(current, TupleType)
                current = current.items[position]
            rank = len(current.shape) if isinstance(current, TensorType) else 0
            yield kind, part.name, way, rank, *filter(None, [along])
        else:
            yield kind, portable(part)
        current = _type_of(part, types)


def _type_of(part: core.Part, leaves: Mapping[str, Type]) -> Type:
    return leaves.get(part.name) or TupleType(tuple(_type_of(p, leaves) for p in part.parts))


def shape_of(declared: Type, sizes: Mapping[str, SymTerm]) -> tuple[SymTerm, ...]:
    extents = declared.shape if isinstance(declared, TensorType) else ()
    return tuple(term_of(extent, sizes) for extent in extents)


def result_parts(declared: Type) -> list[Type]:
    if isinstance(declared, core.ListType):
        return result_parts(declared.item)
    if isinstance(declared, TupleType):
        return [part for item in declared.items for part in result_parts(item)]
    return [declared]


def item_type(declared: Type) -> ScalarType | FinType:
    item = declared.item if isinstance(declared, TensorType) else declared
    if not isinstance(item, ScalarType | FinType):
        raise Untraceable("it can take numbers and tensors of numbers, and nothing else")
    return item


def kind_of(item: ScalarType | FinType) -> str:
    return item.name if isinstance(item, ScalarType) else "Fin"


def term_of(size: core.Expr, sizes: Mapping[str, SymTerm]) -> SymTerm:
    match size:
        case core.Const(value=int(value)):
            return terms.const(value)
        case core.Var(name=name) if name in sizes:
            return sizes[name]
        case core.Prim(op=op, args=args) if op in _SIZE_OPERATIONS:
            return size_operation(op, [term_of(arg, sizes) for arg in args])
    raise Untraceable("each size in its types must be integer arithmetic on declared sizes")


def size_operation(op: str, args: list[SymTerm]) -> SymTerm:
    if op not in _SIZE_OPERATIONS or (op in ("max", "min") and len(args) != 2):
        raise Untraceable(f"a size in its types uses {op}")
    return _SIZE_OPERATIONS[op](*args)


def _literal(exponent: SymTerm) -> int:
    if exponent.op != "const" or not 0 <= exponent.data <= _GREATEST_POWER:
        raise Untraceable(f"an exponent in a size must be a literal up to {_GREATEST_POWER}")
    return int(exponent.data)
