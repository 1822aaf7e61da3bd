"""How a claim finds the names of its file again, in any process, without importing the reader."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from symcheck.language import core

if TYPE_CHECKING:
    from symcheck.language.loader import Loader


@dataclass(eq=False)
class Origin:
    """A loader. In another process it is a new one, made when it is first needed."""

    roots: tuple[Path, ...] = ()
    loader: Loader | None = None
    identity: bytes = field(default_factory=lambda: os.urandom(16))

    def __reduce__(self) -> tuple[Callable[..., Origin], tuple[object, ...]]:
        return _copy, (self.roots, self.identity)


class LoadedClaim(core.Claim):
    origin: Origin = field(kw_only=True)


@lru_cache(maxsize=2)
def _copy(roots: tuple[Path, ...], identity: bytes) -> Origin:
    """One for all the claims of a loader, so that they share their reading."""
    return Origin(roots, None, identity)
