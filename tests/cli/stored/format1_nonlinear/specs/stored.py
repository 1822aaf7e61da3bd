"""The claims of the certificates beside this folder, which every later version must verify."""

from symcheck import Real, Tensor, assume, exp, log, sizes, sqrt, theorem, where

n, d = sizes("n d")


def margin(x: Real) -> Real:
    return (x - 1) ** 2 + 0.25


@theorem
def the_margin_is_positive(x: Real):
    assert margin(x) > 0


@theorem
def the_geometric_mean_is_the_smaller(a: Real, b: Real):
    assume(ha=a >= 0, hb=b >= 0)
    assert 2 * sqrt(a * b) <= a + b


@theorem
def cauchy_schwarz(x: Tensor[Real, n], y: Tensor[Real, n]):
    assert (x @ y) ** 2 <= (x**2).sum() * (y**2).sum()


@theorem
def softplus_is_above_its_argument(x: Real):
    assert log(1 + exp(x)) > x


@theorem
def softmax_sums_to_one(z: Tensor[Real, n, d + 1]):
    assert (z.softmax(1).sum(1) == 1).all()


@theorem
def the_greatest_entry_bounds_the_last(x: Tensor[Real, n + 1]):
    assert x.max() >= x[-1]


@theorem
def a_masked_square_is_not_negative(x: Tensor[Real, n], keep: Tensor[bool, n]):
    assert where(keep, x**2, 0).sum() >= 0
