"""Static types. They say more than the core's: lengths, and sizes not known before a run (None)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from symcheck.language import core, limits
from symcheck.language.errors import Misuse
from symcheck.language.ops.sizes import Poly


class Scalar(NamedTuple):
    name: str


class Float(Scalar):
    """Equal to `REAL` in all the reader's checks. It only restricts what an input may be."""

    dtype: str

    @staticmethod
    def of(dtype: str) -> Float:
        made = Float("Real")
        made.dtype = dtype
        return made


class Pinned(Scalar):
    """Equal to the plain type. Traced code is given it as a Python "number", or as a "tensor"."""

    pin: str

    @staticmethod
    def of(type: Scalar, pin: str) -> Pinned:
        made = Pinned(type.name)
        made.pin = pin
        return made


class Fin(NamedTuple):
    size: Poly
    declared: bool = True  # False for a loop index, whose bound says nothing about a callee's size
    least: int = 0  # of a loop index


class Abstract(NamedTuple):
    name: str
    file: str
    blank: int = 0  # if not 0, it is a gap in a result type, which the result itself fills


class Tensor(NamedTuple):
    item: Type
    shape: tuple[Poly | None, ...]


class List(NamedTuple):
    """Python's other sequences are lists too, with fewer operations."""

    item: Type
    length: Poly | None = None
    kind: Literal["list", "range", "iterator", "generator"] = "list"


class RecordClass:
    """What makes a tuple a record. Two classes are never equal, but dicts of the same keys mix."""

    def __init__(self, name: str, written: tuple[str, ...], is_dict: bool = False) -> None:
        self.name = name
        self.written = written
        self.fields = tuple(sorted(written)) if is_dict else written
        self.is_dict = is_dict


class Tuple(NamedTuple):
    items: tuple[Type, ...]
    record: RecordClass | None = None


class Function(NamedTuple):
    params: tuple[Type, ...]
    result: Type


Type: TypeAlias = Scalar | Fin | Abstract | Tensor | List | Tuple | Function

BOOL = Scalar("bool")
NAT = Scalar("Nat")
INT = Scalar("int")
REAL = Scalar("Real")
NEVER = Scalar("nothing")  # the type of the items of `[]`
NONE = Scalar("None")
OBJECT = Scalar("object")  # a part of what traced code returns, which claims do not read

_WIDTH = {"nothing": 0, "bool": 1, "Nat": 2, "int": 3, "Real": 4}


def width(type: Type) -> int | None:
    """The place of a type of numbers in the chain bool, Nat, int, Real."""
    if isinstance(type, Scalar):
        return _WIDTH.get(type.name)
    return _WIDTH["Nat"] if isinstance(type, Fin) else None


def is_number(type: Type) -> bool:
    return width(type) is not None


def is_integer(type: Type) -> bool:
    return is_number(type) and type != REAL


def is_position(type: Type) -> bool:
    """An integer that is no `bool`."""
    return is_integer(type) and type != BOOL


def is_natural(type: Type) -> bool:
    return is_integer(type) and type != INT


def arithmetic(*types: Type) -> Type:
    """The type of a sum or product of such numbers."""
    return REAL if REAL in types else INT if INT in types else NAT


def inner(type: Type) -> tuple[Type, ...]:
    if isinstance(type, (Tensor, List)):
        return (type.item,)
    if isinstance(type, Function):
        return (*type.params, type.result)
    return type.items if isinstance(type, Tuple) else ()


def parts(type: Type) -> Iterator[Type]:
    """The type and all types inside it."""
    pending = [type]
    for _ in range(limits.TYPE_PARTS):
        if not pending:
            return
        part = pending.pop()
        yield part
        if not isinstance(part, Scalar):
            pending += inner(part)[::-1]
    raise Misuse(f"this type has more than {limits.TYPE_PARTS:,} parts")


def checked(type: Type) -> Type:
    """`type`, unless it is past the limit."""
    for _ in parts(type):
        pass
    return type


def sizes_in(type: Type) -> list[str]:
    """The names of the sizes that it is written in, perhaps with repeats."""
    polys: list[Poly | None] = []
    for part in parts(type):
        if isinstance(part, Tensor | Fin):
            polys += part.shape if isinstance(part, Tensor) else [part.size]
    return [name for poly in polys if poly for name in poly.sizes()]


def blanks(type: Type) -> list[Abstract]:
    return [part for part in parts(type) if isinstance(part, Abstract) and part.blank]


def holds(type: Type, kind: type[Type]) -> bool:
    return not isinstance(type, Scalar) and any(isinstance(part, kind) for part in parts(type))


def rebuild(
    type: Type, size: Callable[[Poly], Poly | None], variables: Mapping[Abstract, Type]
) -> Type:
    """With `size` applied to every size and length, and type variables replaced."""

    def known(poly: Poly | None) -> Poly | None:
        return None if poly is None else size(poly)

    def visit(part: Type) -> Type:
        if isinstance(part, Scalar):
            return part
        if isinstance(part, Abstract):
            return variables.get(part, part)
        if isinstance(part, Fin):
            bound = size(part.size)
            return NAT if bound is None else part._replace(size=bound)
        if isinstance(part, Tensor):
            return Tensor(entry(visit(part.item)), tuple(map(known, part.shape)))
        if isinstance(part, List):
            return List(visit(part.item), known(part.length), part.kind)
        if isinstance(part, Tuple):
            return Tuple(tuple(map(visit, part.items)), part.record)
        return Function(tuple(map(visit, part.params)), visit(part.result))

    return visit(type)


