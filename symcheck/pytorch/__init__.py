"""Claims about real PyTorch code. Importing this room does not import torch; using it does."""

from __future__ import annotations

import warnings
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec

from symcheck.language import walk
from symcheck.language.core import Claim
from symcheck.results import Example

from .errors import Unavailable

__all__ = [
    "UNCONFIRMED",
    "Unavailable",
    "confirms",
    "is_traced",
    "load",
    "paste",
    "regression_test",
    "resolve",
    "sources",
]

UNCONFIRMED = (
    "it fails on exact numbers, but on no input found does the real function fail in float64 "
    "by more than a relative 1e-9"
)
NOT_INSTALLED = (
    "`@traced` needs PyTorch. Install symcheck with its extra, as symcheck[torch], "
    "or run: pip install 'torch>=2.13,<2.14'"
)


@lru_cache(maxsize=1)  # it is asked several times about each claim
def is_traced(claim: Claim) -> bool:
    return bool(walk.traced(claim))


def load() -> bool:
    """Imports torch and the tracer. Says whether torch is installed."""
    if find_spec("torch") is None:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch warns when it finds no NumPy
        import_module(f"{__name__}.resolution")
    return True


def resolve(root: walk.Root) -> walk.Root:
    """A claim or an expression, with a definition for each `Traced` call. Raises `Unavailable`."""
    calls = walk.traced(root)
    if not calls:
        return root
    if not load():
        raise Unavailable(NOT_INSTALLED, calls[0].place)
    from .resolution import resolved

    return resolved(root, calls)


def sources(claim: Claim) -> list[str]:
    """After `resolve`: the files that a verdict depends on. The absence of some is what counts."""
    calls = walk.traced(claim)
    if not calls or not load():
        return []
    from .resolution import sources_of

    return sources_of(calls)


def confirms(claim: Claim, example: Example) -> bool:
    """Whether the unresolved claim fails on the real code, by more than a relative 1e-9."""
    from .replay.counterexample import fails

    return fails(claim, example)


def paste(claim: Claim, example: Example) -> list[str]:
    """Python lines that make the input."""
    from .replay.counterexample import assignments

    return assignments(claim, example)


def regression_test(claim: Claim, example: Example) -> str:
    """A pytest file that needs torch alone, and fails while the claim fails on this input."""
    from .replay.counterexample import pytest_file

    return pytest_file(claim, example)
