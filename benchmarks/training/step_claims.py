"""More of torchtune 0.6.1, verl 0.9.1, open_clip 4.3.0 and megatron-core 0.16."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    cat,
    evaluating,
    grad,
    initial,
    on_ranks,
    refuted,
    sizes,
    stack,
    state,
    theorem,
    traced,
)

b, n, m, d, v = sizes("b n m d v")
Batch = Tensor[Real, b]
SomeBatch = Tensor[Real, b + 1]
Steps = Tensor[Real, b, n]
Some = Tensor[Real, b + 1, n + 1]
Mask = Tensor[bool, b, n]
SomeMask = Tensor[bool, b + 1, n + 1]
Rows = Tensor[Real, n, d]
SomeRows = Tensor[Real, n + 1, d + 1]
Logits = Tensor[Real, b, n, v]
SomeLogits = Tensor[Real, b + 1, n + 1, v + 1]
Tokens = Tensor[Real, b, n, 8]
SomeTokens = Tensor[Real, b + 1, n + 1, 8]
LINEAR = {"_target_": "torch.nn:Linear", "in_features": 8, "out_features": 8, "bias": False}


@traced(
    "torchtune.modules:MultiHeadAttention",
    embed_dim=8,
    num_heads=2,
    num_kv_heads=2,
    head_dim=4,
    q_proj=LINEAR,
    k_proj=LINEAR,
    v_proj=LINEAR,
    output_proj=LINEAR,
)
def attention(x: Tokens, y: Tokens) -> Tokens: ...
@theorem
def attention_is_causal(x: SomeTokens, z: SomeTokens, t: Fin[n + 1]):
    assume((x[:, : t + 1] == z[:, : t + 1]).all())
    assert (attention(x, x)[:, t] == attention(z, z)[:, t]).all()


@traced(
    "torchtune.models.llama2._component_builders:lora_llama2_mlp",
    dim=8,
    hidden_dim=8,
    lora_rank=2,
    lora_alpha=4.0,
)
def lora_mlp(x: Tokens, down: Tensor[Real, 2, 8] = state("w1.lora_a.weight")) -> Tokens: ...
@theorem
def at_first_the_down_projection_gets_no_gradient(x: SomeTokens):
    assert (grad(initial(lora_mlp), "down")(x) == 0).all()


@traced("torchtune.rlhf.loss:RSOLoss")
def rso(
    chosen: Batch, rejected: Batch, ref_chosen: Batch, ref_rejected: Batch
) -> tuple[Batch, Batch, Batch]: ...
@theorem
def rso_is_zero_past_its_margin(c: SomeBatch, x: SomeBatch, ref: SomeBatch):
    assume((c - x >= 10).all())
    assert (rso(c, x, ref, ref)[0] == 0).all()


@traced("torchtune.rlhf:get_reward_penalty_mask", min_response_length=3)
def penalised(padding_masks: Mask, seq_lens: Tensor[int, b]) -> Tensor[bool, b]: ...
@theorem
def a_short_answer_is_penalised(mask: SomeMask, lengths: Tensor[int, b + 1]):
    assert (penalised(mask, lengths) | (lengths >= 3)).all()


@traced("torchtune.modules.loss:SymmetricKLLoss")
def symmetric_kl(
    student_logits: Logits, teacher_logits: Logits, labels: Tensor[int, b, n]
) -> Real: ...
@theorem
def an_ignored_token_gets_no_gradient(
    z: SomeLogits, t: SomeLogits, y: Tensor[int, b + 1, n + 1], k: Fin[b + 1], i: Fin[n + 1]
):
    assume(y[k, i] == -100)
    assert (grad(symmetric_kl, "student_logits")(z, t, y)[k, i] == 0).all()


@traced("torchtune.modules:Fp32LayerNorm", normalized_shape=d)
def layer_norm(x: Rows) -> Rows: ...
@theorem
def layer_norm_is_blind_to_a_shift(x: SomeRows, c: Real):
    assert (layer_norm(x + c) == layer_norm(x)).all()


@traced("torchtune.data:left_pad_sequence", batch_first=True)
def left_pad(sequences: tuple[Tensor[Real, n], Tensor[Real, n + m]]) -> Tensor[Real, 2, n + m]: ...
@theorem
def padding_on_the_left_keeps_the_end(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1 + m]):
    assert left_pad((x, y))[0, -1] == x[-1]


@traced("torchtune.modules.peft:LoRALinear", in_dim=d, out_dim=m, rank=2, alpha=2.0, dropout=0.1)
def lora(x: Rows) -> Tensor[Real, n, m]: ...
@theorem
def lora_is_deterministic_in_evaluation(x: SomeRows):
    assert (evaluating(lora)(x) == evaluating(lora)(x)).all()


@refuted
def lora_is_deterministic_in_training(x: SomeRows):
    assert (lora(x) == lora(x)).all()


@traced("verl.utils.torch_functional:masked_whiten")
def whiten(values: Steps, mask: Mask) -> Steps: ...
@theorem
def whitening_ignores_padding(x: Some, y: Some, mask: SomeMask):
    assume(mask.sum() > 1, ((x == y) | ~mask).all())
    assert ((whiten(x, mask) == whiten(y, mask)) | ~mask).all()


@traced("verl.trainer.ppo.core_algos:compute_entropy_loss")
def entropy_loss(logits: Logits, response_mask: Mask) -> Real: ...
@theorem
def the_entropy_loss_is_blind_to_a_shift(z: SomeLogits, mask: SomeMask, c: Real):
    assume(mask.any())
    assert entropy_loss(z + c, mask) == entropy_loss(z, mask)


@traced("verl.trainer.ppo.core_algos:agg_loss", loss_agg_mode="seq-mean-token-sum")
def sequence_sum(loss_mat: Steps, loss_mask: Mask) -> Real: ...
@theorem
def an_empty_sequence_does_not_dilute_the_loss(
    x: Some, mask: SomeMask, y: Tensor[Real, 1, n + 1], none: Tensor[bool, 1, n + 1]
):
    assume(mask.any(), not none.any())
    assert sequence_sum(cat([x, y]), cat([mask, none])) == sequence_sum(x, mask)


ACTOR = {
    "_target_": "verl.workers.config:ActorConfig",
    "strategy": "fsdp",
    "rollout_n": 1,
    "ppo_micro_batch_size_per_gpu": 1,
}


@traced("verl.trainer.ppo.core_algos:compute_policy_loss_gpg", config=ACTOR)
def gpg(
    old_log_prob: Steps, log_prob: Steps, advantages: Steps, response_mask: Mask
) -> tuple[Real, object]: ...
@theorem
def gpg_is_the_policy_gradient(p: Some, q: Some, a: Some, mask: SomeMask):
    assume(mask.any())
    assert (grad(gpg, "log_prob", output=0)(p, q, a, mask) == -a * mask / mask.sum()).all()


@traced("verl.utils.npu_flash_attn_utils:pad_input", batch=b, seqlen=n)
def pad(
    hidden_states: Tensor[Real, m, d], indices: Tensor[Fin[b * n], m]
) -> Tensor[Real, b, n, d]: ...
@theorem
def padding_is_zero(x: Tensor[Real, m + 1, d + 1], at: Tensor[Fin[b * n], m + 1]):
    assume((at > 0).all())
    assert (pad(x, at)[0, 0] == 0).all()


@traced("verl.utils.model:compute_position_id_with_mask")
def positions(mask: Tensor[Fin[2], b, n]) -> Tensor[int, b, n]: ...
@theorem
def positions_never_go_back(mask: Tensor[Fin[2], b + 1, n + 2]):
    assert (positions(mask)[:, 1:] >= positions(mask)[:, :-1]).all()


@traced("verl.utils.torch_functional:log_probs_from_logits_response", response_length=1)
def last_log_probability(input_ids: Tensor[Fin[v], b, n], logits: Logits) -> Tensor[Real, b, 1]: ...
@theorem
def a_token_is_scored_by_the_logits_before_it(
    y: Tensor[Fin[v + 1], b + 1, n + 2], z: Tensor[Real, b + 1, n + 2, v + 1], k: Fin[b + 1]
):
    assert last_log_probability(y, z)[k, 0] == z[k, n].log_softmax(0)[y[k, n + 1]]


@traced("open_clip.transformer:SwiGLU", dim=d, hidden_dim=m, bias=False)
def swiglu(x: Rows) -> Rows: ...
@traced("open_clip.transformer:text_global_pool", pool_type="eos", eos_token_id=2)
def at_the_end(x: Tokens, text: Tensor[int, b, n]) -> Tensor[Real, b, 8]: ...
@theorem
def swiglu_has_no_gradient_at_zero(x: SomeRows, y: Tensor[Real, m + 1]):
    assert (grad(swiglu, "x")(0 * x) == 0).all()


@theorem
def pooling_takes_the_first_end_token(
    x: SomeTokens, text: Tensor[int, b + 1, n + 1], k: Fin[b + 1], t: Fin[n + 1]
):
    assume(text[k, t] == 2, (text[k, :t] != 2).all())
    assert (at_the_end(x, text)[k] == x[k, t]).all()


@traced(
    "open_clip.loss:gather_features", gather_with_grad=True, rank="$RANK", world_size="$WORLD_SIZE"
)
def gather_with_gradient(
    image_features: Rows, text_features: Rows
) -> tuple[Tensor[Real, 2 * n, d], Tensor[Real, 2 * n, d]]: ...
@traced("open_clip.loss:gather_features", rank="$RANK", world_size="$WORLD_SIZE")
def gather(
    image_features: Rows, text_features: Rows
) -> tuple[Tensor[Real, 2 * n, d], Tensor[Real, 2 * n, d]]: ...
@theorem
def gathering_with_gradients_doubles_them(x: Tensor[Real, 2, n + 1, d + 1]):
    plain = grad(on_ranks(gather, 2), "image_features", output=0)(x, x)
    assert (
        grad(on_ranks(gather_with_gradient, 2), "image_features", output=0)(x, x) == 2 * plain
    ).all()


@traced("open_clip.loss:GenLipLoss", z_loss_weight=0.1)
def with_z_loss(logits: Logits, labels: Tensor[Fin[v], b, n]) -> Real: ...
@refuted
def the_z_loss_is_blind_to_a_shift(z: SomeLogits, y: Tensor[Fin[v + 1], b + 1, n + 1]):
    assert with_z_loss(z + 1, y) == with_z_loss(z, y)


@traced(
    "megatron.core.parallel_state:initialize_model_parallel",
    tensor_model_parallel_size="$WORLD_SIZE",
)
def parallel() -> None: ...
@traced(
    "megatron.core.transformer.moe.moe_utils:get_updated_expert_bias", expert_bias_update_rate=0.001
)
def new_bias(
    tokens_per_expert: Tensor[Real, d], expert_bias: Tensor[Real, d]
) -> Tensor[Real, d]: ...
@theorem
def the_ranks_keep_one_expert_bias(load: Tensor[Real, 2, d + 1], bias: Tensor[Real, d + 1]):
    biases = on_ranks(new_bias, 2, setup=parallel)(load, stack([bias, bias]))
    assert (biases[0] == biases[1]).all()


@traced("megatron.core.tensor_parallel:scatter_to_tensor_model_parallel_region", group="$GROUP")
def scatter(input_: Tensor[Real, n, 2 * d]) -> Rows: ...
@theorem
def each_rank_takes_its_half(x: Tensor[Real, n + 1, 2 * d + 2]):
    halves = on_ranks(scatter, 2)(stack([x, x]))
    assert (cat([halves[0], halves[1]], 1) == x).all()


@traced("megatron.core.transformer.moe.moe_utils:unpermute", restore_shape=(n, d))
def unpermute(permuted_tokens: Tensor[Real, m, d], sorted_indices: Tensor[Fin[n], m]) -> Rows: ...
@theorem
def merging_the_experts_loses_nothing(x: Tensor[Real, m + 1, d + 1], at: Tensor[Fin[n + 1], m + 1]):
    assert (unpermute(x, at).sum(0) == x.sum(0)).all()


@traced("megatron.core.models.common.embeddings.rope_utils:_apply_rotary_pos_emb_bshd")
def rope(
    t: Tensor[Real, n, b, 1, 2 * d], freqs: Tensor[Real, n, 1, 1, 2 * d]
) -> Tensor[Real, n, b, 1, 2 * d]: ...
@theorem
def an_angle_of_zero_rotates_nothing(
    x: Tensor[Real, n + 1, b + 1, 1, 2 * d + 2], angles: Tensor[Real, n + 1, 1, 1, 2 * d + 2]
):
    assert (rope(x, 0 * angles) == x).all()
