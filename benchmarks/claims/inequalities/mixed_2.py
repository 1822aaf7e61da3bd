"""Norm inequalities, clamps, extremes and minimisers."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    exists,
    minimum,
    norm,
    prod,
    refuted,
    sizes,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


@theorem
def twin_critics_never_overestimate_either_one(q1: Tensor[Real, n + 1], q2: Tensor[Real, n + 1]):
    assert minimum(q1, q2).mean() <= min(q1.mean(), q2.mean())


@theorem(needs=["hc"])
def an_elastic_net_penalty_grows_with_scale(w: list[Real], c: Real):
    assume(hc=abs(c) >= 1)
    assert sum(abs(c * x) + (c * x) ** 2 for x in w) >= sum(abs(x) + x**2 for x in w)


@theorem
def no_row_outweighs_the_whole_matrix(a: Tensor[Real, n, d], i: Fin[n]):
    assert norm(a[i]) <= sqrt((a * a).sum())


@theorem(needs=["heps"])
def a_stabilised_norm_strictly_exceeds_every_entry(x: Tensor[Real, d], eps: Real):
    assume(heps=eps > 0)
    assert (abs(x) < sqrt(x @ x + eps)).all()


@theorem
def the_range_of_a_signal_ignores_a_shift(x: Tensor[Real, n, m + 1], c: Tensor[Real, n, 1]):
    assert ((x + c).max(dim=1) - (x + c).min(dim=1) == x.max(dim=-1) - x.min(dim=-1)).all()


@theorem(needs=["hdescent"])
def some_coordinate_agrees_with_a_positive_dot_product(g: Tensor[Real, d], step: Tensor[Real, d]):
    assume(hdescent=g @ step > 0)
    assert exists(Fin[d], lambda j: g[j] != 0 and (g[j] > 0) == (step[j] > 0))


@theorem
def a_winner_for_each_row_beats_the_best_column(score: Tensor[Real, n, m + 1]):
    assert max(score.sum(dim=0)) <= sum(row[argmax(row)] for row in score)


@theorem(needs=["hsign"])
def ratios_and_their_inverses_total_at_least_two_each(a: Tensor[Real, n], b: Tensor[Real, n]):
    assume(hsign=(a * b > 0).all())
    assert (a / b + b / a).sum() >= 2 * n


@theorem(needs=["hm", "hball"])
def averaging_weights_stays_inside_the_ball(models: Tensor[Real, m, d], radius: Real):
    assume(hm=m > 0, hball=all(w @ w <= radius**2 for w in models))
    soup = models.mean(dim=0)
    assert soup @ soup <= radius**2


@theorem
def differencing_at_most_quadruples_the_energy(x: Tensor[Real, n + 1]):
    assert sum((b - a) ** 2 for a, b in zip(x, x[1:])) <= 4 * (x**2).sum()


@theorem(needs=["hgates"])
def a_product_of_gates_is_below_each_gate(gates: list[Real]):
    assume(hgates=all(0 <= g <= 1 for g in gates))
    assert all(prod(gates) <= g for g in gates)


@theorem(needs=["hu", "hv"])
def a_dot_product_with_a_unit_vector_is_one_only_at_itself(u: Tensor[Real, d], v: Tensor[Real, d]):
    assume(hu=norm(u) == 1, hv=norm(v) == 1)
    assert (u @ v == 1) == (u == v).all()


@refuted
def a_longer_vector_has_a_larger_l1_norm(x: Tensor[Real, d], y: Tensor[Real, d]):
    assume(hlonger=x @ x >= y @ y)
    assert abs(x).sum() >= abs(y).sum()


@refuted
def dropping_entries_never_raises_the_variance(x: Tensor[Real, n + 3]):
    assert x[1:].var(correction=0) <= x.var(correction=0)
