"""The binary floating-point formats, and rounding to them."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from symcheck.language.dtypes import DTYPES


class Format(NamedTuple):
    dtype: str  # as PyTorch names it
    name: str  # as a spec names it
    digits: int  # of the significand, with the leading one
    top: int  # the greatest exponent

    @property
    def unit(self) -> float:
        """The greatest relative error of one rounding, among normal numbers."""
        return math.ldexp(1, -self.digits)

    @property
    def largest(self) -> float:
        return math.ldexp(2 - 2 * self.unit, self.top)

    @property
    def least_normal(self) -> float:
        return math.ldexp(1, 1 - self.top)

    @property
    def least(self) -> float:
        """The least positive number."""
        return math.ldexp(1, 2 - self.top - self.digits)

    def spacing(self, size: float) -> float:
        """The gap between the numbers of the format, just above `abs(size)`."""
        return (
            max(math.ldexp(1, math.frexp(size)[1] - self.digits), self.least)
            if size
            else self.least
        )

    def nearest(self, number: float | Fraction) -> float:
        """Ties go to even, and what is too large becomes infinite."""
        if abs(number) >= 2 ** (self.top + 1):
            return math.inf if number > 0 else -math.inf
        if isinstance(number, float):
            if math.isnan(number):
                return number
            gap = self.spacing(number)
            rounded = math.copysign(round(number / gap) * gap, number)
        else:
            near = float(min(abs(number), Fraction(self.largest)))
            gap = self.spacing(near if near <= abs(number) else math.nextafter(near, 0))
            rounded = round(number / Fraction(gap)) * gap
        return rounded if abs(rounded) <= self.largest else math.copysign(math.inf, rounded)

    def down(self, number: float | Fraction) -> float:
        """The greatest number of the format, or infinity, that is not above `number`."""
        near = self.nearest(number)
        if near <= number:
            return near
        if math.isinf(near):
            return self.largest
        return self.nearest(near - self.spacing(math.nextafter(near, 0) if near > 0 else near))

    def up(self, number: float | Fraction) -> float:
        return -self.down(-number)


FLOAT16 = Format("float16", "Float16", *DTYPES["float16"])
BFLOAT16 = Format("bfloat16", "BFloat16", *DTYPES["bfloat16"])
FLOAT32 = Format("float32", "Float32", *DTYPES["float32"])
FLOAT64 = Format("float64", "Float64", *DTYPES["float64"])
FORMATS = {each.dtype: each for each in (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)}
