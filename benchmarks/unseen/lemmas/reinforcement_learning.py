"""Lemmas on Markov decision processes, returns and bandits. Model-written and model-labelled."""

from symcheck import Fin, Real, Tensor, assume, exp, log, sizes, softmax, sqrt, theorem

s, a, n = sizes("s a n")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def is_chain(p: Tensor[Real, s, s]) -> bool:
    return (p >= 0).all() and (p.sum(dim=1) == 1).all()


def is_kernel(p: Tensor[Real, s, a, s]) -> bool:
    return (p >= 0).all() and (p.sum(dim=2) == 1).all()


def backup(
    p: Tensor[Real, s, a, s], r: Tensor[Real, s, a], gamma: Real, v: Tensor[Real, s]
) -> Tensor[Real, s, a]:
    return r + gamma * (p * v).sum(dim=2)


@theorem
def the_bellman_optimality_operator_is_a_contraction(
    p: Tensor[Real, s, a, s],
    r: Tensor[Real, s, a],
    gamma: Real,
    u: Tensor[Real, s],
    v: Tensor[Real, s],
):
    """Value iteration contracts the sup norm by gamma."""
    assume(hs=s > 0, ha=a > 0, hp=is_kernel(p), hgamma=0 <= gamma < 1)
    tu = backup(p, r, gamma, u).max(dim=1).values
    tv = backup(p, r, gamma, v).max(dim=1).values
    assert abs(tu - tv).max() <= gamma * abs(u - v).max()


@theorem
def values_are_bounded_by_the_effective_horizon(
    p: Tensor[Real, s, s], r: Tensor[Real, s], v: Tensor[Real, s], gamma: Real
):
    """With rewards in [0, 1], the solution of Bellman's equation lies in [0, 1 / (1 - gamma)]."""
    assume(hp=is_chain(p), hgamma=0 <= gamma < 1, hr=((r >= 0) & (r <= 1)).all())
    assume(hbellman=(v == r + gamma * p @ v).all())
    assert (v >= 0).all() and (v <= 1 / (1 - gamma)).all()


@theorem
def the_bellman_residual_bounds_the_value_error(
    p: Tensor[Real, s, s], r: Tensor[Real, s], v: Tensor[Real, s], u: Tensor[Real, s], gamma: Real
):
    """An estimate is within its residual over 1 - gamma of the true value."""
    assume(hs=s > 0, hp=is_chain(p), hgamma=0 <= gamma < 1)
    assume(hbellman=(v == r + gamma * p @ v).all())
    assert abs(u - v).max() <= abs(r + gamma * p @ u - u).max() / (1 - gamma)


@theorem
def policy_improvement(
    p: Tensor[Real, s, a, s],
    r: Tensor[Real, s, a],
    policy: Tensor[Real, s, a],
    old: Tensor[Real, s],
    new: Tensor[Real, s],
    gamma: Real,
):
    """A policy with a nonnegative expected advantage in every state is at least as good."""
    assume(hp=is_kernel(p), hgamma=0 <= gamma < 1)
    assume(hpolicy=all(is_distribution(row) for row in policy))
    assume(hnew=(new == (policy * backup(p, r, gamma, new)).sum(dim=1)).all())
    assume(hadvantage=((policy * backup(p, r, gamma, old)).sum(dim=1) >= old).all())
    assert (new >= old).all()


@theorem
def performance_difference(
    p: Tensor[Real, s, s],
    r: Tensor[Real, s],
    start: Tensor[Real, s],
    occupancy: Tensor[Real, s],
    new: Tensor[Real, s],
    old: Tensor[Real, s],
    gamma: Real,
):
    """Kakade and Langford: the gain is the expected advantage under the new occupancy."""
    assume(hgamma=0 <= gamma < 1, hnew=(new == r + gamma * p @ new).all())
    assume(hflow=(occupancy == (1 - gamma) * start + gamma * occupancy @ p).all())
    advantage = r + gamma * p @ old - old
    assert start @ (new - old) == occupancy @ advantage / (1 - gamma)


@theorem
def simulation_lemma(
    p: Tensor[Real, s, s],
    model: Tensor[Real, s, s],
    r: Tensor[Real, s],
    v: Tensor[Real, s],
    u: Tensor[Real, s],
    gamma: Real,
    eps: Real,
):
    """A model with L1 error eps gives values within gamma eps |v| / (1 - gamma)."""
    assume(hs=s > 0, hp=is_chain(p), hmodel=is_chain(model), hgamma=0 <= gamma < 1)
    assume(hv=(v == r + gamma * p @ v).all(), hu=(u == r + gamma * model @ u).all())
    assume(hclose=(abs(p - model).sum(dim=1) <= eps).all())
    assert abs(u - v).max() <= gamma * eps * abs(v).max() / (1 - gamma)


