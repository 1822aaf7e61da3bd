"""Lemmas on Bellman operators, returns, importance weights and bandits."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    exp,
    log,
    logsumexp,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, m, k = sizes("n m k")


def is_stochastic(p: Tensor[Real, n, m]) -> bool:
    return (p >= 0).all() and (p.sum(1) == 1).all()


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


@theorem
def policy_evaluation_is_a_contraction(
    p: Tensor[Real, n + 1, n + 1],
    r: Tensor[Real, n + 1],
    u: Tensor[Real, n + 1],
    v: Tensor[Real, n + 1],
    gamma: Real,
):
    assume(hp=is_stochastic(p), hgamma=gamma >= 0)
    assert abs((r + gamma * (p @ u)) - (r + gamma * (p @ v))).max() <= gamma * abs(u - v).max()


@theorem
def the_optimal_backup_is_a_contraction(
    p: Tensor[Real, m + 1, n],
    r: Tensor[Real, m + 1],
    u: Tensor[Real, n],
    v: Tensor[Real, n],
    gamma: Real,
    e: Real,
):
    assume(hp=is_stochastic(p), hgamma=gamma >= 0, hclose=(abs(u - v) <= e).all())
    assert abs((r + gamma * (p @ u)).max() - (r + gamma * (p @ v)).max()) <= gamma * e


@theorem
def a_value_is_at_most_the_reward_over_the_horizon(
    p: Tensor[Real, n, n], r: Tensor[Real, n], v: Tensor[Real, n], gamma: Real, top: Real
):
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1, hr=(r <= top).all())
    assume(hbellman=(v == r + gamma * (p @ v)).all())
    assert (v <= top / (1 - gamma)).all()


@theorem
def the_bellman_equation_has_one_solution(
    p: Tensor[Real, n, n], r: Tensor[Real, n], u: Tensor[Real, n], v: Tensor[Real, n], gamma: Real
):
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1)
    assume(hu=(u == r + gamma * (p @ u)).all(), hv=(v == r + gamma * (p @ v)).all())
    assert (u == v).all()


@theorem
def acting_greedily_on_an_estimate_loses_twice_its_error(
    q: Tensor[Real, m + 1], estimate: Tensor[Real, m + 1]
):
    assert q.max() - q[argmax(estimate)] <= 2 * abs(q - estimate).max()


@theorem
def a_markov_step_does_not_increase_total_variation(
    p: Tensor[Real, n, m], a: Tensor[Real, n], b: Tensor[Real, n]
):
    assume(hp=is_stochastic(p))
    assert abs(a @ p - b @ p).sum() <= abs(a - b).sum()


@theorem
def a_change_of_model_costs_half_the_span(
    p: Tensor[Real, n], q: Tensor[Real, n], v: Tensor[Real, n], top: Real
):
    assume(hp=is_distribution(p), hq=is_distribution(q), hv=((0 <= v) & (v <= top)).all())
    assert abs(p @ v - q @ v) <= top / 2 * abs(p - q).sum()


@theorem
def the_soft_value_is_nonexpansive(a: Tensor[Real, m + 1], b: Tensor[Real, m + 1], tau: Real):
    assume(htau=tau > 0)
    assert abs(tau * logsumexp(a / tau, 0) - tau * logsumexp(b / tau, 0)) <= abs(a - b).max()


@theorem
def a_boltzmann_policy_is_nearly_greedy(q: Tensor[Real, m + 1], tau: Real):
    assume(htau=tau > 0)
    assert q.max() - softmax(q / tau) @ q <= tau * log(m + 1)


@theorem
def approximate_value_iteration_has_a_bounded_error(
    error: Tensor[Real, k + 1], gamma: Real, e: Real
):
    assume(hgamma=0 <= gamma < 1, he=e >= 0)
    assume(hstep=all(error[t + 1] <= gamma * error[t] + e for t in range(k)))
    assert error[k] <= gamma**k * error[0] + e / (1 - gamma)


@theorem
def a_return_computed_backwards_is_the_discounted_sum(
    g: Tensor[Real, k + 1], r: Tensor[Real, k], gamma: Real
):
    assume(hend=g[k] == 0, hstep=all(g[t] == r[t] + gamma * g[t + 1] for t in range(k)))
    assert g[0] == sum(gamma**t * r[t] for t in range(k))


@theorem
def a_stationary_chain_is_nonexpansive_in_its_own_norm(
    p: Tensor[Real, n, n], mu: Tensor[Real, n], v: Tensor[Real, n]
):
    assume(hp=is_stochastic(p), hmu=is_distribution(mu), hstationary=(mu @ p == mu).all())
    assert mu @ (p @ v) ** 2 <= mu @ v**2


@theorem
def a_change_of_measure_costs_the_root_of_the_concentrability(
    p: Tensor[Real, n], mu: Tensor[Real, n], error: Tensor[Real, n], c: Real
):
    assume(hp=is_distribution(p), hmu=is_distribution(mu), hc=c >= 0, hcover=(p <= c * mu).all())
    assert p @ abs(error) <= sqrt(c * (mu @ error**2))


@theorem
def exploration_bonuses_add_up_to_a_root(visits: Tensor[Real, m], best: Fin[m]):
    assume(hvisits=(visits >= 0).all())
    assert sum(sqrt(visits[a]) for a in range(m) if a != best) <= sqrt(m * visits.sum())


@theorem
def one_step_of_exponential_weights_is_bounded(
    p: Tensor[Real, m], loss: Tensor[Real, m], eta: Real
):
    assume(hp=is_distribution(p), hloss=(loss >= 0).all(), heta=eta > 0)
    assert log(p @ exp(-eta * loss)) <= -eta * (p @ loss) + eta**2 / 2 * (p @ loss**2)
