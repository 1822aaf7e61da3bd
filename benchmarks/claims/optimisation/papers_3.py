"""Lemmas on descent methods and convexity."""

from symcheck import (
    Real,
    Tensor,
    assume,
    exp,
    log,
    logsumexp,
    relu,
    sign,
    sizes,
    sqrt,
    theorem,
)

n, d = sizes("n d")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def fro(x: Tensor[Real, n, d]) -> Real:
    return (x**2).sum()


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


@theorem
def least_squares_descent(a: Tensor[Real, n, d], b: Tensor[Real, n], x: Tensor[Real, d], eta: Real):
    """A short gradient step decreases least squares."""
    assume(heta=eta > 0)
    assume(hstep=eta * fro(a) <= 1)
    g = a.T @ (a @ x - b)
    assert sq(a @ (x - eta * g) - b) / 2 <= sq(a @ x - b) / 2 - eta / 2 * sq(g)


@theorem
def strongly_monotone_step(x: Tensor[Real, d], g: Tensor[Real, d], mu: Real, lip: Real):
    """A step along a strongly monotone field contracts."""
    assume(hmu=mu > 0, hlip=lip > 0)
    assume(hmonotone=g @ x >= mu * sq(x), hlipschitz=sq(g) <= lip**2 * sq(x))
    assert sq(x - mu / lip**2 * g) <= (1 - mu**2 / lip**2) * sq(x)


@theorem
def soft_threshold_is_proximal(x: Tensor[Real, d], y: Tensor[Real, d], lam: Real):
    """Soft thresholding minimises the lasso proximal objective."""
    assume(hlam=lam >= 0)
    p = sign(x) * relu(abs(x) - lam)
    assert sq(p - x) / 2 + lam * abs(p).sum() <= sq(y - x) / 2 + lam * abs(y).sum()


@theorem
def box_projection_is_firm(x: Tensor[Real, d], y: Tensor[Real, d], c: Real):
    """Projection on a box is firmly nonexpansive."""
    assume(hc=c >= 0)
    gap = x.clamp(-c, c) - y.clamp(-c, c)
    assert sq(gap) <= gap @ (x - y)


@theorem
def three_point_identity(p: Tensor[Real, n], q: Tensor[Real, n], r: Tensor[Real, n]):
    """The three-point identity of the entropic Bregman divergence."""
    assume(
        hp=(p > 0).all(),
        hp_sum=p.sum() == 1,
        hq=(q > 0).all(),
        hq_sum=q.sum() == 1,
        hr=(r > 0).all(),
        hr_sum=r.sum() == 1,
    )
    assert kl(p, q) + kl(q, r) - kl(p, r) == (log(r) - log(q)) @ (p - q)


@theorem
def adagrad_sum(a: Tensor[Real, n]):
    """The sum of AdaGrad's steps is at most twice the root of the total."""
    assume(ha=(a > 0).all())
    assert (a / sqrt(a.cumsum(0))).sum() <= 2 * sqrt(a.sum())


@theorem
def logarithmic_potential(a: Tensor[Real, n]):
    """Increments over running totals add up to at most a logarithm."""
    assume(ha=(a >= 0).all())
    assert (a / (1 + a.cumsum(0))).sum() <= log(1 + a.sum())


@theorem
def logsumexp_is_convex(x: Tensor[Real, n], y: Tensor[Real, n], t: Real):
    """Log-sum-exp is convex."""
    assume(hn=n >= 1, ht=0 <= t <= 1)
    assert logsumexp(t * x + (1 - t) * y, 0) <= t * logsumexp(x, 0) + (1 - t) * logsumexp(y, 0)


@theorem
def hedge_step(p: Tensor[Real, n], loss: Tensor[Real, n], eta: Real):
    """The second-order bound on the potential of exponential weights."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hloss=(loss >= 0).all(), heta=eta > 0)
    assert log(p @ exp(-eta * loss)) <= -eta * (p @ loss) + eta**2 / 2 * (p @ loss**2)


@theorem
def sgd_expected_step(x: Tensor[Real, d], g: Tensor[Real, n, d], eta: Real):
    """The expected distance after a step splits off the noise."""
    assume(hd=d >= 1, hn=n >= 1)
    c = g.mean(0)
    noise = ((g - c) ** 2).sum(1).mean()
    assert ((x - eta * g) ** 2).sum(1).mean() == sq(x - eta * c) + eta**2 * noise


@theorem
def ridge_tangent(
    a: Tensor[Real, n, d], x: Tensor[Real, d], y: Tensor[Real, d], lam: Real, res: Tensor[Real, n]
):
    """The ridge objective lies above its tangents."""
    assume(hlam=lam > 0)
    b = a @ x - res
    slope = a.T @ res + lam * x
    assert sq(a @ y - b) + lam * sq(y) >= sq(res) + lam * sq(x) + 2 * (slope @ (y - x))


@theorem
def weak_duality(
    a: Tensor[Real, n, d],
    x: Tensor[Real, d],
    y: Tensor[Real, n],
    b: Tensor[Real, n],
    c: Tensor[Real, d],
):
    """Weak duality of linear programs."""
    assume(hx=(x >= 0).all(), hy=(y >= 0).all())
    assume(hprimal=(a @ x <= b).all(), hdual=(a.T @ y >= c).all())
    assert c @ x <= b @ y


@theorem
def sign_compression(g: Tensor[Real, d]):
    """Scaled sign compression keeps a share of the energy."""
    assume(hd=d >= 1)
    assert sq(g - abs(g).mean() * sign(g)) <= sq(g) - abs(g).sum() ** 2 / d


@theorem
def relaxed_triangle(x: Tensor[Real, n, d]):
    """The square of a sum of n vectors is at most n times the sum of squares."""
    assert sq(x.sum(0)) <= n * fro(x)


@theorem
def normalised_step(g: Tensor[Real, d], v: Tensor[Real, d]):
    """A normalised step descends up to twice the error of its direction."""
    assume(hv=sq(v) > 0)
    assert g @ v / v.norm() >= g.norm() - 2 * (g - v).norm()
