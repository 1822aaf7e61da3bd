"""What goes wrong in reading a spec."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symcheck.language.core import Place

_EXCERPT = 120  # characters of a long line that a message shows


class SpecError(Exception):
    """A fault in a spec. `line` is the line of source that holds `place`."""

    def __init__(self, place: Place, message: str, line: str = "") -> None:
        super().__init__(place, message, line)
        self.place = place
        self.message = message
        self.line = line

    def __str__(self) -> str:
        file, line, column, text = self.place
        heading = f"{file}:{line}:{column}: error: {self.message}"
        if not self.line.strip():
            return heading
        start = max(0, column - 1 - _EXCERPT // 2) if len(self.line) > _EXCERPT else 0
        shown = "".join(c if c.isprintable() else " " for c in self.line[start : start + _EXCERPT])
        indent = column - 1 - start
        width = max(1, min(len(text.partition("\n")[0]), len(shown) - indent))
        return f"{heading}\n    {shown.rstrip()}\n    {' ' * indent}{'^' * width}"


class Misuse(Exception):
    """A fault found away from the source. The reader adds the place."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    from difflib import get_close_matches

    matches = get_close_matches(name, sorted(known), n=1, cutoff=0.7)
    return f"; did you mean `{matches[0]}`?" if matches else ""


def count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 axis" and "2 axes"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
