"""Unchanged code of open_clip 4.3.0."""

from typing import TypedDict

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    cat,
    grad,
    on_ranks,
    refuted,
    sizes,
    theorem,
    traced,
)

b, n, d, v = sizes("b n d v")
Rows = Tensor[Real, n, d]
Some = Tensor[Real, n + 1, d + 1]
Shards = Tensor[Real, 2, n + 1, d + 1]
Scale = Tensor[Real]


@traced("open_clip.loss:ClipLoss", rank="$RANK", world_size="$WORLD_SIZE")
def clip(image_features: Rows, text_features: Rows, logit_scale: float) -> Real: ...
@traced(
    "open_clip.loss:ClipLoss",
    local_loss=True,
    gather_with_grad=True,
    rank="$RANK",
    world_size="$WORLD_SIZE",
)
def local_clip(image_features: Rows, text_features: Rows, logit_scale: float) -> Real: ...
@traced("open_clip.loss:ClipLoss")
def biased_clip(
    image_features: Rows, text_features: Rows, logit_scale: Scale, logit_bias: Scale
) -> Real: ...
@theorem
def clip_is_symmetric(x: Some, y: Some, s: Real):
    assert clip(x, y, s) == clip(y, x, s)


@theorem
def clip_is_blind_to_the_bias(x: Some, y: Some, s: Real, c: Real):
    assert biased_clip(x, y, s, c) == biased_clip(x, y, s, 0)


@theorem
def each_rank_has_the_clip_loss_of_all(x: Shards, y: Shards, s: Real):
    assert (on_ranks(clip, 2)(x, y, s) == clip(cat([x[0], x[1]]), cat([y[0], y[1]]), s)).all()


@theorem
def the_local_losses_average_to_the_whole(x: Shards, y: Shards, s: Real):
    assert on_ranks(local_clip, 2)(x, y, s).mean() == clip(cat([x[0], x[1]]), cat([y[0], y[1]]), s)


@traced("open_clip.loss:SigLipLoss", rank="$RANK", world_size="$WORLD_SIZE")
def siglip(
    image_features: Rows, text_features: Rows, logit_scale: float, logit_bias: float
) -> Real: ...
@traced("open_clip.loss:SigLipLoss", dist_impl="shift", rank="$RANK", world_size="$WORLD_SIZE")
def shifting(
    image_features: Rows, text_features: Rows, logit_scale: float, logit_bias: float
) -> Real: ...
@traced("open_clip.loss:SigLipLoss", chunk_size=4)
def chunked(
    image_features: Rows, text_features: Rows, logit_scale: float, logit_bias: float
) -> Real: ...
@theorem
def siglip_is_positive(x: Some, y: Some, s: Real, c: Real):
    assert siglip(x, y, s, c) > 0


@theorem
def siglip_on_two_ranks_averages_to_the_whole(x: Shards, y: Shards, s: Real, c: Real):
    assert on_ranks(siglip, 2)(x, y, s, c).mean() == siglip(
        cat([x[0], x[1]]), cat([y[0], y[1]]), s, c
    )


@theorem
def shifting_gives_what_gathering_does(x: Shards, y: Shards, s: Real, c: Real):
    assert (on_ranks(shifting, 2)(x, y, s, c) == on_ranks(siglip, 2)(x, y, s, c)).all()


@theorem
def siglip_in_chunks_is_not_negative(x: Some, y: Some, s: Real, c: Real):
    assert chunked(x, y, s, c) >= 0


class Distilled(TypedDict):
    contrastive_loss: Real
    distill_loss: Real


@traced("open_clip.loss:DistillClipLoss", output_dict=True)
def distill(
    image_features: Rows,
    text_features: Rows,
    logit_scale: float,
    dist_image_features: Rows,
    dist_text_features: Rows,
    dist_logit_scale: float,
) -> Distilled: ...
@refuted
def the_loss_detaches_the_teacher(x: Some, y: Some, p: Some, q: Some, s: Real):
    """That is left to the caller."""
    assert (
        grad(distill, "dist_image_features", output="distill_loss")(x, y, s, p, q, s) == 0
    ).all()


@traced("open_clip.loss:caption_cross_entropy")
def caption(logits: Tensor[Real, n, v], target: Tensor[int, n]) -> tuple[Real, None]: ...
@traced("open_clip.loss:caption_cross_entropy", z_loss=True)
def caption_with_z(logits: Tensor[Real, n, v], target: Tensor[int, n]) -> tuple[Real, Real]: ...
@traced("open_clip.loss:fused_linear_cross_entropy")
def fused(
    hidden: Rows, weight: Tensor[Real, v, d], target: Tensor[int, n]
) -> tuple[Real, None]: ...
@theorem
def the_z_loss_leaves_the_cross_entropy(z: Tensor[Real, n + 1, v + 1], y: Tensor[int, n + 1]):
    assume(((y == -100) | ((0 <= y) & (y <= v))).all())
    assert caption_with_z(z, y)[0] == caption(z, y)[0]


@theorem
def fusing_the_head_changes_nothing(
    x: Some, w: Tensor[Real, v + 1, d + 1], y: Tensor[Fin[v + 1], n + 1]
):
    assert fused(x, w, y)[0] == caption(x @ w.T, y)[0]


@traced("open_clip.transformer:PatchDropout", prob=0.5)
def drop_patches(x: Tensor[Real, b, 2 * n + 1, d]) -> Tensor[Real, b, n + 1, d]: ...
@theorem
def the_class_token_is_never_dropped(x: Tensor[Real, b + 1, 2 * n + 3, d + 1]):
    assert (drop_patches(x)[:, 0] == x[:, 0]).all()


@traced("open_clip.transformer:text_global_pool", pool_type="avg")
def pool(x: Tensor[Real, b, n, d], *, valid: Tensor[bool, b, n]) -> Tensor[Real, b, d]: ...
@theorem
def pooling_ignores_padding(
    x: Tensor[Real, b + 1, n + 1, d + 1],
    y: Tensor[Real, b + 1, n + 1, d + 1],
    valid: Tensor[bool, b + 1, n + 1],
):
    assume(((x == y).all(2) | ~valid).all())
    assert (pool(x, valid=valid) == pool(y, valid=valid)).all()


Tokens = Tensor[Real, b + 1, n + 1, 16]


@traced("open_clip.transformer:ResidualAttentionBlock", d_model=16, n_head=2)
def block(q_x: Tensor[Real, b, n, 16]) -> Tensor[Real, b, n, 16]: ...
@theorem
def the_block_keeps_samples_apart(x: Tokens, y: Tokens, k: Fin[b + 1]):
    assume((x[k] == y[k]).all())
    assert (block(x)[k] == block(y)[k]).all()


@traced(
    "open_clip.transformer:AttentionalPooler", d_model=16, context_dim=16, n_head=2, n_queries=3
)
def pooler(x: Tensor[Real, b, n, 16], key_valid: Tensor[bool, b, n]) -> Tensor[Real, b, 3, 16]: ...
@theorem
def the_pooler_ignores_padding(x: Tokens, y: Tokens, valid: Tensor[bool, b + 1, n + 1]):
    assume(valid[:, 0].all(), ((x == y).all(2) | ~valid).all())
    assert (pooler(x, valid) == pooler(y, valid)).all()
