"""Lemmas of reinforcement learning, with n states, k actions and horizon h."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, sqrt, theorem

n, k, h = sizes("n k h")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def is_stochastic(p: Tensor[Real, n, k]) -> bool:
    return (p >= 0).all() and (p.sum(dim=1) == 1).all()


def is_kernel(p: Tensor[Real, n, k, n]) -> bool:
    return (p >= 0).all() and (p.sum(dim=2) == 1).all()


def backup(
    p: Tensor[Real, n, k, n], r: Tensor[Real, n, k], gamma: Real, v: Tensor[Real, n]
) -> Tensor[Real, n, k]:
    return r + gamma * (p * v).sum(dim=2)


@theorem
def bellman_optimality_operator_is_a_contraction(
    p: Tensor[Real, n, k, n],
    r: Tensor[Real, n, k],
    u: Tensor[Real, n],
    v: Tensor[Real, n],
    gamma: Real,
):
    """One step of value iteration shrinks sup-norm distances by gamma."""
    assume(hn=n > 0, hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    tu, tv = backup(p, r, gamma, u).max(dim=1).values, backup(p, r, gamma, v).max(dim=1).values
    assert max(abs(tu - tv)) <= gamma * max(abs(u - v))


@theorem
def values_are_bounded_by_the_effective_horizon(
    p: Tensor[Real, n, n], r: Tensor[Real, n], v: Tensor[Real, n], gamma: Real
):
    """With rewards in [0, 1], a policy's values lie in [0, 1/(1-gamma)]."""
    assume(hp=is_stochastic(p), hgamma=0 <= gamma < 1, hr=all(0 <= x <= 1 for x in r))
    assume(hv=(v == r + gamma * p @ v).all())
    assert all(0 <= x <= 1 / (1 - gamma) for x in v)


@theorem
def bellman_residual_bounds_the_value_error(
    p: Tensor[Real, n, n], r: Tensor[Real, n], v: Tensor[Real, n], u: Tensor[Real, n], gamma: Real
):
    """An estimate is within its Bellman residual over 1-gamma of the true values."""
    assume(hn=n > 0, hp=is_stochastic(p), hgamma=0 <= gamma < 1, hv=(v == r + gamma * p @ v).all())
    assert max(abs(u - v)) <= max(abs(r + gamma * p @ u - u)) / (1 - gamma)


@theorem
def policy_improvement_theorem(
    p: Tensor[Real, n, k, n],
    r: Tensor[Real, n, k],
    policy: Tensor[Real, n, k],
    old: Tensor[Real, n],
    new: Tensor[Real, n],
    gamma: Real,
):
    """A policy with nonnegative mean advantage over the old values is at least as good."""
    assume(hp=is_kernel(p), hpolicy=is_stochastic(policy), hgamma=0 <= gamma < 1)
    assume(hnew=(new == (policy * backup(p, r, gamma, new)).sum(dim=1)).all())
    assume(hbetter=((policy * backup(p, r, gamma, old)).sum(dim=1) >= old).all())
    assert (new >= old).all()


@theorem
def performance_difference_lemma(
    p: Tensor[Real, n, k, n],
    r: Tensor[Real, n, k],
    policy: Tensor[Real, n, k],
    old: Tensor[Real, n],
    new: Tensor[Real, n],
    start: Tensor[Real, n],
    visits: Tensor[Real, n],
    gamma: Real,
):
    """Kakade and Langford: the gain is the old advantage under the new policy's occupancy."""
    assume(hp=is_kernel(p), hpolicy=is_stochastic(policy), hgamma=0 <= gamma < 1)
    assume(hstart=is_distribution(start))
    chain = (policy[:, :, None] * p).sum(dim=1)
    assume(hnew=(new == (policy * backup(p, r, gamma, new)).sum(dim=1)).all())
    assume(hvisits=(visits == (1 - gamma) * start + gamma * visits @ chain).all())
    advantage = backup(p, r, gamma, old) - old[:, None]
    assert start @ (new - old) == visits @ (policy * advantage).sum(dim=1) / (1 - gamma)


@theorem
def simulation_lemma(
    p: Tensor[Real, n, n],
    model: Tensor[Real, n, n],
    r: Tensor[Real, n],
    v: Tensor[Real, n],
    u: Tensor[Real, n],
    gamma: Real,
    eps: Real,
):
    """Kearns and Singh: a model within eps in l1 has values within gamma eps/(1-gamma)^2."""
    assume(hp=is_stochastic(p), hmodel=is_stochastic(model), hgamma=0 <= gamma < 1)
    assume(hr=all(0 <= x <= 1 for x in r), hclose=(abs(p - model).sum(dim=1) <= eps).all())
    assume(hv=(v == r + gamma * p @ v).all(), hu=(u == r + gamma * model @ u).all())
    assert (abs(v - u) <= gamma * eps / (1 - gamma) ** 2).all()


