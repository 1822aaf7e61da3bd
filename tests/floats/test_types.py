"""The float types of the language, and rounding to their formats."""

import math
import random
from fractions import Fraction

import pytest

from symcheck import decide
from symcheck.language.formats import FLOAT16, FORMATS
from tests.language.reading import errors, load


def verdict(source, timeout=3):
    return decide.check(load(source).claims[-1], timeout=timeout)


def test_a_float_is_a_real():
    result = verdict("@theorem\ndef c(x: Tensor[Float16, n]): assert (x * x).sum() >= 0")
    assert result.verdict == "proved"


def test_a_counterexample_is_a_number_of_the_type():
    result = verdict("@theorem\ndef c(x: BFloat16): assert not 0.3 < x < 0.31")
    value = Fraction(result.counterexample.values["x"])
    assert FORMATS["bfloat16"].nearest(value) == value


def test_a_real_that_the_type_lacks_refutes_nothing():
    assert verdict("@theorem\ndef c(x: Float16): assert x != 0.1", 0.5).verdict == "unknown"


def test_a_quantifier_over_a_float_type_is_an_error():
    module = load("@theorem\ndef c(): assert exists(Float16, lambda x: 3 * x == 1)")
    assert "cannot range over a float type" in str(errors(module))


def test_exact_is_read():
    source = '@theorem(needs=["h"], exact=True)\ndef c(x: Real):\n assume(h=x > 0)\n assert x > 0'
    claim = load(source).claims[0]
    assert (claim.exact, claim.needs) == (True, ("h",))


def test_the_edges_of_a_format():
    assert (FLOAT16.largest, FLOAT16.least) == (65504, 2**-24)
    assert [FLOAT16.nearest(x) for x in (65519.9, 65520.0, 2.0**-25)] == [65504, math.inf, 0]
    assert (FLOAT16.down(1e9), FLOAT16.up(65505), FLOAT16.up(1e-30)) == (65504, math.inf, 2**-24)


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_rounding_agrees_with_torch(format):
    torch = pytest.importorskip("torch")
    rng, dtype = random.Random(0), getattr(torch, format.dtype)
    drawn = [
        rng.choice([-1, 1, rng.uniform(-2, 2)]) * 2.0 ** rng.randint(-150, 126) for _ in range(2000)
    ]
    numbers = torch.tensor(drawn, dtype=torch.float64 if format.digits >= 24 else torch.float32)
    for number, rounded in zip(numbers.tolist(), numbers.to(dtype).tolist(), strict=True):
        assert format.nearest(number) == format.nearest(Fraction(number)) == rounded
        low, high = format.down(number), format.up(number)
        assert low <= number <= high
        assert torch.nextafter(*torch.tensor([low, high], dtype=dtype)).item() == high
