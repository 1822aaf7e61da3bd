"""Unchanged code of transformers 5.27, trl 1.21 and peft 0.22."""

from typing import TypedDict

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    cat,
    finite,
    grad,
    initial,
    refuted,
    sizes,
    stack,
    state,
    theorem,
    traced,
)

b, n, m, d, v, h, r = sizes("b n m d v h r")
Rows = Tensor[Real, n, d]
SomeRows = Tensor[Real, n + 1, d + 1]
Logits = Tensor[Real, b + 1, n + 2, v + 1]
Labels = Tensor[Fin[v + 1], b + 1, n + 2]
Heads = Tensor[Real, b, h, n, 2 * d]
SomeHeads = Tensor[Real, b + 1, h + 1, n + 1, 2 * d + 2]
Angles = Tensor[Real, b + 1, n + 1, 2 * d + 2]


@traced("transformers.models.llama.modeling_llama:LlamaRMSNorm", hidden_size=d)
def rms(hidden_states: Rows, weight: Tensor[Real, d] = state()) -> Rows: ...
@theorem
def rms_norm_is_odd(x: SomeRows):
    assert (rms(-x) == -rms(x)).all()


@refuted
def rms_norm_is_blind_to_scale(x: SomeRows):
    assert (rms(2 * x) == rms(x)).all()


@theorem
def rms_norm_starts_with_a_mean_square_below_one(x: SomeRows):
    assert ((initial(rms)(x) ** 2).mean(1) <= 1).all()


@traced("transformers.models.gemma.modeling_gemma:GemmaRMSNorm", hidden_size=d)
def gemma_rms(x: Rows, weight: Tensor[Real, d] = state()) -> Rows: ...
@theorem
def gemma_stores_its_gain_less_one(x: SomeRows, w: Tensor[Real, d + 1]):
    assert (gemma_rms(x, w) == rms(x, w + 1)).all()


@traced("transformers.models.llama.modeling_llama:rotate_half")
def rotate_half(x: Tensor[Real, n, 2 * d]) -> Tensor[Real, n, 2 * d]: ...
@theorem
def rotating_twice_negates(x: Tensor[Real, n + 1, 2 * d + 2]):
    assert (rotate_half(rotate_half(x)) == -x).all()


@theorem
def a_rotated_vector_is_orthogonal(x: Tensor[Real, n + 1, 2 * d + 2]):
    assert ((rotate_half(x) * x).sum(1) == 0).all()


@traced("transformers.models.llama.modeling_llama:apply_rotary_pos_emb")
def rotary(
    q: Heads, k: Heads, cos: Tensor[Real, b, n, 2 * d], sin: Tensor[Real, b, n, 2 * d]
) -> tuple[Heads, Heads]: ...
@theorem
def queries_and_keys_turn_alike(q: SomeHeads, k: SomeHeads, c: Angles, s: Angles):
    assert (rotary(q, k, c, s)[0] == rotary(k, q, c, s)[1]).all()


