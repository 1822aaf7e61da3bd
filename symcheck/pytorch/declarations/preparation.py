"""Loads the code of a call, and fits the declaration to it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from symcheck.language.core import Traced

from ..errors import Unavailable
from ..standalone.parts import Misfit
from ..target import Target, target_of
from .binding import shown
from .signature import Signature, Untraceable


@lru_cache(maxsize=256)  # the tracer and the replay both ask
def prepared(call: Traced) -> tuple[Signature, Target]:
    """Raises `Unavailable`."""
    target = target_of(call.target, call.place)
    with fitting(call, target):
        signature = Signature.of(call, target)
        signature.validate()
    return signature, target


@contextmanager
def fitting(call: Traced, target: Target) -> Iterator[None]:
    """A declaration that does not fit the code is a mistake in the spec, not a fault to report."""
    try:
        yield
    except Untraceable as error:
        raise Unavailable(f"`{call.name}` cannot be traced: {error}", call.place) from None
    except Misfit as error:
        message = f"{target.name} cannot be called as `{call.name}` declares: {error}"
        raise Unavailable(f"{message}. The code is {shown(target)}", call.place) from None
