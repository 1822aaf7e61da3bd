"""The ways in which a computed number can differ from the exact result of its operation."""

from __future__ import annotations

from math import inf, isinf
from typing import NamedTuple

from symcheck.language.formats import Format

from . import spans
from .spans import Piece, Span

LIBRARY_ULPS = 8  # the error that exp, log, sqrt and the like may have
_ANCHORS = (-1.0, 1.0)


class Rounding(NamedTuple):
    """To nearest, unless it has `ulps`. No rounding changes a sign, a zero or an infinity."""

    format: Format
    ulps: float = 0  # any error up to so many, or up to the least normal number; not monotone
    is_optional: bool = False  # a kernel may keep a temporary in a wider type
    is_anchored: bool = False  # it never crosses -1 or 1: exp(x) <= 1 for x <= 0

    @property
    def is_nearest(self) -> bool:
        return not self.ulps and not self.is_optional

    @property
    def relative(self) -> float:
        return self.format.unit * (2 * self.ulps or 1)

    @property
    def tiny(self) -> float:
        """The error that is not relative. Only a number below the least normal one has it."""
        return self.format.least_normal if self.ulps else max(self.format.least / 2, 5e-324)

    def tiny_for(self, x: Span) -> float:
        """None if every number is 0 or normal."""
        small = abs(x).within(0, self.format.least_normal * (2 if self.ulps else 1))
        return self.tiny if small.size else 0.0

    def may_overflow(self, x: Span) -> bool:
        size = x.finite.size
        size = spans.above(size * (1 + self.relative)) if self.ulps else size
        return self.format.nearest(size) == inf

    def apply(self, x: Span) -> Span:
        pieces = [self._loosened(piece) for piece in x.pieces] if self.ulps else x.pieces
        rounded = [part for piece in pieces for part in self._nearest(piece)]
        return spans.span([*rounded, *(pieces if self.is_optional else ())], x.nan)

    def _loosened(self, piece: Piece) -> Piece:
        low, high = piece
        wide = spans.widened(Span((piece,)), self.relative, self.tiny)
        anchors = (0.0, *_ANCHORS) if self.is_anchored else (0.0,)
        floor = max([wide.low, *(anchor for anchor in anchors if anchor <= low)])
        return floor, min([wide.high, *(anchor for anchor in anchors if anchor >= high)])

    def _nearest(self, piece: Piece) -> list[Piece]:
        """Sets the infinities apart, and 0 where it is an end."""
        format = self.format
        low, high = format.nearest(piece[0]), format.nearest(piece[1])
        parts = [(end, end) for end in (low, high) if isinf(end) or not end]
        low, high = (
            max(low or format.least, -format.largest),
            min(high or -format.least, format.largest),
        )
        return [*parts, (low, high)]


def held(format: Format, x: Span) -> Span:
    """The numbers of a format among `x`."""
    return spans.span([(format.up(low), format.down(high)) for low, high in x.pieces], x.nan)


def includes(wide: Format, narrow: Format) -> bool:
    return wide.digits >= narrow.digits and wide.top >= narrow.top
