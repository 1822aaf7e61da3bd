"""Norm inequalities, clamps, extremes and minimisers."""

from symcheck import Nat, Real, Tensor, assume, maximum, norm, refuted, sizes, sqrt, theorem

n, m, d = sizes("n m d")


@theorem
def an_elementwise_maximum_outweighs_the_average(a: Tensor[Real, n, d], b: Tensor[Real, n, d]):
    assert maximum(a, b).sum() >= (a.sum() + b.sum()) / 2


@theorem(needs=["hc"])
def value_clipping_never_adds_energy(g: Tensor[Real, n, d], c: Real):
    assume(hc=c >= 0)
    assert (g.clamp(-c, c) ** 2).sum() <= (g**2).sum()


@theorem
def max_pooling_dominates_average_pooling(x: Tensor[Real, n, m + 1, d]):
    assert (x.mean(dim=1) <= x.max(dim=1)).all()


@theorem(needs=["hlen", "hnoloss", "hgain"])
def one_strict_gain_and_no_loss_raise_the_total(before: list[Real], after: list[Real]):
    assume(hlen=len(before) == len(after), hnoloss=all(a >= b for a, b in zip(after, before)))
    assume(hgain=any(a > b for a, b in zip(after, before)))
    assert sum(after) > sum(before)


@theorem(needs=["hgate"])
def a_gate_never_lengthens_a_vector(x: Tensor[Real, d], gate: Tensor[Real, d]):
    assume(hgate=((gate >= 0) & (gate <= 1)).all())
    assert norm(gate * x) <= norm(x)


@theorem
def the_mean_reaches_the_maximum_iff_all_agree(x: Tensor[Real, n + 1]):
    assert (x.mean() == max(x)) == (x == x[0]).all()


@theorem
def the_l1_norm_equals_the_total_iff_nothing_is_negative(xs: list[Real]):
    assert (sum(abs(x) for x in xs) == sum(xs)) == all(x >= 0 for x in xs)


@theorem(needs=["hsome", "ht"])
def the_best_loss_so_far_never_rises(losses: list[Real], t: Nat):
    assume(hsome=len(losses) > 0, ht=t >= 1)
    assert min(losses[: t + 1]) <= min(losses[:t])


@theorem
def a_trace_is_bounded_by_the_frobenius_norm(a: Tensor[Real, n, n]):
    assert sum(a[i, i] for i in range(n)) ** 2 <= n * (a**2).sum()


@theorem
def lag_one_autocorrelation_is_at_most_the_energy(x: Tensor[Real, n + 1]):
    assert x[1:] @ x[:n] <= x @ x


@theorem
def shrinking_by_the_norm_lands_strictly_inside_the_ball(v: Tensor[Real, d]):
    assert norm(v / (1 + norm(v))) < 1


@theorem(needs=["hn"])
def mean_absolute_deviation_is_at_most_the_standard_deviation(x: Tensor[Real, n]):
    assume(hn=n >= 2)
    assert abs(x - x.mean()).mean() <= sqrt(x.var())


@refuted
def clamping_commutes_with_averaging(x: Tensor[Real, n + 1]):
    assert x.clamp(0, 1).mean() == min(max(x.mean(), 0), 1)


@refuted
def the_peak_of_a_product_is_at_most_the_product_of_peaks(
    x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]
):
    assert max(x * y) <= max(x) * max(y)
