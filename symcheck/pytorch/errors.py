"""The errors that leave this room."""

from __future__ import annotations

import os
import sys

from symcheck.language.core import Place


class Unavailable(Exception):
    """The code of a traced definition cannot be run."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.message = message
        self.place = place


def advice_for_hook() -> str:
    """How to supply a missing package, if this is the environment that pre-commit made for us."""
    if "PRE_COMMIT" not in os.environ or not os.path.basename(sys.prefix).startswith("py_env-"):
        return ""
    return (
        "This pre-commit hook has an environment of its own. Use `id: symcheck-system`, which runs "
        "in yours, or give the hook `additional_dependencies: [torch]` and what your code needs."
    )


class Unsettled(Exception):
    """The claim is past a limit, so its verdict is `unknown`."""
