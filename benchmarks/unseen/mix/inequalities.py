"""Norm inequalities, hinges, extremes and minimisers. Model-written and model-labelled."""

from symcheck import Real, Tensor, assume, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def norm(x: Tensor[Real, d]) -> Real:
    return sqrt((x**2).sum())


def squared_distance(x: Tensor[Real, d], y: Tensor[Real, d]) -> Real:
    return sum((x[j] - y[j]) ** 2 for j in range(d))


@theorem
def relu_does_not_stretch_distances(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert squared_distance(relu(x), relu(y)) <= squared_distance(x, y)


@theorem
def squared_distance_obeys_a_relaxed_triangle_inequality(
    x: Tensor[Real, d], y: Tensor[Real, d], z: Tensor[Real, d]
):
    assert squared_distance(x, z) <= 2 * squared_distance(x, y) + 2 * squared_distance(y, z)


@theorem
def few_losses_exceed_a_large_threshold(losses: list[Real], threshold: Real):
    assume(hnonneg=all(x >= 0 for x in losses), hthreshold=threshold > 0)
    assert sum(1 for x in losses if x >= threshold) <= sum(losses) / threshold


@theorem
def a_bounded_perturbation_moves_a_score_by_the_l1_norm(
    w: Tensor[Real, d], x: Tensor[Real, d], delta: Tensor[Real, d], eps: Real
):
    assume(hsmall=(abs(delta) <= eps).all())
    assert abs(w @ (x + delta) - w @ x) <= eps * abs(w).sum()


@theorem
def the_best_fixed_expert_is_no_better_than_switching(loss: Tensor[Real, n, m]):
    assume(hm=m > 0)
    assert sum(min(row) for row in loss) <= min(loss[:, j].sum() for j in range(m))


@theorem
def mean_absolute_error_is_at_most_root_mean_squared_error(r: Tensor[Real, n]):
    assume(hn=n > 0)
    assert abs(r).mean() <= sqrt((r**2).mean())


@theorem
def the_frobenius_norm_bounds_a_layers_gain(w: Tensor[Real, m, d], x: Tensor[Real, d]):
    assert norm(w @ x) <= sqrt((w**2).sum()) * norm(x)


@theorem
def the_norm_is_one_lipschitz(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert abs(norm(x) - norm(y)) <= norm(x - y)


@theorem
def harmonic_mean_is_at_most_the_arithmetic_mean(x: Tensor[Real, n]):
    assume(hn=n > 0, hpositive=(x > 0).all())
    assert n / (1 / x).sum() <= x.mean()


@theorem
def a_median_minimises_absolute_error(y: Tensor[Real, n], median: Real, c: Real):
    assume(hbelow=2 * (y < median).sum() <= n, habove=2 * (y > median).sum() <= n)
    assert abs(y - median).sum() <= abs(y - c).sum()
