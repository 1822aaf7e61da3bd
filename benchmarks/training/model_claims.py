"""Whole models, real configurations, einops and checkpointing, in torchtune 0.6.1, verl 0.9.1,
open_clip 4.3.0, megatron-core 0.16.0 and transformers 5.27.1."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    cat,
    evaluating,
    finite,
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
Steps = Tensor[Real, b, n]
Some = Tensor[Real, b + 1, n + 1]
Mask = Tensor[bool, b, n]
SomeMask = Tensor[bool, b + 1, n + 1]
Rows = Tensor[Real, n, d]
SomeRows = Tensor[Real, n + 1, d + 1]
Tokens = Tensor[Real, b, n, d]
SomeTokens = Tensor[Real, b + 1, n + 1, d + 1]
Wide = Tensor[Real, b, n, 8]
SomeWide = Tensor[Real, b + 1, n + 1, 8]


@traced(
    "torchtune.models.llama3:llama3",
    vocab_size=10,
    num_layers=1,
    num_heads=2,
    num_kv_heads=1,
    embed_dim=8,
    max_seq_len=32,
    intermediate_dim=16,
)
def llama(tokens: Tensor[Fin[10], b, n]) -> Tensor[Real, b, n, 10]: ...
@theorem
def a_built_llama_is_causal(
    x: Tensor[Fin[10], b + 1, n + 1], y: Tensor[Fin[10], b + 1, n + 1], t: Fin[n + 1]
):
    assume(n < 32, (x[:, : t + 1] == y[:, : t + 1]).all())
    assert (llama(x)[:, t] == llama(y)[:, t]).all()


@traced(
    "torchtune.modules:FeedForward",
    gate_proj={"_target_": "torch.nn:Linear", "in_features": d, "out_features": 8},
    down_proj={"_target_": "torch.nn:Linear", "in_features": 8, "out_features": d},
)
def feed_forward(x: Tokens) -> Tokens: ...
@theorem
def feeding_forward_keeps_tokens_apart(x: SomeTokens, y: SomeTokens, t: Fin[n + 1]):
    assume((x[:, t] == y[:, t]).all())
    assert (feed_forward(x)[:, t] == feed_forward(y)[:, t]).all()


@traced(
    "torchtune.modules:KVCache.update",
    batch_size=1,
    max_seq_len=8,
    num_kv_heads=1,
    head_dim=d,
    dtype="$torch:float32",
)
def cache(
    k_val: Tensor[Real, 1, 1, n, d], v_val: Tensor[Real, 1, 1, n, d]
) -> tuple[Tensor[Real, 1, 1, 8, d], Tensor[Real, 1, 1, 8, d]]: ...
@theorem
def a_new_cache_starts_with_the_keys(
    k: Tensor[Real, 1, 1, n + 1, d + 1], w: Tensor[Real, 1, 1, n + 1, d + 1]
):
    assume(n < 8)
    assert (initial(cache)(k, w)[0][:, :, : n + 1] == k).all()


@traced("torchtune.generation:get_causal_mask_from_padding_mask")
def causal_mask(padding_mask: Mask) -> Tensor[bool, b, n, n]: ...
@theorem
def a_token_sees_itself_and_earlier_tokens(
    mask: SomeMask, k: Fin[b + 1], i: Fin[n + 1], j: Fin[n + 1]
):
    assert causal_mask(mask)[k, i, j] == (i == j or (j < i and mask[k, j]))


@traced("torchtune.generation:get_position_ids_from_padding_mask")
def positions(padding_mask: Mask) -> Tensor[int, b, n]: ...
@theorem
def positions_are_not_negative(mask: SomeMask):
    assert (positions(mask) >= 0).all()


@traced("torchtune.generation:sample", top_k=1)
def greedy(logits: Rows) -> Tensor[int, n, 1]: ...
@theorem
def sampling_from_the_top_one_is_greedy(z: SomeRows, i: Fin[n + 1]):
    assert z[i, greedy(z)[i, 0]] == z[i].max()


@traced("torchtune.training:get_unmasked_sequence_lengths")
def last_token(mask: Mask) -> Tensor[int, b]: ...
@theorem
def the_last_token_is_in_range(mask: SomeMask):
    assert ((0 <= last_token(mask)) & (last_token(mask) <= n)).all()


@traced("torchtune.modules:VectorQuantizedEmbeddings", num_embeddings=m, embedding_dim=d)
def quantise(
    z: Tokens, embedding: Tensor[Real, m, d] = state()
) -> tuple[Tokens, Tensor[int, b, n]]: ...
@theorem
def the_gradient_goes_straight_through(z: SomeTokens, codes: Tensor[Real, m + 1, d + 1]):
    assert (grad(quantise, "z", output=0)(z, codes) == 1).all()


@theorem
def a_quantised_vector_is_its_code(
    z: SomeTokens, codes: Tensor[Real, m + 1, d + 1], k: Fin[b + 1], t: Fin[n + 1]
):
    vectors, ids = quantise(z, codes)
    assert (vectors[k, t] == codes[ids[k, t]]).all()


@traced("torchtune.modules.peft:DoRALinear", in_dim=d, out_dim=m, rank=2, alpha=2.0)
def dora(x: Rows, weight: Tensor[Real, m, d] = state()) -> Tensor[Real, n, m]: ...
@refuted
def dora_is_always_finite(x: SomeRows, w: Tensor[Real, m + 1, d + 1]):
    """It divides by the norm of each row of the weight."""
    assert finite(dora(x, w))


@traced(
    "torchtune.models.gemma.gemma_norm_embedding:GemmaNormEmbeddings",
    num_embeddings=v,
    embedding_dim=16,
)
def embed(
    x: Tensor[Fin[v], b, n], weight: Tensor[Real, v, 16] = state()
) -> Tensor[Real, b, n, 16]: ...
@theorem
def gemma_scales_by_the_root_of_the_width(
    x: Tensor[Fin[v + 1], b + 1, n + 1], w: Tensor[Real, v + 1, 16], k: Fin[b + 1], t: Fin[n + 1]
):
    assert (embed(x, w)[k, t] == 4 * w[x[k, t]]).all()


ACTOR = {
    "_target_": "verl.workers.config:ActorConfig",
    "strategy": "fsdp",
    "rollout_n": 1,
    "ppo_micro_batch_size_per_gpu": 1,
}


@traced("verl.trainer.ppo.core_algos:compute_policy_loss_vanilla", config=ACTOR)
def vanilla(
    old_log_prob: Steps, log_prob: Steps, advantages: Steps, response_mask: Mask
) -> tuple[Real, object]: ...
@traced("verl.trainer.ppo.core_algos:compute_policy_loss_cispo", config=ACTOR)
def cispo(
    old_log_prob: Steps, log_prob: Steps, advantages: Steps, response_mask: Mask
) -> tuple[Real, object]: ...
@traced("verl.trainer.ppo.core_algos:compute_policy_loss_gspo", config=ACTOR)
def gspo(
    old_log_prob: Steps, log_prob: Steps, advantages: Steps, response_mask: Mask
) -> tuple[Real, object]: ...
@theorem
def on_policy_cispo_has_the_gradient_of_ppo(p: Some, a: Some, mask: SomeMask):
    assume(mask.any())
    assert (
        grad(cispo, "log_prob", output=0)(p, p, a, mask)
        == grad(vanilla, "log_prob", output=0)(p, p, a, mask)
    ).all()


@theorem
def no_gradient_reaches_the_old_policy_in_gspo(p: Some, q: Some, a: Some, mask: SomeMask):
    assume(mask.any())
    assert (grad(gspo, "old_log_prob", output=0)(p, q, a, mask) == 0).all()


@theorem
def without_advantages_ppo_has_no_loss(p: Some, q: Some, mask: SomeMask):
    assume(mask.any())
    assert vanilla(p, q, 0 * p, mask)[0] == 0


@traced("verl.utils.experimental.torch_functional:FusedLinearForPPO")
def fused_head(
    hidden_states: Rows, vocab_weights: Tensor[Real, v, d], input_ids: Tensor[Fin[v], n]
) -> tuple[Tensor[Real, n], Tensor[Real, n]]: ...
@theorem
def the_fused_head_gives_log_probabilities(
    x: SomeRows, w: Tensor[Real, v + 1, d + 1], y: Tensor[Fin[v + 1], n + 1], t: Fin[n + 1]
):
    assert fused_head(x, w, y)[0][t] == (x @ w.T).log_softmax(1)[t, y[t]]


@traced("verl.utils.torch_functional:calculate_sum_pi_squared_from_logits")
def collision(logits: Rows) -> Tensor[Real, n]: ...
@theorem
def it_is_the_sum_of_squared_probabilities(z: SomeRows):
    assert (collision(z) == (z.softmax(1) ** 2).sum(1)).all()


@traced(
    "verl.utils.torch_functional:postprocess_data", max_length=8, pad_token_id=0, truncation="left"
)
def to_length(
    input_ids: Tensor[int, b, n], attention_mask: Tensor[int, b, n]
) -> tuple[Tensor[int, b, 8], Tensor[int, b, 8]]: ...
@theorem
def padding_and_cutting_on_the_left_keep_the_last_token(
    x: Tensor[int, b + 1, n + 1], mask: Tensor[int, b + 1, n + 1]
):
    assert (to_length(x, mask)[0][:, -1] == x[:, -1]).all()


@traced("verl.utils.npu_flash_attn_utils:pad_input", batch=b, seqlen=n)
def pad(hidden_states: Tensor[Real, m, d], indices: Tensor[Fin[b * n], m]) -> Tokens: ...
@traced("verl.utils.npu_flash_attn_utils:index_first_axis")
def pick(input: Rows, indices: Tensor[Fin[n], m]) -> Tensor[Real, m, d]: ...
@theorem
def picking_rows_is_indexing(x: SomeRows, at: Tensor[Fin[n + 1], m + 1], k: Fin[m + 1]):
    assert (pick(x, at)[k] == x[at[k]]).all()


@refuted
def picking_a_row_twice_doubles_its_gradient(x: SomeRows, at: Tensor[Fin[n + 1], m + 1]):
    """The written backward scatters, and does not add."""
    assert grad(pick, "input")(x, at).sum() == (m + 1) * (d + 1)


@traced("verl.utils.ulysses:gather_outputs_and_unpad", gather_dim=0, group="$GROUP")
def gather(x: Rows) -> Tensor[Real, 2 * n, d]: ...
@traced("verl.utils.ulysses:all_to_all_tensor", scatter_dim=1, gather_dim=0, group="$GROUP")
def to_heads(local_input: Tensor[Real, n, 2 * d]) -> Tensor[Real, 2 * n, d]: ...
@traced("verl.utils.ulysses:all_to_all_tensor", scatter_dim=0, gather_dim=1, group="$GROUP")
def to_steps(local_input: Tensor[Real, 2 * n, d]) -> Tensor[Real, n, 2 * d]: ...
@theorem
def gathering_joins_the_sequence(x: Tensor[Real, 2, n + 1, d + 1]):
    assert (on_ranks(gather, 2)(x)[1] == cat([x[0], x[1]])).all()


@theorem
def two_exchanges_give_the_sequence_back(x: Tensor[Real, 2, n + 1, 2 * d + 2]):
    assert (on_ranks(to_steps, 2)(on_ranks(to_heads, 2)(x)) == x).all()


@traced("verl.utils.groupwise:group_mean_std", device="cpu")
def by_group(
    scores: Tensor[Real, n], gidx: Tensor[Fin[1], n]
) -> tuple[Tensor[Real, 1], Tensor[Real, 1], Tensor[Real, 1]]: ...
@theorem
def one_group_has_the_mean_of_all(x: Tensor[Real, n + 2], group: Tensor[Fin[1], n + 2]):
    assert by_group(x, group)[0][0] == x.mean()


@traced("open_clip.transformer:Transformer", width=8, layers=2, heads=2)
def tower(x: Wide, grad_checkpointing: bool = state()) -> Wide: ...
@theorem
def checkpointing_changes_no_value(x: SomeWide):
    assert (tower(x, True) == tower(x, False)).all()


@traced(
    "open_clip.transformer:TextTransformer",
    context_length=8,
    vocab_size=10,
    width=8,
    heads=2,
    layers=1,
    output_dim=4,
    pool_type="first",
)
def first_token(text: Tensor[Fin[10], b, 8]) -> Tensor[Real, b, 4]: ...
@theorem
def the_first_token_sees_no_other(x: Tensor[Fin[10], b + 1, 8], y: Tensor[Fin[10], b + 1, 8]):
    assume((x[:, 0] == y[:, 0]).all())
    assert (first_token(x) == first_token(y)).all()


@traced("open_clip.transformer:_apply_rope_1d")
def rotate(
    x: Tensor[Real, n, 2 * d], rope_embed: Tensor[Real, n, 2 * d]
) -> Tensor[Real, n, 2 * d]: ...
@theorem
def rotation_keeps_the_length_of_each_pair(x: Tensor[Real, n + 1, 2 * d + 2], angles: SomeRows):
    y = rotate(x, cat([angles.cos(), angles.sin()], 1))
    assert (y[:, ::2] ** 2 + y[:, 1::2] ** 2 == x[:, ::2] ** 2 + x[:, 1::2] ** 2).all()


@traced("open_clip.loss:CoCaLoss", caption_loss_weight=2.0, clip_loss_weight=1.0)
def coca(
    image_features: Tensor[Real, b, d],
    text_features: Tensor[Real, b, d],
    logits: Tensor[Real, b, n, v],
    labels: Tensor[Fin[v], b, n],
    logit_scale: float,
) -> tuple[Real, Real]: ...
@theorem
def a_caption_of_padding_costs_nothing(
    x: Tensor[Real, b + 1, d + 1],
    z: Tensor[Real, b + 1, n + 1, v + 1],
    y: Tensor[Fin[v + 1], b + 1, n + 1],
):
    assume((y == 0).all())
    assert coca(x, x, z, y, 1)[1] == 0


@traced("megatron.core.fusions.fused_bias_dropout:_bias_dropout_add_func", prob=0.1)
def add(x_with_bias: tuple[Rows, Tensor[Real, d]], residual: Rows, training: bool) -> Rows: ...
@theorem
def outside_training_it_adds_up(x: SomeRows, bias: Tensor[Real, d + 1], y: SomeRows):
    assert (add((x, bias), y, False) == x + bias + y).all()


@theorem
def the_residual_is_never_dropped(x: SomeRows, bias: Tensor[Real, d + 1], y: SomeRows):
    assert (grad(add, "residual")((x, bias), y, True) == 1).all()


@traced("megatron.core.transformer.multi_token_prediction:roll_tensor")
def roll(tensor: Steps) -> tuple[Steps, Real]: ...
@theorem
def rolling_never_wraps_around(x: Some):
    assert (roll(x)[0][:, :-1] == x[:, 1:]).all() and (roll(x)[0][:, -1] == 0).all()


@traced("megatron.core.transformer.moe.moe_utils:sinkhorn")
def sinkhorn(cost: Rows) -> Rows: ...
@theorem
def sinkhorn_is_positive(x: SomeRows):
    assert (sinkhorn(x) > 0).all()


@traced(
    "megatron.core.transformer.moe.moe_utils:compute_routing_scores_for_aux_loss",
    topk=1,
    score_function="sigmoid",
)
def scores(logits: Rows, *, padding_mask: Tensor[bool, n]) -> tuple[Tensor[bool, n, d], Rows]: ...
@theorem
def padding_goes_to_no_expert(z: SomeRows, padding: Tensor[bool, n + 1], t: Fin[n + 1]):
    assume(padding[t])
    assert not scores(z, padding_mask=padding)[0][t].any()


@traced(
    "megatron.core.fusions.fused_cross_entropy:fused_vocab_parallel_cross_entropy",
    tp_group="$GROUP",
)
def fused_cross_entropy(
    vocab_parallel_logits: Tensor[Real, n, v], target: Tensor[int, n]
) -> Tensor[Real, n]: ...
@theorem
def the_fused_cross_entropy_is_that_of_the_whole(
    z: Tensor[Real, 2, n + 1, v + 1], y: Tensor[Fin[2 * v + 2], n + 1], t: Fin[n + 1]
):
    whole = cat([z[0], z[1]], 1).log_softmax(1)
    assert on_ranks(fused_cross_entropy, 2)(z, stack([y, y]))[0, t] == -whole[t, y[t]]


@traced("megatron.core.fusions.fused_bias_gelu:bias_gelu")
def gelu(bias: Rows, y: Rows) -> Rows: ...
@traced("megatron.core.fusions.fused_bias_gelu:bias_gelu_back")
def gelu_back(g: Rows, bias: Rows, y: Rows) -> Rows: ...
@theorem
def the_written_backward_of_gelu_is_right_at_zero(x: SomeRows):
    assert (gelu_back(1 + 0 * x, -x, x) == grad(gelu, "y")(-x, x)).all()


@dataclass(frozen=True)
class Output:
    logits: Tensor[Real, b, n, 10]


GPT = {
    "_target_": "transformers:GPT2Config",
    "vocab_size": 10,
    "n_positions": 16,
    "n_embd": 8,
    "n_layer": 1,
    "n_head": 2,
    "use_cache": False,
}


@traced("transformers:GPT2LMHeadModel", config=GPT)
def gpt(input_ids: Tensor[Fin[10], b, n]) -> Output: ...
@theorem
def gpt_keeps_samples_apart(
    x: Tensor[Fin[10], b + 1, n + 1], y: Tensor[Fin[10], b + 1, n + 1], k: Fin[b + 1]
):
    assume(n < 16, (x[k] == y[k]).all())
    assert (evaluating(gpt)(x).logits[k] == evaluating(gpt)(y).logits[k]).all()
