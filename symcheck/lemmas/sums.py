"""Sums against their terms, their extremes and their means."""

from symcheck import Real, Tensor, assume, exp, log, prod, relu, sizes, sqrt, theorem

n, m = sizes("n m")
Vector = Tensor[Real, n]
Matrix = Tensor[Real, n, m]


@theorem
def absolute_value_of_a_total(x: Vector):
    assert abs(x.sum()) <= abs(x).sum()


@theorem
def cauchy_schwarz(x: Vector, y: Vector):
    assert (x @ y) ** 2 <= (x**2).sum() * (y**2).sum()
    assert abs(x @ y) <= sqrt((x**2).sum()) * sqrt((y**2).sum())


@theorem
def cauchy_schwarz_with_weights(w: Vector, x: Vector, y: Vector):
    assume(hw=(w >= 0).all())
    assert (w * x * y).sum() ** 2 <= (w * x**2).sum() * (w * y**2).sum()
    assert abs((w * x * y).sum()) <= sqrt((w * x**2).sum()) * sqrt((w * y**2).sum())


@theorem
def weighted_squares(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert (w * x**2).sum() >= (w @ x) ** 2 / w.sum()


@theorem
def maximum_above_the_mean(x: Vector):
    assume(hn=n > 0)
    assert x.max() >= x.mean()


@theorem
def maximum_against_another(x: Vector, y: Vector):
    assume(hn=n > 0)
    assert x.max() <= y.max() + (x - y).max()


@theorem
def jensen_for_exp(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert w @ exp(x) >= w.sum() * exp(w @ x / w.sum())


@theorem
def cauchy_schwarz_for_matrices(w: Matrix, a: Matrix, b: Matrix):
    assume(hw=(w >= 0).all())
    assert (w * a * b).sum() ** 2 <= (w * a**2).sum() * (w * b**2).sum()
    assert abs((w * a * b).sum()) <= sqrt((w * a**2).sum()) * sqrt((w * b**2).sum())


@theorem
def squares_over_weights(x: Vector, w: Vector):
    assume(hw=(w > 0).all(), hn=n > 0)
    assert abs(x).sum() ** 2 <= (x**2 / w).sum() * w.sum()
    assert (x**2 / w).sum() >= abs(x).sum() ** 2 / w.sum()


@theorem
def products_below_the_product_of_totals(x: Vector, y: Vector):
    assume(hx=(x >= 0).all(), hy=(y >= 0).all())
    assert x @ y <= x.sum() * y.sum()


@theorem
def mean_below_the_maximum(w: Vector, x: Vector):
    """With `w = abs(y)`, Hölder's inequality for 1 and infinity."""
    assume(hn=n > 0, hw=(w >= 0).all())
    assert w @ x <= w.sum() * x.max()


@theorem
def maximum_of_a_sum(x: Vector, y: Vector):
    assume(hn=n > 0)
    assert (x + y).max() <= x.max() + y.max()


@theorem
def maximum_below_the_total(x: Vector):
    assume(hn=n > 0, hx=(x >= 0).all())
    assert x.max() <= x.sum()


@theorem
def product_below_exp(x: Vector):
    assume(hx=(x >= 0).all())
    assert prod(x) <= prod(exp(x - 1))
    assert prod(x) <= exp((x - 1).sum())


@theorem
def weierstrass_inequality(x: Vector):
    assume(hx=((0 <= x) & (x <= 1)).all())
    assert prod(x) >= 1 + (x - 1).sum()


@theorem
def product_above_one(x: Vector):
    assume(hx=(x >= 1).all())
    assert prod(x) >= 1 + (x - 1).sum()


@theorem
def harmonic_series():
    assume(hn=n > 0)
    assert sum(1 / (i + 1) for i in range(n)) <= 1 + log(n)


@theorem
def series_of_inverse_roots():
    assert sum(1 / sqrt(i + 1) for i in range(n)) <= 2 * sqrt(n)


@theorem
def union_bound(events: Tensor[bool, n]):
    assert (1 if events.any() else 0) <= events.sum()


@theorem
def product_below_a_reciprocal(x: Vector):
    assume(hx=((0 < x) & (x <= 1)).all())
    assert prod(1 / x) >= 1 + (1 / x - 1).sum()
    assert prod(x) * prod(1 / x) == 1
    assert prod(x) <= 1 / (1 + (1 / x - 1).sum())


@theorem
def second_moment_method(w: Vector, x: Vector):
    """The Paley-Zygmund inequality follows."""
    assume(hw=(w >= 0).all(), hspread=w @ x**2 > 0)
    assert w @ x <= (w * (x > 0) * x).sum()
    assert (w * (x > 0) * x).sum() ** 2 <= (w @ (x > 0)) * (w @ x**2)
    assert w @ (x > 0) >= relu(w @ x) ** 2 / (w @ x**2)


@theorem
def second_moment_method_for_the_rest(w: Vector, x: Vector):
    """Cantelli's inequality follows."""
    assume(hw=(w >= 0).all(), hspread=w @ x**2 > 0)
    assert w @ (x > 0) >= relu(w @ x) ** 2 / (w @ x**2)
    assert w @ (x > 0) + w @ (x <= 0) == w.sum()
    assert w @ (x <= 0) <= w.sum() - relu(w @ x) ** 2 / (w @ x**2)


@theorem
def maximum_is_nonexpansive(x: Vector, y: Vector):
    assume(hn=n > 0)
    assert abs(x.max() - y.max()) <= abs(x - y).max()


@theorem
def maximum_above_a_weighted_mean(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert w @ x <= w.sum() * x.max()
    assert x.max() >= w @ x / w.sum()


@theorem
def cauchy_schwarz_with_reciprocal_weights(w: Vector, x: Vector, y: Vector):
    assume(hw=(w > 0).all())
    assert (x**2 / w).sum() * (w @ y**2) >= (x @ y) ** 2


@theorem
def total_of_absolute_values(x: Vector):
    assert abs(x).sum() >= abs(x.sum())


@theorem
def union_bound_with_a_cost(events: Tensor[bool, n], x: Real):
    assume(hx=x >= 0)
    assert (x if events.any() else 0) <= x * events.sum()


@theorem
def mean_below_the_root_mean_square(x: Vector):
    assert n * (x**2).sum() >= x.sum() ** 2
