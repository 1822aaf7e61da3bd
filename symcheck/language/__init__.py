"""Reads specs into typed claims, and never executes them.

The names below load on first use, so that importing one of them does not cost the whole reader.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

_HOMES = {
    "Claim": "core",
    "Place": "core",
    "fingerprint": "digest",
    "SpecError": "errors",
    "Loader": "loader",
    "Module": "loader",
    "Unreadable": "loader",
    "assuming": "premises",
    "restricted": "premises",
    "hypotheses": "walk",
    "without": "premises",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
