"""Fits the input of a counterexample on a screen."""

import re
from itertools import accumulate

ROWS, WIDTH = 24, 100
LONGEST_LINE = 12 * WIDTH
CUT = "... (--json and --pytest have the whole input)"
_DICT = re.compile(r"(\w+ = \{)('.*)\}")
_BEFORE_KEY = re.compile(r", (?='[\w.]+': )")


def on_a_screen(inputs: list[str]) -> list[str]:
    """The lines, with a `state_dict` spread over several if there is room, or else cut short."""
    for lines in ([part for line in inputs for part in _spread(line)], inputs):
        if (kept := _fitting(lines)) == lines:
            return lines
    return [*kept, CUT]


def _spread(line: str) -> list[str]:
    match = _DICT.fullmatch(line) if len(line) > WIDTH else None
    if match is None:
        return [line]
    return [match[1], *(f"    {entry}," for entry in _BEFORE_KEY.split(match[2])), "}"]


def _fitting(lines: list[str]) -> list[str]:
    cut = [line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + " ..." for line in lines]
    rows = accumulate(len(line) // WIDTH + 1 for line in cut)
    return [line for line, row in zip(cut, rows, strict=True) if row <= ROWS]
