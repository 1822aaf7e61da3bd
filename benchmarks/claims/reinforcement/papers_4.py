"""Lemmas of reinforcement learning, with n states, k actions and h steps."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, sqrt, theorem

n, k, h = sizes("n k h")

Values = Tensor[Real, n]
Table = Tensor[Real, n, k]
Chain = Tensor[Real, n, n]
Kernel = Tensor[Real, n, k, n]


def is_distribution(p: Tensor[Real, k]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def is_stochastic(p: Table) -> bool:
    return (p >= 0).all() and (p.sum(dim=1) == 1).all()


def is_kernel(p: Kernel) -> bool:
    return (p >= 0).all() and (p.sum(dim=2) == 1).all()


def backup(p: Kernel, r: Table, gamma: Real, v: Values) -> Table:
    return r + gamma * (p * v).sum(dim=2)


def bellman(p: Kernel, r: Table, gamma: Real, v: Values) -> Values:
    return backup(p, r, gamma, v).max(dim=1).values


def sup(v: Values) -> Real:
    return abs(v).max()


@theorem
def bellman_optimality_operator_is_a_contraction(
    p: Kernel, r: Table, gamma: Real, u: Values, v: Values
):
    """One backup shrinks the sup distance by the discount."""
    assume(hn=n > 0, hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    assert sup(bellman(p, r, gamma, u) - bellman(p, r, gamma, v)) <= gamma * sup(u - v)


@theorem
def bellman_residual_bounds_the_evaluation_error(
    p: Chain, r: Values, gamma: Real, value: Values, v: Values
):
    """A small residual means a small error, up to the horizon."""
    assume(hn=n > 0, hp=is_stochastic(p), hgamma=0 <= gamma < 1)
    assume(hvalue=(value == r + gamma * (p @ value)).all())
    assert sup(v - value) <= sup(r + gamma * (p @ v) - v) / (1 - gamma)


@theorem
def policy_improvement_theorem(
    p: Kernel, r: Table, gamma: Real, policy: Table, old: Values, new: Values
):
    """A policy whose one-step lookahead is no worse has a value that is no worse."""
    assume(hp=is_kernel(p), hpolicy=is_stochastic(policy), hgamma=0 <= gamma < 1)
    assume(hnew=(new == (policy * backup(p, r, gamma, new)).sum(dim=1)).all())
    assume(hbetter=((policy * backup(p, r, gamma, old)).sum(dim=1) >= old).all())
    assert (new >= old).all()


@theorem
def performance_difference_lemma(
    p: Kernel, r: Table, gamma: Real, policy: Table, start: Values, d: Values, u: Values, v: Values
):
    """Kakade and Langford: the gain over u is the advantage under the new occupancy d."""
    assume(hp=is_kernel(p), hpolicy=is_stochastic(policy), hgamma=0 <= gamma < 1)
    assume(hstart=is_distribution(start))
    assume(hv=(v == (policy * backup(p, r, gamma, v)).sum(dim=1)).all())
    chain = (policy[:, :, None] * p).sum(dim=1)
    assume(hflow=(d == (1 - gamma) * start + gamma * (d @ chain)).all())
    advantage = backup(p, r, gamma, u) - u[:, None]
    assert start @ (v - u) == d @ (policy * advantage).sum(dim=1) / (1 - gamma)


@theorem
def simulation_lemma(
    p: Chain, model: Chain, r: Values, gamma: Real, eps: Real, u: Values, v: Values
):
    """Transitions within eps in l1 give values within gamma eps over the squared gap."""
    assume(hp=is_stochastic(p), hmodel=is_stochastic(model), hgamma=0 <= gamma < 1)
    assume(hr=all(0 <= x <= 1 for x in r), hclose=(abs(p - model).sum(dim=1) <= eps).all())
    assume(hu=(u == r + gamma * (p @ u)).all(), hv=(v == r + gamma * (model @ v)).all())
    assert (abs(u - v) <= gamma * eps / (1 - gamma) ** 2).all()


@theorem
def greedy_policy_loses_at_most_twice_the_error(
    p: Kernel,
    r: Table,
    gamma: Real,
    eps: Real,
    best: Values,
    q: Table,
    act: Tensor[Fin[k], n],
    v: Values,
):
    """Singh and Yee: acting greedily on an approximate Q function is nearly optimal."""
    assume(hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    assume(hbest=(best == bellman(p, r, gamma, best)).all())
    assume(hclose=(abs(q - backup(p, r, gamma, best)) <= eps).all())
    assume(hgreedy=all(q[s, act[s]] == max(q[s]) for s in range(n)))
    assume(hv=all(v[s] == backup(p, r, gamma, v)[s, act[s]] for s in range(n)))
    assert (best - v <= 2 * eps / (1 - gamma)).all()


@theorem
def potential_shaping_shifts_the_optimal_value(
    p: Kernel, r: Table, gamma: Real, phi: Values, v: Values
):
    """Ng, Harada and Russell: the shaped optimal value is the old one less the potential."""
    assume(hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    assume(hv=(v == bellman(p, r, gamma, v)).all())
    shaped = r + (p * (gamma * phi[None, None, :] - phi[:, None, None])).sum(dim=2)
    assert (bellman(p, shaped, gamma, v - phi) == v - phi).all()


@theorem
def transitions_are_nonexpansive_in_the_stationary_norm(p: Chain, mu: Values, v: Values):
    """Tsitsiklis and Van Roy, Lemma 1."""
    assume(hp=is_stochastic(p), hmu=is_distribution(mu), hstationary=(mu @ p == mu).all())
    assert mu @ (p @ v) ** 2 <= mu @ v**2


@theorem
def occupancy_shift_is_bounded_by_the_transition_shift(
    p: Chain, q: Chain, start: Values, gamma: Real, dp: Values, dq: Values
):
    """Achiam et al.: discounted occupancies differ by the expected one-step difference."""
    assume(hp=is_stochastic(p), hq=is_stochastic(q), hgamma=0 <= gamma < 1)
    assume(hstart=is_distribution(start), hdp=is_distribution(dp), hdq=is_distribution(dq))
    assume(hflowp=(dp == (1 - gamma) * start + gamma * (dp @ p)).all())
    assume(hflowq=(dq == (1 - gamma) * start + gamma * (dq @ q)).all())
    assert abs(dp - dq).sum() <= gamma / (1 - gamma) * (dp @ abs(p - q).sum(dim=1))


@theorem
def discounted_td_errors_sum_to_the_return_error(
    r: Tensor[Real, h], v: Tensor[Real, h + 1], gamma: Real
):
    """Generalised advantage estimation with lambda one is the Monte Carlo advantage."""
    assume(hgamma=0 <= gamma <= 1)
    errors = sum(gamma**t * (r[t] + gamma * v[t + 1] - v[t]) for t in range(h))
    assert errors == sum(gamma**t * r[t] for t in range(h)) + gamma**h * v[h] - v[0]


@theorem
def kl_regularised_reward_is_maximised_by_the_tilted_policy(
    policy: Tensor[Real, k], reference: Tensor[Real, k], r: Tensor[Real, k], beta: Real
):
    """The optimal policy of RLHF and DPO."""
    assume(hbeta=beta > 0, hpolicy=(policy > 0).all() and policy.sum() == 1)
    assume(hreference=(reference > 0).all() and reference.sum() == 1)
    best = reference * exp(r / beta) / (reference @ exp(r / beta))
    value = policy @ (r - beta * log(policy / reference))
    assert value <= best @ (r - beta * log(best / reference))


@theorem
def a_baseline_leaves_the_softmax_policy_gradient_unbiased(
    theta: Tensor[Real, k], q: Tensor[Real, k], baseline: Real, j: Fin[k]
):
    """With any baseline, the expected score-function gradient is probability times advantage."""
    policy = exp(theta) / exp(theta).sum()
    gradient = sum(policy[a] * ((a == j) - policy[j]) * (q[a] - baseline) for a in range(k))
    assert gradient == policy[j] * (q[j] - policy @ q)


@theorem
def epsilon_greedy_improves_on_every_epsilon_soft_policy(
    policy: Tensor[Real, k], q: Tensor[Real, k], eps: Real
):
    """Sutton and Barto, section 5.4."""
    assume(hk=k > 0, heps=0 <= eps <= 1)
    assume(hpolicy=is_distribution(policy), hsoft=(policy >= eps / k).all())
    assert policy @ q <= eps * q.mean() + (1 - eps) * max(q)


@theorem
def exploration_bonuses_sum_to_root_actions_times_steps(arm: Tensor[Fin[k], h]):
    """The pigeonhole step of the analysis of UCB."""
    bonus = sum(1 / sqrt(1 + sum(1 for s in range(t) if arm[s] == arm[t])) for t in range(h))
    assert bonus <= 2 * sqrt(k * h)


@theorem
def approximate_value_iteration_propagates_errors(
    p: Kernel, r: Table, gamma: Real, eps: Real, best: Values, v: Tensor[Real, h + 1, n]
):
    """Errors of eps in each backup add up to at most eps times the horizon."""
    assume(hn=n > 0, hk=k > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1, heps=eps >= 0)
    assume(hbest=(best == bellman(p, r, gamma, best)).all())
    assume(hstep=all(sup(v[t + 1] - bellman(p, r, gamma, v[t])) <= eps for t in range(h)))
    assert sup(v[h] - best) <= gamma**h * sup(v[0] - best) + eps / (1 - gamma)
