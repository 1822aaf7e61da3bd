"""Unchanged code of verl 0.9.1."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Real,
    Tensor,
    after,
    assume,
    cat,
    finite,
    grad,
    on_ranks,
    refuted,
    sizes,
    state,
    theorem,
    traced,
)

b, n, v = sizes("b n v")
Steps = Tensor[Real, b, n]
Some = Tensor[Real, b + 1, n + 1]
Mask = Tensor[Fin[2], b, n]
SomeMask = Tensor[Fin[2], b + 1, n + 1]
Logits = Tensor[Real, b, n, v]
SomeLogits = Tensor[Real, b + 1, n + 1, v + 1]


@traced("verl.trainer.ppo.core_algos:kl_penalty", kl_penalty="k3")
def k3(logprob: Steps, ref_logprob: Steps) -> Steps: ...
@traced("verl.trainer.ppo.core_algos:kl_penalty", kl_penalty="k3+")
def k3_plus(logprob: Steps, ref_logprob: Steps) -> Steps: ...
@theorem
def k3_is_not_negative(p: Some, q: Some):
    assert (k3(p, q) >= 0).all()


@theorem
def k3_plus_has_the_value_of_k3_and_the_gradient_of_k2(p: Some, q: Some):
    assert (k3_plus(p, q) == k3(p, q)).all()
    assert (grad(k3_plus, "logprob")(p, q) == p - q).all()


@traced("verl.trainer.ppo.core_algos:agg_loss", loss_agg_mode="token-mean")
def token_mean(loss_mat: Steps, loss_mask: Mask) -> Real: ...
@traced("verl.trainer.ppo.core_algos:agg_loss", loss_agg_mode="seq-mean-token-mean")
def sequence_mean(loss_mat: Steps, loss_mask: Mask) -> Real: ...
@traced("verl.trainer.ppo.core_algos:agg_loss", loss_agg_mode="token-mean", dp_size=2)
def shard_mean(loss_mat: Steps, loss_mask: Mask, batch_num_tokens: int) -> Real: ...
@refuted
def the_token_mean_survives_an_empty_mask(x: Some, mask: SomeMask):
    assert finite(token_mean(x, mask))


@refuted
def the_two_means_agree(x: Some, mask: SomeMask):
    assume((mask.sum(1) > 0).all())
    assert abs(token_mean(x, mask) - sequence_mean(x, mask)) <= 0.01


@theorem
def two_shards_average_to_the_whole(x: Some, y: Some, p: SomeMask, q: SomeMask):
    count = p.sum() + q.sum()
    assume(count > 0)
    assert (shard_mean(x, p, count) + shard_mean(y, q, count)) / 2 == token_mean(
        cat([x, y]), cat([p, q])
    )


@traced("verl.trainer.ppo.core_algos:compute_policy_loss", cliprange=0.2)
def policy(
    old_log_prob: Steps, log_prob: Steps, advantages: Steps, response_mask: Mask
) -> tuple[Real, Real, Real, Real]: ...
@theorem
def on_policy_the_loss_is_the_mean_advantage(p: Some, a: Some, mask: SomeMask):
    assume(mask.sum() > 0)
    assert policy(p, p, a, mask)[0] == -token_mean(a, mask)


@theorem
def on_policy_nothing_is_clipped(p: Some, a: Some, mask: SomeMask):
    assume(mask.sum() > 0)
    assert policy(p, p, a, mask)[1] == 0


@traced("verl.trainer.ppo.core_algos:compute_value_loss")
def value_loss(
    vpreds: Steps, returns: Steps, values: Steps, response_mask: Mask, cliprange_value: float
) -> tuple[Real, Real]: ...
@theorem
def clipping_only_raises_the_value_loss(x: Some, g: Some, old: Some, mask: SomeMask, clip: Real):
    assume(mask.sum() > 0)
    assert value_loss(x, g, old, mask, clip)[0] >= token_mean((x - g) ** 2, mask) / 2


@traced("verl.trainer.ppo.core_algos:compute_gae_advantage_return")
def gae(
    token_level_rewards: Steps, values: Steps, response_mask: Mask, gamma: Real, lam: Real
) -> tuple[Steps, Steps]: ...
@theorem
def gae_returns_ignore_rewards_on_padding(
    x: Some, y: Some, w: Some, mask: SomeMask, gamma: Real, lam: Real
):
    assume(mask.sum() > 1, (x * mask == y * mask).all())
    assert (gae(x, w, mask, gamma, lam)[1] == gae(y, w, mask, gamma, lam)[1]).all()


@dataclass(frozen=True)
class Algorithm:
    gamma: Real


@traced(
    "verl.trainer.ppo.core_algos:compute_reinforce_plus_plus_outcome_advantage",
    config=Algorithm(gamma=0.5),
)
def reinforce(token_level_rewards: Steps, response_mask: Mask) -> tuple[Steps, Steps]: ...
@theorem
def padding_has_no_advantage(x: Some, mask: SomeMask):
    assume(mask.sum() > 1)
    assert (reinforce(x, mask)[0] * (1 - mask) == 0).all()


@traced("verl.trainer.ppo.core_algos:compute_remax_outcome_advantage")
def remax(
    token_level_rewards: Steps, reward_baselines: Tensor[Real, b], response_mask: Mask
) -> tuple[Steps, Steps]: ...
@theorem
def the_first_return_is_the_whole_reward(x: Some, base: Tensor[Real, b + 1], mask: SomeMask):
    assert (remax(x, base, mask)[1][:, 0] == (x * mask).sum(1)).all()


@traced(
    "verl.trainer.ppo.core_algos:AdaptiveKLController.update",
    init_kl_coef=0.2,
    target_kl=6.0,
    horizon=10000,
)
def adapt(current_kl: float, n_steps: int, value: float = state()) -> None: ...
@theorem
def a_large_kl_raises_the_coefficient(kl: Real, steps: int, value: Real):
    assume(kl > 6, steps > 0, value > 0)
    assert after(adapt, "value")(kl, steps, value) > value


@traced("verl.utils.torch_functional:logprobs_from_logits_v2")
def by_rows(logits: Logits, labels: Tensor[Fin[v], b, n]) -> Steps: ...
@traced("verl.utils.torch_functional:logprobs_from_logits_naive")
def at_once(logits: Logits, labels: Tensor[Fin[v], b, n]) -> Steps: ...
@theorem
def log_probabilities_by_rows_are_the_same(z: SomeLogits, y: Tensor[Fin[v + 1], b + 1, n + 1]):
    assert (by_rows(z, y) == at_once(z, y)).all()


@traced("verl.utils.torch_functional:entropy_from_logits")
def entropy(logits: Tensor[Real, n, v]) -> Tensor[Real, n]: ...
@traced("verl.utils.torch_functional:entropy_from_logits_with_chunking")
def chunked_entropy(logits: Tensor[Real, n, v]) -> Tensor[Real, n]: ...
@theorem
def entropy_is_not_negative(z: Tensor[Real, n + 1, v + 1]):
    assert (entropy(z) >= 0).all()


@theorem
def chunks_do_not_change_the_entropy(z: Tensor[Real, n + 1, v + 1]):
    assert (chunked_entropy(z) == entropy(z)).all()


@traced("verl.utils.torch_functional:get_response_mask", eos_token=2)
def response_mask(response_id: Tensor[int, b, n]) -> Tensor[int, b, n]: ...
@theorem
def the_response_mask_has_no_hole(ids: Tensor[int, b + 1, n + 2]):
    mask = response_mask(ids)
    assert (mask[:, 1:] <= mask[:, :-1]).all()


@traced("verl.utils.torch_functional:distributed_masked_mean")
def global_mean(local_tensor: Tensor[Real, n], local_mask: Tensor[Fin[2], n]) -> Real: ...
@theorem
def each_rank_has_the_masked_mean_of_all(x: Tensor[Real, 2, n + 1], mask: Tensor[Fin[2], 2, n + 1]):
    assume(mask.sum() > 0)
    assert (on_ranks(global_mean, 2)(x, mask) == (x * mask).sum() / mask.sum()).all()


@traced("verl.utils.torch_functional:distributed_mean_max_min_std")
def statistics(local_tensor: Tensor[Real, n]) -> tuple[Real, Real, Real, Real]: ...
@theorem
def the_global_mean_is_between_the_extremes(x: Tensor[Real, 2, n + 1]):
    mean, most, least, _ = on_ranks(statistics, 2)(x)
    assert (least <= mean).all() and (mean <= most).all()
