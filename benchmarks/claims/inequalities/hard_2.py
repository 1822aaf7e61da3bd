"""Means, norms, tails and regret."""

from symcheck import Nat, Real, Tensor, assume, norm, refuted, sizes, sqrt, theorem

n, m, d, k = sizes("n m d k")


def peak(x: Tensor[Real, d]) -> Real:
    return max(abs(v) for v in x)


def project_to_ball(x: Tensor[Real, d], radius: Real) -> Tensor[Real, d]:
    return x if norm(x) <= radius else radius / norm(x) * x


def std(x: Tensor[Real, n]) -> Real:
    return sqrt(x.var(correction=0))


def backup(
    reward: Tensor[Real, k], step: Tensor[Real, k, n], value: Tensor[Real, n], gamma: Real
) -> Real:
    return max(reward + gamma * (step @ value))


@theorem(needs=["hn"])
def standard_deviation_is_subadditive(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0)
    assert std(x + y) <= std(x) + std(y)


@theorem
def norm_of_a_total_gradient_is_at_most_the_total_norm(grads: Tensor[Real, n, d]):
    assert norm(grads.sum(dim=0)) <= sum(norm(g) for g in grads)


@theorem(needs=["hinside"])
def projecting_onto_a_ball_moves_closer_to_its_points(
    x: Tensor[Real, d], y: Tensor[Real, d], radius: Real
):
    assume(hradius=radius > 0, hinside=norm(y) <= radius)
    assert norm(project_to_ball(x, radius) - y) <= norm(x - y)


@theorem(needs=["hnonneg"])
def moments_are_log_convex(x: Tensor[Real, n]):
    assume(hnonneg=(x >= 0).all())
    assert (x**2).sum() ** 2 <= x.sum() * (x**3).sum()


@theorem
def largest_row_sum_bounds_the_gain_in_the_maximum_norm(
    w: Tensor[Real, m + 1, d + 1], x: Tensor[Real, d + 1]
):
    assert peak(w @ x) <= max(abs(w).sum(dim=1)) * peak(x)


@theorem(needs=["hgamma", "hstep"])
def greedy_bellman_backup_is_a_contraction(
    reward: Tensor[Real, k + 1],
    step: Tensor[Real, k + 1, n],
    u: Tensor[Real, n],
    v: Tensor[Real, n],
    gamma: Real,
):
    assume(hgamma=gamma >= 0, hstep=(step >= 0).all() and (step.sum(dim=1) == 1).all())
    gap = backup(reward, step, u, gamma) - backup(reward, step, v, gamma)
    assert abs(gap) <= gamma * peak(u - v)


@theorem(needs=["hgamma", "hbounded"])
def discounted_return_is_at_most_the_horizon_times_the_top_reward(
    rewards: list[Real], gamma: Real, top: Real
):
    assume(hgamma=0 <= gamma < 1, htop=top >= 0, hbounded=all(abs(r) <= top for r in rewards))
    assert abs(sum(gamma**t * r for t, r in enumerate(rewards))) <= top / (1 - gamma)


@theorem
def inverse_root_step_sizes_add_up_to_at_most_twice_the_root(steps: Nat):
    assert sum(1 / sqrt(t) for t in range(1, steps + 1)) <= 2 * sqrt(steps)


@theorem(needs=["hdominant"])
def a_diagonally_dominant_symmetric_matrix_is_semidefinite(
    a: Tensor[Real, n, n], x: Tensor[Real, n]
):
    assume(hsymmetric=(a == a.T).all())
    assume(
        hdominant=all(a[i, i] >= sum(abs(a[i, j]) for j in range(n) if j != i) for i in range(n))
    )
    assert x @ a @ x >= 0


@theorem
def second_moment_bounds_the_number_of_active_units(x: Tensor[Real, d]):
    assert abs(x).sum() ** 2 <= (x != 0).sum() * (x @ x)


@refuted
def clipping_each_gradient_keeps_a_descent_direction(grads: Tensor[Real, n, d]):
    total = grads.sum(dim=0)
    assert sum(project_to_ball(g, 1) @ total for g in grads) >= 0


@refuted
def harmonic_step_sizes_add_up_to_less_than_four(steps: Nat):
    assert sum(1 / t for t in range(1, steps + 1)) < 4
