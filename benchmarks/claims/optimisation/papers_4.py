"""Lemmas on projections, regret and stochastic gradients."""

from symcheck import (
    Real,
    Tensor,
    assume,
    exp,
    log,
    sigmoid,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def fro(x: Tensor[Real, n, d]) -> Real:
    return (x**2).sum()


@theorem
def regret_bound(g: Tensor[Real, n, d], u: Tensor[Real, d], eta: Real):
    """Online gradient descent from zero has bounded regret."""
    assume(heta=eta > 0)
    x = -eta * (g.cumsum(0) - g)
    assert (g * (x - u)).sum() <= sq(u) / (2 * eta) + eta / 2 * fro(g)


@theorem
def ball_projection(x: Tensor[Real, d], y: Tensor[Real, d], r: Real):
    """Projection on a ball moves no further from its points."""
    assume(hd=d >= 1, hr=r > 0)
    assume(hy=y.norm() <= r)
    assert sq(x * r / max(r, x.norm()) - y) <= sq(x - y)


@theorem
def kaczmarz_step(a: Tensor[Real, d], x: Tensor[Real, d], solution: Tensor[Real, d]):
    """A Kaczmarz step removes the squared normalised residual."""
    assume(ha=sq(a) > 0)
    res = a @ x - a @ solution
    assert sq(x - res / sq(a) * a - solution) == sq(x - solution) - res**2 / sq(a)


@theorem
def quadratic_cocoercivity(a: Tensor[Real, n, d], x: Tensor[Real, d]):
    """The gradient of least squares is cocoercive."""
    assert sq(a.T @ (a @ x)) <= fro(a) * sq(a @ x)


@theorem
def polyak_step(x: Tensor[Real, d], g: Tensor[Real, d], gap: Real):
    """The Polyak step brings the iterate closer to the optimum."""
    assume(hgap=gap >= 0)
    assume(hg=sq(g) > 0, hconvex=gap <= g @ x)
    assert sq(x - gap / sq(g) * g) <= sq(x) - gap**2 / sq(g)


@theorem
def gossip_energy(w: Tensor[Real, n, n], x: Tensor[Real, n]):
    """Averaging bounds the energy by the column-weighted energy."""
    assume(hw=(w >= 0).all(), hw_sum=(w.sum(1) == 1).all())
    assert sq(w @ x) <= w.sum(0) @ x**2


@theorem
def importance_sampling_floor(p: Tensor[Real, n], g: Tensor[Real, n]):
    """Sampling in proportion to norms has the least variance."""
    assume(hp=(p > 0).all(), hp_sum=p.sum() == 1, hg=(g >= 0).all())
    assert (g**2 / p).sum() >= g.sum() ** 2


@theorem
def frank_wolfe_gap(
    a: Tensor[Real, m, n], b: Tensor[Real, m], x: Tensor[Real, n], y: Tensor[Real, n]
):
    """The Frank-Wolfe gap bounds suboptimality on the simplex."""
    assume(
        hm=m >= 1,
        hn=n >= 1,
        hx=(x >= 0).all(),
        hx_sum=x.sum() == 1,
        hy=(y >= 0).all(),
        hy_sum=y.sum() == 1,
    )
    g = 2 * (a.T @ (a @ x - b))
    assert sq(a @ x - b) - sq(a @ y - b) <= g @ x - g.min()


@theorem
def minimax(a: Tensor[Real, n, m]):
    """The maximin is at most the minimax."""
    assume(hm=m >= 1, hn=n >= 1)
    assert a.min(1).values.max() <= a.max(0).values.min()


@theorem
def softmax_is_monotone(x: Tensor[Real, n], y: Tensor[Real, n]):
    """The gradient of log-sum-exp is monotone."""
    assume(hn=n >= 1)
    assert (softmax(x, 0) - softmax(y, 0)) @ (x - y) >= 0


@theorem
def logistic_tangent(x: Tensor[Real, n, d], u: Tensor[Real, d], v: Tensor[Real, d]):
    """The logistic loss lies above its tangents."""
    slope = -(x.T @ sigmoid(-(x @ u)))
    assert log(1 + exp(-(x @ v))).sum() >= log(1 + exp(-(x @ u))).sum() + slope @ (v - u)


@theorem
def adam_ratio(w: Tensor[Real, n], g: Tensor[Real, n], e: Real):
    """With equal averaging weights, Adam's update is below one in size."""
    assume(hw=(w >= 0).all(), hw_sum=w.sum() == 1, he=e > 0)
    assert abs(w @ g) / (sqrt(w @ g**2) + e) < 1


@theorem
def descent_telescopes(f: Tensor[Real, n + 1], g: Tensor[Real, n], eta: Real):
    """Sufficient decrease bounds the smallest squared gradient."""
    assume(hn=n >= 1, heta=eta > 0)
    assume(hdescent=(f[1:] <= f[:-1] - eta * g**2).all())
    assert (g**2).min() <= (f[0] - f[n]) / (eta * n)


@theorem
def greedy_coordinate(g: Tensor[Real, d]):
    """Dropping the largest coordinate removes a share of the energy."""
    assume(hd=d >= 1)
    assert sq(g) - (g**2).max() <= (1 - 1 / d) * sq(g)


@theorem
def inverse_root_sum(x: Tensor[Real, n]):
    """Bounded losses with steps of one over root t add up to at most 2 root n."""
    assume(hx=((0 <= x) & (x <= 1)).all())
    assert sum(x[t] / sqrt(t + 1) for t in range(n)) <= 2 * sqrt(n)
