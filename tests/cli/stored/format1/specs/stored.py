"""The claims of the certificates beside this folder, which every later version must verify."""

from symcheck import Fin, Real, Tensor, assume, distinct, exists, exp, sizes, theorem

n, d = sizes("n d")


@theorem
def variance_is_a_difference_of_moments(x: Tensor[Real, n + 1]):
    assert x.var(correction=0) == (x**2).mean() - x.mean() ** 2


@theorem
def second_moment_bounds_the_mean(x: Tensor[Real, n + 1]):
    variance_is_a_difference_of_moments(x)
    assert x.mean() ** 2 <= (x**2).mean()


@theorem
def equal_rows_have_no_spread(z: Tensor[Real, n, d]):
    assume(exists(Tensor[Real, d], lambda v: all((row == v).all() for row in z)))
    assert sum(((a - b) ** 2).sum() for a in z for b in z) == 0


@theorem
def a_shuffle_keeps_the_total(order: list[Fin[n]], x: Tensor[Real, n]):
    assume(distinct(order), len(order) == n)
    assert sum(exp(x[i]) for i in order) == exp(x).sum()
