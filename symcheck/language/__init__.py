"""Reads specs into typed claims, and never executes them.

The names below load on first use, so that importing one of them does not cost the whole reader.
"""

from typing import TYPE_CHECKING

from symcheck.lazy import on_first_use

if TYPE_CHECKING:
    from symcheck.language.core import Claim, Place
    from symcheck.language.digest import fingerprint
    from symcheck.language.errors import SpecError
    from symcheck.language.loader import Loader, Module, Unreadable
    from symcheck.language.premises import assuming, restricted, without
    from symcheck.language.walk import hypotheses

__all__ = [
    "Claim",
    "Loader",
    "Module",
    "Place",
    "SpecError",
    "Unreadable",
    "assuming",
    "fingerprint",
    "hypotheses",
    "restricted",
    "without",
]

if not TYPE_CHECKING:
    __getattr__ = on_first_use(
        __name__,
        {
            "core": "Claim Place",
            "digest": "fingerprint",
            "errors": "SpecError",
            "loader": "Loader Module Unreadable",
            "premises": "assuming restricted without",
            "walk": "hypotheses",
        },
    )
