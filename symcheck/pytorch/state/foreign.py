"""Attributes of what the holdings do not enter: of a tensor, as `weight.main_grad` is, of a
function, or of a library's object such as a distribution. No unknown can stand for those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from types import FunctionType

import torch

from ..standalone.parts import NUMBERS
from .functions import all_names_in
from .holdings import Held, Holdings, has_parts
from .lifetime import changes_of
from .paths import LOOSE, MODULE_BELOW, Path, matches
from .stores import Store

FIXED = (str, bytes, type(None), torch.dtype, torch.device, *NUMBERS)


def is_closed(value: object) -> bool:
    """As a `torch.Generator` is: it has state, and nothing shows what its methods do to that."""
    return not (isinstance(value, (torch.Tensor, *FIXED)) or has_parts(value) or callable(value))


def changing_attributes(
    holdings: Holdings, stores: Iterable[Store], traced: list[FunctionType]
) -> Iterator[str]:
    """The names by which a call would read one that some line may set."""
    stored = {store.key for store in stores}
    for path, held in holdings.items():
        if isinstance(held.value, torch.Tensor | FunctionType):
            for name, value in vars(held.value).items():
                is_users = name not in _own_names(type(held.value))
                yield from [name] * (is_users and (name in stored or not isinstance(value, FIXED)))
        elif not isinstance(held.value, FIXED) and not has_parts(held.value):
            yield from [held.attribute] * _is_changed_inside(path, held)
    asking = (f for f in traced if not {"getattr", "hasattr"}.isdisjoint(f.__code__.co_names))
    asked = {
        name for f in asking for name in all_names_in(f.__code__) if name not in f.__code__.co_names
    }
    yield from sorted(asked & stored - {path[-1] for path in holdings} - {*dir(torch.Tensor)})


def _own_names(kind: type) -> set[str]:
    return {"_is_param", "__wrapped__", *getattr(kind, "__annotations__", ())}


def _is_changed_inside(path: Path, held: Held) -> bool:
    """As by `self.prior.scale *= 0.5`."""
    for depth, kind in held.owners:
        way = path[depth:]
        for change in changes_of(kind):
            start, inner = change.path[: len(way)], change.path[len(way) :]
            is_exact = {LOOSE, MODULE_BELOW}.isdisjoint(start) and matches(start, way, False)
            if is_exact and inner and inner[0].isidentifier():
                return True
    return False
