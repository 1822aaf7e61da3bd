"""Lemmas of convex, stochastic and online optimisation."""

from collections.abc import Callable

from symcheck import Real, Tensor, assume, exp, forall, log, norm, relu, sign, sizes, sqrt, theorem

n, d, steps = sizes("n d steps")


def sq(v: Tensor[Real, d]) -> Real:
    return (v**2).sum()


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


@theorem
def descent_lemma_with_an_inexact_gradient(
    x: Tensor[Real, d],
    grad: Tensor[Real, d],
    g: Tensor[Real, d],
    fx: Real,
    fy: Real,
    smooth: Real,
    eta: Real,
):
    """A short step along an estimate decreases a smooth function, up to the estimate's error."""
    assume(hsmooth=smooth > 0, heta=0 < eta <= 1 / smooth)
    y = x - eta * g
    assume(hupper=fy <= fx + grad @ (y - x) + smooth / 2 * sq(y - x))
    assert fy <= fx - eta / 2 * sq(grad) + eta / 2 * sq(g - grad)


@theorem
def strong_convexity_implies_polyak_lojasiewicz(
    x: Tensor[Real, d], y: Tensor[Real, d], grad: Tensor[Real, d], fx: Real, fy: Real, mu: Real
):
    """The gap to any point is at most the squared gradient over 2 mu."""
    assume(hmu=mu > 0, hconvex=fy >= fx + grad @ (y - x) + mu / 2 * sq(y - x))
    assert fx - fy <= sq(grad) / (2 * mu)


@theorem
def gradient_step_contracts_under_strong_convexity(
    x: Tensor[Real, d], best: Tensor[Real, d], g: Tensor[Real, d], mu: Real, big: Real, eta: Real
):
    """Nesterov, Theorem 2.1.15: coercivity of the gradient gives a linear rate."""
    assume(hmu=0 < mu <= big, heta=0 < eta <= 2 / (mu + big))
    assume(hcoercive=g @ (x - best) >= (mu * big * sq(x - best) + sq(g)) / (mu + big))
    assert sq(x - eta * g - best) <= (1 - 2 * eta * mu * big / (mu + big)) * sq(x - best)


@theorem
def projections_onto_a_convex_set_are_nonexpansive(
    x: Tensor[Real, d], y: Tensor[Real, d], px: Tensor[Real, d], py: Tensor[Real, d]
):
    """The obtuse-angle conditions of two projections bound their distance."""
    assume(hx=(x - px) @ (py - px) <= 0, hy=(y - py) @ (px - py) <= 0)
    assert norm(px - py) <= norm(x - y)


@theorem
def soft_thresholding_is_the_prox_of_the_l1_norm(v: Tensor[Real, d], x: Tensor[Real, d], lam: Real):
    """Shrinking each entry minimises half the squared distance plus the l1 penalty."""
    assume(hlam=lam >= 0)
    prox = sign(v) * relu(abs(v) - lam)
    assert sq(prox - v) / 2 + lam * abs(prox).sum() <= sq(x - v) / 2 + lam * abs(x).sum()


@theorem
def online_gradient_descent_regret(
    x: Tensor[Real, steps + 1, d], g: Tensor[Real, steps, d], u: Tensor[Real, d], eta: Real
):
    """Zinkevich: linear regret is at most the initial distance and the squared gradients."""
    assume(heta=eta > 0, hstep=all((x[t + 1] == x[t] - eta * g[t]).all() for t in range(steps)))
    regret = sum(g[t] @ (x[t] - u) for t in range(steps))
    assert regret <= sq(x[0] - u) / (2 * eta) + eta / 2 * (g**2).sum()


@theorem
def adagrad_sum_is_at_most_twice_the_root_of_the_total(a: Tensor[Real, steps]):
    """Auer et al.: terms over the root of their running total sum to at most twice its root."""
    assume(hpositive=(a > 0).all())
    assert sum(a[t] / sqrt(a[: t + 1].sum()) for t in range(steps)) <= 2 * sqrt(a.sum())


