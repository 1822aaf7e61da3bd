"""Finds out which modules can be imported at all, before any function in them is tried."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from symcheck import pytorch
from symcheck.runner import WrongCall

from ..search import scripts
from ..search.modules import Module, is_dotted
from .rounds import Home, Line, Work

IS_SCRIPT = (
    'importing it would run the script at {}. Put that under `if __name__ == "__main__":`, or '
    "name the file itself"
)


def require_torch() -> None:
    if not pytorch.is_installed():
        raise WrongCall(f"this command needs PyTorch. {pytorch.HOW_TO_INSTALL}")


def obstacles(homes: Mapping[Module, Home], named: Sequence[Module]) -> Line[dict[Module, str]]:
    """Why some of the modules cannot be imported. One that hangs is waited for only once."""
    reasons = {}
    for module in homes:
        if module.error:
            reasons[module] = f"the file cannot be read: {module.error}"
        elif not is_dotted(module.name):
            reasons[module] = f"Python cannot import a module named {module.name!r}"
        elif module not in named and (place := scripts.work_at_import(module)):
            reasons[module] = IS_SCRIPT.format(place)
    for is_package in (True, False):
        imports = {
            module: (home, home.package if is_package else module.name)
            for module, home in homes.items()
            if module not in reasons and (is_package or "." in module.name)
        }
        distinct = list(dict.fromkeys(imports.values()))
        works = [
            Work((home,), partial(pytorch.import_modules, [(str(home.folder), name)]))
            for home, name in distinct
        ]
        answers = dict(zip(distinct, (yield works)))
        for module, key in imports.items():
            if answers[key] is not None:
                reasons[module] = f"the import of {key[1]} did not end: {answers[key].reason}"
    return reasons
