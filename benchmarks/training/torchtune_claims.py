"""Unchanged code of torchtune 0.6.1."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    after,
    assume,
    cat,
    finite,
    grad,
    initial,
    refuted,
    sizes,
    state,
    theorem,
    traced,
)

b, n, d, h, v, r, m = sizes("b n d h v r m")
Batch = Tensor[Real, b]
Some = Tensor[Real, b + 1]
Steps = Tensor[Real, b, n]
SomeSteps = Tensor[Real, b + 1, n + 1]
Mask = Tensor[bool, b, n]
SomeMask = Tensor[bool, b + 1, n + 1]
Logits = Tensor[Real, b, n, v]
SomeLogits = Tensor[Real, b + 1, n + 1, v + 1]
SomeLabels = Tensor[Fin[v + 1], b + 1, n + 1]


@traced("torchtune.rlhf.loss:DPOLoss", beta=0.1)
def dpo(
    chosen: Batch, rejected: Batch, ref_chosen: Batch, ref_rejected: Batch
) -> tuple[Batch, Batch, Batch]: ...
@theorem
def dpo_is_positive(c: Some, x: Some, rc: Some, rx: Some):
    assert (dpo(c, x, rc, rx)[0] > 0).all()


@theorem
def dpo_raises_the_chosen_answer(c: Some, x: Some, rc: Some, rx: Some):
    assert (grad(dpo, "chosen", output=0)(c, x, rc, rx) < 0).all()


@theorem
def dpo_rewards_carry_no_gradient(c: Some, x: Some, rc: Some, rx: Some):
    assert (grad(dpo, "chosen", output=1)(c, x, rc, rx) == 0).all()


@traced("torchtune.rlhf.loss:PPOLoss")
def ppo(
    old: Steps,
    new: Steps,
    advantages: Steps,
    old_values: Steps,
    values: Steps,
    returns: Steps,
    padding_masks: Mask,
    value_padding_masks: Mask,
) -> tuple[Real, Real, Real, Real, Real]: ...
@theorem
def ppo_gives_padding_no_gradient(
    o: SomeSteps,
    p: SomeSteps,
    a: SomeSteps,
    u: SomeSteps,
    w: SomeSteps,
    g: SomeSteps,
    mask: SomeMask,
    i: Fin[b + 1],
    t: Fin[n + 1],
):
    assume(not mask[i, t])
    assert grad(ppo, "new", output=0)(o, p, a, u, w, g, mask, mask)[i, t] == 0


@theorem
def ppo_clips_a_share(
    o: SomeSteps,
    p: SomeSteps,
    a: SomeSteps,
    u: SomeSteps,
    w: SomeSteps,
    g: SomeSteps,
    mask: SomeMask,
):
    assert 0 <= ppo(o, p, a, u, w, g, mask, mask)[4] <= 1


@traced("torchtune.rlhf:get_rewards_ppo")
def rewards(
    scores: Batch,
    logprobs: Steps,
    ref_logprobs: Steps,
    kl_coeff: float,
    valid_score_idxs: Tensor[Fin[n], b],
) -> tuple[Steps, Steps, Steps]: ...
@theorem
def the_score_is_paid_once(
    s: Some, p: SomeSteps, q: SomeSteps, c: Real, at: Tensor[Fin[n + 1], b + 1]
):
    total, _, penalty = rewards(s, p, q, c, at)
    assert (total.sum(1) == s + penalty.sum(1)).all()


@traced("torchtune.rlhf:estimate_advantages")
def advantages(
    values: Steps, rewards: Steps, gamma: float, lmbda: float
) -> tuple[Steps, Steps]: ...
@theorem
def with_no_trace_a_return_looks_one_step_ahead(
    w: Tensor[Real, b + 1, n + 2], x: Tensor[Real, b + 1, n + 2], gamma: Real
):
    assert (advantages(w, x, gamma, 0)[1][:, :-1] == x[:, :-1] + gamma * w[:, 1:]).all()


@traced("torchtune.rlhf:whiten", shift_mean=False)
def whiten(x: Steps) -> Steps: ...
@theorem
def whitening_centres(x: Tensor[Real, b + 1, n + 2]):
    assert whiten(x).mean() == 0


@traced("torchtune.rlhf:whiten")
def masked_whiten(x: Steps, mask: Mask) -> Steps: ...
@refuted
def whitening_one_token_is_finite(x: SomeSteps, mask: SomeMask):
    """Bessel's factor is 1e8 over the reals, and 1 / 0 in float32."""
    assume(mask.any())
    assert finite(masked_whiten(x, mask))


@traced("torchtune.rlhf:truncate_sequence_at_first_stop_token", fill_value=0)
def truncate(
    sequences: Tensor[int, b, n], stop_tokens: Tensor[int, m]
) -> tuple[Mask, Tensor[int, b, n]]: ...
@theorem
def the_first_token_is_never_padding(s: Tensor[int, b + 1, n + 1], stops: Tensor[int, m + 1]):
    assert not truncate(s, stops)[0][:, 0].any()


