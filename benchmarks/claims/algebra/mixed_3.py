"""Identities of sums and matrices, and inequalities."""

from symcheck import Nat, Real, Tensor, assume, eye, norm, prod, refuted, sizes, tensor, theorem

n, m, d = sizes("n m d")


def outer(u: Tensor[Real, n], v: Tensor[Real, m]) -> Tensor[Real, n, m]:
    return tensor([[a * b for b in v] for a in u])


def discounted(rewards: list[Real], gamma: Real) -> Real:
    return sum(gamma**t * r for t, r in enumerate(rewards))


def shrink(x: Real, lam: Real) -> Real:
    if x > lam:
        return x - lam
    elif x < -lam:
        return x + lam
    else:
        return 0


@theorem(needs=["hn", "hm"])
def global_average_pooling_may_go_one_axis_at_a_time(image: Tensor[Real, n, m]):
    assume(hn=n > 0, hm=m > 0)
    assert image.mean(dim=1).mean() == image.mean()


@theorem
def rank_one_matrix_acts_through_a_dot_product(
    u: Tensor[Real, n], v: Tensor[Real, m], x: Tensor[Real, m]
):
    assert (outer(u, v) @ x == (v @ x) * u).all()


@theorem
def backpropagation_through_a_linear_layer_is_its_adjoint(
    w: Tensor[Real, m, d], x: Tensor[Real, d], upstream: Tensor[Real, m]
):
    assert upstream @ (w @ x) == (w.T @ upstream) @ x


@theorem(needs=["hskew"])
def skew_symmetric_quadratic_form_vanishes(a: Tensor[Real, n, n], x: Tensor[Real, n]):
    assume(hskew=(a.T == -a).all())
    assert x @ a @ x == 0


@theorem(needs=["hortho"])
def orthonormal_columns_preserve_inner_products(
    q: Tensor[Real, n, d], x: Tensor[Real, d], y: Tensor[Real, d]
):
    assume(hortho=(q.T @ q == eye(d)).all())
    assert (q @ x) @ (q @ y) == x @ y


@theorem
def cubes_add_up_to_a_squared_triangular_number():
    assert sum(i**3 for i in range(n + 1)) == sum(range(n + 1)) ** 2


@theorem
def discounted_return_obeys_the_bellman_recursion(first: Real, rest: list[Real], gamma: Real):
    assert discounted([first] + rest, gamma) == first + gamma * discounted(rest, gamma)


@theorem(needs=["hm", "hn"])
def law_of_total_variance_for_equal_groups(x: Tensor[Real, m, n]):
    assume(hm=m >= 1, hn=n >= 1)
    within = x.var(dim=1, correction=0).mean()
    between = x.mean(dim=1).var(correction=0)
    assert x.var(correction=0) == within + between


@theorem(needs=["hlam"])
def soft_thresholding_never_raises_the_l1_norm(w: list[Real], lam: Real):
    assume(hlam=lam >= 0)
    assert sum(abs(shrink(x, lam)) for x in w) <= sum(abs(x) for x in w)


@theorem(needs=["hall", "hone"])
def a_better_score_on_every_task_gives_a_better_total(old: Tensor[Real, n], new: Tensor[Real, n]):
    assume(hall=(new >= old).all(), hone=(new > old).any())
    assert new.sum() > old.sum()


@theorem(needs=["hnonneg"])
def squares_of_nonnegative_terms_are_superadditive(xs: list[Real]):
    assume(hnonneg=all(x >= 0 for x in xs))
    assert sum(x**2 for x in xs) <= sum(xs) ** 2


@theorem
def an_oracle_beats_the_best_single_expert(loss: Tensor[Real, n, m + 1]):
    assert sum(min(row) for row in loss) <= min(loss.sum(dim=0))


@theorem(needs=["hn", "ht"])
def chebyshev_tail_bound(x: Tensor[Real, n], t: Real):
    assume(hn=n > 0, ht=t > 0)
    far = sum(1 for v in x if abs(v - x.mean()) >= t)
    assert far / n <= x.var(correction=0) / t**2


@theorem
def reverse_triangle_inequality(x: Tensor[Real, d], y: Tensor[Real, d]):
    assert abs(norm(x) - norm(y)) <= norm(x - y)


@theorem(needs=["hunit"])
def union_bound_for_independent_failures(p: Tensor[Real, n]):
    assume(hunit=((p >= 0) & (p <= 1)).all())
    assert 1 - prod(1 - p) <= p.sum()


@theorem(needs=["hnormal"])
def normal_equations_give_the_least_squares_fit(
    x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], other: Tensor[Real, d]
):
    assume(hnormal=(x.T @ (x @ w - y) == 0).all())
    assert ((x @ w - y) ** 2).sum() <= ((x @ other - y) ** 2).sum()


@refuted
def a_matrix_whose_square_is_zero_is_zero(a: Tensor[Real, n, n]):
    assume(hnilpotent=(a @ a == 0).all())
    assert (a == 0).all()


@refuted
def returns_of_two_segments_add(head: list[Real], tail: list[Real], gamma: Real):
    assume(hgamma=0 < gamma < 1)
    assert discounted(head + tail, gamma) == discounted(head, gamma) + discounted(tail, gamma)


@refuted
def one_percent_growth_never_doubles(steps: Nat):
    assert 1.01**steps < 2


@refuted
def an_extra_sample_never_lowers_the_variance(x: Tensor[Real, n + 2]):
    assert x[: n + 1].var(correction=0) <= x.var(correction=0)
