"""Lemmas on rates of convergence, stability and online learning."""

from collections.abc import Callable

from symcheck import Real, Tensor, assume, exp, forall, log, norm, sizes, sqrt, theorem

n, d, k = sizes("n d k")
Vector = Tensor[Real, d]


def square(x: Tensor[Real, d]) -> Real:
    return (x**2).sum()


@theorem
def a_contraction_gives_an_exponential_rate(gap: Tensor[Real, k + 1], mu: Real, smooth: Real):
    assume(hmu=0 < mu <= smooth, hstart=gap[0] >= 0)
    assume(hstep=all(gap[t + 1] <= (1 - mu / smooth) * gap[t] for t in range(k)))
    assert gap[k] <= exp(-k * mu / smooth) * gap[0]


@theorem
def a_decreasing_step_gives_a_harmonic_rate(a: Tensor[Real, k + 1], c: Real):
    assume(hc=c >= 0, hstart=a[0] <= c / 2)
    assume(hstep=all(a[t + 1] <= (1 - 2 / (t + 2)) * a[t] + c / (t + 2) ** 2 for t in range(k)))
    assert a[k] <= c / (k + 2)


@theorem
def the_last_iterate_of_gradient_descent_converges(
    gap: Tensor[Real, k + 2], distance: Tensor[Real, k + 2], c: Real
):
    assume(hc=c > 0, hdistance=(distance >= 0).all())
    assume(hfalls=all(gap[t + 1] <= gap[t] for t in range(k + 1)))
    assume(hstep=all(gap[t + 1] <= c * (distance[t] - distance[t + 1]) for t in range(k + 1)))
    assert gap[k + 1] <= c * distance[0] / (k + 1)


@theorem
def shrinking_steps_telescope_by_parts(
    distance: Tensor[Real, k + 2], rate: Tensor[Real, k + 1], top: Real
):
    assume(hdistance=((0 <= distance) & (distance <= top)).all(), hrate=(rate > 0).all())
    assume(hshrinks=all(rate[t + 1] <= rate[t] for t in range(k)))
    assert sum((distance[t] - distance[t + 1]) / rate[t] for t in range(k + 1)) <= top / rate[k]


@theorem
def the_discrete_gronwall_inequality_holds(u: Tensor[Real, k + 1], a: Tensor[Real, k], c: Real):
    assume(ha=(a >= 0).all(), hc=c >= 0)
    assume(hstep=all(u[t] <= c + sum(a[s] * u[s] for s in range(t)) for t in range(k + 1)))
    assert u[k] <= c * exp(a.sum())


@theorem
def following_the_next_leader_has_no_regret(loss: Tensor[Real, k + 1, k + 1]):
    """`loss[t, s]` is the loss at time t of the leader after time s."""
    total = loss.cumsum(0)
    assume(hleader=all((total[s, s] <= total[s]).all() for s in range(k + 1)))
    assert sum(loss[t, t] for t in range(k + 1)) <= total[k, k]


@theorem
def the_perceptron_makes_few_mistakes(
    w: Tensor[Real, k + 1, d], x: Tensor[Real, k, d], u: Vector, margin: Real, r: Real
):
    assume(hstart=(w[0] == 0).all(), hstep=all((w[t + 1] == w[t] + x[t]).all() for t in range(k)))
    assume(hwrong=all(w[t] @ x[t] <= 0 for t in range(k)), hu=square(u) == 1)
    assume(hx=all(square(x[t]) <= r**2 and u @ x[t] >= margin for t in range(k)), hm=margin > 0)
    assert k * margin**2 <= r**2


@theorem
def a_cocoercive_step_is_nonexpansive(
    x: Vector, y: Vector, g: Vector, h: Vector, eta: Real, smooth: Real
):
    assume(hsmooth=smooth > 0, heta=0 <= eta <= 2 / smooth)
    assume(hcocoercive=(g - h) @ (x - y) >= square(g - h) / smooth)
    assert norm(x - eta * g - (y - eta * h)) <= norm(x - y)


@theorem
def strongly_convex_minimisers_are_stable(x: Vector, y: Vector, g: Vector, h: Vector, mu: Real):
    assume(hmu=mu > 0, hmonotone=(g - h) @ (x - y) >= mu * square(x - y))
    assert norm(x - y) <= (norm(g) + norm(h)) / mu


@theorem
def clipping_a_gradient_keeps_a_descent_direction(g: Vector, noise: Vector, c: Real):
    assume(hc=c > 0, hnoise=norm(noise) <= norm(g) / 2)
    clipped = (g + noise) * c / max(c, norm(g + noise))
    assert g @ clipped >= 0 and norm(clipped) <= c


@theorem
def error_feedback_stays_bounded(
    e: Tensor[Real, k + 1, d], g: Tensor[Real, k, d], q: Real, top: Real
):
    assume(hq=0 <= q < 1, htop=top >= 0, hstart=(e[0] == 0).all())
    assume(hg=all(norm(g[t]) <= top for t in range(k)))
    assume(hstep=all(norm(e[t + 1]) <= q * norm(e[t] + g[t]) for t in range(k)))
    assert norm(e[k]) <= q * top / (1 - q)


@theorem
def the_first_moment_of_adam_is_below_the_root_of_the_second(
    g: Tensor[Real, k], m: Tensor[Real, k + 1], v: Tensor[Real, k + 1], beta: Real
):
    assume(hbeta=0 <= beta <= 1, hstart=m[0] == 0 and v[0] == 0)
    assume(hm=all(m[t + 1] == beta * m[t] + (1 - beta) * g[t] for t in range(k)))
    assume(hv=all(v[t + 1] == beta * v[t] + (1 - beta) * g[t] ** 2 for t in range(k)))
    assert m[k] ** 2 <= v[k]


@theorem
def the_average_iterate_of_a_convex_function_is_good(
    f: Callable[[Real], Real], slope: Callable[[Real], Real], x: Tensor[Real, k + 1]
):
    assume(
        hconvex=forall(Real, lambda a: forall(Real, lambda b: f(b) >= f(a) + slope(a) * (b - a)))
    )
    assert f(x.mean()) <= sum(f(x[t]) for t in range(k + 1)) / (k + 1)


@theorem
def the_logistic_loss_is_smooth(x: Real, y: Real):
    slope = 1 / (1 + exp(-x))
    assert log(1 + exp(y)) <= log(1 + exp(x)) + slope * (y - x) + (y - x) ** 2 / 8


@theorem
def nesterovs_weights_grow_linearly(a: Tensor[Real, k + 1]):
    assume(hstart=a[0] == 1)
    assume(hstep=all(a[t + 1] == (1 + sqrt(1 + 4 * a[t] ** 2)) / 2 for t in range(k)))
    assert (k + 2) / 2 <= a[k] <= k + 1
