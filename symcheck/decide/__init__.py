"""Gives one claim its verdict. Each entry point loads only the rooms that it needs."""

from typing import TYPE_CHECKING

from symcheck.lazy import on_first_use

if TYPE_CHECKING:
    from symcheck.decide.checking import check
    from symcheck.decide.evaluating import evaluate
    from symcheck.decide.rechecking import recheck
    from symcheck.decide.replaying import replay

__all__ = ["check", "evaluate", "recheck", "replay"]

if not TYPE_CHECKING:
    __getattr__ = on_first_use(
        __name__,
        {
            "checking": "check",
            "evaluating": "evaluate",
            "rechecking": "recheck",
            "replaying": "replay",
        },
    )
