"""Identities of sums and matrices, and inequalities."""

from symcheck import Nat, Real, Tensor, assume, refuted, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def mean(xs: list[Real]) -> Real:
    return sum(xs) / len(xs)


def length(v: Tensor[Real, d]) -> Real:
    return sqrt(sum(x * x for x in v))


@theorem
def affine_rescaling_of_a_total(x: Tensor[Real, n], scale: Real, shift: Real):
    assert (scale * x + shift).sum() == scale * x.sum() + n * shift


@theorem
def transposing_a_product_swaps_the_factors(a: Tensor[Real, n, m], b: Tensor[Real, m, d]):
    assert ((a @ b).T == b.T @ a.T).all()


@theorem
def weight_decay_is_the_trace_of_the_gram_matrix(w: Tensor[Real, n, d]):
    gram = w.T @ w
    assert sum(gram[j, j] for j in range(d)) == (w * w).sum()


@theorem
def parallelogram_law(u: Tensor[Real, d], v: Tensor[Real, d]):
    assert length(u + v) ** 2 + length(u - v) ** 2 == 2 * length(u) ** 2 + 2 * length(v) ** 2


@theorem(needs=["hn"])
def variance_of_an_affine_map(x: Tensor[Real, n], a: Real, b: Real):
    assume(hn=n > 1)
    assert (a * x + b).var() == a**2 * x.var()


@theorem(needs=["hsome"])
def covariance_is_mean_product_minus_product_of_means(pairs: list[tuple[Real, Real]]):
    assume(hsome=len(pairs) > 0)
    mx, my = mean([x for x, _ in pairs]), mean([y for _, y in pairs])
    assert (
        mean([(x - mx) * (y - my) for x, y in pairs]) == mean([x * y for x, y in pairs]) - mx * my
    )


@theorem(needs=["hgamma"])
def constant_reward_has_a_geometric_return(reward: Real, gamma: Real, horizon: Nat):
    assume(hgamma=gamma != 1)
    total = sum(gamma**t * reward for t in range(horizon))
    assert total == reward * (1 - gamma**horizon) / (1 - gamma)


@theorem
def summation_by_parts(f: Tensor[Real, n + 1], g: Tensor[Real, n + 1]):
    left = sum(f[t] * (g[t + 1] - g[t]) for t in range(n))
    right = sum(g[t + 1] * (f[t + 1] - f[t]) for t in range(n))
    assert left == f[n] * g[n] - f[0] * g[0] - right


@theorem
def relu_never_increases_a_squared_distance(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert ((relu(x) - relu(y)) ** 2).sum() <= ((x - y) ** 2).sum()


@theorem
def net_error_is_at_most_the_absolute_error(errors: list[Real]):
    assert abs(sum(errors)) <= sum(abs(e) for e in errors)


@theorem(needs=["heps"])
def young_inequality_with_a_weight(x: Tensor[Real, d], y: Tensor[Real, d], eps: Real):
    assume(heps=eps > 0)
    assert x @ y <= eps * (x @ x) / 2 + (y @ y) / (2 * eps)


@theorem
def linear_kernel_is_positive_semidefinite(x: Tensor[Real, n, d], c: Tensor[Real, n]):
    assert sum(c[i] * c[j] * (x[i] @ x[j]) for i in range(n) for j in range(n)) >= 0


@theorem(needs=["hn"])
def mean_absolute_error_is_at_most_rmse(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n >= 1)
    assert abs(pred - y).mean() <= sqrt(((pred - y) ** 2).mean())


@theorem(needs=["hbounded"])
def bounded_perturbation_moves_a_score_by_the_l1_norm(
    w: Tensor[Real, d], x: Tensor[Real, d], delta: Tensor[Real, d], eps: Real
):
    assume(hbounded=(abs(delta) <= eps).all())
    assert abs(w @ (x + delta) - w @ x) <= eps * abs(w).sum()


@theorem(needs=["hsome", "hpositive"])
def harmonic_mean_is_at_most_the_arithmetic_mean(rates: list[Real]):
    assume(hsome=len(rates) > 0, hpositive=all(r > 0 for r in rates))
    assert len(rates) / sum(1 / r for r in rates) <= mean(rates)


@theorem(needs=["halike"])
def chebyshev_sum_inequality(a: Tensor[Real, n], b: Tensor[Real, n]):
    assume(halike=all((a[i] - a[j]) * (b[i] - b[j]) >= 0 for i in range(n) for j in range(n)))
    assert a.sum() * b.sum() <= n * (a @ b)


@refuted
def square_of_a_matrix_sum_expands_like_a_binomial(a: Tensor[Real, n, n], b: Tensor[Real, n, n]):
    assert ((a + b) @ (a + b) == a @ a + 2 * (a @ b) + b @ b).all()


@refuted
def mean_of_ratios_is_the_ratio_of_means(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assume(hpositive=(y > 0).all())
    assert (x / y).mean() == x.mean() / y.mean()


@refuted
def unit_box_fits_in_a_ball_of_radius_five(x: Tensor[Real, d]):
    assume(hbox=(abs(x) <= 1).all())
    assert length(x) <= 5


@refuted
def symmetric_matrix_with_positive_entries_is_semidefinite(
    a: Tensor[Real, n, n], v: Tensor[Real, n]
):
    assume(hsymmetric=(a == a.T).all(), hpositive=(a > 0).all())
    assert v @ a @ v >= 0
