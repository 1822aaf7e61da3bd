"""Hoelder, Minkowski, rearrangement, medians and recurrences."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    distinct,
    norm,
    prod,
    refuted,
    relu,
    sizes,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


def distance(x: Tensor[Real, d], y: Tensor[Real, d]) -> Real:
    return sqrt(sum((a - b) ** 2 for a, b in zip(x, y)))


def is_median(x: Tensor[Real, n], c: Real) -> bool:
    return 2 * (x < c).sum() <= n and 2 * (x > c).sum() <= n


def mlp(w1: Tensor[Real, m, d], w2: Tensor[Real, m], x: Tensor[Real, d]) -> Real:
    return w2 @ relu(w1 @ x)


@theorem(needs=["hmedian"])
def median_minimises_absolute_error(y: Tensor[Real, n], median: Real, c: Real):
    assume(hmedian=is_median(y, median))
    assert abs(y - median).sum() <= abs(y - c).sum()


@theorem(needs=["hx", "hy"])
def hoelder_inequality_for_cubes_on_the_unit_spheres(x: Tensor[Real, d], y: Tensor[Real, d]):
    assume(hx=(abs(x) ** 3).sum() <= 1, hy=(abs(y) ** 3).sum() <= 1)
    assert (x**2 * y).sum() <= 1


@theorem
def a_two_layer_network_is_lipschitz_in_its_weight_norms(
    w1: Tensor[Real, m, d], w2: Tensor[Real, m], x: Tensor[Real, d], y: Tensor[Real, d]
):
    gain = norm(w2) * sqrt((w1**2).sum())
    assert abs(mlp(w1, w2, x) - mlp(w1, w2, y)) <= gain * distance(x, y)


@theorem
def a_path_is_no_shorter_than_its_displacement(theta: Tensor[Real, n + 1, d]):
    assert distance(theta[0], theta[n]) <= sum(distance(theta[t], theta[t + 1]) for t in range(n))


@theorem(needs=["ht"])
def cantelli_inequality(x: Tensor[Real, n + 1], t: Real):
    assume(ht=t > 0)
    variance = x.var(correction=0)
    assert (x - x.mean() >= t).sum() / (n + 1) <= variance / (variance + t**2)


@theorem(needs=["hdistinct"])
def no_shuffle_of_a_vector_aligns_better_than_itself(x: Tensor[Real, n], order: Tensor[Fin[n], n]):
    assume(hdistinct=distinct(list(order)))
    assert x @ x[order] <= x @ x


@theorem(needs=["hrange"])
def kantorovich_inequality(x: Tensor[Real, n + 1], low: Real, high: Real):
    assume(hlow=low > 0, hrange=all(low <= v <= high for v in x))
    assert x.mean() * (1 / x).mean() <= (low + high) ** 2 / (4 * low * high)


@theorem(needs=["hbeta", "hstart", "hinputs"])
def a_moving_average_stays_within_the_bound_of_its_inputs(
    average: Tensor[Real, n + 1], x: Tensor[Real, n], beta: Real, bound: Real
):
    assume(hbeta=0 <= beta <= 1, hstart=abs(average[0]) <= bound, hinputs=(abs(x) <= bound).all())
    assume(hstep=(average[1:] == beta * average[:n] + (1 - beta) * x).all())
    assert (abs(average) <= bound).all()


@theorem(needs=["hpositive"])
def adagrad_steps_add_up_to_at_most_twice_the_root(squares: Tensor[Real, n]):
    assume(hpositive=(squares > 0).all())
    assert sum(squares[t] / sqrt(squares[: t + 1].sum()) for t in range(n)) <= 2 * sqrt(
        squares.sum()
    )


@theorem(needs=["ha", "hb"])
def products_of_probabilities_differ_by_at_most_the_total_gap(
    a: Tensor[Real, n], b: Tensor[Real, n]
):
    assume(ha=all(0 <= x <= 1 for x in a), hb=all(0 <= x <= 1 for x in b))
    assert abs(prod(a) - prod(b)) <= abs(a - b).sum()


@refuted
def a_relu_network_is_midpoint_convex(
    w1: Tensor[Real, m, d], w2: Tensor[Real, m], x: Tensor[Real, d], y: Tensor[Real, d]
):
    assert mlp(w1, w2, (x + y) / 2) <= (mlp(w1, w2, x) + mlp(w1, w2, y)) / 2


@refuted
def the_mean_is_within_half_a_deviation_of_a_median(x: Tensor[Real, n + 1], c: Real):
    assume(hmedian=is_median(x, c))
    assert abs(x.mean() - c) <= sqrt(x.var(correction=0)) / 2