@traced("transformers.models.llama.modeling_llama:repeat_kv", n_rep=4)
def repeat_kv(hidden_states: Tensor[Real, b, h, n, d]) -> Tensor[Real, b, 4 * h, n, d]: ...
@theorem
def neighbouring_heads_share_their_keys(
    x: Tensor[Real, b + 1, h + 1, n + 1, d + 1], i: Fin[4 * h + 4]
):
    assert (repeat_kv(x)[:, i] == x[:, i // 4]).all()


@traced("transformers.loss.loss_utils:ForCausalLMLoss", vocab_size=v)
def causal(
    logits: Tensor[Real, b, n, v],
    labels: Tensor[int, b, n],
    *,
    num_items_in_batch: Tensor[int] = ...,
) -> Real: ...
@theorem
def the_causal_loss_is_nonnegative(z: Logits, y: Labels):
    assert causal(z, y) >= 0


@theorem
def the_last_position_gets_no_gradient(z: Logits, y: Labels):
    assert (grad(causal, "logits")(z, y)[:, n + 1] == 0).all()


@theorem
def the_first_label_is_never_read(z: Logits, y: Labels, other: Labels):
    assume((y[:, 1:] == other[:, 1:]).all())
    assert causal(z, y) == causal(z, other)


@theorem
def the_token_count_gives_the_mean(z: Logits, y: Labels):
    assert causal(z, y, num_items_in_batch=(b + 1) * (n + 1)) == causal(z, y)


@refuted
def the_causal_loss_takes_a_single_token(z: Tensor[Real, 1, 1, v + 1], y: Tensor[Fin[v + 1], 1, 1]):
    assert finite(causal(z, y))


@traced("transformers.trainer_pt_utils:LabelSmoother", epsilon=0.1)
def smoothed(model_output: tuple[Tensor[Real, b, n, v]], labels: Tensor[int, b, n]) -> Real: ...
@theorem
def the_smoothed_loss_is_nonnegative(z: Logits, y: Labels):
    assert smoothed((z,), y) >= 0


@traced("transformers.models.clip.modeling_clip:contrastive_loss")
def contrastive(logits: Tensor[Real, n, n]) -> Real: ...
@theorem
def the_contrastive_loss_ignores_a_shift(z: Tensor[Real, n + 1, n + 1], c: Real):
    assert contrastive(z + c) == contrastive(z)


@traced("transformers.pytorch_utils:Conv1D", nf=m, nx=d)
def conv1d(
    x: Rows, weight: Tensor[Real, d, m] = state(), bias: Tensor[Real, m] = state()
) -> Tensor[Real, n, m]: ...
@theorem
def conv1d_is_a_transposed_linear_layer(
    x: SomeRows, w: Tensor[Real, d + 1, m + 1], c: Tensor[Real, m + 1]
):
    assert (conv1d(x, w, c) == x @ w + c).all()


@traced("transformers.activations:NewGELUActivation")
def new_gelu(input: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def gelu_keeps_the_sign(x: Tensor[Real, n]):
    assert (new_gelu(x) * x >= 0).all()


@traced("transformers.generation.logits_process:TemperatureLogitsWarper", temperature=0.5)
def temperature(input_ids: Tensor[Fin[d], n, m], scores: Rows) -> Rows: ...
@traced("transformers.generation.logits_process:RepetitionPenaltyLogitsProcessor", penalty=1.5)
def repetition(input_ids: Tensor[Fin[d], n, m], scores: Rows) -> Rows: ...
@theorem
def a_low_temperature_sharpens(ids: Tensor[Fin[d + 1], n + 1, m], z: SomeRows):
    assert (temperature(ids, z) == 2 * z).all()


@theorem
def a_repetition_penalty_raises_no_score(ids: Tensor[Fin[d + 1], n + 1, m + 1], z: SomeRows):
    assert (repetition(ids, z) <= z).all()


@traced(
    "transformers.models.bart.modeling_bart:shift_tokens_right",
    pad_token_id=1,
    decoder_start_token_id=2,
)
def shift_right(input_ids: Tensor[int, b, n]) -> Tensor[int, b, n]: ...
@theorem
def shifted_tokens_hold_no_ignored_label(y: Tensor[int, b + 1, n + 1]):
    assert (shift_right(y) != -100).all() and (shift_right(y)[:, 0] == 2).all()


@traced(
    "transformers.models.mixtral.modeling_mixtral:load_balancing_loss_func", num_experts=4, top_k=2
)
def balancing(gate_logits: tuple[Tensor[Real, n, 4]]) -> Real: ...
@theorem
def the_balancing_loss_is_nonnegative(z: Tensor[Real, n + 1, 4]):
    assert balancing((z,)) >= 0


@traced("trl.trainer.utils:flush_left")
def flush_left(
    mask: Tensor[Fin[2], 1, 4], tokens: Tensor[int, 1, 4]
) -> tuple[object, Tensor[int, 1, 4]]: ...
@theorem
def flushing_a_full_row_changes_nothing(mask: Tensor[Fin[2], 1, 4], tokens: Tensor[int, 1, 4]):
    assume((mask == 1).all())
    assert (flush_left(mask, tokens)[1] == tokens).all()


@traced("trl.trainer.utils:flush_left")
def flushed(mask: Tensor[Fin[2], 1, 3]) -> Tensor[int, 1, 2]: ...
@refuted
def flushing_keeps_both_tokens(mask: Tensor[Fin[2], 1, 3]):
    """It drops the token after a hole: [[1, 0, 1]] gives [[1]]."""
    assume(mask.sum() == 2)
    assert flushed(mask).sum() == 2


@traced("trl.trainer.utils:selective_log_softmax")
def selective(logits: Tensor[Real, b, n, v], index: Tensor[Fin[v], b, n]) -> Tensor[Real, b, n]: ...
@theorem
def selective_log_softmax_is_a_gather(z: Logits, y: Labels):
    assert (selective(z, y) == z.log_softmax(2).gather(2, y[:, :, None])[:, :, 0]).all()


@traced("trl.trainer.utils:entropy_from_logits")
def entropy(logits: Tensor[Real, n, v]) -> Tensor[Real, n]: ...
@theorem
def entropy_is_nonnegative(z: Tensor[Real, n + 1, v + 1]):
    assert (entropy(z) >= 0).all()


@traced("trl.trainer.utils:nanstd")
def nanstd(tensor: Tensor[Real, n]) -> Real: ...
@traced("trl.trainer.utils:nanmax")
def nanmax(tensor: Tensor[Real, n]) -> Real: ...
@theorem
def nanstd_is_std_without_nan(x: Tensor[Real, n + 2]):
    assert nanstd(x) == x.std()


@theorem
def nanmax_is_max_without_nan(x: Tensor[Real, n + 1]):
    assert nanmax(x) == x.max()


@traced("trl.trainer.utils:pad", padding_side="left")
def pad(tensors: list[Tensor[Real, n]]) -> Tensor[Real, 2, n]: ...
@theorem
def rows_of_one_length_get_no_padding(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assert (pad([x, y]) == stack([x, y])).all()


class Batch(TypedDict):
    x: Tensor[Real, 2 * n]
    y: Tensor[Real, 2 * n]


class Half(TypedDict):
    x: Tensor[Real, n]
    y: Tensor[Real, n]


@traced("trl.trainer.utils:split_tensor_dict", num_chunks=2)
def split(tensor_dict: Batch) -> list[Half]: ...
@theorem
def the_chunks_make_up_the_batch(x: Tensor[Real, 2 * n + 2], y: Tensor[Real, 2 * n + 2]):
    parts = split({"x": x, "y": y})
    assert (cat([parts[0]["y"], parts[1]["y"]]) == y).all()


@traced("trl.trainer.utils:shuffle_sequence_dict")
def shuffled(seq_dict: Half) -> Half: ...
@theorem
def shuffling_keeps_rows_together(x: Tensor[Real, n + 1]):
    mixed = shuffled({"x": x, "y": 2 * x})
    assert (mixed["y"] == 2 * mixed["x"]).all()


@traced("peft.utils.merge_utils:task_arithmetic")
def task_arithmetic(task_tensors: list[Rows], weights: Tensor[Real, 2]) -> Rows: ...
@theorem
def task_arithmetic_is_a_weighted_sum(x: SomeRows, y: SomeRows, w: Tensor[Real, 2]):
    assert (task_arithmetic([x, y], w) == w[0] * x + w[1] * y).all()


@traced("peft.utils.merge_utils:magnitude_based_pruning", density=0.5)
def by_magnitude(tensor: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def pruning_keeps_or_zeroes(x: Tensor[Real, 2 * n + 2]):
    assert ((by_magnitude(x) == x) | (by_magnitude(x) == 0)).all()


@traced("peft.utils.merge_utils:random_pruning", density=0.5, rescale=True)
def at_random(tensor: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def random_pruning_rescales_what_it_keeps(x: Tensor[Real, n + 1]):
    kept = at_random(x)
    assert ((kept == 0) | (kept == 2 * x)).all()


@traced("peft.utils.merge_utils:calculate_majority_sign_mask")
def majority(tensor: Tensor[Real, 2, n]) -> Tensor[bool, 2, n]: ...
@theorem
def equal_signs_are_the_majority(x: Tensor[Real, 2, n + 1]):
    assume((x > 0).all())
    assert majority(x).all()
