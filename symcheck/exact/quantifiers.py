"""`exists` and `forall`: by running through the type, by a witness, or by a proof from outside."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import NoReturn

from symcheck.exact.domains import Empty, belongs, every_value, filled
from symcheck.exact.errors import Undecided, Undefined
from symcheck.exact.reals.numbers import divide
from symcheck.exact.values import Abstract, Inputs, Tensor, Value, parts
from symcheck.language.core import AbstractType, Quantifier, ScalarType, Type

# Given a quantifier, its type at these sizes and the visible variables, returns values that may
# decide it. Returning none vouches that none does, and that the body is defined on them all.
Settle = Callable[[Quantifier, Type, Inputs], Sequence[Value]]

MAX_GUESSES = 40


def quantify(
    node: Quantifier, kind: Type, visible: Inputs, body: Callable[[Value], Value], settle: Settle
) -> bool:
    """A deciding value settles it, even if the body is undefined on another."""
    wanted = node.kind == "exists"
    undefined: list[Undefined] = []

    def is_decided_by(values: Iterable[Value]) -> bool:
        for value in values:
            try:
                if bool(body(value)) == wanted:
                    return True
            except Undefined as error:
                undefined.append(error)
        return False

    values = _representatives(kind, visible)
    if is_decided_by(_guesses(kind, visible) if values is None else values):
        return wanted
    if values is None and (wanted or not undefined):
        proposed = settle(node, kind, visible)
        if is_decided_by(value for value in proposed if belongs(value, kind)):
            return wanted
        if (proposed or undefined) and (wanted or not undefined):
            give_up(node, kind, visible)
    if undefined:
        raise undefined[0]
    return not wanted


def give_up(node: Quantifier, kind: Type, visible: Inputs) -> NoReturn:
    raise Undecided(f"this `{node.kind}` ranges over too many values to run", node.place)


def _representatives(kind: Type, visible: Inputs) -> Sequence[Value] | None:
    if not isinstance(kind, AbstractType):
        return every_value(kind)
    # The body cannot tell apart the values that no visible variable holds, so one stands for all.
    known = {part.index for part in parts(list(visible.values())) if belongs(part, kind)}
    indices = [*sorted(known), max(known, default=-1) + 1]
    return [Abstract(kind.name, kind.key, index) for index in indices]


def _guesses(kind: Type, visible: Inputs) -> Iterator[Value]:
    inside = (view for part in parts(list(visible.values())) for view in _views(part))
    near = list(islice((value for value in inside if belongs(value, kind)), MAX_GUESSES))
    yield from near
    with suppress(Empty):
        yield from (filled(kind, number) for number in (0, 1, -1, 2))
    if isinstance(kind, ScalarType):
        shifted = (other for x in near for other in (x + 1, x - 1, -x))
        middles = (divide(a + b, 2) for a, b in pairwise([0, *near]))
        yield from (value for value in chain(shifted, middles) if belongs(value, kind))


def _views(value: Value) -> Iterator[Value]:
    yield value
    if type(value) is Tensor and len(value.shape) == 2:
        rows, columns = value.shape
        yield from (Tensor((rows,), value.entries[j::columns]) for j in range(columns))