@theorem
def transitions_are_nonexpansive_in_the_stationary_norm(
    p: Tensor[Real, s, s], mu: Tensor[Real, s], v: Tensor[Real, s]
):
    """Tsitsiklis and Van Roy, Lemma 1."""
    assume(hp=is_chain(p), hmu=is_distribution(mu), hstationary=(mu @ p == mu).all())
    assert mu @ (p @ v) ** 2 <= mu @ v**2


@theorem
def shaping_by_a_potential_shifts_the_return_by_its_ends(
    rewards: Tensor[Real, n], states: Tensor[Fin[s], n + 1], phi: Tensor[Real, s], gamma: Real
):
    """Ng, Harada and Russell: potential-based shaping telescopes along a trajectory."""
    shaped = sum(
        gamma**t * (rewards[t] + gamma * phi[states[t + 1]] - phi[states[t]]) for t in range(n)
    )
    plain = sum(gamma**t * rewards[t] for t in range(n))
    assert shaped == plain + gamma**n * phi[states[n]] - phi[states[0]]


@theorem
def truncating_a_return_costs_a_geometric_tail(
    rewards: Tensor[Real, n], horizon: Fin[n + 1], gamma: Real, bound: Real
):
    """Dropping rewards after the horizon changes the return by at most R gamma^H / (1 - gamma)."""
    assume(hgamma=0 <= gamma < 1, hbound=bound >= 0, hrewards=(abs(rewards) <= bound).all())
    whole = sum(gamma**t * rewards[t] for t in range(n))
    truncated = sum(gamma**t * rewards[t] for t in range(horizon))
    assert abs(whole - truncated) <= bound * gamma**horizon / (1 - gamma)


@theorem
def the_soft_value_is_nonexpansive(q: Tensor[Real, a], other: Tensor[Real, a], tau: Real):
    """Asadi and Littman: mellowmax is a non-expansion in the sup norm."""
    assume(ha=a > 0, htau=tau > 0)
    first, second = tau * log(exp(q / tau).mean()), tau * log(exp(other / tau).mean())
    assert abs(first - second) <= abs(q - other).max()


@theorem
def a_boltzmann_policy_loses_at_most_tau_log_a(q: Tensor[Real, a], tau: Real):
    """Acting by softmax is within tau log |A| of acting greedily."""
    assume(ha=a > 0, htau=tau > 0)
    assert q.max() - softmax(q / tau, dim=0) @ q <= tau * log(a)


@theorem
def an_exponential_tilt_improves_the_policy(policy: Tensor[Real, a], q: Tensor[Real, a], eta: Real):
    """A natural policy gradient step does not lower the expected action value."""
    assume(hpolicy=is_distribution(policy), heta=eta > 0)
    weights = policy * exp(eta * q)
    assert (weights / weights.sum()) @ q >= policy @ q


@theorem
def the_optimal_baseline_minimises_the_gradients_second_moment(
    policy: Tensor[Real, a], score: Tensor[Real, a, n], q: Tensor[Real, a], other: Real
):
    """Greensmith et al.: weight the action values by the squared norm of the score."""
    weight = policy * (score**2).sum(dim=1)
    assume(hpolicy=is_distribution(policy), hweight=weight.sum() > 0)
    best = weight @ q / weight.sum()
    assert weight @ (q - best) ** 2 <= weight @ (q - other) ** 2


@theorem
def exploration_bonuses_add_up_to_root_actions_times_rounds(counts: Tensor[int, a]):
    """The pigeonhole step of the regret bound of UCB."""
    assume(hcounts=(counts >= 0).all())
    bonuses = sum(1 / sqrt(j) for i in range(a) for j in range(1, counts[i] + 1))
    assert bonuses <= 2 * sqrt(a * counts.sum())


@theorem
def occupancies_of_close_chains_are_close(
    p: Tensor[Real, s, s],
    q: Tensor[Real, s, s],
    start: Tensor[Real, s],
    mu: Tensor[Real, s],
    nu: Tensor[Real, s],
    gamma: Real,
):
    """Achiam et al., Lemma 3: occupancies differ by the expected difference of transitions."""
    assume(hp=is_chain(p), hq=is_chain(q), hgamma=0 <= gamma < 1)
    assume(hstart=is_distribution(start), hdistribution=is_distribution(mu))
    assume(hmu=(mu == (1 - gamma) * start + gamma * mu @ p).all())
    assume(hnu=(nu == (1 - gamma) * start + gamma * nu @ q).all())
    assert abs(mu - nu).sum() <= gamma / (1 - gamma) * (mu @ abs(p - q).sum(dim=1))
