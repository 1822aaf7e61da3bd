"""The ways in which a run stops early."""

from __future__ import annotations

from symcheck.language.core import Place


class Stop(Exception):
    """A run ended before its last step."""

    def __init__(self, message: str = "", place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place


class Undefined(Stop):
    """An operation has no value, which is a failure of the claim."""


class Violated(Stop):
    """An assertion is false."""


class Unmet(Stop):
    """The hypothesis named by `message` is false."""


class Undecided(Stop):
    """The value is out of exact reach. No verdict may rest on this run."""


class Astray(Undecided):
    """An index that was taken to be in range is not."""
