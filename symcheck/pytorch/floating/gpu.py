"""Makes autocast on the CPU cast as it does on a CUDA device, so that such a call can be traced.

Which operation gets which cast is read from the header that the installed PyTorch was built with.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

from .. import private
from ..private import Operation

_HEADER = Path(torch.__file__).parent / "include" / "ATen" / "autocast_mode.h"
_LISTS = {
    "LOWER_PRECISION_FP": "narrow",
    "FP32": "float32",
    "FP32_SET_OPT_DTYPE": "float32 unless told",
    "DIFFERENT_REDISPATCH_SIGNATURE": "float32",
    "PROMOTE": "widest",
}


@cache
def policies() -> dict[str, str]:
    """By names such as "pow.Tensor_Scalar". It is empty if PyTorch came without the header."""
    text = _HEADER.read_text(encoding="utf-8").replace("\\\n", " ") if _HEADER.exists() else ""
    found: dict[str, str] = {}
    for name, policy in _LISTS.items():
        if not (macro := re.search(rf"#define AT_FORALL_{name}\(_\)(.*)", text)):
            return {}
        plain = re.findall(r"\b_\((\w+)(?:,\s*(\w+))?\)", macro[1])
        quoted = re.findall(r'"([\w.]+)"', macro[1])
        found |= dict.fromkeys([*(".".join(filter(None, each)) for each in plain), *quoted], policy)
    return found | {"binary_cross_entropy": "refused"}


def _is_eligible(value: Any) -> bool:
    return (
        isinstance(value, torch.Tensor)
        and value.is_floating_point()
        and value.dtype is not torch.float64
    )


def _cast(value: Any, dtype: torch.dtype) -> Any:
    if isinstance(value, list | tuple):
        return [_cast(item, dtype) for item in value]
    return value.to(dtype) if _is_eligible(value) else value


def _kernel(policy: str, op: Operation, *args: Any, **kwargs: Any) -> Any:
    if policy == "refused":
        raise RuntimeError("binary_cross_entropy is unsafe to autocast")
    given = [*args, *kwargs.values()]
    narrow = torch.get_autocast_dtype("cpu")
    flat = [item for each in given for item in (each if isinstance(each, list) else [each])]
    is_told = any(isinstance(each, torch.dtype) for each in given)
    dtype = {
        "narrow": narrow,
        "float32": torch.float32,
        "float32 unless told": None if is_told else torch.float32,
        "widest": torch.float32
        if any(_is_eligible(x) and x.dtype is torch.float32 for x in flat)
        else narrow,
    }.get(policy)
    with private.below_autocast():
        change: Callable[[Any], Any] = partial(_cast, dtype=dtype) if dtype else lambda value: value
        return op(*map(change, args), **{name: change(value) for name, value in kwargs.items()})


@contextmanager
def casts_of_cuda() -> Iterator[None]:
    known = policies()
    names = dict.fromkeys([*private.autocast_operations(), *known])
    with private.autocast_kernels({name: partial(_kernel, known.get(name, "")) for name in names}):
        yield
