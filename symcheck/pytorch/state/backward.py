"""What a custom `autograd.Function` may do to the tensors that its `forward` has kept."""

from __future__ import annotations

import inspect
from functools import cache
from types import FunctionType
from typing import Any

from .aliases import Body, self_of
from .changes import changes_in, on_tensors
from .escapes import tensors_given_away
from .functions import syntax_of


@cache
def backward_may_write(kind: Any) -> bool:
    """A trace need not run `backward`, which may do as `ctx.scale.mul_(0.5)` does."""
    function = inspect.unwrap(kind.backward)
    if not isinstance(function, FunctionType) or not syntax_of(function):
        return True
    body = Body(function, self_of(function), depth=0)
    return any(on_tensors(changes_in(body))) or any(tensors_given_away(body))
