"""Goes on past an operation that has no meaning, only so that one message can name them all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.cases import Origin, unsupported
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.terms import Sort, const, unknown

from ... import private
from ...nested import tensors_in
from ..context import trace
from ..values.tensors import array_of, fresh
from .shadows import name_of, on_shadows


def guessed(op: private.Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Results of unknown value. An axis is as long as any operand's that is so at the sample."""
    run, what = trace(), f"the operation `{name_of(op)}`"
    try:
        shadows = on_shadows(op, args, kwargs)
    except Exception:
        unsupported(what)
    run.missing.append(Origin(what, run.locate()))
    extents = {run.sample(n): n for each in tensors_in(args) for n in array_of(each).shape}

    def like(shadow: Any) -> Any:
        if isinstance(shadow, list | tuple):
            return list(map(like, shadow))
        if not isinstance(shadow, torch.Tensor):
            return shadow
        shape = tuple(extents.get(size, const(size)) for size in shadow.shape)
        sort: Sort = "real" if shadow.is_floating_point() else "int"
        return fresh(Array(shape, Number(unknown(sort, what))), shadow.dtype)

    return args[0] if private.is_mutating(op) else like(shadows)


def listed(missing: Sequence[Origin]) -> Origin:
    """The place of the last is the whole list's, which a message shows after it."""
    *others, last = dict.fromkeys(missing)
    if not others:
        return Origin(f"{last.reason} is not supported", last.place)
    each = (f"{reason} (at {place.file}:{place.line}), " for reason, place, _ in others)
    return Origin(f"these are not supported: {''.join(each)}{last.reason}", last.place)
