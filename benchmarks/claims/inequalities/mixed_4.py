"""Lipschitz bounds, projections, tail bounds and classical inequalities."""

from symcheck import Real, Tensor, assume, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def length(v: Tensor[Real, d]) -> Real:
    return sqrt(sum(x**2 for x in v))


def soft_threshold(z: Tensor[Real, d], lam: Real) -> Tensor[Real, d]:
    return relu(z - lam) - relu(-z - lam)


def lasso_prox_objective(w: Tensor[Real, d], z: Tensor[Real, d], lam: Real) -> Real:
    return ((w - z) ** 2).sum() / 2 + lam * abs(w).sum()


@theorem
def relu_never_moves_points_apart(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert length(relu(x) - relu(y)) <= length(x - y)


@theorem
def young_inequality_with_a_weight(g: Tensor[Real, d], step: Tensor[Real, d], eta: Real):
    assume(heta=eta > 0)
    assert g @ step <= eta * (g @ g) / 2 + (step @ step) / (2 * eta)


@theorem
def clamping_to_the_pixel_range_never_adds_error(
    pred: Tensor[Real, n, d], image: Tensor[Real, n, d]
):
    assume(hpixels=((image >= 0) & (image <= 1)).all())
    assert abs(pred.clamp(0, 1) - image).sum() <= abs(pred - image).sum()


@theorem
def bounded_perturbation_moves_a_linear_score_by_at_most_eps_l1(
    w: Tensor[Real, d], x: Tensor[Real, d], delta: Tensor[Real, d], eps: Real
):
    assume(hball=all(abs(e) <= eps for e in delta))
    assert abs(w @ (x + delta) - w @ x) <= eps * abs(w).sum()


@theorem
def best_of_more_samples_is_no_worse(scores: list[Real], extra: list[Real]):
    assume(hsome=len(scores) > 0)
    assert max(scores + extra) >= max(scores)


@theorem
def soft_thresholding_is_the_l1_proximal_step(z: Tensor[Real, d], w: Tensor[Real, d], lam: Real):
    assume(hlam=lam >= 0)
    assert lasso_prox_objective(soft_threshold(z, lam), z, lam) <= lasso_prox_objective(w, z, lam)


@theorem
def discounted_return_is_bounded_by_the_horizon(rewards: list[Real], gamma: Real, r_max: Real):
    assume(hgamma=0 <= gamma < 1, hmax=r_max >= 0, hbounded=all(r <= r_max for r in rewards))
    assert sum(gamma**t * r for t, r in enumerate(rewards)) <= r_max / (1 - gamma)


@theorem
def frobenius_norm_bounds_the_gain_of_a_layer(w: Tensor[Real, m, d], x: Tensor[Real, d]):
    assert length(w @ x) <= sqrt((w * w).sum()) * length(x)


@theorem
def chebyshev_tail_bound_on_a_sample(x: Tensor[Real, n], t: Real):
    assume(hn=n > 0, ht=t > 0)
    outliers = (abs(x - x.mean()) >= t).sum()
    assert outliers / n <= x.var(correction=0) / t**2


@theorem
def harmonic_mean_is_at_most_the_arithmetic_mean(rates: Tensor[Real, n]):
    assume(hn=n > 0, hpositive=(rates > 0).all())
    assert n / (1 / rates).sum() <= rates.mean()


@theorem
def similarly_ordered_scores_are_positively_correlated(a: Tensor[Real, n], b: Tensor[Real, n]):
    assume(
        ha=all(a[i] <= a[j] for j in range(n) for i in range(j)),
        hb=all(b[i] <= b[j] for j in range(n) for i in range(j)),
    )
    assert a.sum() * b.sum() <= n * (a @ b)
