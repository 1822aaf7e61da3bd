"""Numbers that leave PyTorch, for NumPy or Python.

They leave in float64 and with noise, which shows the rounding inside a library's function.
`arithmetic` follows them through the user's own steps.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode

from ... import private
from .hooks import is_caller_unhooked
from .shadows import Shadows

_NUDGE = 2.0**-20  # relative: eight units of a float32, in which NumPy may compute
_SHAKE = 2.0**-7  # its square too is far above rounding, as a variance of equal entries needs
_LARGEST = 16.0  # from 17 on, a sigmoid is exactly 1 in float32
_OF_ARRAYS, _OF_NUMBERS = ("numpy", "__array__", "tolist"), ("item", "__float__")


class Exits(TorchFunctionMode):
    """`has_failed` is for a call that raised or was not finite, which no margin can cover."""

    def __init__(self, shadows: Shadows, has_failed: bool) -> None:
        super().__init__()
        self.shadows, self.has_failed = shadows, has_failed
        self.noise = _SHAKE if has_failed else _NUDGE
        self.is_used = False

    def __torch_function__(
        self, func: Callable[..., Any], _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        result, name = func(*args, **(kwargs or {})), getattr(func, "__name__", "")
        if name not in (*_OF_ARRAYS, *_OF_NUMBERS) or not args[0].is_floating_point():
            return result
        self.is_used = True
        with private.no_dispatch():
            copy: Tensor = self.shadows.of(args[0].detach())
            is_lost = self.has_failed and _is_beyond_telling(copy, name in _OF_ARRAYS)
            if is_lost or is_caller_unhooked():
                self.shadows.doubt = "rounding outside PyTorch may decide the result"
            noisy = copy * (1 + self.noise * self.shadows.leaning(copy))
            return func(noisy, *args[1:], **(kwargs or {}))


def _is_beyond_telling(copy: Tensor, is_array: bool) -> bool:
    """No noise in `a` keeps NumPy from refusing a singular `a @ a.T`."""
    return bool(copy.isfinite().all() and (copy.abs() > (0 if is_array else _LARGEST)).any())
