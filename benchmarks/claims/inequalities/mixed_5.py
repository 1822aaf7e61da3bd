"""Norm inequalities, hinges, extremes and minimisers."""

from symcheck import Fin, Real, Tensor, assume, norm, relu, sizes, theorem

n, m, d = sizes("n m d")


@theorem
def relu_is_nonexpansive_in_squared_distance(x: Tensor[Real, d], y: Tensor[Real, d]):
    """ReLU never moves two activations apart."""
    assert ((relu(x) - relu(y)) ** 2).sum() <= ((x - y) ** 2).sum()


@theorem
def bounded_attack_moves_a_score_by_the_l1_norm(
    w: Tensor[Real, d], x: Tensor[Real, d], delta: Tensor[Real, d], eps: Real
):
    """A sup-norm perturbation changes a linear score by at most eps times the l1 norm."""
    assume(hball=(abs(delta) <= eps).all())
    assert abs(w @ (x + delta) - w @ x) <= eps * abs(w).sum()


@theorem
def multiclass_hinge_vanishes_iff_the_margin_holds(scores: Tensor[Real, n], y: Fin[n]):
    """The summed hinge is zero exactly when the label wins by one."""
    loss = sum(relu(1 + scores[c] - scores[y]) for c in range(n) if c != y)
    assert (loss == 0) == all(scores[y] >= scores[c] + 1 for c in range(n) if c != y)


@theorem
def markov_bounds_the_number_of_large_losses(losses: list[Real], level: Real):
    """Few nonnegative losses can exceed a high level."""
    assume(hnonneg=all(x >= 0 for x in losses), hlevel=level > 0)
    assert len([x for x in losses if x >= level]) <= sum(losses) / level


@theorem
def best_single_model_is_no_better_than_the_oracle(loss: Tensor[Real, n, m]):
    """Choosing a model for each sample beats choosing one for all."""
    assume(hm=m > 0)
    assert sum(min(row) for row in loss) <= min(loss[:, j].sum() for j in range(m))


@theorem
def mean_absolute_error_is_at_most_the_rmse(r: Tensor[Real, n]):
    """The mean absolute residual is at most the root mean square."""
    assume(hn=n > 0)
    assert abs(r).mean() <= (r**2).mean().sqrt()


@theorem
def frobenius_norm_bounds_the_gain_of_a_layer(w: Tensor[Real, m, d], x: Tensor[Real, d]):
    """A matrix stretches a vector by at most its Frobenius norm."""
    assert ((w @ x) ** 2).sum() <= (w**2).sum() * (x @ x)


@theorem
def least_squares_slope_minimises_the_residual(x: Tensor[Real, n], y: Tensor[Real, n], c: Real):
    """The regression slope through the origin has the least squared error."""
    assume(hx=(x != 0).any())
    slope = (x @ y) / (x @ x)
    assert ((y - slope * x) ** 2).sum() <= ((y - c * x) ** 2).sum()


@theorem
def unit_vector_aligned_with_the_gradient_is_steepest(g: Tensor[Real, d], u: Tensor[Real, d]):
    """No direction in the unit ball gains more than the normalised gradient."""
    assume(hg=(g != 0).any(), hu=norm(u) <= 1)
    assert g @ u <= g @ (g / norm(g))


@theorem
def harmonic_mean_throughput_is_at_most_the_mean(rate: Tensor[Real, n]):
    """The harmonic mean of positive rates is at most their arithmetic mean."""
    assume(hn=n > 0, hpositive=(rate > 0).all())
    assert n / (1 / rate).sum() <= rate.mean()
