"""Classical inequalities, contractions and descent steps."""

from collections.abc import Callable

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    prod,
    refuted,
    relu,
    sizes,
    sqrt,
    theorem,
)

n, m, d = sizes("n m d")


def is_distribution(w: Tensor[Real, n]) -> bool:
    return (w >= 0).all() and w.sum() == 1


def frobenius(a: Tensor[Real, n, m]) -> Real:
    return sqrt((a**2).sum())


def soft_threshold(x: Tensor[Real, d], lam: Real) -> Tensor[Real, d]:
    return relu(x - lam) - relu(-x - lam)


def lasso(u: Tensor[Real, d], x: Tensor[Real, d], lam: Real) -> Real:
    return ((u - x) ** 2).sum() / 2 + lam * abs(u).sum()


@theorem
def frobenius_norm_is_submultiplicative(a: Tensor[Real, n, d], b: Tensor[Real, d, m]):
    assert frobenius(a @ b) <= frobenius(a) * frobenius(b)


@theorem(needs=["hlam"])
def soft_thresholding_solves_the_lasso_step(x: Tensor[Real, d], u: Tensor[Real, d], lam: Real):
    assume(hlam=lam >= 0)
    assert lasso(soft_threshold(x, lam), x, lam) <= lasso(u, x, lam)


@theorem(needs=["hw", "hx"])
def weighted_geometric_mean_is_at_most_the_weighted_mean(w: Tensor[Real, n], x: Tensor[Real, n]):
    assume(hw=is_distribution(w), hx=(x > 0).all())
    assert exp(w @ log(x)) <= w @ x


@theorem(needs=["hrange"])
def bhatia_davis_inequality(x: Tensor[Real, n + 1], low: Real, high: Real):
    assume(hrange=((x >= low) & (x <= high)).all())
    assert x.var(correction=0) <= (high - x.mean()) * (x.mean() - low)


@theorem
def samuelson_inequality(x: Tensor[Real, n], i: Fin[n]):
    assert (x[i] - x.mean()) ** 2 <= (n - 1) * x.var(correction=0)


@theorem(needs=["hortho"])
def bessel_inequality(q: Tensor[Real, m, d], x: Tensor[Real, d]):
    assume(hortho=(q @ q.T == eye(m)).all())
    assert ((q @ x) ** 2).sum() <= x @ x


@theorem(needs=["hrows", "hcolumns"])
def doubly_stochastic_mixing_never_adds_energy(p: Tensor[Real, n, n], x: Tensor[Real, n]):
    assume(hnonneg=(p >= 0).all(), hrows=(p.sum(dim=1) == 1).all())
    assume(hcolumns=(p.sum(dim=0) == 1).all())
    assert ((p @ x) ** 2).sum() <= (x**2).sum()


@theorem(needs=["hrate", "hstep"])
def a_contracting_error_decays_geometrically(error: Tensor[Real, n + 1], rate: Real):
    assume(hrate=rate >= 0, hstep=all(error[t + 1] <= rate * error[t] for t in range(n)))
    assert error[n] <= rate**n * error[0]


@theorem(needs=["htangent"])
def jensen_for_a_function_above_its_tangents(
    f: Callable[[Real], Real], slope: Callable[[Real], Real], x: Tensor[Real, n + 1]
):
    mu = x.mean()
    assume(htangent=all(f(v) >= f(mu) + slope(mu) * (v - mu) for v in x))
    assert f(mu) <= sum(f(v) for v in x) / (n + 1)


@theorem(needs=["hgrowth"])
def compound_growth_lies_between_linear_and_exponential(r: Tensor[Real, n]):
    assume(hgrowth=(r >= 0).all())
    assert 1 + r.sum() <= prod(1 + r) <= exp(r.sum())


@refuted
def row_stochastic_mixing_never_adds_energy(p: Tensor[Real, n, n], x: Tensor[Real, n]):
    assume(hrows=all(is_distribution(row) for row in p))
    assert ((p @ x) ** 2).sum() <= (x**2).sum()


@refuted
def relu_never_raises_a_covariance(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0)
    before = (x * y).mean() - x.mean() * y.mean()
    after = (relu(x) * relu(y)).mean() - relu(x).mean() * relu(y).mean()
    assert abs(after) <= abs(before)
