"""What a `@traced` declaration says about the arguments and the result of its code."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from symcheck.language import core
from symcheck.language.core import (
    FinType,
    Param,
    Place,
    ScalarType,
    TensorType,
    Traced,
    TupleType,
    Type,
)
from symcheck.tensor.symbolic import scalars, terms
from symcheck.tensor.symbolic.terms import Term

_SIZE_OPERATIONS: dict[str, Callable[..., Term]] = {
    "add": terms.add,
    "mul": terms.mul,
    "sub": Term.__sub__,
    "neg": Term.__neg__,
    "floordiv": scalars.floordiv,
    "mod": scalars.mod,
    "max": scalars.maximum,
    "min": scalars.minimum,
    "pow": lambda base, exponent: terms.mul(*[base] * _literal(exponent)),
}
_GREATEST_POWER = 8


class Untraceable(Exception):
    """A declaration whose types no tensor stands for."""


@dataclass(frozen=True)
class Signature:
    name: str
    keywords: dict[str, Any]
    sizes: tuple[str, ...]
    params: tuple[Param, ...]
    result: Type  # of the gradient, if there is one
    gradient: int | None  # the parameter's position
    place: Place

    @classmethod
    def of(cls, call: Traced) -> Signature:
        names = [param.name for param in call.params]
        gradient = None if call.gradient is None else names.index(call.gradient)
        result = call.result if gradient is None else call.params[gradient].type
        keywords = dict(call.keywords)
        place = call.place._replace(text=call.name)
        return cls(call.name, keywords, call.sizes, call.params, result, gradient, place)

    def validate(self) -> None:
        sizes = {name: terms.size(name, 0) for name in self.sizes}
        for declared in (*(param.type for param in self.params), *result_parts(self.result)):
            shape_of(declared, sizes)
            if isinstance(item := item_type(declared), FinType):
                term_of(item.size, sizes)


def shape_of(declared: Type, sizes: Mapping[str, Term]) -> tuple[Term, ...]:
    extents = declared.shape if isinstance(declared, TensorType) else ()
    return tuple(term_of(extent, sizes) for extent in extents)


def result_parts(declared: Type) -> list[Type]:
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


def term_of(size: core.Expr, sizes: Mapping[str, Term]) -> Term:
    match size:
        case core.Const(value=int(value)):
            return terms.const(value)
        case core.Var(name=name) if name in sizes:
            return sizes[name]
        case core.Prim(op=op, args=args) if op in _SIZE_OPERATIONS:
            return size_operation(op, [term_of(arg, sizes) for arg in args])
    raise Untraceable("each size in its types must be integer arithmetic on declared sizes")


def size_operation(op: str, args: list[Term]) -> Term:
    if op not in _SIZE_OPERATIONS or (op in ("max", "min") and len(args) != 2):
        raise Untraceable(f"a size in its types uses {op}")
    return _SIZE_OPERATIONS[op](*args)


def _literal(exponent: Term) -> int:
    if exponent.op != "const" or not 0 <= exponent.data <= _GREATEST_POWER:
        raise Untraceable(f"an exponent in a size must be a literal up to {_GREATEST_POWER}")
    return int(exponent.data)
