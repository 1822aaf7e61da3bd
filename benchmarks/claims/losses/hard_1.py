"""Contrastive, preference and regression objectives, and optimiser steps."""

from dataclasses import dataclass

from symcheck import (
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    refuted,
    sizes,
    sqrt,
    tensor,
    theorem,
)

n, m, d = sizes("n m d")


@dataclass(frozen=True)
class Adam:
    lr: Real = 1e-3
    beta1: Real = 0.9
    beta2: Real = 0.999
    eps: Real = 1e-8


def first_adam_step(g: Tensor[Real, d], opt: Adam) -> Tensor[Real, d]:
    first, second = (1 - opt.beta1) * g, (1 - opt.beta2) * g**2
    return -opt.lr * (first / (1 - opt.beta1)) / (sqrt(second / (1 - opt.beta2)) + opt.eps)


def sigmoid(x: Real) -> Real:
    return 1 / (1 + exp(-x))


def dpo(margins: Tensor[Real, n], beta: Real) -> Real:
    return -sum(log(sigmoid(beta * x)) for x in margins) / n


def normalise(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return z / sqrt((z**2).sum(dim=1, keepdim=True))


def info_nce(sim: Tensor[Real, n, n]) -> Real:
    return sum(logsumexp(sim[i], dim=0) - sim[i, i] for i in range(n)) / n


def ridge(x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], lam: Real) -> Real:
    return ((x @ w - y) ** 2).sum() + lam * (w @ w)


def linear_cka(x: Tensor[Real, n, d], y: Tensor[Real, n, m]) -> Real:
    return ((x.T @ y) ** 2).sum() / sqrt(((x.T @ x) ** 2).sum() * ((y.T @ y) ** 2).sum())


@theorem(needs=["hlr", "heps"])
def first_adam_step_is_smaller_than_the_learning_rate(g: Tensor[Real, d], lr: Real, eps: Real):
    assume(hlr=lr > 0, heps=eps > 0)
    assert (abs(first_adam_step(g, Adam(lr=lr, eps=eps))) < lr).all()


@theorem(needs=["hn"])
def flipping_preferences_shifts_dpo_by_the_mean_margin(margins: Tensor[Real, n], beta: Real):
    assume(hn=n > 0)
    assert dpo(-margins, beta) - dpo(margins, beta) == beta * margins.mean()


@theorem(needs=["hn", "hbest"])
def info_nce_is_at_most_log_n_when_positives_rank_first(sim: Tensor[Real, n, n]):
    assume(hn=n > 0, hbest=all(sim[i, j] <= sim[i, i] for i in range(n) for j in range(n)))
    assert 0 <= info_nce(sim) <= log(n)


@theorem(needs=["hn"])
def info_nce_of_orthogonal_embeddings_has_a_closed_form(scale: Real):
    assume(hn=n > 0)
    assert info_nce(scale * eye(n)) == log(1 + (n - 1) * exp(-scale))


@theorem(needs=["hlam", "hstationary"])
def a_stationary_point_of_ridge_regression_is_optimal(
    x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], v: Tensor[Real, d], lam: Real
):
    assume(hlam=lam >= 0, hstationary=(x.T @ (x @ w - y) + lam * w == 0).all())
    assert ridge(x, y, w, lam) <= ridge(x, y, v, lam)


@theorem(needs=["hx", "hy"])
def linear_cka_lies_in_the_unit_interval(x: Tensor[Real, n, d], y: Tensor[Real, n, m]):
    assume(hx=(x != 0).any(), hy=(y != 0).any())
    assert 0 <= linear_cka(x, y) <= 1


@theorem(needs=["hscale"])
def cosine_logits_ignore_the_length_of_each_embedding(
    a: Tensor[Real, n, d], b: Tensor[Real, m, d], scale: Tensor[Real, n, 1]
):
    assume(ha=all(row @ row > 0 for row in a), hb=all(row @ row > 0 for row in b))
    assume(hscale=(scale > 0).all())
    assert (normalise(scale * a) @ normalise(b).T == normalise(a) @ normalise(b).T).all()


@theorem(needs=["hunit"])
def welch_bound_on_the_frame_potential(z: Tensor[Real, n, d]):
    assume(hunit=((z**2).sum(dim=1) == 1).all())
    assert d * ((z @ z.T) ** 2).sum() >= n**2


@theorem(needs=["hconflict"])
def gradient_surgery_removes_the_conflict_and_shortens(g: Tensor[Real, d], h: Tensor[Real, d]):
    assume(hconflict=g @ h < 0)
    projected = g - (g @ h) / (h @ h) * h
    assert projected @ h == 0 and norm(projected) <= norm(g)


@theorem(needs=["hn"])
def leave_one_out_advantage_is_a_rescaled_centred_reward(reward: Tensor[Real, n]):
    assume(hn=n >= 2)
    baseline = tensor([sum(reward[j] for j in range(n) if j != i) / (n - 1) for i in range(n)])
    assert (reward - baseline == n / (n - 1) * (reward - reward.mean())).all()


@refuted
def positive_mean_margin_puts_dpo_below_log_two(margins: Tensor[Real, n]):
    assume(hn=n > 0, hmargin=margins.mean() > 0)
    assert dpo(margins, beta=1) < log(2)


@refuted
def info_nce_is_the_same_in_both_directions(sim: Tensor[Real, n, n]):
    assume(hn=n > 0)
    assert info_nce(sim) == info_nce(sim.T)
