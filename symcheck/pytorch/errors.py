"""The one error that leaves this room."""

from __future__ import annotations

from symcheck.language.core import Place


class Unavailable(Exception):
    """The code of a traced definition cannot be run."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
