"""Lemmas on convexity, descent and online learning. Model-written and model-labelled."""

from collections.abc import Callable

from symcheck import Real, Tensor, assume, forall, log, relu, sign, sizes, sqrt, theorem

n, d = sizes("n d")


def sq(x: Tensor[Real, d]) -> Real:
    return (x**2).sum()


def is_distribution(p: Tensor[Real, d]) -> bool:
    return (p >= 0).all() and p.sum() == 1


@theorem
def a_gradient_step_contracts_for_a_strongly_monotone_gradient(
    x: Tensor[Real, d], best: Tensor[Real, d], g: Tensor[Real, d], mu: Real, smooth: Real
):
    """With step mu / L^2, the squared distance to the optimum shrinks by 1 - mu^2 / L^2."""
    assume(hmu=0 < mu <= smooth, hmonotone=g @ (x - best) >= mu * sq(x - best))
    assume(hlipschitz=sqrt(sq(g)) <= smooth * sqrt(sq(x - best)))
    assert sq(x - mu / smooth**2 * g - best) <= (1 - mu**2 / smooth**2) * sq(x - best)


@theorem
def descent_with_an_inexact_gradient(
    x: Tensor[Real, d],
    y: Tensor[Real, d],
    grad: Tensor[Real, d],
    estimate: Tensor[Real, d],
    fx: Real,
    fy: Real,
    smooth: Real,
    eta: Real,
):
    """The descent lemma for a step along a biased estimate of the gradient."""
    assume(hl=smooth > 0, heta=0 < eta <= 1 / smooth, hstep=(y == x - eta * estimate).all())
    assume(hsmooth=fy <= fx + grad @ (y - x) + smooth / 2 * sq(y - x))
    assert fy <= fx - eta / 2 * sq(grad) + eta / 2 * sq(estimate - grad)


@theorem
def strong_convexity_gives_the_polyak_lojasiewicz_inequality(
    x: Tensor[Real, d], y: Tensor[Real, d], grad: Tensor[Real, d], fx: Real, fy: Real, mu: Real
):
    """No point improves on x by more than the squared gradient over 2 mu."""
    assume(hmu=mu > 0, hconvex=fy >= fx + grad @ (y - x) + mu / 2 * sq(y - x))
    assert fx - fy <= sq(grad) / (2 * mu)


@theorem
def regret_of_online_gradient_descent(
    x: Tensor[Real, n + 1, d], g: Tensor[Real, n, d], u: Tensor[Real, d], eta: Real
):
    """Zinkevich's bound for linear losses and a constant step."""
    assume(heta=eta > 0, hstep=all((x[t + 1] == x[t] - eta * g[t]).all() for t in range(n)))
    regret = sum(g[t] @ (x[t] - u) for t in range(n))
    assert regret <= sq(x[0] - u) / (2 * eta) + eta / 2 * sum(sq(g[t]) for t in range(n))


@theorem
def adagrad_sum_lemma(a: Tensor[Real, n]):
    """Each term over the root of its running sum adds up to at most twice the root of the total."""
    assume(hpositive=(a > 0).all())
    assert sum(a[t] / sqrt(a[: t + 1].sum()) for t in range(n)) <= 2 * sqrt(a.sum())


@theorem
def logarithmic_potential_lemma(a: Tensor[Real, n], eps: Real):
    """Defossez et al., Lemma 5.2 without decay: the ratios to the running sum add up to a log."""
    assume(heps=eps > 0, hnonneg=(a >= 0).all())
    assert sum(a[t] / (eps + a[: t + 1].sum()) for t in range(n)) <= log(1 + a.sum() / eps)


@theorem
def a_noisy_contraction_converges_to_a_noise_floor(e: Tensor[Real, n + 1], rho: Real, noise: Real):
    """The recursion behind the rate of constant-step SGD on strongly convex functions."""
    assume(hrho=0 < rho <= 1, hnoise=noise >= 0)
    assume(hstep=all(e[t + 1] <= (1 - rho) * e[t] + noise for t in range(n)))
    assert e[n] <= (1 - rho) ** n * e[0] + noise / rho


