"""Identities of finite sums and matrices."""

from symcheck import Real, Tensor, assume, cat, diag, eye, prod, refuted, sizes, tensor, theorem

n, m, d = sizes("n m d")


@theorem
def a_bias_adds_once_for_each_row(x: Tensor[Real, n, d], b: Tensor[Real, d]):
    assert ((x + b).sum(dim=-2) == x.sum(dim=0) + n * b).all()


@theorem
def a_residual_layer_adds_the_identity_to_its_weight(w: Tensor[Real, d, d], x: Tensor[Real, n, d]):
    assert (x + x @ w == x @ (eye(d) + w)).all()


@theorem
def a_cross_product_is_perpendicular_to_its_factors(u: Tensor[Real, 3], v: Tensor[Real, 3]):
    normal = tensor(
        [u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3] for i in range(3)]
    )
    assert normal @ u == 0 and normal @ v == 0


@theorem
def an_outer_product_totals_the_product_of_totals(u: Tensor[Real, n], v: Tensor[Real, m]):
    assert (u.unsqueeze(1) * v.unsqueeze(0)).sum() == u.sum() * v.sum()


@theorem
def a_column_of_ones_absorbs_the_bias(x: Tensor[Real, n, d], w: Tensor[Real, d], b: Real):
    ones = tensor([1 for _ in range(n)]).unsqueeze(-1)
    assert (cat([x, ones], dim=1) @ cat([w, tensor([b])]) == x @ w + b).all()


@theorem(needs=["hunit"])
def a_planar_rotation_keeps_every_radius(points: Tensor[Real, n, 2], c: Real, s: Real):
    assume(hunit=c**2 + s**2 == 1)
    turned = points @ tensor([[c, s], [-s, c]])
    assert ((turned**2).sum(dim=1) == (points**2).sum(dim=1)).all()


@theorem
def the_trapezoid_rule_halves_the_end_points(y: Tensor[Real, n + 1]):
    assert ((y[1:] + y[:n]) / 2).sum() == y.sum() - (y[0] + y[-1]) / 2


@theorem(needs=["hm"])
def time_pooling_commutes_with_a_linear_head(states: Tensor[Real, n, m, d], w: Tensor[Real, d]):
    assume(hm=m > 0)
    assert (states.mean(dim=1) @ w == (states * w).sum(dim=-1).mean(dim=-1)).all()


@theorem
def a_haar_transform_doubles_the_energy(x: Tensor[Real, 2 * n]):
    low = [x[2 * i] + x[2 * i + 1] for i in range(n)]
    high = [x[2 * i] - x[2 * i + 1] for i in range(n)]
    assert sum(c**2 for c in low + high) == 2 * x @ x


@theorem(needs=["hpositive"])
def growth_ratios_multiply_to_the_overall_growth(price: Tensor[Real, n + 1]):
    assume(hpositive=(price > 0).all())
    assert prod([price[t + 1] / price[t] for t in range(n)]) == price[n] / price[0]


@theorem(needs=["htwo"])
def leave_one_out_means_average_to_the_mean(xs: list[Real]):
    assume(htwo=len(xs) >= 2)
    means = [sum(x for j, x in enumerate(xs) if j != i) / (len(xs) - 1) for i in range(len(xs))]
    assert sum(means) / len(means) == sum(xs) / len(xs)


@theorem(needs=["hn"])
def mirroring_a_sample_turns_its_variance_into_its_power(x: Tensor[Real, n]):
    assume(hn=n > 0)
    assert cat([x, -x]).var(correction=0) == (x * x).mean()


@refuted
def diagonal_scaling_commutes_with_any_layer(g: Tensor[Real, d], w: Tensor[Real, d, d]):
    assert (diag(g) @ w == w @ diag(g)).all()


@refuted
def duplicating_a_batch_keeps_its_unbiased_variance(x: Tensor[Real, n + 2]):
    assert cat([x, x]).var() == x.var()
