"""A float stands for an irrational number only if it is that number, rounded."""

import math
import random

import pytest

from symcheck import exact
from symcheck.language import core
from symcheck.tensor.emit import Emitter
from symcheck.tensor.symbolic.irrationals import irrational_meaning

MEANINGS = {
    math.pi: "pi",
    -math.pi / 180: "-pi/180",
    1 / math.sqrt(8): "sqrt(2)/4",
    96**-0.5: "sqrt(6)/24",
    math.sqrt(2 / math.pi): "sqrt(2)/sqrt(pi)",
    0.5 * math.log(2 * math.pi): "log(2*pi)/2",
    1 / math.log(2): "1/log(2)",
    math.log(1000): "log(1000)",
    -math.log(7): "-log(7)",
}


@pytest.mark.parametrize("value", MEANINGS)
def test_the_usual_constants_are_known(value):
    emitter = Emitter(core.ScalarType("Real"), core.Place(__file__, 1, 1, ""))
    meant = exact.evaluate(emitter.expr(irrational_meaning(value), {}), {})
    assert meant == exact.parse_number(MEANINGS[value])


def test_other_floats_are_rational():
    rng = random.Random(0)
    plain = [1 / 3, 1 - 0.9, 3.14159, 3.141592653589, 1 - 1e-15, 1 + 2**-52, 0.1 + 0.2, 0.999**7]
    drawn = [rng.uniform(-20, 20) for _ in range(500)]
    assert [each for each in plain + drawn if irrational_meaning(each)] == []
