"""The exact sign of a symbolic number: intervals for a difference, normal forms for a tie."""

from __future__ import annotations

from contextlib import suppress

from symcheck.exact.errors import Undecided
from symcheck.exact.reals.intervals import FIRST_PRECISION, refined_sign, sign_at
from symcheck.exact.reals.symbolic import Number, Symbolic, meter
from symcheck.exact.reals.waves import WaveNormaliser


def sign(number: Symbolic) -> int:
    found = sign_at(number, FIRST_PRECISION)
    if found is not None:
        return found
    normaliser = WaveNormaliser()
    simple: Number = number
    with suppress(Undecided):
        simple = normaliser.simplify(number)
        found = sign_at(simple, 4 * FIRST_PRECISION)
        if found is None and normaliser.logs_cancel(number):
            found = 0
    meter.get()(normaliser.products)
    return refined_sign(simple) if found is None else found
