"""Identities of sums and matrices, and inequalities."""

from symcheck import Nat, Real, Tensor, assume, diag, exp, log, refuted, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def centre(x: Tensor[Real, n]) -> Tensor[Real, n]:
    return x - x.sum() / n


def sq(v: Tensor[Real, d]) -> Real:
    return sum(v[j] * v[j] for j in range(d))


@theorem
def two_affine_layers_fold_into_one(
    w1: Tensor[Real, m, d],
    b1: Tensor[Real, m],
    w2: Tensor[Real, n, m],
    b2: Tensor[Real, n],
    x: Tensor[Real, d],
):
    assert (w2 @ (w1 @ x + b1) + b2 == (w2 @ w1) @ x + (w2 @ b1 + b2)).all()


@theorem
def quadratic_form_sees_only_the_symmetric_part(a: Tensor[Real, n, n], x: Tensor[Real, n]):
    assert x @ ((a + a.T) / 2) @ x == x @ a @ x


@theorem
def per_sample_gradient_norm_factorises(activation: Tensor[Real, d], upstream: Tensor[Real, m]):
    assert sum((g * a) ** 2 for g in upstream for a in activation) == sq(upstream) * sq(activation)


@theorem(needs=["hn"])
def centring_is_idempotent(x: Tensor[Real, n]):
    assume(hn=0 < n)
    assert (centre(centre(x)) == centre(x)).all()


@theorem(needs=["hv"])
def householder_reflection_preserves_length(v: Tensor[Real, d], x: Tensor[Real, d]):
    assume(hv=any(entry != 0 for entry in v))
    assert sq(x - 2 * (v @ x) / sq(v) * v) == sq(x)


@theorem
def reciprocals_of_consecutive_products_telescope(steps: Nat):
    assert sum(1 / (t * (t + 1)) for t in range(1, steps + 1)) == steps / (steps + 1)


@theorem
def rewards_to_go_weight_each_reward_by_its_position(rewards: list[Real]):
    to_go = [sum(rewards[t:]) for t in range(len(rewards))]
    assert sum(to_go) == sum((t + 1) * r for t, r in enumerate(rewards))


@theorem(needs=["hstart", "hupdate"])
def adam_bias_correction_recovers_a_constant_gradient(
    moment: Tensor[Real, n + 1], g: Real, beta: Real
):
    assume(hstart=moment[0] == 0)
    assume(hupdate=all(moment[t + 1] == beta * moment[t] + (1 - beta) * g for t in range(n)))
    assert moment[n] == (1 - beta**n) * g


@theorem(needs=["hinside"])
def clamping_is_the_nearest_point_of_the_box(x: Tensor[Real, d], y: Tensor[Real, d], radius: Real):
    assume(hinside=all(-radius <= v <= radius for v in y))
    assert sq(x - x.clamp(-radius, radius)) <= sq(x - y)


@theorem
def relu_of_a_total_is_at_most_the_total_relu(xs: list[Real]):
    assert relu(sum(xs)) <= sum(relu(x) for x in xs)


@theorem(needs=["hd"])
def squared_l2_norm_is_at_most_l1_times_the_peak(x: Tensor[Real, d]):
    assume(hd=d >= 1)
    assert sq(x) <= abs(x).sum() * max(abs(x))


@theorem
def least_squares_loss_is_convex_in_the_weights(
    x: Tensor[Real, n, d], y: Tensor[Real, n], u: Tensor[Real, d], v: Tensor[Real, d]
):
    assert sq(x @ ((u + v) / 2) - y) <= (sq(x @ u - y) + sq(x @ v - y)) / 2


@theorem(needs=["hnonneg", "htotal"])
def weighted_second_moment_is_at_least_the_squared_mean(w: Tensor[Real, n], x: Tensor[Real, n]):
    assume(hnonneg=all(v >= 0 for v in w), htotal=sum(w) == 1)
    assert (w @ x) ** 2 <= w @ x**2


@theorem(needs=["hnonneg"])
def square_root_is_subadditive(variances: list[Real]):
    assume(hnonneg=all(v >= 0 for v in variances))
    assert sqrt(sum(variances)) <= sum(sqrt(v) for v in variances)


@theorem(needs=["hn", "hgamma", "hnonneg", "hrows"])
def bellman_evaluation_is_a_contraction(
    p: Tensor[Real, n, n], u: Tensor[Real, n], v: Tensor[Real, n], gamma: Real
):
    assume(hn=n > 0, hgamma=gamma >= 0, hnonneg=(p >= 0).all(), hrows=(p.sum(dim=1) == 1).all())
    assert max(abs(gamma * (p @ u) - gamma * (p @ v))) <= gamma * max(abs(u - v))


@theorem(needs=["hpositive"])
def geometric_mean_is_at_most_the_arithmetic_mean(x: Tensor[Real, n + 1]):
    assume(hpositive=(x > 0).all())
    assert exp(log(x).mean()) <= x.mean()


@refuted
def trace_of_a_product_is_the_product_of_traces(a: Tensor[Real, n, n], b: Tensor[Real, n, n]):
    assert diag(a @ b).sum() == diag(a).sum() * diag(b).sum()


@refuted
def a_gradient_step_never_raises_a_quadratic_loss(w: Tensor[Real, d], rate: Real):
    assume(hrate=rate > 0)
    assert sq(w - rate * 2 * w) <= sq(w)


@refuted
def discounted_unit_rewards_stay_below_nine_and_a_half(rewards: Tensor[Real, n]):
    assume(hunit=all(0 <= r <= 1 for r in rewards))
    assert sum(0.9**t * rewards[t] for t in range(n)) < 9.5


@refuted
def no_positive_ratio_exceeds_its_reciprocal_by_one(ratios: list[Real]):
    assume(hpositive=all(r > 0 for r in ratios))
    assert all(r - 1 / r != 1 for r in ratios)
