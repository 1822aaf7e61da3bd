"""What a reader of a claim wants beside its source: its sizes, definitions and kinds of input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from symcheck.results import Result

if TYPE_CHECKING:
    from .session import Session


@dataclass
class Outline:
    """Inputs are named by their paths, as in `graph.positiveEdges`."""

    sizes: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)  # their sources, the nearest first
    tensors: dict[str, int] = field(default_factory=dict)  # the number of axes of each
    edge_lists: dict[str, str] = field(default_factory=dict)  # the size that counts its nodes


def outlines(session: Session, results: Sequence[Result]) -> list[Outline]:
    """One for each result; an empty one if its claim is unreadable or has been edited since."""
    from .reading import outline

    readable = {result.file for result in results if result.verdict != "error"}
    entries = {
        (file, entry.source): entry
        for file in readable
        for entry in session.catalog.entries(session.absolute(file))
        if not entry.error
    }
    found = (entries.get((result.file, result.source)) for result in results)
    claims = (session.catalog.reader.claim(entry) if entry else None for entry in found)
    return [Outline() if claim is None else outline(claim) for claim in claims]
