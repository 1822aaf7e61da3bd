"""Lemmas on entropy, divergences and moment generating functions."""

from symcheck import Fin, Real, Tensor, assume, exp, log, logsumexp, sizes, softmax, sqrt, theorem

n, m = sizes("n m")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p > 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


@theorem
def donsker_varadhan_bounds_a_mean(p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert p @ f <= kl(p, q) + log(q @ exp(f))


@theorem
def a_channel_does_not_increase_divergence(
    p: Tensor[Real, n], q: Tensor[Real, n], w: Tensor[Real, n, m]
):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assume(hw=(w > 0).all() and (w.sum(1) == 1).all())
    assert kl(p @ w, q @ w) <= kl(p, q)


@theorem
def joint_entropy_is_subadditive(p: Tensor[Real, n, m]):
    assume(hp=(p > 0).all() and p.sum() == 1)
    assert -(p * log(p)).sum() <= entropy(p.sum(1)) + entropy(p.sum(0))


@theorem
def joint_entropy_is_at_least_a_marginal_one(p: Tensor[Real, n, m]):
    assume(hp=(p > 0).all() and p.sum() == 1)
    assert entropy(p.sum(1)) <= -(p * log(p)).sum()


@theorem
def divergence_is_at_most_log_one_plus_chi_square(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert kl(p, q) <= log(1 + ((p - q) ** 2 / q).sum())


@theorem
def squared_hellinger_distance_is_at_most_the_divergence(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert ((sqrt(p) - sqrt(q)) ** 2).sum() <= kl(p, q)


@theorem
def total_variation_is_at_most_root_chi_square(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert abs(p - q).sum() <= sqrt(((p - q) ** 2 / q).sum())


@theorem
def le_cam_bounds_total_variation_by_hellinger(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert abs(p - q).sum() <= 2 * sqrt(((sqrt(p) - sqrt(q)) ** 2).sum())


@theorem
def the_barber_agakov_bound_holds(p: Tensor[Real, n, m], q: Tensor[Real, n, m]):
    assume(hp=(p > 0).all() and p.sum() == 1, hq=(q > 0).all() and (q.sum(1) == 1).all())
    assert (p * log(q)).sum() <= (p * log(p / p.sum(1, keepdim=True))).sum()


@theorem
def entropy_is_concave_over_a_mixture(w: Tensor[Real, n], p: Tensor[Real, n, m]):
    assume(hw=is_distribution(w), hp=all(is_distribution(p[i]) for i in range(n)))
    assert sum(w[i] * entropy(p[i]) for i in range(n)) <= entropy(w @ p)


@theorem
def a_prefix_code_is_no_shorter_than_the_entropy(p: Tensor[Real, n], length: Tensor[Real, n]):
    assume(hp=is_distribution(p), hkraft=exp(-length).sum() <= 1)
    assert p @ length >= entropy(p)


@theorem
def the_chernoff_bound_holds(p: Tensor[Real, n], x: Tensor[Real, n], a: Real, t: Real):
    assume(hp=is_distribution(p), ht=t >= 0)
    assert (p * (x >= a)).sum() <= exp(-t * a) * (p @ exp(t * x))


@theorem
def a_bounded_variable_has_a_bounded_log_moment(p: Tensor[Real, n], x: Tensor[Real, n], t: Real):
    assume(hp=is_distribution(p), hx=((0 <= x) & (x <= 1)).all())
    assert log(p @ exp(t * x)) <= (exp(t) - 1) * (p @ x)


@theorem
def close_logits_give_a_small_divergence(a: Tensor[Real, n + 1], b: Tensor[Real, n + 1], e: Real):
    assume(hclose=(abs(a - b) <= e).all())
    assert kl(softmax(a), softmax(b)) <= 2 * e


@theorem
def the_exponential_mechanism_is_private(
    a: Tensor[Real, n], b: Tensor[Real, n], i: Fin[n], e: Real
):
    assume(hclose=(abs(a - b) <= e).all())
    assert exp(a[i] - logsumexp(a, 0)) <= exp(2 * e) * softmax(b)[i]
