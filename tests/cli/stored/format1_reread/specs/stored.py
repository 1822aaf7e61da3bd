"""The claims of the certificates beside this folder, in forms that are now read in another way."""

from symcheck import Real, Tensor, assume, sizes, theorem, where

n = sizes("n")


@theorem
def an_index_that_could_be_negative(x: Tensor[Real, n], k: int):
    assume(k >= 0, k < n)
    assert x[k] <= x.max()


@theorem
def an_exponent_that_could_be_negative(x: Real, k: int):
    assume(k >= 0)
    assert (x * x) ** k >= 0


@theorem
def a_quotient_under_where(x: Tensor[Real, n]):
    assert (where(x > 0, x / (1 + x * x), 0) >= 0).all()
