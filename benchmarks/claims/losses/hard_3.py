"""Policy, variational, margin and self-supervised objectives, and optimiser steps."""

from dataclasses import dataclass

from symcheck import Real, Tensor, assume, exp, log, refuted, relu, sizes, softmax, sqrt, theorem

n, m, d, k = sizes("n m d k")


@dataclass(frozen=True)
class RmsProp:
    lr: Real = 1e-2
    alpha: Real = 0.99
    eps: Real = 1e-8


def rmsprop_step(g: Tensor[Real, d], average: Tensor[Real, d], opt: RmsProp) -> Tensor[Real, d]:
    updated = opt.alpha * average + (1 - opt.alpha) * g**2
    return opt.lr * g / (sqrt(updated) + opt.eps)


def gaussian_kl(
    mu_p: Tensor[Real, d], std_p: Tensor[Real, d], mu_q: Tensor[Real, d], std_q: Tensor[Real, d]
) -> Real:
    return (log(std_q / std_p) + (std_p**2 + (mu_p - mu_q) ** 2) / (2 * std_q**2) - 0.5).sum()


def soft_cross_entropy(logits: Tensor[Real, k], target: Tensor[Real, k]) -> Real:
    return -(target @ log(softmax(logits, dim=0)))


def nt_xent(positive: Real, negatives: Tensor[Real, m], tau: Real) -> Real:
    return -log(exp(positive / tau) / (exp(positive / tau) + exp(negatives / tau).sum()))


def regularised_reward(
    policy: Tensor[Real, k], reference: Tensor[Real, k], reward: Tensor[Real, k], beta: Real
) -> Real:
    return policy @ (reward - beta * log(policy / reference))


def group_advantage(reward: Tensor[Real, n]) -> Tensor[Real, n]:
    return (reward - reward.mean()) / (sqrt(reward.var()) + 1e-4)


@theorem(needs=["haverage"])
def default_rmsprop_moves_at_most_ten_learning_rates(g: Tensor[Real, d], average: Tensor[Real, d]):
    assume(haverage=(average >= 0).all())
    opt = RmsProp()
    assert (abs(rmsprop_step(g, average, opt)) <= 10 * opt.lr).all()


@theorem(needs=["hp", "hq"])
def kl_between_diagonal_gaussians_is_at_least_the_mean_term(
    mu_p: Tensor[Real, d], std_p: Tensor[Real, d], mu_q: Tensor[Real, d], std_q: Tensor[Real, d]
):
    assume(hp=(std_p > 0).all(), hq=(std_q > 0).all())
    assert gaussian_kl(mu_p, std_p, mu_q, std_q) >= (((mu_p - mu_q) / std_q) ** 2).sum() / 2


@theorem(needs=["hbeta", "hreference"])
def the_tilted_policy_attains_the_soft_value(
    reference: Tensor[Real, k + 1], reward: Tensor[Real, k + 1], beta: Real
):
    assume(hbeta=beta > 0, hreference=(reference > 0).all())
    partition = reference @ exp(reward / beta)
    policy = reference * exp(reward / beta) / partition
    assert regularised_reward(policy, reference, reward, beta) == beta * log(partition)


@theorem
def distillation_is_best_at_the_teacher_logits(
    student: Tensor[Real, k + 1], teacher: Tensor[Real, k + 1], tau: Real
):
    assume(htau=tau > 0)
    target = softmax(teacher / tau, dim=0)
    assert soft_cross_entropy(teacher / tau, target) <= soft_cross_entropy(student / tau, target)


@theorem(needs=["htau", "hharder"])
def harder_negatives_never_lower_nt_xent(
    positive: Real, easy: Tensor[Real, m], hard: Tensor[Real, m], tau: Real
):
    assume(htau=tau > 0, hharder=(easy <= hard).all())
    assert nt_xent(positive, easy, tau) <= nt_xent(positive, hard, tau)


@theorem(needs=["htau"])
def scaled_nt_xent_is_within_tau_log_m_of_the_hardest_hinge(
    positive: Real, negatives: Tensor[Real, m + 1], tau: Real
):
    assume(htau=tau > 0)
    hinge = relu(max(negatives) - positive)
    assert tau * nt_xent(positive, negatives, tau) <= hinge + tau * log(m + 2)


@theorem(needs=["hn"])
def group_advantages_are_centred_with_less_than_unit_variance(reward: Tensor[Real, n]):
    assume(hn=n > 1)
    advantage = group_advantage(reward)
    assert advantage.sum() == 0 and advantage.var() < 1


@theorem(needs=["hseparated"])
def a_perceptron_update_gains_the_margin_and_little_length(
    w: Tensor[Real, d], best: Tensor[Real, d], x: Tensor[Real, d], y: int, margin: Real
):
    assume(hlabel=y in [-1, 1], hmistake=y * (w @ x) <= 0, hseparated=y * (best @ x) >= margin)
    after = w + y * x
    assert after @ best >= w @ best + margin and after @ after <= w @ w + x @ x


@theorem(needs=["hn", "hrouter"])
def importance_loss_of_a_router_is_at_least_one(gates: Tensor[Real, n, k]):
    assume(hn=n > 0, hrouter=(gates.sum(dim=1) == 1).all())
    assert k * (gates.mean(dim=0) ** 2).sum() >= 1


@theorem(needs=["hn", "hm"])
def quadratic_kernel_mmd_is_nonnegative(x: Tensor[Real, n, d], y: Tensor[Real, m, d]):
    assume(hn=n > 0, hm=m > 0)
    within = ((x @ x.T) ** 2).mean() + ((y @ y.T) ** 2).mean()
    assert within - 2 * ((x @ y.T) ** 2).mean() >= 0


@refuted
def a_lower_temperature_never_raises_nt_xent(positive: Real, negatives: Tensor[Real, m], tau: Real):
    assume(htau=0 < tau < 1, hahead=m * positive > negatives.sum())
    assert nt_xent(positive, negatives, tau) <= nt_xent(positive, negatives, 1)


@refuted
def group_advantages_stay_below_three(reward: Tensor[Real, n + 2]):
    assert (group_advantage(reward) < 3).all()