@refuted
def truncating_leaves_its_argument(s: Tensor[int, b + 1, n + 1], stops: Tensor[int, m + 1]):
    assert (after(truncate, "sequences")(s, stops) == s).all()


@traced("torchtune.rlhf:get_batch_log_probs")
def log_probs(logits: Logits, labels: Tensor[int, b, n]) -> Batch: ...
@theorem
def a_sequence_has_probability_at_most_one(z: SomeLogits, y: SomeLabels):
    assert (log_probs(z, y) <= 0).all()


@theorem
def the_last_logits_predict_nothing(z: SomeLogits, y: SomeLabels):
    assert (grad(log_probs, "logits")(z, y)[:, -1] == 0).all()


@traced("torchtune.modules.loss:CEWithChunkedOutputLoss", num_output_chunks=2)
def in_two_chunks(
    logits: list[Tensor[Real, b, n, v]], labels: Tensor[Fin[v], b, 2 * n]
) -> Real: ...
@traced("torchtune.modules.loss:CEWithChunkedOutputLoss", num_output_chunks=1)
def in_one_chunk(logits: list[Tensor[Real, b, n, v]], labels: Tensor[Fin[v], b, n]) -> Real: ...
@theorem
def chunks_do_not_change_the_cross_entropy(
    x: SomeLogits, z: SomeLogits, y: SomeLabels, w: SomeLabels
):
    assert (
        in_two_chunks([x, z], cat([y, w], 1)) == (in_one_chunk([x], y) + in_one_chunk([z], w)) / 2
    )


@traced("torchtune.modules.loss:ForwardKLLoss")
def forward_kl(
    student_logits: Logits, teacher_logits: Logits, labels: Tensor[int, b, n]
) -> Real: ...
@traced("torchtune.modules.loss:ReverseKLLoss")
def reverse_kl(
    student_logits: Logits, teacher_logits: Logits, labels: Tensor[int, b, n]
) -> Real: ...
@refuted
def the_forward_kl_of_equals_is_zero(z: SomeLogits, y: SomeLabels):
    """It leaves out the teacher's entropy."""
    assert forward_kl(z, z, y) == 0


@theorem
def the_reverse_kl_of_equals_is_zero(z: SomeLogits, y: Tensor[int, b + 1, n + 1]):
    assert reverse_kl(z, z, y) == 0


@theorem
def the_reverse_kl_is_not_negative(z: SomeLogits, t: SomeLogits, y: SomeLabels):
    assert reverse_kl(z, t, y) >= 0


@traced("torchtune.modules.loss:ReverseKLWithChunkedOutputLoss", num_output_chunks=1)
def chunked_reverse_kl(
    student_logits: list[Logits], teacher_logits: list[Logits], labels: Tensor[int, b, n]
) -> Real: ...
@refuted
def the_chunked_reverse_kl_survives_an_ignored_batch(
    z: SomeLogits, t: SomeLogits, y: Tensor[int, b + 1, n + 1]
):
    """The forward one has a guard for it."""
    assert finite(chunked_reverse_kl([z], [t], y))


@traced("torchtune.modules.peft:LoRALinear", in_dim=d, out_dim=m, rank=4, alpha=8.0)
def lora(
    x: Tensor[Real, n, d],
    weight: Tensor[Real, m, d] = state(),
    down: Tensor[Real, 4, d] = state("lora_a.weight"),
    up: Tensor[Real, m, 4] = state("lora_b.weight"),
) -> Tensor[Real, n, m]: ...
@theorem
def lora_can_be_merged(
    x: Tensor[Real, n + 1, d + 1],
    w: Tensor[Real, m + 1, d + 1],
    down: Tensor[Real, 4, d + 1],
    up: Tensor[Real, m + 1, 4],
):
    assert (lora(x, w, down, up) == x @ (w + 2 * up @ down).T).all()


@theorem
def lora_starts_as_its_base(x: Tensor[Real, n + 1, d + 1], w: Tensor[Real, m + 1, d + 1]):
    assert (initial(lora)(x, w) == x @ w.T).all()


@traced("torchtune.modules:TanhGate")
def gate(x: Steps) -> Steps: ...
@theorem
def the_gate_never_amplifies(x: SomeSteps):
    assert (abs(gate(x)) <= abs(x)).all()


@traced("torchtune.modules:RotaryPositionalEmbeddings", dim=4, max_seq_len=16)
def rope(x: Tensor[Real, b, n, h, 4]) -> Tensor[Real, b, n, h, 4]: ...
@theorem
def rope_is_linear(
    x: Tensor[Real, b + 1, n + 1, h + 1, 4], y: Tensor[Real, b + 1, n + 1, h + 1, 4]
):
    assume(n < 16)
    assert (initial(rope)(x + y) == initial(rope)(x) + initial(rope)(y)).all()


@traced("torchtune.models.llama3._component_builders:llama3_mlp", dim=d, hidden_dim=4 * d)
def mlp(x: Tensor[Real, b, n, d]) -> Tensor[Real, b, n, d]: ...
@theorem
def the_built_mlp_keeps_zero(x: Tensor[Real, b + 1, n + 1, d + 1]):
    assert (mlp(0 * x) == 0).all()
