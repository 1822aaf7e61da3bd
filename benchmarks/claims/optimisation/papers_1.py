"""Lemmas on gradient methods, projections and online learning."""

from symcheck import Real, Tensor, assume, log, norm, relu, sign, sizes, sqrt, theorem

n, d, k = sizes("n d k")
Vector = Tensor[Real, d]


def square(x: Tensor[Real, d]) -> Real:
    return (x**2).sum()


@theorem
def a_short_gradient_step_descends(g: Vector, before: Real, after: Real, eta: Real, smooth: Real):
    assume(hsmooth=smooth > 0, heta=0 < eta <= 1 / smooth)
    assume(hupper=after <= before + g @ (-eta * g) + smooth / 2 * square(eta * g))
    assert after <= before - eta / 2 * square(g)


@theorem
def strong_convexity_gives_the_polyak_inequality(
    g: Vector, x: Vector, best: Vector, gap: Real, mu: Real
):
    assume(hmu=mu > 0, hconvex=-gap >= g @ (best - x) + mu / 2 * square(best - x))
    assert square(g) >= 2 * mu * gap


@theorem
def a_gradient_step_contracts(x: Vector, g: Vector, mu: Real, smooth: Real):
    assume(hmu=0 < mu <= smooth, hstrong=g @ x >= mu * square(x))
    assume(hsmooth=norm(g) <= smooth * norm(x))
    assert square(x - mu / smooth**2 * g) <= (1 - mu**2 / smooth**2) * square(x)


@theorem
def a_projection_is_nonexpansive(x: Vector, y: Vector, px: Vector, py: Vector):
    assume(hx=(x - px) @ (py - px) <= 0, hy=(y - py) @ (px - py) <= 0)
    assert norm(px - py) <= norm(x - y)


@theorem
def youngs_inequality_splits_a_squared_norm(x: Vector, y: Vector, c: Real):
    assume(hc=c > 0)
    assert square(x + y) <= (1 + c) * square(x) + (1 + 1 / c) * square(y)


@theorem
def a_relative_error_leaves_a_descent_direction(g: Vector, noisy: Vector, delta: Real):
    assume(hdelta=0 <= delta < 1, herror=norm(noisy - g) <= delta * norm(g))
    assert g @ noisy >= (1 - delta) * square(g) and norm(noisy) <= (1 + delta) * norm(g)


@theorem
def a_normalised_step_makes_progress(g: Vector, momentum: Vector):
    assume(hmomentum=norm(momentum) > 0)
    assert g @ momentum / norm(momentum) >= norm(g) - 2 * norm(momentum - g)


@theorem
def online_gradient_descent_has_bounded_regret(
    x: Tensor[Real, k + 1, d], g: Tensor[Real, k, d], u: Vector, eta: Real
):
    assume(heta=eta > 0, hstep=all((x[t + 1] == x[t] - eta * g[t]).all() for t in range(k)))
    regret = sum(g[t] @ (x[t] - u) for t in range(k))
    assert regret <= square(x[0] - u) / (2 * eta) + eta / 2 * (g**2).sum()


@theorem
def adagrad_steps_add_up_to_a_root(a: Tensor[Real, k]):
    assume(ha=(a > 0).all())
    assert sum(a[t] / sqrt(a[: t + 1].sum()) for t in range(k)) <= 2 * sqrt(a.sum())


@theorem
def normalised_increments_add_up_to_a_logarithm(a: Tensor[Real, k]):
    assume(ha=(a >= 0).all())
    assert sum(a[t] / (1 + a[: t + 1].sum()) for t in range(k)) <= log(1 + a.sum())


@theorem
def sufficient_decrease_gives_a_small_gradient(
    f: Tensor[Real, k + 2], g: Tensor[Real, k + 1], c: Real, low: Real
):
    assume(hc=c > 0, hlow=(f >= low).all())
    assume(hstep=all(f[t + 1] <= f[t] - c * g[t] ** 2 for t in range(k + 1)))
    assert (g**2).min() <= (f[0] - low) / (c * (k + 1))


@theorem
def a_quadratic_decrease_gives_a_sublinear_rate(gap: Tensor[Real, k + 1], c: Real):
    assume(hc=c > 0, hgap=(gap > 0).all())
    assume(hstep=all(gap[t + 1] <= gap[t] - c * gap[t] ** 2 for t in range(k)))
    assert c * k * gap[k] <= 1


@theorem
def momentum_stays_bounded(v: Tensor[Real, k + 1, d], g: Tensor[Real, k, d], beta: Real, top: Real):
    assume(hbeta=0 <= beta < 1, htop=top >= 0, hstart=(v[0] == 0).all())
    assume(hg=all(norm(g[t]) <= top for t in range(k)))
    assume(hstep=all((v[t + 1] == beta * v[t] + g[t]).all() for t in range(k)))
    assert norm(v[k]) <= top / (1 - beta)


@theorem
def soft_thresholding_minimises_the_lasso_step(x: Vector, z: Vector, c: Real):
    assume(hc=c >= 0)
    best = sign(x) * relu(abs(x) - c)
    assert square(best - x) / 2 + c * abs(best).sum() <= square(z - x) / 2 + c * abs(z).sum()


@theorem
def an_average_of_gradients_drifts_no_more_than_its_clients(
    g: Tensor[Real, n + 1, d], h: Tensor[Real, n + 1, d]
):
    assert norm(g.mean(0) - h.mean(0)) <= sum(norm(g[i] - h[i]) for i in range(n + 1)) / (n + 1)
