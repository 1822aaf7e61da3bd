"""The numbers and tensors within the types of a traced call: their forms, ranks and sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

from symcheck.language.errors import Misuse
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Typed
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import List, Tensor, Tuple, Type
from symcheck.language.reader.names.meanings import Meaning
from symcheck.language.reader.traced import declarations

_MOST_GUESSES = 10_000


def pin_of(type: Type) -> str:
    if isinstance(type, Tensor):
        return type.item.dtype if isinstance(type.item, types.Float) else ""
    return type.dtype if isinstance(type, types.Float) else getattr(type, "pin", "")


def is_tensor(type: Type) -> bool:
    return isinstance(type, Tensor) or pin_of(type) not in ("", "number")


def _mapped(type: Type, leaf: Callable[[Type], Type]) -> Type:
    if isinstance(type, Tuple):
        return Tuple(tuple(_mapped(item, leaf) for item in type.items), type.record)
    if isinstance(type, List):
        return type._replace(item=_mapped(type.item, leaf))
    return type if type in (types.NONE, types.OBJECT) else leaf(type)


def on_ranks(type: Type, ranks: int, is_argument: bool) -> Type:
    def lifted(leaf: Type) -> Type:
        if not ranks or (is_argument and not is_tensor(leaf)):
            return leaf
        item, extents = leaf if isinstance(leaf, Tensor) else (leaf, ())
        return Tensor(item, (sizes.constant(ranks), *extents))

    return _mapped(type, lifted)


def unchecked(type: Type) -> Type:
    """What the code is known to return: its integers may be any."""

    def leaf(type: Type) -> Type:
        if isinstance(type, Tensor):
            return Tensor(leaf(type.item), type.shape)
        return types.INT if types.is_position(type) else type

    return _mapped(type, leaf)


def pairs(declared: Type, given: Type, name: str) -> Iterator[tuple[str, Type, Type]]:
    """The leaves of two types that are built alike. The items of a list go by its own name."""
    if isinstance(declared, List) and isinstance(given, List):
        yield from pairs(declared.item, given.item, name)
    elif isinstance(declared, Tuple) and isinstance(given, Tuple):
        for (key, item), other in zip(declarations.members(declared).items(), given.items):
            yield from pairs(item, other, declarations.joined(name, key))
    else:
        yield name, declared, given


def shapes(declared: Type, given: Meaning) -> Iterator[tuple[Poly, Poly]]:
    for _, ours, theirs in pairs(declared, given.type, "") if isinstance(given, Typed) else ():
        if isinstance(ours, Tensor) and isinstance(theirs, Tensor):
            yield from ((a, b) for a, b in zip(ours.shape, theirs.shape) if a and b)


def solution(name: str, extents: list[tuple[Poly, Poly]]) -> Poly | None:
    """A size that occurs only in formulas such as `g * g` or `h * w`. The caller checks it."""
    equations = [(a, b) for a, b in extents if name in a.sizes()]
    unknown = sorted({each for a, _ in equations for each in a.sizes()})
    present = sorted({each for _, b in equations for each in b.sizes()})

    def guesses(size: str) -> list[Poly]:
        bases = [size] if size in present and len(unknown) > 1 else present
        lines = [sizes.size(s) * m + k for s in bases for m in (1, 2, 3, 4) for k in range(5)]
        return lines + [sizes.constant(k) for k in range(257 if len(unknown) == 1 else 0)]

    options = list(map(guesses, unknown))
    for choice in (
        product(*options) if equations and prod(map(len, options)) < _MOST_GUESSES else ()
    ):
        values = dict(zip(unknown, choice, strict=True))
        if all(a.substitute(values) == b for a, b in equations):
            return values[name]
    if equations:
        formula, given = equations[0]
        raise Misuse(f"the size `{name}` cannot be told from {formula} = {given}")
    return None