@theorem
def potential_shaping_shifts_the_optimal_action_values(
    p: Tensor[Real, n, k, n],
    r: Tensor[Real, n, k],
    q: Tensor[Real, n, k],
    phi: Tensor[Real, n],
    gamma: Real,
):
    """Ng et al.: Q minus the potential solves the shaped optimality equation."""
    assume(hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    assume(hq=(q == backup(p, r, gamma, q.max(dim=1).values)).all())
    shaped = r + gamma * (p * phi).sum(dim=2) - phi[:, None]
    shifted = q - phi[:, None]
    assert (shifted == backup(p, shaped, gamma, shifted.max(dim=1).values)).all()


@theorem
def transition_is_nonexpansive_in_the_stationary_norm(
    p: Tensor[Real, n, n], mu: Tensor[Real, n], v: Tensor[Real, n]
):
    """Tsitsiklis and Van Roy: a chain does not expand the norm of its stationary law."""
    assume(hp=is_stochastic(p), hmu=is_distribution(mu), hstationary=(mu @ p == mu).all())
    assert mu @ (p @ v) ** 2 <= mu @ v**2


@theorem
def monte_carlo_error_is_a_discounted_sum_of_td_errors(
    r: Tensor[Real, h], v: Tensor[Real, h + 1], gamma: Real
):
    """Sutton and Barto: the TD errors telescope to the h-step advantage."""
    assume(hgamma=0 <= gamma <= 1)
    td = sum(gamma**t * (r[t] + gamma * v[t + 1] - v[t]) for t in range(h))
    assert td == sum(gamma**t * r[t] for t in range(h)) + gamma**h * v[h] - v[0]


@theorem
def truncating_the_return_loses_a_geometric_tail(
    r: Tensor[Real, h], cut: Fin[h + 1], gamma: Real, bound: Real
):
    """Rewards after the cut contribute at most gamma^cut Rmax/(1-gamma)."""
    assume(hgamma=0 <= gamma < 1, hbound=bound >= 0, hr=(abs(r) <= bound).all())
    gap = sum(gamma**t * r[t] for t in range(h)) - sum(gamma**t * r[t] for t in range(cut))
    assert abs(gap) <= gamma**cut * bound / (1 - gamma)


@theorem
def softmax_policy_gradient_is_probability_times_advantage(
    theta: Tensor[Real, k], q: Tensor[Real, k], baseline: Real, j: Fin[k]
):
    """Agarwal et al.: with any baseline, the expected score-weighted return is pi times A."""
    policy = exp(theta) / exp(theta).sum()
    gradient = sum(policy[a] * ((a == j) - policy[j]) * (q[a] - baseline) for a in range(k))
    assert gradient == policy[j] * (q[j] - policy @ q)


@theorem
def natural_policy_gradient_step_improves_the_value(
    policy: Tensor[Real, k], q: Tensor[Real, k], eta: Real
):
    """Agarwal et al.: the multiplicative update gains at least log Z/eta, which is nonnegative."""
    assume(hpolicy=is_distribution(policy), heta=eta > 0)
    advantage = q - policy @ q
    z = policy @ exp(eta * advantage)
    assert (policy * exp(eta * advantage) / z) @ advantage >= log(z) / eta >= 0


@theorem
def epsilon_greedy_is_best_among_epsilon_soft_policies(
    policy: Tensor[Real, k], q: Tensor[Real, k], eps: Real
):
    """Sutton and Barto: no epsilon-soft policy has a higher mean action value."""
    assume(hpolicy=is_distribution(policy), heps=0 <= eps <= 1, hsoft=(policy >= eps / k).all())
    assert policy @ q <= eps * q.mean() + (1 - eps) * max(q)


@theorem
def doubly_robust_estimate_is_unbiased_for_any_model(
    behaviour: Tensor[Real, k], target: Tensor[Real, k], r: Tensor[Real, k], model: Tensor[Real, k]
):
    """Dudik et al.: if the behaviour covers the target, the estimate has the target's value."""
    assume(hb=is_distribution(behaviour), ht=is_distribution(target))
    assume(hcover=all(behaviour[a] > 0 for a in range(k) if target[a] > 0))
    expected = sum(
        behaviour[a] * (target @ model + target[a] / behaviour[a] * (r[a] - model[a]))
        for a in range(k)
        if behaviour[a] > 0
    )
    assert expected == target @ r


@theorem
def exploration_bonuses_sum_to_root_actions_times_horizon(actions: list[Fin[k]]):
    """The pigeonhole lemma of UCB: the inverse root visit counts sum to at most 2 sqrt(kT)."""
    steps = len(actions)
    bonuses = sum(1 / sqrt(1 + actions[:t].count(actions[t])) for t in range(steps))
    assert bonuses <= 2 * sqrt(k * steps)
