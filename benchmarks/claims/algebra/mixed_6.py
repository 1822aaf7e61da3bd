"""Identities of finite sums and matrices."""

from symcheck import (
    Real,
    Tensor,
    assume,
    cat,
    diag,
    eye,
    prod,
    refuted,
    relu,
    sizes,
    theorem,
    where,
)

n, m, d, k = sizes("n m d k")


def det(a: Tensor[Real, 2, 2]) -> Real:
    return a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]


def polynomial(coefficients: list[Real], x: Real) -> Real:
    return sum(c * x**p for p, c in enumerate(coefficients))


@theorem
def planar_determinants_multiply(a: Tensor[Real, 2, 2], b: Tensor[Real, 2, 2]):
    assert det(a @ b) == det(a) * det(b)


@theorem
def a_gain_folds_into_the_next_weight(
    x: Tensor[Real, n, d], gain: Tensor[Real, d], w: Tensor[Real, d, m]
):
    assert ((x * gain) @ w == x @ (gain.unsqueeze(-1) * w)).all()


@theorem
def a_sandwiched_diagonal_is_a_weighted_dot_product(
    u: Tensor[Real, d], w: Tensor[Real, d], v: Tensor[Real, d]
):
    assert u @ diag(w) @ v == sum(a * b * c for a, b, c in zip(u, w, v))


@theorem
def positive_and_negative_parts_share_the_energy(x: Tensor[Real, n, m, d]):
    assert (relu(x) ** 2).sum() + (x.clamp(max=0) ** 2).sum() == (x**2).sum()


@theorem
def fused_projections_equal_separate_ones(
    x: Tensor[Real, n, d], wq: Tensor[Real, d, m], wk: Tensor[Real, d, k]
):
    assert (x @ cat([wq, wk], dim=-1) == cat([x @ wq, x @ wk], dim=-1)).all()


@theorem
def horner_step_peels_off_the_constant(rest: list[Real], c: Real, x: Real):
    assert polynomial([c] + rest, x) == c + x * polynomial(rest, x)


@theorem
def second_differences_leave_the_end_slopes(y: Tensor[Real, n + 2]):
    curvature = [y[t - 1] - 2 * y[t] + y[t + 1] for t in range(1, n + 1)]
    assert sum(curvature) == (y[-1] - y[-2]) - (y[1] - y[0])


@theorem(needs=["hn"])
def centring_one_factor_is_enough_for_a_covariance(x: Tensor[Real, n, d], y: Tensor[Real, n, m]):
    assume(hn=n > 0)
    xc, yc = x - x.mean(dim=0), y - y.mean(dim=-2, keepdim=True)
    assert (xc.T @ yc == xc.T @ y).all()


@theorem(needs=["hn"])
def variance_of_a_mask_is_rate_times_complement(mask: Tensor[bool, n]):
    assume(hn=n > 0)
    rate = mask.sum() / n
    assert where(mask, 1.0, 0.0).var(correction=0) == rate * (1 - rate)


@theorem(needs=["hstep"])
def gradient_steps_accumulate_into_the_weights(
    w: Tensor[Real, n + 1, d], g: Tensor[Real, n, d], lr: Real
):
    assume(hstep=(w[1:] == w[:n] - lr * g).all())
    assert (w[-1] == w[0] - lr * g.sum(dim=0)).all()


@theorem(needs=["hortho"])
def the_gram_matrix_of_orthonormal_columns_is_a_projection(q: Tensor[Real, n, d]):
    assume(hortho=(q.T @ q == eye(d)).all())
    p = q @ q.T
    assert (p @ p == p).all()


@theorem
def a_reversed_ramp_complements_the_weighted_sum(xs: list[Real]):
    forward = sum((t + 1) * x for t, x in enumerate(xs))
    backward = sum(t * x for t, x in enumerate(reversed(xs)))
    assert forward + backward == len(xs) * sum(xs)


@refuted
def planar_determinants_add(a: Tensor[Real, 2, 2], b: Tensor[Real, 2, 2]):
    assert det(a + b) == det(a) + det(b)


@refuted
def scaling_every_factor_scales_the_product_once(x: Tensor[Real, n + 1], c: Real):
    assert prod(c * x) == c * prod(x)
