"""Claims about attention, convolutions, pools, norms, sorts and optimisers."""

from symcheck import Fin, Nat, Real, Tensor, assume, grad, refuted, sizes, theorem, traced

n, d, b = sizes("n d b")
Heads = Tensor[Real, 1, 2, n + 1, 8]
Signal = Tensor[Real, 1, 1, n + 1]
Kernel = Tensor[Real, 1, 1, 3]


@traced("losses:masked_attention")
def masked_attention(q: Heads, k: Heads, v: Heads, keep: Tensor[bool, 1, n + 1]) -> Heads: ...
@traced("losses:causal")
def causal(q: Heads, k: Heads, v: Heads) -> Heads: ...
@traced("losses:causal_by_hand")
def causal_by_hand(q: Heads, k: Heads, v: Heads) -> Heads: ...
@traced("losses:attended_total")
def attended_total(q: Heads, k: Heads, v: Heads) -> Real: ...


@theorem
def fused_attention_is_the_formula(q: Heads, k: Heads, v: Heads):
    assert (causal(q, k, v) == causal_by_hand(q, k, v)).all()


@theorem
def attention_ignores_masked_values(q: Heads, k: Heads, v: Heads, w: Heads, keep: Tensor[bool, 1, n + 1]):
    assume(h=((v == w) | ~keep.T).all())
    assert (masked_attention(q, k, v, keep) == masked_attention(q, k, w, keep)).all()


@theorem
def attention_keeps_values_nonnegative(q: Heads, k: Heads, v: Heads):
    assume(h=(v >= 0).all())
    assert (causal(q, k, v) >= 0).all()


@theorem
def later_values_get_no_gradient_from_the_first_token(q: Heads, k: Heads, v: Heads):
    assert (grad(attended_total, "v")(q, k, v)[:, :, 1:] == 0).all()


