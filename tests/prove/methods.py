"""A true claim for each proof method that the corpus does not already call for."""

from typing import Callable  # noqa: UP035

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    distinct,
    exists,
    exp,
    forall,
    log,
    prod,
    relu,
    sizes,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


@theorem
def filtered_positions(x: Tensor[Real, n], mask: Tensor[bool, n]):
    assert (x[mask] ** 2).sum() == (mask * x**2).sum()


@theorem
def rolled_positions(x: Tensor[Real, n + 1], shift: int):
    assert sum(x[(i + shift) % (n + 1)] for i in range(n + 1)) == x.sum()


@theorem
def strided_positions(x: Tensor[Real, 2 * n]):
    assert sum(x[2 * i] for i in range(n)) + sum(x[2 * i + 1] for i in range(n)) == x.sum()


@theorem
def repeated_positions(x: Tensor[Real, n + 1]):
    assert max(x[i // 2] for i in range(2 * n + 2)) == x.max()


@theorem
def flattened_positions(x: Tensor[Real, n, m]):
    assert x.reshape(n * m).sum() == x.sum()


@theorem
def fibres(labels: list[Fin[m]]):
    assume(all(c in labels for c in range(m)))
    assert sum(1 / labels.count(y) for y in labels) == m


@theorem
def sorted_lists(xs: list[Real]):
    assume(all(xs[i] < xs[i + 1] for i in range(len(xs) - 1)))
    assert distinct(xs)


@theorem
def geometric_series(r: Real):
    assume(r != 1)
    assert sum(r**k for k in range(n)) == (1 - r**n) / (1 - r)


@theorem
def induction_on_a_product(x: Tensor[Real, n]):
    assume(all(0 <= v <= 1 for v in x))
    assert prod(1 - x) >= 1 - x.sum()


@theorem
def tight_sum(mask: Tensor[bool, n]):
    assume(mask.sum() == n)
    assert mask.all()


@theorem
def some_term_reaches_the_mean(x: Tensor[Real, n + 1]):
    assert any(v >= x.mean() for v in x)


@theorem
def triangle_under_a_sum(a: Tensor[Real, n, m], x: Tensor[Real, m]):
    assume((a >= 0).all(), (a.sum(dim=0) == 1).all())
    assert abs(a @ x).sum() <= abs(x).sum()


@theorem
def tangent_at_the_mean(x: Tensor[Real, n + 1]):
    assert exp(x.mean()) <= exp(x).mean()


@theorem
def tangent_of_any_convex_function(x: Tensor[Real, n + 1]):
    assert relu(1 - x.mean()) ** 2 <= (relu(1 - x) ** 2).mean()


@theorem
def softplus_is_convex(x: Real, y: Real, t: Real):
    assume(0 <= t <= 1)
    mixed = log(1 + exp(t * x + (1 - t) * y))
    assert mixed <= t * log(1 + exp(x)) + (1 - t) * log(1 + exp(y))


@theorem
def symmetric_data(p: Tensor[Real, d, d], x: Tensor[Real, d]):
    assume((p == p.T).all(), (p @ p == p).all())
    assert (p @ x) @ (p @ x) == x @ p @ x


@theorem
def pairs_of_terms(x: Tensor[Real, n]):
    assert sum((x[i] - x[j]) * (x[i] ** 3 - x[j] ** 3) for i in range(n) for j in range(n)) >= 0
    assert x.sum() * (x**3).sum() <= n * (x**4).sum()


@theorem
def quantifier_instances(x: Tensor[Real, d]):
    assume(forall(Tensor[Real, d], lambda v: x @ v == 0))
    assert (x == 0).all()


@theorem
def quantifier_witnesses(x: Tensor[Real, n]):
    assert exists(Real, lambda c: (x <= c).all())


@theorem
def functions_of_tensors(f: Callable[[Tensor[Real, d]], Real], x: Tensor[Real, d], c: Real):
    assume(c == 1)
    assert f(c * x) == f(x)


@theorem
def first_greatest(x: Tensor[Real, n + 1]):
    assert x[argmax(x)] == max(x)


@theorem
def floors_of_sums(xs: list[Nat]):
    assume(len(xs) > 0)
    assert sum(xs) // len(xs) <= max(xs)


@theorem
def literal_sizes(x: Tensor[Real, 5], y: Tensor[Real, 64], z: Tensor[Real, 64]):
    assert x.sum() == x[0] + x[1] + x[2] + x[3] + x[4]
    assert (y @ z) ** 2 <= (y @ y) * (z @ z)


@theorem
def bounded_sizes(x: Tensor[Real, n]):
    assume(n == 2)
    assert x.var() == (x[0] - x[1]) ** 2 / 2


@theorem
def constants():
    assert 0.69 < log(2) < 0.7 and 2.71 < exp(1) < 2.72 and sqrt(2) * sqrt(8) == 4
    assert sum(1 / (k + 1) for k in range(100)) < 5.2


@theorem
def reciprocal_squares(k: Nat, c: Real):
    assume(c > 0)
    assert sum(c / (i + 1) ** 2 for i in range(k + 1)) <= c * (2 - 1 / (k + 1))


@theorem
def a_hint_whose_hypothesis_needs_a_proof(x: Tensor[Real, n + 1]):
    scale = (x**2).mean() + 1
    reciprocal_squares(m, scale)
    assert sum(scale / (i + 1) ** 2 for i in range(m + 1)) <= 2 * scale


@theorem
def equality_in_gibbs(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume((p > 0).all(), (q > 0).all(), p.sum() == 1, q.sum() == 1)
    assume((p * log(p / q)).sum() == 0)
    assert (p == q).all()


@theorem
def three_unit_vectors(a: Tensor[Real, d], b: Tensor[Real, d], c: Tensor[Real, d], e: Real):
    assume((a**2).sum() == 1, (b**2).sum() == 1, (c**2).sum() == 1, a @ b >= 1 - e, b @ c >= 1 - e)
    assert a @ c >= 1 - 4 * e


@theorem
def entries_between_their_extremes(x: Tensor[Real, n + 1]):
    assert x.var(correction=0) <= (x.max() - x.min()) ** 2 / 4


@theorem
def squares_over_two_ranges(
    x: Tensor[Real, n], y: Tensor[Real, n], u: Tensor[Real, d], v: Tensor[Real, d], c: Real
):
    assume(c >= 0)
    assert 2 * (x @ y) + 2 * c * (u @ v) <= x @ x + y @ y + c * (u @ u + v @ v)


@theorem
def long_lists_of_positions_meet(a: list[Fin[n]], b: list[Fin[n]]):
    assume(distinct(a), distinct(b), len(a) + len(b) > n)
    assert any(i in b for i in a)


@theorem
def factors_of_one_sign(a: Tensor[Real, n], b: Tensor[Real, n], i: Fin[n], j: Fin[n]):
    assume(all(a[k] <= a[h] and b[k] <= b[h] for h in range(n) for k in range(h)))
    assert a[i] * b[j] + a[j] * b[i] <= a[i] * b[i] + a[j] * b[j]


@theorem
def factors_with_many_cases(a: Tensor[Real, 4], b: Tensor[Real, 4]):
    assume(a[0] <= a[2], a[1] <= a[3], b[0] <= b[2], b[1] <= b[3])
    width = relu(min(a[2], b[2]) - max(a[0], b[0]))
    height = relu(min(a[3], b[3]) - max(a[1], b[1]))
    areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    assert width * height / (areas - width * height + 1e-7) <= 1


@theorem
def multipliers_at_the_worst_state(
    p: Tensor[Real, n, m, n], w: Tensor[Real, n, m], u: Tensor[Real, n], v: Tensor[Real, n], g: Real
):
    assume(hp=(p >= 0).all() and (p.sum(2) == 1).all(), hw=(w >= 0).all() and (w.sum(1) == 1).all())
    assume(hg=0 <= g < 1, hu=(u <= 1 + g * (w * (p * u).sum(2)).sum(1)).all())
    assume(hv=(v >= 1 + g * (w * (p * v).sum(2)).sum(1)).all())
    assert (u <= v).all()


@theorem
def two_bounds_each_at_its_worst_state(p: Tensor[Real, n, n], v: Tensor[Real, n], g: Real):
    assume(hp=(p >= 0).all() and (p.sum(1) == 1).all(), hg=0 <= g < 1)
    assume(hv=(v >= g * p @ v).all() and (v <= 1 + g * p @ v).all())
    assert all(0 <= x <= 1 / (1 - g) for x in v)


@theorem
def multipliers_under_an_absolute_value(
    p: Tensor[Real, n, n], x: Tensor[Real, n], low: Tensor[Real, n]
):
    assume(hp=(p >= low[None]).all() and (p.sum(1) == 1).all(), hx=x.sum() == 0)
    assert abs(x @ p).sum() <= (1 - low.sum()) * abs(x).sum()


@theorem
def multipliers_with_a_square(x: Tensor[Real, n + 1, d], y: Tensor[Real, n + 1, d], c: Real):
    assume(hc=(((x - y) ** 2).sum(1) <= c).all())
    assert ((x - y - x.mean(0) + y.mean(0)) ** 2).sum() <= (n + 1) * c


@theorem
def multipliers_in_a_step_of_induction(
    p: Tensor[Real, n, n], x: Tensor[Real, m + 1, n], g: Real, e: Real
):
    assume(hp=(p >= 0).all() and (p.sum(1) == 1).all(), hg=0 <= g < 1, he=e >= 0)
    assume(hx=all(abs(x[t + 1] - g * (x[t] @ p)).sum() <= e for t in range(m)))
    assert abs(x[m]).sum() <= g**m * abs(x[0]).sum() + e / (1 - g)
