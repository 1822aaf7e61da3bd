"""Layers of transformers 5.27 and lightly 1.6.0, for all their weights."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    after,
    assume,
    evaluating,
    finite,
    refuted,
    seeded,
    sizes,
    state,
    theorem,
    traced,
)

b, n, d, h, k = sizes("b n d h k")
Tokens = Tensor[Real, b, n, d]
SomeTokens = Tensor[Real, b + 1, n + 1, d + 1]
Wide = Tensor[Real, b, n, 64]
SomeWide = Tensor[Real, b + 1, n + 1, 64]
Rows = Tensor[Real, n, d]
SomeRows = Tensor[Real, n + 1, d + 1]


@dataclass(frozen=True)
class Llama:
    hidden_size: int
    intermediate_size: int
    mlp_bias: bool
    hidden_act: object


@traced(
    "transformers.models.llama.modeling_llama:LlamaMLP",
    config=Llama(hidden_size=d, intermediate_size=4 * d, mlp_bias=False, hidden_act="silu"),
)
def llama_mlp(x: Tokens) -> Tokens: ...
@theorem
def the_llama_mlp_keeps_tokens_apart(x: SomeTokens, y: SomeTokens, t: Fin[n + 1]):
    assume((x[:, t] == y[:, t]).all())
    assert (llama_mlp(x)[:, t] == llama_mlp(y)[:, t]).all()


@theorem
def the_llama_mlp_keeps_zero(x: SomeTokens):
    assert (llama_mlp(0 * x) == 0).all()


@refuted
def the_llama_mlp_is_odd(x: SomeTokens):
    assert (llama_mlp(-x) == -llama_mlp(x)).all()


@dataclass(frozen=True)
class Bert:
    hidden_size: int
    layer_norm_eps: Real
    hidden_dropout_prob: Real


@traced(
    "transformers.models.bert.modeling_bert:BertSelfOutput",
    config=Bert(hidden_size=d, layer_norm_eps=1e-12, hidden_dropout_prob=0.1),
)
def bert_output(hidden_states: Tokens, input_tensor: Tokens) -> Tokens: ...
@refuted
def bert_trains_deterministically(x: Tensor[Real, 1, 1, d + 2], y: Tensor[Real, 1, 1, d + 2]):
    assert (bert_output(x, y) == bert_output(x, y)).all()


@theorem
def bert_evaluates_deterministically(x: SomeTokens, y: SomeTokens):
    assert (evaluating(bert_output)(x, y) == evaluating(bert_output)(x, y)).all()


@theorem
def bert_ignores_a_shift_of_the_residual(x: SomeTokens, y: SomeTokens, c: Real):
    assert (seeded(bert_output)(x, y + c) == seeded(bert_output)(x, y)).all()


@dataclass(frozen=True)
class Clip:
    hidden_size: int
    num_attention_heads: int
    attention_dropout: Real
    _attn_implementation: object


@traced(
    "transformers.models.clip.modeling_clip:CLIPAttention",
    config=Clip(
        hidden_size=64, num_attention_heads=4, attention_dropout=0.0, _attn_implementation="eager"
    ),
)
def clip_attention(hidden_states: Wide) -> tuple[Wide, Tensor[Real, b, 4, n, n]]: ...
@theorem
def attention_weights_add_up_to_one(x: SomeWide):
    assert (clip_attention(x)[1].sum(3) == 1).all()


@theorem
def attention_keeps_samples_apart(x: SomeWide, y: SomeWide, i: Fin[b + 1]):
    assume((x[i] == y[i]).all())
    assert (clip_attention(x)[0][i] == clip_attention(y)[0][i]).all()


@traced("transformers.models.t5.modeling_t5:T5LayerNorm", hidden_size=d)
def t5_norm(hidden_states: Rows) -> Rows: ...
@refuted
def t5_subtracts_the_mean(x: SomeRows):
    assert (t5_norm(x + 1) == t5_norm(x)).all()


@traced("lightly.models.modules.heads:BYOLPredictionHead", input_dim=d, hidden_dim=h, output_dim=k)
def byol_head(
    x: Rows, count: Nat = state("layers.1.num_batches_tracked")
) -> Tensor[Real, n, k]: ...
@theorem
def the_byol_head_counts_training_batches(x: Tensor[Real, n + 2, d + 1], c: Nat):
    assume(h > 0, k > 0)
    assert (
        after(byol_head, "count")(x, c) == c + 1
        and after(evaluating(byol_head), "count")(x, c) == c
    )


@traced(
    "lightly.models.modules.heads:DINOProjectionHead",
    input_dim=d,
    hidden_dim=8,
    bottleneck_dim=4,
    output_dim=6,
)
def dino_head(x: Rows) -> Tensor[Real, n, 6]: ...
@refuted
def the_dino_head_is_defined_for_all_weights(x: SomeRows):
    """A direction of its weight norm may be 0."""
    assert finite(dino_head(x))


@traced("lightly.models.modules.heads:MoCoProjectionHead", input_dim=d, hidden_dim=h, output_dim=k)
def moco_head(x: Rows) -> Tensor[Real, n, k]: ...
@theorem
def the_moco_head_follows_a_reversed_batch(x: SomeRows):
    assume(h > 0, k > 0)
    assert (moco_head(x.flip([0])) == moco_head(x).flip([0])).all()