def substitute(
    type: Type, sizes: Mapping[str, Poly | None], variables: Mapping[Abstract, Type]
) -> Type:
    return rebuild(type, lambda poly: poly.substitute(sizes), variables)


def forget(type: Type, mark: int) -> Type:
    """Without what it says in terms of variables that are younger than `mark`."""
    if isinstance(type, Scalar):
        return type
    return rebuild(type, lambda poly: poly if poly.birth <= mark else None, {})


def entry(type: Type) -> Type:
    """`type`, if a tensor can hold it."""
    if not (is_number(type) or isinstance(type, Abstract)):
        raise Misuse(f"a tensor holds numbers, bools or abstract values, not {show(type)}")
    return type


def join(a: Type, b: Type) -> Type:
    """The least type that holds both."""
    if a == b or b == NEVER:
        return a
    if a == NEVER:
        return b
    if isinstance(a, Fin) and isinstance(b, Fin) and a.size == b.size:
        return Fin(a.size, a.declared or b.declared, min(a.least, b.least))
    if is_number(a) and is_number(b):
        return arithmetic(a, b)
    if isinstance(a, Tensor) and isinstance(b, Tensor) and len(a.shape) == len(b.shape):
        shape = tuple(x if x == y else None for x, y in zip(a.shape, b.shape, strict=True))
        return Tensor(join(a.item, b.item), shape)
    if isinstance(a, List) and isinstance(b, List) and a.kind == b.kind:
        return List(join(a.item, b.item), a.length if a.length == b.length else None, a.kind)
    if isinstance(a, Tuple) and isinstance(b, Tuple) and alike(a, b):
        return Tuple(tuple(map(join, a.items, b.items)), a.record)
    if isinstance(a, Function) and isinstance(b, Function) and a.params == b.params:
        return Function(a.params, join(a.result, b.result))
    raise Misuse(f"{show(a)} and {show(b)} do not mix")


def common(items: Iterable[Type]) -> Type:
    found: Type = NEVER
    for item in items:
        found = join(found, item)
    return found


def alike(a: Tuple, b: Tuple) -> bool:
    if a.record and b.record and a.record.is_dict and b.record.is_dict:
        return a.record.fields == b.record.fields
    return a.record is b.record and len(a.items) == len(b.items)


def show(type: Type) -> str:
    """As a spec would write it, with `?` for a size that only a run can tell."""
    if isinstance(type, Scalar | Abstract):
        return type.name
    if isinstance(type, Fin):
        return f"Fin[{type.size}]" if type.declared else "Nat"
    if isinstance(type, Tensor):
        shape = ("?" if size is None or "#" in str(size) else str(size) for size in type.shape)
        return f"Tensor[{show(type.item)}, {', '.join(shape)}]"
    if isinstance(type, List):
        return f"{type.kind}[{show(type.item)}]"
    if isinstance(type, Function):
        return f"Callable[[{', '.join(map(show, type.params))}], {show(type.result)}]"
    return type.record.name if type.record else f"tuple[{', '.join(map(show, type.items))}]"


def lower(type: Type, keys: dict[Abstract, str]) -> core.Type:
    """The core's form. `keys` gains a key for each type variable that it lacks.

    A size that is not known becomes the variable `?`, which is good for display alone."""
    if isinstance(type, Float):
        return core.FloatType("Real", type.dtype)
    if isinstance(type, Scalar):
        if type in (NONE, OBJECT):
            return core.TupleType(())
        return _SCALARS.get(type, _SCALARS[INT])
    if isinstance(type, Fin):
        return core.FinType(type.size.expr())
    if isinstance(type, Abstract):
        if type not in keys:
            namesakes = sum(other.name == type.name for other in keys)
            keys[type] = f"{type.name}#{namesakes}" if namesakes else type.name
        return core.AbstractType(type.name, keys[type])
    if isinstance(type, Tensor):
        shape = tuple(core.Var("?") if size is None else size.expr() for size in type.shape)
        return core.TensorType(lower(type.item, keys), shape)
    if isinstance(type, List):
        return core.ListType(lower(type.item, keys))
    items = tuple(lower(item, keys) for item in inner(type))
    if isinstance(type, Function):
        return core.FunctionType(items[:-1], items[-1])
    if type.record:
        name = "dict" if type.record.is_dict else type.record.name
        return core.TupleType(items, name, type.record.fields)
    return core.TupleType(items)


def lower_input(type: Type, keys: dict[Abstract, str]) -> core.Type:
    """The core's form of a type whose values are to be listed or quantified over."""
    for part in parts(type):
        if part in (NEVER, NONE, OBJECT) or (isinstance(part, Tensor) and None in part.shape):
            raise Misuse(f"the values of {show(type)} are not known here")
        if isinstance(part, Function) and any(holds(p, Function) for p in part.params):
            raise Misuse("a claim cannot range over functions that take functions")
    return lower(type, keys)


_SCALARS = {
    BOOL: core.ScalarType("bool"),
    NAT: core.ScalarType("Nat"),
    INT: core.ScalarType("int"),
    REAL: core.ScalarType("Real"),
}
