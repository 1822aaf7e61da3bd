"""Objectives of policy learning, preference tuning, generative models and regression."""

from dataclasses import dataclass

from symcheck import Real, Tensor, assume, exp, log, minimum, sigmoid, sizes, sqrt, theorem

n, m, d = sizes("n m d")


@dataclass(frozen=True)
class Focal:
    alpha: Real = 0.25
    gamma: int = 2

    def loss(self, p_true: Tensor[Real, n]) -> Real:
        return -(self.alpha * (1 - p_true) ** self.gamma * log(p_true)).sum()


def ppo_surrogate(ratio: Tensor[Real, n], advantage: Tensor[Real, n], eps: Real) -> Real:
    return minimum(ratio * advantage, ratio.clamp(1 - eps, 1 + eps) * advantage).mean()


def preference_loss(chosen: Tensor[Real, n], rejected: Tensor[Real, n], beta: Real) -> Real:
    return -log(sigmoid(beta * (chosen - rejected))).mean()


def gaussian_kl(mu: Tensor[Real, n, d], logvar: Tensor[Real, n, d]) -> Real:
    return (-0.5 * (1 + logvar - mu**2 - exp(logvar)).sum(dim=1)).mean()


def ridge(x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], lam: Real) -> Real:
    return ((x @ w - y) ** 2).sum() + lam * (w @ w)


def critic_loss(real: Tensor[Real, n], fake: Tensor[Real, m]) -> Real:
    return fake.mean() - real.mean()


@theorem
def ppo_clipping_is_pessimistic(ratio: Tensor[Real, n], advantage: Tensor[Real, n], eps: Real):
    assume(hn=n > 0, heps=eps >= 0)
    assert ppo_surrogate(ratio, advantage, eps) <= (ratio * advantage).mean()


@theorem
def dpo_loss_starts_at_log_two(
    chosen: Tensor[Real, n],
    rejected: Tensor[Real, n],
    ref_chosen: Tensor[Real, n],
    ref_rejected: Tensor[Real, n],
    beta: Real,
):
    assume(hn=n > 0, hsame=(chosen == ref_chosen).all() and (rejected == ref_rejected).all())
    assert preference_loss(chosen - ref_chosen, rejected - ref_rejected, beta) == log(2)


@theorem
def vae_regulariser_is_at_least_the_penalty_on_the_means(
    mu: Tensor[Real, n, d], logvar: Tensor[Real, n, d]
):
    assume(hn=n > 0)
    assert gaussian_kl(mu, logvar) >= (mu**2).sum() / (2 * n)


@theorem
def default_focal_loss_is_at_most_a_quarter_of_cross_entropy(p_true: Tensor[Real, n]):
    assume(hprob=all(0 < p <= 1 for p in p_true))
    assert 0 <= Focal().loss(p_true) <= -log(p_true).sum() / 4


@theorem
def discounted_td_errors_add_up_to_the_monte_carlo_advantage(
    rewards: Tensor[Real, n], values: Tensor[Real, n + 1], gamma: Real
):
    deltas = rewards + gamma * values[1:] - values[:-1]
    bootstrapped = sum(gamma**t * rewards[t] for t in range(n)) + gamma**n * values[n]
    assert sum(gamma**t * deltas[t] for t in range(n)) == bootstrapped - values[0]


@theorem
def leave_one_out_advantage_is_a_rescaled_centred_reward(rewards: Tensor[Real, n]):
    assume(hn=n >= 2)
    baselines = [sum(rewards[j] for j in range(n) if j != i) / (n - 1) for i in range(n)]
    assert all(
        rewards[i] - baselines[i] == n / (n - 1) * (rewards[i] - rewards.mean()) for i in range(n)
    )


@theorem
def normal_equations_give_the_ridge_minimum(
    x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], other: Tensor[Real, d], lam: Real
):
    assume(hlam=lam >= 0, hnormal=(x.T @ (x @ w) + lam * w == x.T @ y).all())
    assert ridge(x, y, w, lam) <= ridge(x, y, other, lam)


@theorem
def noise_prediction_loss_is_snr_times_the_image_loss(
    x0: Tensor[Real, d], noise: Tensor[Real, d], predicted: Tensor[Real, d], alpha_bar: Real
):
    assume(halpha=0 < alpha_bar < 1)
    xt = sqrt(alpha_bar) * x0 + sqrt(1 - alpha_bar) * noise
    denoised = (xt - sqrt(1 - alpha_bar) * predicted) / sqrt(alpha_bar)
    snr = alpha_bar / (1 - alpha_bar)
    assert ((predicted - noise) ** 2).sum() == snr * ((denoised - x0) ** 2).sum()


@theorem
def wasserstein_critic_needs_no_output_bias(
    real: Tensor[Real, n], fake: Tensor[Real, m], bias: Real
):
    assume(hn=n > 0, hm=m > 0)
    assert critic_loss(real + bias, fake + bias) == critic_loss(real, fake)


@theorem
def linear_kernel_mmd_is_the_distance_between_means(x: Tensor[Real, n, d], y: Tensor[Real, m, d]):
    assume(hn=n > 0, hm=m > 0)
    mmd = (x @ x.T).mean() + (y @ y.T).mean() - 2 * (x @ y.T).mean()
    assert mmd == ((x.mean(dim=0) - y.mean(dim=0)) ** 2).sum()


@theorem
def least_squares_gan_loss_on_one_batch_is_at_least_a_quarter(scores: Tensor[Real, n]):
    """A discriminator that sees the same samples as real and as fake."""
    assume(hn=n > 0)
    assert 0.5 * ((scores - 1) ** 2).mean() + 0.5 * (scores**2).mean() >= 0.25