@theorem
def the_frank_wolfe_recursion_gives_a_one_over_t_rate(gap: Tensor[Real, n + 1], c: Real):
    """Jaggi, Theorem 1, with step 2 / (t + 2)."""
    assume(hn=n >= 1, hc=c >= 0)
    assume(
        hstep=all(
            gap[t + 1] <= (1 - 2 / (t + 2)) * gap[t] + (2 / (t + 2)) ** 2 * c / 2 for t in range(n)
        )
    )
    assert gap[n] <= 2 * c / (n + 2)


@theorem
def sufficient_decrease_gives_a_small_gradient(
    f: Tensor[Real, n + 1], g: Tensor[Real, n, d], low: Real, smooth: Real
):
    """The rate of gradient descent on a smooth nonconvex function that is bounded below."""
    assume(hn=n > 0, hl=smooth > 0, hlow=(f >= low).all())
    assume(hdecrease=all(f[t + 1] <= f[t] - sq(g[t]) / (2 * smooth) for t in range(n)))
    assert min(sq(g[t]) for t in range(n)) <= 2 * smooth * (f[0] - low) / n


@theorem
def soft_thresholding_is_the_prox_of_the_l1_norm(x: Tensor[Real, d], y: Tensor[Real, d], lam: Real):
    """Soft thresholding minimises the lasso's proximal objective, with quadratic growth."""
    assume(hlam=lam >= 0)
    p = sign(x) * relu(abs(x) - lam)
    assert sq(p - x) / 2 + lam * abs(p).sum() + sq(y - p) / 2 <= sq(y - x) / 2 + lam * abs(y).sum()


@theorem
def projections_are_nonexpansive(
    x: Tensor[Real, d], y: Tensor[Real, d], px: Tensor[Real, d], py: Tensor[Real, d]
):
    """The variational inequalities of a projection onto a convex set make it 1-Lipschitz."""
    assume(hx=(x - px) @ (py - px) <= 0, hy=(y - py) @ (px - py) <= 0)
    assert sqrt(sq(px - py)) <= sqrt(sq(x - y))


@theorem
def jensen_from_the_subgradient_inequality(
    f: Callable[[Real], Real], slope: Callable[[Real], Real], w: Tensor[Real, n], x: Tensor[Real, n]
):
    """A function that lies above its tangents obeys Jensen's inequality."""
    assume(hw=is_distribution(w))
    assume(
        hconvex=forall(Real, lambda u: forall(Real, lambda v: f(v) >= f(u) + slope(u) * (v - u)))
    )
    assert f(w @ x) <= sum(w[i] * f(x[i]) for i in range(n))


@theorem
def a_stationary_point_minimises_a_convex_quadratic(
    factor: Tensor[Real, n, d],
    b: Tensor[Real, d],
    x: Tensor[Real, d],
    y: Tensor[Real, d],
):
    """With a Hessian that is a Gram matrix, solving H x = b gives a global minimum."""
    h = factor.T @ factor
    assume(hstationary=(h @ x == b).all())
    assert x @ h @ x / 2 - b @ x <= y @ h @ y / 2 - b @ y


@theorem
def weak_duality_for_linear_programs(
    a: Tensor[Real, n, d],
    b: Tensor[Real, n],
    c: Tensor[Real, d],
    x: Tensor[Real, d],
    y: Tensor[Real, n],
):
    """Every feasible dual point bounds every feasible primal value."""
    assume(hx=(x >= 0).all(), hprimal=(a @ x <= b).all())
    assume(hy=(y >= 0).all(), hdual=(a.T @ y >= c).all())
    assert c @ x <= b @ y


@theorem
def the_perceptron_makes_few_mistakes(
    w: Tensor[Real, n + 1, d],
    x: Tensor[Real, n, d],
    u: Tensor[Real, d],
    radius: Real,
    margin: Real,
):
    """Novikoff's bound, where the rows of x are the mistaken examples times their labels."""
    assume(hmargin=margin > 0, hunit=sq(u) == 1, hstart=(w[0] == 0).all())
    assume(hdata=all(sq(x[t]) <= radius**2 and u @ x[t] >= margin for t in range(n)))
    assume(hmistake=all(w[t] @ x[t] <= 0 for t in range(n)))
    assume(hupdate=all((w[t + 1] == w[t] + x[t]).all() for t in range(n)))
    assert n <= radius**2 / margin**2
