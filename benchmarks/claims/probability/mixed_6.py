"""Softmax, log-sum-exp, distributions and divergences."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    exp,
    log,
    logsumexp,
    refuted,
    sizes,
    softmax,
    theorem,
)

n, m, k = sizes("n m k")


def on_simplex(p: Tensor[Real, k]) -> bool:
    return not (p < 0).any() and sum(p) == 1


def surprise(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return -(p * log(q)).sum()


@theorem(needs=["hseen"])
def normalising_a_list_of_counts_gives_unit_mass(counts: list[Nat]):
    assume(hseen=any(c > 0 for c in counts))
    assert sum(c / sum(counts) for c in counts) == 1


@theorem(needs=["hp", "hq"])
def an_independent_joint_has_its_factors_as_marginals(p: Tensor[Real, n], q: Tensor[Real, k]):
    assume(hp=on_simplex(p), hq=on_simplex(q))
    joint = p.unsqueeze(-1) * q
    assert (joint.sum(dim=-1) == p).all() and (joint.sum(dim=-2) == q).all()


@theorem
def softmax_is_the_exponential_of_log_softmax(z: Tensor[Real, n, k + 1], i: Fin[n]):
    assert (softmax(z, dim=1)[i] == exp(z[i] - logsumexp(z[i], dim=0))).all()


@theorem(needs=["hp"])
def a_cumulative_distribution_rises_to_one(p: Tensor[Real, k], t: Nat):
    assume(hp=on_simplex(p))
    assert p[:t].sum() <= p[: t + 1].sum() <= 1


@theorem
def a_mixture_of_softmaxes_has_unit_mass(
    gate: Tensor[Real, m + 1], experts: Tensor[Real, m + 1, k + 1]
):
    assert (softmax(gate, dim=0) @ softmax(experts, dim=-1)).sum() == 1


@theorem(needs=["hbelow", "hdiffer"])
def logsumexp_is_strictly_monotone(x: Tensor[Real, k], y: Tensor[Real, k]):
    assume(hbelow=(x <= y).all(), hdiffer=(x != y).any())
    assert logsumexp(x, dim=-1) < logsumexp(y, dim=-1)


@theorem
def the_likeliest_class_has_at_least_the_uniform_share(z: Tensor[Real, k + 1]):
    assert softmax(z, dim=0)[argmax(z)] >= 1 / (k + 1)


@theorem
def the_log_partition_of_independent_parts_adds(a: Tensor[Real, n + 1], b: Tensor[Real, k + 1]):
    joint = a.unsqueeze(1) + b
    assert log(exp(joint).sum()) == logsumexp(a, dim=0) + logsumexp(b, dim=0)


@theorem(needs=["hp", "hfloor"])
def flooring_probabilities_caps_the_surprise(p: Tensor[Real, k], q: Tensor[Real, k], floor: Real):
    assume(hp=on_simplex(p), hfloor=floor > 0)
    assert surprise(p, q.clamp(min=floor)) <= -log(floor)


@theorem(needs=["hp", "hq"])
def surprise_is_at_least_the_chance_of_a_miss(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=on_simplex(p), hq=(q > 0).all())
    assert surprise(p, q) >= 1 - p @ q


@theorem
def symmetrised_kl_of_softmaxes_needs_no_normaliser(x: Tensor[Real, k + 1], y: Tensor[Real, k + 1]):
    p, q = softmax(x, dim=0), softmax(y, dim=0)
    assert p @ log(p / q) + q @ log(q / p) == (p - q) @ (x - y)


@theorem(needs=["hp"])
def two_draws_surely_agree_only_under_a_point_mass(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert (p @ p == 1) == any(mass == 1 for mass in p)


@refuted
def softmax_over_either_axis_agrees(s: Tensor[Real, n + 1, n + 1]):
    assert (softmax(s, dim=-1) == softmax(s, dim=-2)).all()


@refuted
def flooring_a_distribution_keeps_it_on_the_simplex(p: Tensor[Real, k]):
    assume(hp=on_simplex(p))
    assert on_simplex(p.clamp(min=1e-6))