@traced("losses:gelu")
def gelu(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@traced("losses:gelu_by_hand")
def gelu_by_hand(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@traced("losses:rough_gelu")
def rough_gelu(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@traced("losses:rough_gelu_by_hand")
def rough_gelu_by_hand(x: Tensor[Real, n]) -> Tensor[Real, n]: ...


@theorem
def gelu_is_its_formula(x: Tensor[Real, n]):
    assert (gelu(x) == gelu_by_hand(x)).all() and (rough_gelu(x) == rough_gelu_by_hand(x)).all()


@refuted
def the_two_gelus_are_one(x: Tensor[Real, n]):
    assert (gelu(x) == rough_gelu(x)).all()


Image = Tensor[Real, 1, 1, 2 * n + 2, 2 * d + 2]


@traced("losses:max_pool")
def max_pool(x: Image) -> Tensor[Real, 1, 1, n + 1, d + 1]: ...
@traced("losses:avg_pool")
def avg_pool(x: Image) -> Tensor[Real, 1, 1, n + 1, d + 1]: ...
@traced("losses:padded_max_pool")
def padded_max_pool(x: Signal) -> Signal: ...
@traced("losses:adaptive")
def adaptive(x: Signal) -> Tensor[Real, 1, 1, 2]: ...


@theorem
def a_max_pool_is_above_an_average_pool(x: Image):
    assert (max_pool(x) >= avg_pool(x)).all()


@theorem
def an_average_pool_keeps_the_mean(x: Image):
    assert avg_pool(x).mean() == x.mean()


@theorem
def a_padded_max_pool_lowers_nothing(x: Signal):
    assert (padded_max_pool(x) >= x).all()


@refuted
def an_adaptive_pool_keeps_the_mean(x: Signal):
    assert adaptive(x).mean() == x.mean()


@traced("losses:grouped")
def grouped(x: Tensor[Real, b + 1, 4, n + 1]) -> Tensor[Real, b + 1, 4, n + 1]: ...
@traced("losses:by_instance")
def by_instance(x: Tensor[Real, b + 1, 3, n + 2]) -> Tensor[Real, b + 1, 3, n + 2]: ...


@theorem
def group_norm_keeps_samples_apart(x: Tensor[Real, b + 1, 4, n + 1]):
    assert (grouped(x)[0] == grouped(x[:1])[0]).all()


@theorem
def group_norm_ignores_a_shift(x: Tensor[Real, b + 1, 4, n + 1], c: Real):
    assert (grouped(x + c) == grouped(x)).all()


@theorem
def instance_norm_centres_each_channel(x: Tensor[Real, b + 1, 3, n + 2]):
    assert (by_instance(x).sum(2) == 0).all()


@traced("losses:doubled")
def doubled(x: Signal) -> Tensor[Real, 1, 1, 2 * n + 2]: ...
@traced("losses:smooth")
def smooth(x: Signal) -> Tensor[Real, 1, 1, 2 * n + 2]: ...
@traced("losses:reflected")
def reflected(x: Tensor[Real, 1, n + 2]) -> Tensor[Real, 1, n + 4]: ...


@theorem
def nearest_upsampling_keeps_the_mean(x: Signal):
    assume(n < 2**20)
    assert doubled(x).mean() == x.mean()


@theorem
def linear_upsampling_stays_in_range(x: Signal):
    assume(h=((0 <= x) & (x <= 1)).all())
    assert ((0 <= smooth(x)) & (smooth(x) <= 1)).all()


@theorem
def reflection_keeps_the_middle(x: Tensor[Real, 1, n + 2]):
    assert (reflected(x)[:, 1:-1] == x).all() and reflected(x)[0, 0] == x[0, 1]


@traced("losses:causal_conv")
def causal_conv(x: Signal, w: Kernel) -> Signal: ...
@traced("losses:centred_conv")
def centred_conv(x: Signal, w: Kernel) -> Signal: ...
@traced("losses:conv_total")
def conv_total(x: Tensor[Real, 1, 1, n + 3], w: Kernel) -> Real: ...
@traced("losses:spread")
def spread(x: Signal, w: Tensor[Real, 1, 1, 2]) -> Tensor[Real, 1, 1, 2 * n + 2]: ...


@theorem
def a_left_padded_convolution_is_causal(x: Signal, y: Signal, w: Kernel, t: Fin[n + 1]):
    assume(h=all(x[0, 0, i] == y[0, 0, i] for i in range(t + 1)))
    assert causal_conv(x, w)[0, 0, t] == causal_conv(y, w)[0, 0, t]


@refuted
def a_centred_convolution_is_causal(x: Signal, y: Signal, w: Kernel):
    assume(h=x[0, 0, 0] == y[0, 0, 0])
    assert centred_conv(x, w)[0, 0, 0] == centred_conv(y, w)[0, 0, 0]


@theorem
def a_convolution_is_linear(x: Signal, y: Signal, w: Kernel):
    assert (centred_conv(x + 2 * y, w) == centred_conv(x, w) + 2 * centred_conv(y, w)).all()


@theorem
def the_first_entry_meets_the_first_weight_alone(x: Tensor[Real, 1, 1, n + 3], w: Kernel):
    assert grad(conv_total, "x")(x, w)[0, 0, 0] == w[0, 0, 0]


@theorem
def a_transposed_convolution_interleaves(x: Signal, w: Tensor[Real, 1, 1, 2], t: Fin[n + 1]):
    assert spread(x, w)[0, 0, 2 * t + 1] == x[0, 0, t] * w[0, 0, 1]


@traced("losses:segment_max")
def segment_max(x: Tensor[Real, n], ids: Tensor[Fin[3], n]) -> Tensor[Real, 3]: ...
@traced("losses:segment_sum")
def segment_sum(x: Tensor[Real, n], ids: Tensor[Fin[3], n]) -> Tensor[Real, 3]: ...


@theorem
def a_segment_is_below_its_maximum(x: Tensor[Real, n], ids: Tensor[Fin[3], n], i: Fin[n]):
    assert x[i] <= segment_max(x, ids)[ids[i]]


@theorem
def the_segments_add_up(x: Tensor[Real, n], ids: Tensor[Fin[3], n]):
    assert segment_sum(x, ids).sum() == x.sum()


@traced("losses:quantised")
def quantised(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@traced("losses:quantised_total")
def quantised_total(x: Tensor[Real, n]) -> Real: ...


@theorem
def quantising_is_near_and_passes_the_gradient(x: Tensor[Real, n]):
    assert (abs(quantised(x) - x) <= 1 / 8).all() and (quantised(quantised(x)) == quantised(x)).all()
    assert (grad(quantised_total, "x")(x) == 1).all()


@traced("losses:anneal")
def anneal(step: int, steps: int) -> Real: ...
@traced("losses:arcface")
def arcface(cosine: Tensor[Real, n]) -> Tensor[Real, n]: ...


@theorem
def a_cosine_schedule_falls_to_zero(step: Nat, steps: Nat):
    assume(h=step < steps)
    assert anneal(step + 1, steps) <= anneal(step, steps)
    assert anneal(steps, steps) == 0 and anneal(0, steps) == 1


@refuted
def an_angular_margin_always_lowers_the_cosine(cosine: Tensor[Real, n]):
    assume(h=(abs(cosine) <= 1).all())
    assert (arcface(cosine) <= cosine).all()


Logits = Tensor[Real, b + 1, n + 2]


@traced("losses:gates")
def gates(logits: Logits) -> Logits: ...
@traced("losses:largest")
def largest(x: Logits) -> Tensor[Real, b + 1, 2]: ...
@traced("losses:hardest")
def hardest(x: Tensor[Real, n + 2]) -> Real: ...
@traced("losses:ascending")
def ascending(x: Logits) -> Logits: ...
@traced("losses:ranks")
def ranks(x: Tensor[Real, n]) -> Tensor[int, n]: ...
@traced("losses:hidden")
def hidden(noise: Tensor[Real, b, n]) -> Tensor[Real, b, n]: ...
@traced("losses:restored")
def restored(x: Tensor[Real, b, n], noise: Tensor[Real, b, n]) -> Tensor[Real, b, n]: ...
@traced("losses:middle")
def middle(x: Tensor[Real, n + 1]) -> Real: ...


@theorem
def the_gates_of_a_token_add_up_to_one(logits: Logits):
    assert (gates(logits).sum(1) == 1).all()


@theorem
def no_gate_is_negative(logits: Logits):
    assert (gates(logits) >= 0).all()


@refuted
def equal_logits_get_equal_gates(logits: Logits, i: Fin[n + 2]):
    assume(h=logits[0, i] == logits[0, 0])
    assert gates(logits)[0, i] == gates(logits)[0, 0]


@theorem
def topk_starts_with_the_maximum(x: Logits):
    assert (largest(x)[:, 0] == x.amax(1)).all() and (largest(x)[:, 0] >= largest(x)[:, 1]).all()


@theorem
def topk_values_keep_rows_apart(x: Logits):
    assert (largest(x)[0] == largest(x[:1])[0]).all()


@theorem
def two_entries_get_the_gradient(x: Tensor[Real, n + 2]):
    assert grad(hardest, "x")(x).sum() == 2


@theorem
def sorting_keeps_the_total(x: Logits):
    assert (ascending(x).sum(1) == x.sum(1)).all()


@theorem
def a_greater_entry_has_a_greater_rank(x: Tensor[Real, n], i: Fin[n], j: Fin[n]):
    assume(h=x[i] < x[j])
    assert ranks(x)[i] < ranks(x)[j]


@theorem
def half_of_each_row_is_hidden(noise: Tensor[Real, b, n]):
    assert (hidden(noise).sum(1) == n - n // 2).all()


@theorem
def a_shuffle_is_undone(x: Tensor[Real, b, n], noise: Tensor[Real, b, n]):
    assert (restored(x, noise) == x).all()


@theorem
def the_median_lies_in_the_range(x: Tensor[Real, n + 1]):
    assert x.min() <= middle(x) <= x.max()


@traced("losses:log_beta")
def log_beta(a: Tensor[Real, n], b: Tensor[Real, n]) -> Tensor[Real, n]: ...


@theorem
def the_beta_function_is_symmetric(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hx=(x > 0).all(), hy=(y > 0).all())
    assert (log_beta(x, y) == log_beta(y, x)).all()


@refuted
def the_beta_function_is_below_one(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hx=(x > 0).all(), hy=(y > 0).all())
    assert (log_beta(x, y) <= 0).all()


@traced("losses:clipped")
def clipped(g: Tensor[Real, n + 1]) -> Tensor[Real, n + 1]: ...
@traced("losses:momentum_steps")
def momentum_steps(p: Tensor[Real, n], g: Tensor[Real, n]) -> Tensor[Real, n]: ...


@theorem
def clipping_shrinks_no_sign(g: Tensor[Real, n + 1]):
    assert (clipped(g) * g >= 0).all() and (abs(clipped(g)) <= abs(g)).all()


@theorem
def momentum_builds_up(p: Tensor[Real, n], g: Tensor[Real, n]):
    assert (momentum_steps(p, g) == p - 0.29 * g).all()
