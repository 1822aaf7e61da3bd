"""Identities of layers, running statistics, finite sums and matrices."""

from symcheck import Nat, Real, Tensor, assume, eye, outer, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def affine(x: Tensor[Real, n, d], w: Tensor[Real, m, d], b: Tensor[Real, m]) -> Tensor[Real, n, m]:
    return x @ w.T + b


def energy(v: Tensor[Real, d]) -> Real:
    return sum(x * x for x in v)


def covariance(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return ((x - x.mean()) * (y - y.mean())).sum() / (n - 1)


def running_mean(stream: list[Real]) -> Real:
    estimate = 0
    for seen, x in enumerate(stream):
        estimate = estimate + (x - estimate) / (seen + 1)
    return estimate


@theorem
def two_linear_layers_collapse_into_one(
    x: Tensor[Real, n, d],
    w1: Tensor[Real, m, d],
    b1: Tensor[Real, m],
    w2: Tensor[Real, d, m],
    b2: Tensor[Real, d],
):
    assert (affine(affine(x, w1, b1), w2, b2) == affine(x, w2 @ w1, w2 @ b1 + b2)).all()


@theorem
def batch_weight_gradient_is_a_sum_of_outer_products(
    delta: Tensor[Real, n, m], x: Tensor[Real, n, d]
):
    grad = delta.T @ x
    assert all(
        grad[a, b] == sum(outer(delta[i], x[i])[a, b] for i in range(n))
        for a in range(m)
        for b in range(d)
    )


@theorem
def parallelogram_law(u: Tensor[Real, d], v: Tensor[Real, d]):
    assert energy(u + v) + energy(u - v) == 2 * (energy(u) + energy(v))


@theorem
def quadratic_form_sees_only_the_symmetric_part(a: Tensor[Real, d, d], x: Tensor[Real, d]):
    assert x @ ((a + a.T) / 2) @ x == x @ a @ x


@theorem
def variance_of_a_sum_has_a_covariance_term(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 1)
    assert (x + y).var() == x.var() + y.var() + 2 * covariance(x, y)


@theorem
def incremental_mean_is_the_batch_mean(stream: list[Real]):
    assume(hsome=len(stream) >= 1)
    assert running_mean(stream) == sum(stream) / len(stream)


@theorem
def summation_by_parts(f: Tensor[Real, n + 1], g: Tensor[Real, n + 1]):
    left = sum(f[t] * (g[t + 1] - g[t]) for t in range(n))
    right = sum(g[t + 1] * (f[t + 1] - f[t]) for t in range(n))
    assert left == f[n] * g[n] - f[0] * g[0] - right


@theorem
def frozen_batch_norm_folds_into_the_linear_layer(
    x: Tensor[Real, n, d],
    w: Tensor[Real, m, d],
    b: Tensor[Real, m],
    mu: Tensor[Real, m],
    variance: Tensor[Real, m],
    gamma: Tensor[Real, m],
    beta: Tensor[Real, m],
):
    assume(hvariance=(variance >= 0).all())
    sigma = sqrt(variance + 1e-5)
    separate = gamma * (affine(x, w, b) - mu) / sigma + beta
    scale = gamma / sigma
    assert (separate == affine(x, scale[:, None] * w, scale * (b - mu) + beta)).all()


@theorem
def householder_reflection_keeps_lengths(v: Tensor[Real, d], x: Tensor[Real, d]):
    assume(hv=v @ v > 0)
    reflection = eye(d) - 2 * outer(v, v) / (v @ v)
    assert energy(reflection @ x) == energy(x)


@theorem
def adam_bias_correction_recovers_a_constant_gradient(g: Real, beta: Real, steps: Nat):
    assume(hbeta=0 <= beta < 1, hsteps=steps > 0)
    moment = 0
    for _ in range(steps):
        moment = beta * moment + (1 - beta) * g
    assert moment / (1 - beta**steps) == g


@theorem
def factorisation_machine_interactions_take_linear_time(v: Tensor[Real, n, d], x: Tensor[Real, n]):
    pairwise = sum((v[i] @ v[j]) * x[i] * x[j] for i in range(n) for j in range(i))
    assert pairwise == 0.5 * ((x @ v) ** 2 - x**2 @ v**2).sum()
