"""Breaks a long line of generated code where a formatter would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

WIDTH = 100
STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_PUNCTUATION = re.compile(rf"{STRING}|[][(){{}},]")


def folded(line: str) -> str:
    """Opens its longest pair of brackets, and if need be gives each item there a line."""
    marks = list(_outermost(line))
    pairs = [(start, end) for start, end in pairwise(marks) if line[start] in "([{"]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if len(line) <= WIDTH or end - start < 2:
        return line
    indent = line[: len(line) - len(line.lstrip())]
    inner = line[start + 1 : end]
    cuts = [-1, *(k for k in _outermost(inner) if inner[k] == ","), len(inner)]
    items = [inner]
    if len(f"{indent}    {inner}") > WIDTH and len(cuts) > 2:
        items = [inner[a + 1 : b].strip() + "," for a, b in pairwise(cuts)]
    lines = (folded(f"{indent}    {item}") for item in items)
    return "\n".join([line[: start + 1], *lines, indent + line[end:]])


def _outermost(text: str) -> Iterator[int]:
    """The positions of the brackets and commas that no other bracket encloses."""
    depth = 0
    for match in _PUNCTUATION.finditer(text):
        depth -= match[0] in ")]}"
        if depth == 0 and len(match[0]) == 1:
            yield match.start()
        depth += match[0] in "([{"
