"""Identities of finite sums and matrices. Model-written and model-labelled."""

from symcheck import Nat, Real, Tensor, assume, sizes, theorem

n, m, d = sizes("n m d")


def mean(xs: list[Real]) -> Real:
    return sum(xs) / len(xs)


def trace(a: Tensor[Real, n, n]) -> Real:
    return sum(a[i, i] for i in range(n))


@theorem
def mean_pooling_commutes_with_an_affine_layer(
    x: Tensor[Real, n, d], w: Tensor[Real, d, m], b: Tensor[Real, m]
):
    assume(hn=n > 0)
    assert ((x @ w + b).mean(dim=0) == x.mean(dim=0) @ w + b).all()


@theorem
def trace_of_the_gram_matrix_is_the_total_energy(z: Tensor[Real, n, d]):
    assert trace(z @ z.T) == (z**2).sum()


@theorem
def a_quadratic_form_sees_only_the_symmetric_part(a: Tensor[Real, n, n], x: Tensor[Real, n]):
    assert x @ a @ x == x @ ((a + a.T) / 2) @ x


@theorem
def running_mean_updates_by_the_scaled_residual(xs: list[Real], x: Real):
    assume(hsome=len(xs) > 0)
    assert mean([*xs, x]) == mean(xs) + (x - mean(xs)) / (len(xs) + 1)


@theorem
def variance_of_a_sum_adds_twice_the_covariance(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n >= 2)
    covariance = ((x - x.mean()) * (y - y.mean())).sum() / (n - 1)
    assert (x + y).var() == x.var() + y.var() + 2 * covariance


@theorem
def linear_decay_spends_half_the_peak_rate(peak: Real, steps: Nat):
    assume(hsteps=steps > 0)
    assert sum(peak * (1 - t / steps) for t in range(steps)) == peak * (steps + 1) / 2


@theorem
def factorisation_machine_interactions_take_linear_time(v: Tensor[Real, n, d], x: Tensor[Real, n]):
    pairs = sum((v[i] @ v[j]) * x[i] * x[j] for i in range(n) for j in range(i + 1, n))
    assert pairs == ((x @ v) ** 2 - x**2 @ v**2).sum() / 2


@theorem
def total_variance_is_within_plus_between_devices(x: Tensor[Real, m, n]):
    assume(hm=m > 0, hn=n > 0)
    within = x.var(dim=1, correction=0).mean()
    assert x.var(correction=0) == within + x.mean(dim=1).var(correction=0)


@theorem
def bias_correction_recovers_a_constant_gradient(moment: Tensor[Real, n + 1], g: Real, beta: Real):
    assume(hn=n > 0, hbeta=0 <= beta < 1, hstart=moment[0] == 0)
    assume(hupdate=all(moment[t + 1] == beta * moment[t] + (1 - beta) * g for t in range(n)))
    assert moment[n] / (1 - beta**n) == g


@theorem
def a_householder_reflection_preserves_inner_products(
    v: Tensor[Real, d], x: Tensor[Real, d], y: Tensor[Real, d]
):
    assume(hv=(v != 0).any())
    first, second = x - 2 * (v @ x) / (v @ v) * v, y - 2 * (v @ y) / (v @ v) * v
    assert first @ second == x @ y
