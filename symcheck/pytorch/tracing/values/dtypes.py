"""What a dtype does to an exact value."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import torch

from symcheck.tensor.symbolic import constants, numbers
from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.numbers import Number, choose, number
from symcheck.tensor.symbolic.scalars import mod, not_, or_, within
from symcheck.tensor.symbolic.signs import in_range
from symcheck.tensor.symbolic.terms import const

from ..context import trace

SMALL_INTEGERS = (torch.uint8, torch.int8, torch.int16)  # they wrap around
_WIDE_INTEGERS = (torch.int32, torch.int64)  # they are taken not to overflow


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def converted(array: Array, dtype: torch.dtype) -> Array:
    if dtype is torch.bool:
        return array.map(lambda x: trace().case.simplified(not_(x.zero)))
    if dtype.is_floating_point:
        trace().note_float(dtype_name(dtype), torch.finfo(dtype).bits, torch.finfo(dtype).eps)
        return array.map(lambda x: Number(x.term, *x.parts[1:]))
    if dtype not in (*SMALL_INTEGERS, *_WIDE_INTEGERS):
        unsupported(f"the dtype {dtype}")
    return array.map(lambda x: _integer(x, dtype))


def _integer(x: Number, dtype: torch.dtype) -> Number:
    whole, is_lost = numbers.truncated(x).term, x.bad
    if dtype in SMALL_INTEGERS and not fits(x, dtype):
        least, count = _range_of(dtype)
        if x.term.sort == "int":
            whole = mod(whole - least, const(count)) + least
        else:  # C++ leaves this open
            is_lost = or_(is_lost, not_(within(whole - least, const(count))))
    lost = numbers.unmodelled("a float as an integer that cannot hold it").term
    return choose(is_lost, lost, whole)


def fits(x: Number, dtype: torch.dtype) -> bool:
    least, count = _range_of(dtype)
    return in_range(x.term - least, const(count))


def _range_of(dtype: torch.dtype) -> tuple[int, int]:
    limits = torch.iinfo(dtype)
    return limits.min, 1 << limits.bits


def meaning_of_entries(entries: list[Any], dtype: torch.dtype) -> list[Number]:
    """Of a tensor that was made before the call."""
    if dtype.is_complex:
        unsupported(f"the dtype {dtype}")
    return [number(_meaning_of_single(x) if dtype is torch.float32 else x) for x in entries]


def _meaning_of_single(value: float) -> Fraction | float:
    return constants.meaning_of_single(value) if math.isfinite(value) else value
