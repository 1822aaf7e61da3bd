"""The kernels of `interpolate`, and their gradients."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from symcheck.language.formats import FORMATS

from ..symbolic.arrays import Array, Position, Shape, build
from ..symbolic.cases import same, unsupported
from ..symbolic.numbers import number
from ..symbolic.scalars import absolute, and_, div, equal, floor, ite, less, maximum, minimum
from ..symbolic.terms import ONE, TRUE, ZERO, SymTerm, const, long_division, unknown
from .elementwise import finite_part, if_finite
from .registry import RULES
from .resampling import Line, Taps, resampled
from .windows import expect_filled

HALF = Fraction(1, 2)
# Below this numerator, two roundings in float32 carry no position past a whole number.
_SURE_NUMERATOR = 2**23
_LONG_AXIS = "a position that float32 decides on a long axis of `interpolate` (bound its size)"
_BEND = Fraction(-3, 4)  # of bicubic interpolation; with antialiasing it is -1/2


def _stretched(position: SymTerm, extent: SymTerm, count: SymTerm, factor: float | None) -> SymTerm:
    """A position among the results, as one in the source."""
    if factor:
        return div(position, number(factor).term)
    times, rest = long_division(count, extent)
    return div(position, times) if rest is ZERO else div(position * extent, count)


def _clamped(position: SymTerm, extent: SymTerm) -> SymTerm:
    return maximum(minimum(position, extent - 1), ZERO)


def _refuse_idle_factor(factor: float | None, count: SymTerm, *usual: SymTerm) -> None:
    """Some kernels take a short cut if the size stays or doubles, whatever the factor."""
    if factor and factor % 1 and any(same(count, each) for each in usual):
        unsupported("a `scale_factor` that `interpolate` may ignore")


def _nearest(shift: Fraction, extent: SymTerm, count: SymTerm, factor: float | None) -> Line:
    """The kernel finds the position in float32, which may fall short of a whole number, and on a
    long axis miss it altogether: to double 2**24 + 2 entries, it copies the last but one."""
    _refuse_idle_factor(factor, count, extent, extent * 2)
    ratio = _stretched(ONE, extent, count, factor)
    parts = shift.denominator  # so that a position is a ratio of integers
    numerator = Fraction(ratio.data).numerator if ratio.op == "const" else extent
    is_long = less(const(_SURE_NUMERATOR), count * parts * numerator)

    def taps(result: SymTerm) -> Taps:
        position = (result + shift) * parts
        exact = _stretched(position, extent, count * parts, factor and factor * parts)
        below = floor(exact)
        if ratio.op != "const" or _falls_short(Fraction(ratio.data), shift, count):
            is_open = and_(equal(below, -floor(-exact)), less(ZERO, below))
            below = ite(is_open, unknown("int", "a position that float32 decides"), below)
        below = ite(is_long, unknown("int", _LONG_AXIS), below)
        return [(_clamped(below, extent) if factor else below, ONE)]

    return Line(extent, count, taps)


def _falls_short(ratio: Fraction, shift: Fraction, count: SymTerm) -> bool:
    rounded = FORMATS["float32"].nearest
    if rounded(ratio) >= ratio or count.op != "const":
        return bool(rounded(ratio) < ratio)
    results = [k + shift for k in range(count.data)]
    return any(rounded(k * Fraction(rounded(ratio))) < math.floor(k * ratio) for k in results)


def _source(
    corners: bool, extent: SymTerm, count: SymTerm, factor: float | None, result: SymTerm
) -> SymTerm:
    if not corners:
        return _stretched(result + HALF, extent, count, factor) - HALF
    return ZERO if same(count, 1) else div(result * (extent - 1), count - 1)


def _linear(corners: bool, extent: SymTerm, count: SymTerm, factor: float | None) -> Line:
    if extent is count or (factor and same(extent, count)):
        return Line(extent, count, lambda result: [(result, ONE)])

    def taps(result: SymTerm) -> Taps:
        source = _source(corners, extent, count, factor, result)
        below, past = floor(source), source - floor(source)
        return [(_clamped(below, extent), ONE - past), (_clamped(below + 1, extent), past)]

    return Line(extent, count, taps)


def _near_cubic(gap: SymTerm, bend: Fraction) -> SymTerm:
    return (gap * (bend + 2) - (bend + 3)) * gap * gap + 1


def _far_cubic(gap: SymTerm, bend: Fraction) -> SymTerm:
    return (((gap - 5) * gap + 8) * gap - 4) * bend


def _cubic(corners: bool, extent: SymTerm, count: SymTerm, factor: float | None) -> Line:
    _refuse_idle_factor(factor, count, extent)

    def taps(result: SymTerm) -> Taps:
        source = _source(corners, extent, count, factor, result)
        below, past = floor(source), source - floor(source)
        gaps = past + 1, past, ONE - past, ONE * 2 - past
        curves = _far_cubic, _near_cubic, _near_cubic, _far_cubic
        return [(_clamped(below + (k - 1), extent), curves[k](gaps[k], _BEND)) for k in range(4)]

    return Line(extent, count, taps)


def _smoothed(
    cubic: bool, corners: bool, extent: SymTerm, count: SymTerm, factor: float | None
) -> Line:
    """With antialiasing, the filter widens as the image shrinks, and its weights add up to 1."""
    _refuse_idle_factor(factor, count, extent)
    if corners:
        unsupported("`interpolate` with both `antialias` and `align_corners`")
    reach = maximum(_stretched(ONE, extent, count, factor), ONE)

    def filtered(i: Position) -> SymTerm:
        gap = div(absolute(_source(corners, extent, count, factor, i[0]) - i[1]), reach)
        if not cubic:
            return maximum(ONE - gap, ZERO)
        far = ite(less(gap, 2), _far_cubic(gap, -HALF), ZERO)
        return ite(less(gap, 1), _near_cubic(gap, -HALF), far)

    weights = build((count, extent), filtered)
    weights = weights / weights.sum(1, keepdim=True)
    return Line(extent, count, weight=lambda *at: (TRUE, weights.at(at)))


def _resized(make: Callable[..., Line], x: Array, counts: Shape, *options: Any) -> Array:
    return _either_way(make, x, counts, x.shape, *options, backward=False)


def _either_way(
    make: Callable[..., Line], x: Array, counts: Shape, shape: Shape, *options: Any, backward: bool
) -> Array:
    """The options are `align_corners`, unless the mode is nearest, and a factor for each axis."""
    expect_filled([*shape[1:], *counts])
    flags, factors = options[: -len(counts)], options[-len(counts) :]
    lines = list(map(partial(make, *flags), shape[2:], counts, factors))
    if not flags:
        return resampled(x, lines, backward)
    return if_finite(resampled(finite_part(x), lines, backward), x)


_MODES: dict[str, Callable[..., Line]] = {
    **{f"upsample_nearest{k}d": partial(_nearest, Fraction(0)) for k in (1, 2, 3)},
    **{f"_upsample_nearest_exact{k}d": partial(_nearest, HALF) for k in (1, 2, 3)},
    **{f"upsample_{name}": _linear for name in ("linear1d", "bilinear2d", "trilinear3d")},
    "upsample_bicubic2d": _cubic,
    "_upsample_bilinear2d_aa": partial(_smoothed, False),
    "_upsample_bicubic2d_aa": partial(_smoothed, True),
}
for _name, _make in _MODES.items():
    RULES[f"{_name}.default"] = partial(_resized, _make)
    RULES[f"{_name}_backward"] = partial(_either_way, _make, backward=True)
