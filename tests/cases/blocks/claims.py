"""Blocks of real widths, for all their weights."""

from symcheck import *

b, n, m, h, w = sizes("b n m h w")
Tokens = Tensor[Real, b, n, 768]
Some = Tensor[Real, b + 1, n + 1, 768]

@traced("blocks:Block", width=768, heads=12)
def block(x: Tokens) -> Tokens: ...
@traced("blocks:Block", width=768, heads=12, fused=True)
def fused(x: Tokens) -> Tokens: ...
@traced("blocks:Block", width=768, heads=12, causal=False)
def leaky(x: Tokens) -> Tokens: ...
@traced("blocks:Stock", width=768, heads=12)
def stock(x: Tokens) -> Tokens: ...

@theorem
def a_position_ignores_later_tokens(x: Some, y: Some, t: Fin[n + 1]):
    assume((x[:, : t + 1] == y[:, : t + 1]).all())
    assert (block(x)[:, t] == block(y)[:, t]).all()

@theorem
def a_prefix_gives_the_same_outputs(x: Some, t: Fin[n + 1]):
    assert (block(x)[:, : t + 1] == block(x[:, : t + 1])).all()

@theorem
def what_is_appended_does_not_matter(x: Some, y: Tensor[Real, b + 1, m, 768], z: Tensor[Real, b + 1, m, 768]):
    assert (block(cat([x, y], dim=1))[:, : n + 1] == block(cat([x, z], dim=1))[:, : n + 1]).all()

@theorem
def fused_attention_is_causal(x: Some, y: Some, t: Fin[n + 1]):
    assume((x[:, : t + 1] == y[:, : t + 1]).all())
    assert (fused(x)[:, t] == fused(y)[:, t]).all()

@theorem
def the_stock_layer_is_causal(x: Some, y: Some, t: Fin[n + 1]):
    assume((x[:, : t + 1] == y[:, : t + 1]).all())
    assert (evaluating(stock)(x)[:, t] == evaluating(stock)(y)[:, t]).all()

@refuted
def an_unmasked_position_ignores_later_tokens(x: Some, y: Some, t: Fin[n + 1]):
    assume((x[:, : t + 1] == y[:, : t + 1]).all())
    assert (leaky(x)[:, t] == leaky(y)[:, t]).all()

@refuted
def an_unmasked_prefix_gives_the_same_outputs(x: Some, t: Fin[n + 1]):
    assert (leaky(x)[:, : t + 1] == leaky(x[:, : t + 1])).all()

Images = Tensor[Real, b, 64, h, w]
Several = Tensor[Real, b + 2, 64, h + 1, w + 1]
@traced("blocks:ConvBlock", channels=64, norm="group")
def grouped(x: Images) -> Images: ...
@traced("blocks:ConvBlock", channels=64, norm="batch")
def batched(x: Images) -> Images: ...

@theorem
def group_norm_keeps_samples_apart(x: Several, y: Several, i: Fin[b + 2]):
    assume((x[i] == y[i]).all())
    assert (grouped(x)[i] == grouped(y)[i]).all()

@theorem
def a_sample_gives_the_same_alone(x: Several):
    assert (grouped(x)[0] == grouped(x[:1])[0]).all()

@theorem
def batch_norm_keeps_samples_apart_in_evaluation(x: Several, y: Several, i: Fin[b + 2]):
    assume((x[i] == y[i]).all())
    assert (evaluating(batched)(x)[i] == evaluating(batched)(y)[i]).all()

@refuted
def batch_norm_keeps_samples_apart_in_training(x: Several, y: Several, i: Fin[b + 2]):
    assume((x[i] == y[i]).all())
    assert (batched(x)[i] == batched(y)[i]).all()
