"""Lemmas on divergences, concentration and coding."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    log,
    logsumexp,
    minimum,
    prod,
    sizes,
    sqrt,
    theorem,
)

n, m = sizes("n m")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p > 0).all() and p.sum() == 1


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


def kl(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    return (p * log(p / q)).sum()


@theorem
def pinskers_inequality_for_coins(p: Real, q: Real):
    assume(hp=0 < p < 1, hq=0 < q < 1)
    assert p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) >= 2 * (p - q) ** 2


@theorem
def pinskers_inequality_bounds_a_change_of_mean(
    p: Tensor[Real, n], q: Tensor[Real, n], f: Tensor[Real, n]
):
    assume(hp=is_distribution(p), hq=is_distribution(q), hf=(abs(f) <= 1).all())
    assert abs(p @ f - q @ f) <= sqrt(2 * kl(p, q))


@theorem
def a_random_sign_is_subgaussian(t: Real):
    assert (exp(t) + exp(-t)) / 2 <= exp(t**2 / 2)


@theorem
def a_centred_variable_has_a_small_moment(p: Tensor[Real, n], x: Tensor[Real, n]):
    assume(hp=is_distribution(p), hx=(x <= 1).all(), hcentred=p @ x == 0)
    assert p @ exp(x) <= exp(p @ x**2)


@theorem
def the_divergence_is_jointly_convex(
    p: Tensor[Real, n], q: Tensor[Real, n], r: Tensor[Real, n], s: Tensor[Real, n], t: Real
):
    assume(hpositive=((p > 0) & (q > 0) & (r > 0) & (s > 0)).all(), ht=0 < t < 1)
    assert kl(t * p + (1 - t) * r, t * q + (1 - t) * s) <= t * kl(p, q) + (1 - t) * kl(r, s)


@theorem
def jensen_shannon_is_at_most_log_two(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert (kl(p, (p + q) / 2) + kl(q, (p + q) / 2)) / 2 <= log(2)


@theorem
def collision_entropy_lies_between_the_others(p: Tensor[Real, n]):
    assume(hp=is_distribution(p))
    assert -log(p.max()) <= -log((p**2).sum()) <= entropy(p)


@theorem
def fanos_inequality_holds(p: Tensor[Real, n], guess: Fin[n]):
    assume(hp=is_distribution(p), hn=n > 1)
    error = 1 - p[guess]
    assert entropy(p) <= log(2) + error * log(n - 1)


@theorem
def the_affinity_is_at_least_exp_of_the_divergence(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert sqrt(p * q).sum() >= exp(-kl(p, q) / 2)


@theorem
def the_bretagnolle_huber_inequality_holds(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=is_distribution(p), hq=is_distribution(q))
    assert minimum(p, q).sum() >= exp(-kl(p, q)) / 2


@theorem
def the_evidence_bounds_its_variational_estimate(
    q: Tensor[Real, n], prior: Tensor[Real, n], likelihood: Tensor[Real, n]
):
    assume(hq=is_distribution(q), hprior=is_distribution(prior), hl=(likelihood > 0).all())
    assert q @ log(likelihood) - kl(q, prior) <= log(prior @ likelihood)


@theorem
def the_mean_of_a_maximum_is_at_most_a_log_moment(p: Tensor[Real, n], x: Tensor[Real, n, m + 1]):
    assume(hp=is_distribution(p))
    assert sum(p[i] * x[i].max() for i in range(n)) <= log((p @ exp(x)).sum())


@theorem
def the_paley_zygmund_inequality_holds(p: Tensor[Real, n], x: Tensor[Real, n], t: Real):
    assume(hp=is_distribution(p), hx=(x >= 0).all(), ht=0 <= t <= 1)
    assert (p @ (x > t * (p @ x))) * (p @ x**2) >= (1 - t) ** 2 * (p @ x) ** 2


@theorem
def independent_failures_are_rarer_than_exp(p: Tensor[Real, n]):
    assume(hp=((0 <= p) & (p <= 1)).all())
    assert 1 - p.sum() <= prod(1 - p) <= exp(-p.sum())


@theorem
def logsumexp_is_convex(a: Tensor[Real, n + 1], b: Tensor[Real, n + 1], t: Real):
    assume(ht=0 <= t <= 1)
    assert logsumexp(t * a + (1 - t) * b, 0) <= t * logsumexp(a, 0) + (1 - t) * logsumexp(b, 0)