@theorem
def noisy_linear_recursion_converges_to_a_floor(e: Tensor[Real, steps + 1], rho: Real, c: Real):
    """The error of constant-step SGD decays geometrically down to its noise level."""
    assume(hrho=0 < rho <= 1, hc=c >= 0)
    assume(hstep=all(e[t + 1] <= (1 - rho) * e[t] + c for t in range(steps)))
    assert e[steps] <= (1 - rho) ** steps * e[0] + c / rho


@theorem
def frank_wolfe_recursion_gives_a_sublinear_rate(gap: Tensor[Real, steps + 1], c: Real):
    """Jaggi: with step 2/(t+2) and curvature c, the gap is at most 2c/(t+2)."""
    assume(hsteps=steps >= 1, hc=c >= 0)
    assume(
        hstep=all(
            gap[t + 1] <= (1 - 2 / (t + 2)) * gap[t] + (2 / (t + 2)) ** 2 * c / 2
            for t in range(steps)
        )
    )
    assert gap[steps] <= 2 * c / (steps + 2)


@theorem
def nesterov_momentum_sequence_grows_linearly(a: Tensor[Real, steps + 1]):
    """Beck and Teboulle, Lemma 4.3: the FISTA weights grow by at least a half per step."""
    assume(hstart=a[0] == 1)
    assume(hstep=all(a[t + 1] == (1 + sqrt(1 + 4 * a[t] ** 2)) / 2 for t in range(steps)))
    assert all(a[t] >= (t + 2) / 2 for t in range(steps + 1))


@theorem
def nonconvex_gradient_descent_finds_a_small_gradient(
    f: Tensor[Real, steps + 1], g: Tensor[Real, steps, d], low: Real, smooth: Real
):
    """Sufficient decrease and a lower bound make some squared gradient O(1/T)."""
    assume(hsteps=steps > 0, hsmooth=smooth > 0, hlow=(f >= low).all())
    assume(hdescent=all(f[t + 1] <= f[t] - sq(g[t]) / (2 * smooth) for t in range(steps)))
    assert min(sq(row) for row in g) <= 2 * smooth * (f[0] - low) / steps


@theorem
def weak_duality_for_linear_programs(
    a: Tensor[Real, n, d],
    b: Tensor[Real, n],
    c: Tensor[Real, d],
    x: Tensor[Real, d],
    y: Tensor[Real, n],
):
    """Every dual feasible value is at most every primal feasible one."""
    assume(hprimal=(a @ x >= b).all() and (x >= 0).all())
    assume(hdual=(a.T @ y <= c).all() and (y >= 0).all())
    assert b @ y <= c @ x


@theorem
def jensen_inequality_for_averaged_iterates(
    f: Callable[[Real], Real],
    slope: Callable[[Real], Real],
    x: Tensor[Real, n],
    w: Tensor[Real, n],
):
    """A function with a subgradient everywhere is, at a mean, below its mean value."""
    assume(hw=is_distribution(w))
    assume(
        hconvex=forall(Real, lambda a: forall(Real, lambda b: f(b) >= f(a) + slope(a) * (b - a)))
    )
    assert f(w @ x) <= sum(w[i] * f(x[i]) for i in range(n))


@theorem
def exponential_weights_potential_drops_by_the_mean_loss(
    p: Tensor[Real, n], loss: Tensor[Real, n], eta: Real
):
    """The one-step lemma of Hedge, with its second-order term."""
    assume(hp=is_distribution(p), hloss=(loss >= 0).all(), heta=eta > 0)
    assert log(p @ exp(-eta * loss)) <= -eta * (p @ loss) + eta**2 / 2 * (p @ loss**2)


@theorem
def importance_sampling_second_moment_is_at_least_the_squared_mean_norm(
    g: Tensor[Real, n, d], p: Tensor[Real, n]
):
    """Zhao and Zhang: no sampling law beats sampling in proportion to the gradient norms."""
    assume(hp=is_distribution(p), hfull=(p > 0).all())
    moment = sum(p[i] * sq(g[i] / (n * p[i])) for i in range(n))
    assert moment >= (sum(norm(row) for row in g) / n) ** 2
