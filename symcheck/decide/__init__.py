"""Gives one claim its verdict. Each entry point loads only the rooms that it needs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symcheck.decide.checking import check
    from symcheck.decide.evaluating import evaluate
    from symcheck.decide.rechecking import recheck
    from symcheck.decide.replaying import replay

__all__ = ["check", "evaluate", "recheck", "replay"]

_HOMES = {
    "check": "checking",
    "replay": "replaying",
    "evaluate": "evaluating",
    "recheck": "rechecking",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
