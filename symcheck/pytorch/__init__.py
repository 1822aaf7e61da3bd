"""Claims about real PyTorch code. Importing this room does not import torch; using it does."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from symcheck import language
from symcheck.language import walk
from symcheck.language.core import Claim, Expr, Place
from symcheck.results import Counterexample, Example

from .errors import Unavailable, Unsettled, advice_for_hook
from .folders import PATHS

if TYPE_CHECKING:
    from .models.variants import Forms

__all__ = [
    "HOW_TO_INSTALL",
    "PATHS",
    "UNCONFIRMED",
    "Unavailable",
    "Unsettled",
    "complete",
    "confirms",
    "draws",
    "escaping",
    "fingerprint",
    "forms",
    "has_many_weights",
    "import_modules",
    "is_installed",
    "is_traced",
    "load",
    "may_be_rounding",
    "modules_of",
    "operations",
    "paste",
    "regression_test",
    "require_torch",
    "resolve",
    "sources",
]

UNCONFIRMED = (
    "its model fails on exact numbers, but no run of the real code fails "
    "by more than rounding could explain (a relative 1e-9 in float64)"
)
OLDEST_TORCH = (2, 6)
HOW_TO_INSTALL = "Install symcheck with its extra, as symcheck[torch], or run: pip install torch"


@lru_cache(maxsize=1)  # it is asked several times about each claim
def is_traced(claim: Claim | Expr) -> bool:
    return bool(walk.traced(claim))


def is_installed() -> bool:
    return find_spec("torch") is not None


def load() -> bool:
    """Imports torch and the tracer. Says whether a torch that is new enough is installed."""
    if not is_installed():
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch warns when it finds no NumPy
        if _version() < OLDEST_TORCH:
            return False
        for part in ("models.variants", "refuter.reporting", "refuter.shrinking", "floating.cases"):
            import_module(f"{__name__}.{part}")
    return True


def resolve(root: walk.Root) -> walk.Root:
    """A claim or an expression, with a definition for each `Traced` call. Raises `Unavailable`."""
    calls = walk.traced(root)
    if not calls:
        return root
    require_torch(calls[0].place)
    from .models.resolution import resolved

    return resolved(root, calls)


def modules_of(root: walk.Root) -> tuple[tuple[str, str], ...]:
    """Each module that its traced calls name, after the folder that it is looked for in first."""
    named = dict.fromkeys((call.place.file, call.target) for call in walk.traced(root))
    found = ((str(Path(file).resolve().parent), target.partition(":")[0]) for file, target in named)
    return tuple(dict.fromkeys(found))


def import_modules(modules: Sequence[tuple[str, str]]) -> None:
    """Imports what `modules_of` gave. One that fails is reported when it is traced."""
    if load():
        from .target import load_numpy_random, workspace_in

        for folder, module in modules:
            workspace_in(folder).imported(module)
        load_numpy_random()  # each claim's fork would do these two again
        for workspace in {workspace_in(folder) for folder, _ in modules}:
            with workspace.active():
                workspace.modules()


def fingerprint(claim: Claim, dtypes: Sequence[str]) -> str | None:
    """Traces the claim's code, and gives a digest of all that a verdict takes from it.

    With None, the verdict must not be cached."""
    if walk.is_floating(claim):
        return None  # its trace is most of its cost
    found = forms(claim, dtypes)
    if not all(each.is_complete for each in found.explorations):
        return None
    claims = (language.fingerprint(resolve(variant.claim)) for variant in found.variants)
    graphs = (each.notes.digest for each in found.explorations)
    return sha256(repr([*claims, *graphs, *found.left_out, *found.assumed]).encode()).hexdigest()


def forms(claim: Claim | Expr, dtypes: Sequence[str]) -> Forms:
    """Traces the claim's code in each form that it can tell apart. Raises `Unavailable`."""
    require_torch(walk.traced(claim)[0].place)
    from .models.variants import forms_of

    return forms_of(claim, dtypes)


def _version() -> tuple[int, ...]:
    return tuple(map(int, import_module("torch").__version__.split(".")[:2]))


def require_torch(place: Place) -> None:
    if is_installed() and not load():
        needed, found = ("{}.{}".format(*each) for each in (OLDEST_TORCH, _version()))
        message = f"`@traced` needs PyTorch {needed} or later, and this is {found}."
        raise Unavailable(f"{message} Run: pip install 'torch>={needed}'", place)
    if not is_installed():
        advice = advice_for_hook() or HOW_TO_INSTALL
        raise Unavailable(f"`@traced` needs PyTorch. {advice}", place)


def sources(claim: Claim) -> list[str]:
    """After `resolve`: the files of the user's code, present or not, for `--watch` to look at."""
    calls = walk.traced(claim)
    if not calls or not load():
        return []
    from .target import workspace_of

    return sorted({file for call in calls for file in workspace_of(call.place).sources()})


def has_many_weights(claim: Claim) -> bool:
    """Whether its code has so many weights that exact numbers can run it only on a few blocks."""
    from .models import resolution

    return resolution.has_many_weights(claim)


def draws(claim: Claim) -> bool:
    """After `resolve`: whether its code draws random numbers."""
    from .models import resolution

    return any(each.unknown.is_drawn for each in resolution.hidden_inputs(claim))


def escaping(claim: Claim) -> list[str]:
    """After `resolve`: the attributes that are unknowns, but that no counterexample may set."""
    from .models import resolution

    unknowns = (each.unknown for each in resolution.hidden_inputs(claim))
    return sorted({each.label for each in unknowns if each.role == "kept"})


def operations(claim: Claim) -> list[tuple[str, Place]]:
    """After `resolve`: each operation that its code performs, with the user's line."""
    if not is_traced(claim):
        return []
    from .models import resolution

    return resolution.operations(claim)


def confirms(claim: Claim, example: Example) -> bool:
    """Whether the unresolved claim fails on the real code, by more than rounding explains."""
    from .replay.counterexample import fails

    return fails(claim, example) and not may_be_rounding(claim, example)


def may_be_rounding(claim: Claim, example: Example) -> bool:
    """Whether rounded numbers in the unresolved claim's model could explain its failure."""
    from .refuter import confirming

    return confirming.may_be_rounding(claim, example)


def complete(claim: Claim, found: Counterexample) -> None:
    """Gives one that `confirms` has passed its weights, its seed, its lines and its test."""
    from .replay import counterexample

    counterexample.complete(claim, found)


def paste(claim: Claim, example: Example) -> list[str]:
    """Python lines that make the input."""
    from .replay.pasting import assignments

    return assignments(claim, example)


def regression_test(claim: Claim, example: Example) -> str:
    """A pytest file that needs torch alone, and fails while the claim fails on this input."""
    from .replay.counterexample import pytest_file

    return pytest_file(claim, example)
