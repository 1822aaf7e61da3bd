"""Lemmas on value functions, policy improvement and regret."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, softmax, sqrt, theorem

n, m, k = sizes("n m k")
Values = Tensor[Real, n + 1]
Moves = Tensor[Real, n + 1, n + 1]


def is_stochastic(p: Tensor[Real, n, m]) -> bool:
    return (p >= 0).all() and (p.sum(1) == 1).all()


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


@theorem
def a_bellman_residual_bounds_the_error(p: Moves, r: Values, v: Values, u: Values, gamma: Real):
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1, hv=(v == r + gamma * (p @ v)).all())
    assert abs(u - v).max() <= abs(r + gamma * (p @ u) - u).max() / (1 - gamma)


@theorem
def a_backup_that_improves_leads_to_a_better_value(
    p: Moves, r: Values, old: Values, new: Values, gamma: Real
):
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1, hnew=(new == r + gamma * (p @ new)).all())
    assume(hbetter=(old <= r + gamma * (p @ old)).all())
    assert (old <= new).all()


@theorem
def the_simulation_lemma_holds(
    p: Moves, q: Moves, r: Values, u: Values, v: Values, gamma: Real, e: Real, top: Real
):
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1, hv=(abs(v) <= top).all())
    assume(hclose=(abs(p - q).sum(1) <= e).all())
    assume(hu=(u == r + gamma * (p @ u)).all(), hvalue=(v == r + gamma * (q @ v)).all())
    assert (u - v <= gamma * e * top / (1 - gamma)).all()


@theorem
def an_occupancy_measure_gives_the_value(
    p: Moves, r: Values, v: Values, start: Values, visits: Values, gamma: Real
):
    assume(hv=(v == r + gamma * (p @ v)).all())
    assume(hvisits=(visits == start + gamma * (visits @ p)).all())
    assert start @ v == visits @ r


@theorem
def a_minorised_chain_contracts(p: Moves, a: Values, b: Values, nu: Values, e: Real):
    assume(hp=is_stochastic(p), ha=a.sum() == b.sum(), hnu=is_distribution(nu))
    assume(hminor=(p >= e * nu[None]).all())
    assert abs(a @ p - b @ p).sum() <= (1 - e) * abs(a - b).sum()


@theorem
def a_truncated_return_is_close(r: Tensor[Real, k + m], gamma: Real, top: Real):
    assume(hgamma=0 <= gamma < 1, htop=top >= 0, hr=(abs(r) <= top).all())
    whole = sum(gamma**t * r[t] for t in range(k + m))
    assert abs(whole - sum(gamma**t * r[t] for t in range(k))) <= gamma**k * top / (1 - gamma)


@theorem
def errors_of_one_step_add_up_along_a_trajectory(
    d: Tensor[Real, k + 1, n], e: Tensor[Real, k + 1, n], p: Tensor[Real, n, n], alpha: Real
):
    assume(hp=is_stochastic(p), hstart=(d[0] == e[0]).all())
    assume(hd=all((d[t + 1] == d[t] @ p).all() for t in range(k)))
    assume(he=all(abs(e[t + 1] - e[t] @ p).sum() <= alpha for t in range(k)))
    assert abs(d[k] - e[k]).sum() <= k * alpha


@theorem
def an_epsilon_greedy_policy_improves(q: Values, old: Values, e: Real):
    assume(he=0 <= e <= 1, hold=old.sum() == 1, hsoft=(old >= e / (n + 1)).all())
    assert old @ q <= (1 - e) * q.max() + e * q.mean()


@theorem
def a_softmax_step_improves_the_mean(p: Values, q: Values, eta: Real):
    assume(hp=(p > 0).all() and p.sum() == 1, heta=eta > 0)
    new = p * exp(eta * q) / (p @ exp(eta * q))
    assert new @ q >= p @ q


@theorem
def clipping_weights_costs_at_most_their_second_moment(
    p: Tensor[Real, n], w: Tensor[Real, n], r: Tensor[Real, n], c: Real
):
    assume(hp=is_distribution(p), hw=(w >= 0).all(), hr=((0 <= r) & (r <= 1)).all(), hc=c > 0)
    assert p @ (w * r) - p @ (w.clamp(max=c) * r) <= p @ w**2 / (4 * c)


@theorem
def optimism_bounds_the_regret_by_the_widths(
    mean: Tensor[Real, m],
    estimate: Tensor[Real, k, m],
    width: Tensor[Real, k, m],
    chosen: Tensor[Fin[m], k],
    best: Fin[m],
):
    assume(hcovered=(abs(estimate - mean) <= width).all())
    index = estimate + width
    assume(hgreedy=all((index[t] <= index[t, chosen[t]]).all() for t in range(k)))
    regret = sum(mean[best] - mean[chosen[t]] for t in range(k))
    assert regret <= 2 * sqrt(k * sum(width[t, chosen[t]] ** 2 for t in range(k)))


@theorem
def inverse_roots_of_counts_add_up_slowly():
    assert sum(1 / sqrt(t + 1) for t in range(k)) <= 2 * sqrt(k)


@theorem
def the_elliptical_potential_is_logarithmic(w: Tensor[Real, k]):
    assume(hw=(w >= 0).all())
    assert w.clamp(max=1).sum() <= 2 * log(1 + w).sum()


@theorem
def multiplicative_weights_shrink_with_the_loss(
    w: Tensor[Real, k + 1, m + 1], loss: Tensor[Real, k, m + 1], eta: Real
):
    assume(hw=(w > 0).all())
    assume(hstep=all((w[t + 1] == w[t] * (1 - eta * loss[t])).all() for t in range(k)))
    suffered = sum(w[t] @ loss[t] / w[t].sum() for t in range(k))
    assert w[k].sum() <= w[0].sum() * exp(-eta * suffered)


@theorem
def the_error_of_a_softmax_policy_is_linear_in_the_logits(a: Values, b: Values, e: Real):
    assume(hclose=(abs(a - b) <= e).all())
    assert abs(softmax(a) - softmax(b)).sum() <= exp(2 * e) - 1
