"""Identities of sums and matrices, and inequalities."""

from symcheck import Nat, Real, Tensor, assume, refuted, sizes, theorem

n, m, d, k = sizes("n m d k")


def dot(xs: Tensor[Real, d], ys: Tensor[Real, d]) -> Real:
    return sum(x * y for x, y in zip(xs, ys))


def average(xs: list[Real]) -> Real:
    return sum(xs) / len(xs)


@theorem
def row_totals_and_column_totals_agree(table: Tensor[Real, n, m]):
    assert sum(sum(row) for row in table) == sum(table[:, j].sum() for j in range(m))


@theorem
def polarisation_identity(u: Tensor[Real, d], v: Tensor[Real, d]):
    assert 4 * dot(u, v) == dot(u + v, u + v) - dot(u - v, u - v)


@theorem
def linear_attention_may_multiply_keys_and_values_first(
    q: Tensor[Real, n, d], keys: Tensor[Real, m, d], v: Tensor[Real, m, k]
):
    assert ((q @ keys.T) @ v == q @ (keys.T @ v)).all()


@theorem
def pairwise_distances_come_from_one_matrix_product(x: Tensor[Real, n, d], y: Tensor[Real, m, d]):
    fast = (x**2).sum(dim=1, keepdim=True) - 2 * x @ y.T + (y**2).sum(dim=1)
    assert all(fast[i, j] == ((x[i] - y[j]) ** 2).sum() for i in range(n) for j in range(m))


@theorem(needs=["hsome"])
def running_mean_update(seen: list[Real], x: Real):
    assume(hsome=len(seen) >= 1)
    old = average(seen)
    assert average(seen + [x]) == old + (x - old) / (len(seen) + 1)


@theorem(needs=["hn"])
def variance_of_a_sum_has_a_covariance_term(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n >= 2)
    cov = dot(x - x.mean(), y - y.mean()) / (n - 1)
    assert (x + y).var() == x.var() + y.var() + 2 * cov


@theorem
def odd_numbers_add_up_to_a_square(count: Nat):
    assert sum(2 * i - 1 for i in range(1, count + 1)) == count**2


@theorem
def factorisation_machine_interactions_take_linear_time(v: Tensor[Real, n, d], x: Tensor[Real, n]):
    slow = sum((v[i] @ v[j]) * x[i] * x[j] for i in range(n) for j in range(i))
    assert slow == ((x @ v) ** 2 - x**2 @ v**2).sum() / 2


@theorem
def largest_magnitude_is_at_most_the_l1_norm(x: Tensor[Real, d + 1]):
    assert max(abs(v) for v in x) <= sum(abs(v) for v in x)


@theorem(needs=["hw", "htotal", "hx"])
def convex_combination_stays_within_bounds(
    w: Tensor[Real, n], x: Tensor[Real, n], low: Real, high: Real
):
    assume(hw=(w >= 0).all(), htotal=w.sum() == 1, hx=all(low <= v <= high for v in x))
    assert low <= w @ x <= high


@theorem
def squared_distance_obeys_a_relaxed_triangle_inequality(
    x: Tensor[Real, d], y: Tensor[Real, d], z: Tensor[Real, d]
):
    assert dot(x - z, x - z) <= 2 * dot(x - y, x - y) + 2 * dot(y - z, y - z)


@theorem(needs=["hn"])
def maximum_is_subadditive(f: Tensor[Real, n], g: Tensor[Real, n]):
    assume(hn=n != 0)
    assert max(f + g) <= max(f) + max(g)


@theorem(needs=["hnonneg", "hlevel"])
def markov_inequality(losses: list[Real], level: Real):
    assume(hnonneg=all(x >= 0 for x in losses), hlevel=level > 0)
    assert len([x for x in losses if x >= level]) <= sum(losses) / level


@theorem(needs=["hrate"])
def bernoulli_inequality(rate: Real, steps: Nat):
    assume(hrate=rate >= -1)
    assert (1 + rate) ** steps >= 1 + steps * rate


@theorem(needs=["hpositive"])
def sedrakyan_inequality(a: Tensor[Real, n + 1], b: Tensor[Real, n + 1]):
    assume(hpositive=(b > 0).all())
    assert a.sum() ** 2 / b.sum() <= (a**2 / b).sum()


@theorem
def frobenius_norm_bounds_the_gain_of_a_layer(w: Tensor[Real, m, d], x: Tensor[Real, d]):
    assert ((w @ x) ** 2).sum() <= (w**2).sum() * (x**2).sum()


@refuted
def product_of_symmetric_matrices_is_symmetric(a: Tensor[Real, n, n], b: Tensor[Real, n, n]):
    assume(ha=(a == a.T).all(), hb=(b == b.T).all())
    assert (a @ b == (a @ b).T).all()


@refuted
def variance_is_subadditive(x: Tensor[Real, n + 2], y: Tensor[Real, n + 2]):
    assert (x + y).var() <= x.var() + y.var()


@refuted
def inverse_square_steps_add_up_to_less_than_eight_fifths(steps: Nat):
    assert sum(1 / t**2 for t in range(1, steps + 1)) < 1.6


@refuted
def unit_vectors_never_have_equal_entries_in_the_plane(v: Tensor[Real, 2]):
    assume(hunit=dot(v, v) == 1)
    assert v[0] != v[1]
