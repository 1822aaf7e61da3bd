"""A long constant table, such as a noise schedule, where it is read at an index from the data.

A solver is lost in a thousand branches, so it gets an unknown within the range of the entries."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from . import scalars
from .terms import Rational, SymTerm, const, node, subterms

LONG = 256  # entries
LISTED = "listed"  # the name of the kernel


class Listing:
    """Known by a digest, as it is hashed and printed with each term that reads it."""

    def __init__(self, entries: Sequence[Rational]) -> None:
        self.entries = tuple(entries)
        self.digest = sha256(repr(self.entries).encode()).hexdigest()[:32]

    def __repr__(self) -> str:
        return f"table_{self.digest}"

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Listing) and other.digest == self.digest

    def __getitem__(self, position: int) -> Rational:
        return self.entries[max(0, min(position, len(self.entries) - 1))]


def bounded(entry: SymTerm, listing: Listing) -> SymTerm:
    least, greatest = const(min(listing.entries)), const(max(listing.entries))
    return scalars.maximum(least, scalars.minimum(greatest, entry))


def read(like: SymTerm, position: SymTerm) -> SymTerm:
    """The table of a term, at another position."""
    if position.op == "const":
        return const(like.data.options[0][position.data])
    return node("opaque", like.sort, (position,), like.data)


def is_read_by_data(term: SymTerm) -> bool:
    return any(each.op in ("input", "lookup") for each in subterms(*term.args))


def written_out(term: SymTerm) -> SymTerm:
    """As branches on the position."""
    (position,), listing = term.args, term.data.options[0]

    def between(start: int, end: int) -> SymTerm:
        if end - start == 1:
            return const(listing[start])
        middle = (start + end) // 2
        halves = between(start, middle), between(middle, end)
        return scalars.ite(scalars.less(position, middle), *halves)

    return between(0, len(listing.entries))
