"""Floating-point claims about the functions in losses.py."""

from symcheck import (
    BFloat16,
    Fin,
    Float16,
    Float32,
    Real,
    Tensor,
    assume,
    finite,
    floating,
    grad,
    refuted,
    sizes,
    theorem,
    traced,
)

n, m, d = sizes("n m d")


@traced("losses:token_loss")
def token_loss(x: Tensor[Float16, n, d], y: Tensor[Fin[d], n]) -> Real: ...


@theorem
def token_loss_is_finite(x: Tensor[Float16, n, d], y: Tensor[Fin[d], n]):
    """The value is finite in float16."""
    assume(hn=1 <= n <= 128, hd=1 <= d <= 512, hx=(abs(x) <= 1000).all())
    assert finite(floating(token_loss)(x, y))


@traced("losses:smoothed_loss")
def smoothed_loss(x: Tensor[Float32, n, d], y: Tensor[Fin[d], n]) -> Real: ...


@theorem
def smoothed_loss_has_a_finite_gradient(x: Tensor[Float32, n, d], y: Tensor[Fin[d], n]):
    """The gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 128, hd=1 <= d <= 512, hx=(abs(x) <= 10000).all())
    assert finite(floating(grad(smoothed_loss, "x"))(x, y))


@traced("losses:z_loss")
def z_loss(x: Tensor[BFloat16, n, d]) -> Real: ...


@theorem
def z_loss_is_in_range(x: Tensor[BFloat16, n, d]):
    """The value lies between 0 and 2 in bfloat16."""
    assume(hn=1 <= n <= 128, hd=1 <= d <= 512, hx=(abs(x) <= 100).all())
    assert 0 <= floating(z_loss)(x) <= 2


@traced("losses:shifted_log_probs")
def shifted_log_probs(x: Tensor[Float32, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def shifted_log_probs_is_accurate(x: Tensor[Float32, n, d]):
    """The value is within 0.01 of the exact one in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 256, hx=(abs(x) <= 50).all())
    assert (abs(floating(shifted_log_probs)(x) - shifted_log_probs(x)) <= 0.01).all()


@traced("losses:binary_log_loss")
def binary_log_loss(x: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@theorem
def binary_log_loss_is_finite(x: Tensor[Float32, n], y: Tensor[Float32, n]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 1024, hx=(abs(x) <= 10000).all(), hy=((0 <= y) & (y <= 1)).all())
    assert finite(floating(binary_log_loss)(x, y))


@traced("losses:preference_loss")
def preference_loss(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]) -> Real: ...


@theorem
def preference_loss_has_a_finite_gradient(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]):
    """The gradient for `a` is finite in bfloat16."""
    assume(hn=1 <= n <= 256, ha=(abs(a) <= 500).all(), hb=(abs(b) <= 500).all())
    assert finite(floating(grad(preference_loss, "a"))(a, b))


@traced("losses:rms_norm")
def rms_norm(x: Tensor[Float16, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def rms_norm_is_in_range(x: Tensor[Float16, n, d]):
    """The value lies between -40 and 40 in float16."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 1024, hx=(abs(x) <= 10000).all())
    value = floating(rms_norm)(x)
    assert ((-40 <= value) & (value <= 40)).all()


@traced("losses:layer_norm")
def layer_norm(x: Tensor[Float32, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def layer_norm_is_finite(x: Tensor[Float32, n, d]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 512, hx=(abs(x) <= 1000).all())
    assert finite(floating(layer_norm)(x))


@traced("losses:unit_rows")
def unit_rows(x: Tensor[Float32, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def unit_rows_is_in_range(x: Tensor[Float32, n, d]):
    """The value lies between -1.01 and 1.01 in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 256, hx=(abs(x) <= 1000).all())
    value = floating(unit_rows)(x)
    assert ((-1.01 <= value) & (value <= 1.01)).all()


@traced("losses:cosine_loss")
def cosine_loss(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Real: ...


@theorem
def cosine_loss_has_a_finite_gradient(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """The gradient for `a` is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 128, ha=(abs(a) <= 100).all(), hb=(abs(b) <= 100).all())
    assert finite(floating(grad(cosine_loss, "a"))(a, b))


@traced("losses:contrastive_loss")
def contrastive_loss(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Real: ...


@theorem
def contrastive_loss_is_finite(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 64, ha=(abs(a) <= 100).all(), hb=(abs(b) <= 100).all())
    assert finite(floating(contrastive_loss)(a, b))


@traced("losses:soft_cap")
def soft_cap(x: Tensor[BFloat16, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def soft_cap_is_in_range(x: Tensor[BFloat16, n, d]):
    """The value lies between -30.5 and 30.5 in bfloat16."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 256, hx=(abs(x) <= 100000).all())
    value = floating(soft_cap)(x)
    assert ((-30.5 <= value) & (value <= 30.5)).all()


@traced("losses:policy_entropy")
def policy_entropy(x: Tensor[Float32, n, d]) -> Real: ...


@theorem
def policy_entropy_has_a_finite_gradient(x: Tensor[Float32, n, d]):
    """The gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 256, hx=(abs(x) <= 1000).all())
    assert finite(floating(grad(policy_entropy, "x"))(x))


@traced("losses:distillation")
def distillation(s: Tensor[Float16, n, d], t: Tensor[Float16, n, d]) -> Real: ...


@theorem
def distillation_is_finite(s: Tensor[Float16, n, d], t: Tensor[Float16, n, d]):
    """The value is finite in float16."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 256, hs=(abs(s) <= 100).all(), ht=(abs(t) <= 100).all())
    assert finite(floating(distillation)(s, t))


@traced("losses:masked_mean")
def masked_mean(x: Tensor[Float32, n, d], mask: Tensor[bool, n, d]) -> Real: ...


@theorem
def masked_mean_is_accurate(x: Tensor[Float32, n, d], mask: Tensor[bool, n, d]):
    """The value is within 0.1 of the exact one in float32."""
    assume(hn=1 <= n <= 16, hd=1 <= d <= 64, hx=(abs(x) <= 100).all())
    assert abs(floating(masked_mean)(x, mask) - masked_mean(x, mask)) <= 0.1


@traced("losses:masked_attention")
def masked_attention(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def masked_attention_is_in_range(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]):
    """The value lies between 0 and 1.01 in float16."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 256, hx=(abs(x) <= 1000).all())
    value = floating(masked_attention)(x, mask)
    assert ((0 <= value) & (value <= 1.01)).all()


@traced("losses:focal_loss")
def focal_loss(x: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@theorem
def focal_loss_has_a_finite_gradient(x: Tensor[Float32, n], y: Tensor[Float32, n]):
    """The gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 512, hx=(abs(x) <= 100).all(), hy=((0 <= y) & (y <= 1)).all())
    assert finite(floating(grad(focal_loss, "x"))(x, y))


@traced("losses:clamped_log_loss")
def clamped_log_loss(p: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@theorem
def clamped_log_loss_is_in_range(p: Tensor[Float32, n], y: Tensor[Float32, n]):
    """The value lies between 0 and 15 in float32."""
    assume(hn=1 <= n <= 512, hp=((0 <= p) & (p <= 1)).all(), hy=((0 <= y) & (y <= 1)).all())
    assert 0 <= floating(clamped_log_loss)(p, y) <= 15


@traced("losses:variance_hinge")
def variance_hinge(z: Tensor[Float32, n, d]) -> Real: ...


@theorem
def variance_hinge_has_a_finite_gradient(z: Tensor[Float32, n, d]):
    """The gradient for `z` is finite in float32."""
    assume(hn=2 <= n <= 128, hd=1 <= d <= 64, hz=(abs(z) <= 100).all())
    assert finite(floating(grad(variance_hinge, "z"))(z))


@traced("losses:squared_error")
def squared_error(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]) -> Real: ...


@theorem
def squared_error_is_finite(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]):
    """The value is finite in float16."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 128, ha=(abs(a) <= 1000).all(), hb=(abs(b) <= 1000).all())
    assert finite(floating(squared_error)(a, b))


@traced("losses:absolute_error")
def absolute_error(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]) -> Real: ...


@theorem
def absolute_error_is_accurate(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]):
    """The value is within 0.5 of the exact one in bfloat16."""
    assume(hn=1 <= n <= 32, ha=(abs(a) <= 1).all(), hb=(abs(b) <= 1).all())
    assert abs(floating(absolute_error)(a, b) - absolute_error(a, b)) <= 0.5


@traced("losses:swiglu")
def swiglu(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def swiglu_is_finite(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]):
    """The value is finite in float16."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 256, ha=(abs(a) <= 100).all(), hb=(abs(b) <= 100).all())
    assert finite(floating(swiglu)(a, b))


@traced("losses:tanh_gelu")
def tanh_gelu(x: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def tanh_gelu_is_accurate(x: Tensor[Float32, n]):
    """The value is within 0.001 of the exact one in float32."""
    assume(hn=1 <= n <= 1024, hx=(abs(x) <= 10).all())
    assert (abs(floating(tanh_gelu)(x) - tanh_gelu(x)) <= 0.001).all()


@traced("losses:linear_probe")
def linear_probe(
    x: Tensor[Float32, n, m], w: Tensor[Float32, d, m], y: Tensor[Fin[d], n]
) -> Real: ...


@theorem
def linear_probe_is_finite(
    x: Tensor[Float32, n, m], w: Tensor[Float32, d, m], y: Tensor[Fin[d], n]
):
    """The value is finite under bfloat16 autocast."""
    assume(
        hn=1 <= n <= 32,
        hm=1 <= m <= 128,
        hd=1 <= d <= 64,
        hx=(abs(x) <= 10).all(),
        hw=(abs(w) <= 1).all(),
    )
    assert finite(floating(linear_probe, autocast="bfloat16")(x, w, y))


@traced("losses:attention_scores")
def attention_scores(q: Tensor[Float32, n, d], k: Tensor[Float32, m, d]) -> Tensor[Real, n, m]: ...


@theorem
def attention_scores_is_in_range(q: Tensor[Float32, n, d], k: Tensor[Float32, m, d]):
    """The value lies between 0 and 1.01 under float16 autocast."""
    assume(
        hn=1 <= n <= 16,
        hm=1 <= m <= 16,
        hd=1 <= d <= 64,
        hq=(abs(q) <= 8).all(),
        hk=(abs(k) <= 8).all(),
    )
    value = floating(attention_scores, autocast="float16")(q, k)
    assert ((0 <= value) & (value <= 1.01)).all()


@traced("losses:projection_error")
def projection_error(
    x: Tensor[Float32, n, m], w: Tensor[Float32, m, d], y: Tensor[Float32, n, d]
) -> Real: ...


@theorem
def projection_error_has_a_finite_gradient(
    x: Tensor[Float32, n, m], w: Tensor[Float32, m, d], y: Tensor[Float32, n, d]
):
    """The gradient for `w` is finite under bfloat16 autocast."""
    assume(
        hn=1 <= n <= 16,
        hm=1 <= m <= 64,
        hd=1 <= d <= 32,
        hx=(abs(x) <= 4).all(),
        hw=(abs(w) <= 1).all(),
        hy=(abs(y) <= 4).all(),
    )
    assert finite(floating(grad(projection_error, "w"), autocast="bfloat16")(x, w, y))


@traced("losses:router_balance")
def router_balance(x: Tensor[BFloat16, n, d]) -> Real: ...


@theorem
def router_balance_is_in_range(x: Tensor[BFloat16, n, d]):
    """The value lies between 0 and 17 in bfloat16."""
    assume(hn=1 <= n <= 128, hd=1 <= d <= 16, hx=(abs(x) <= 50).all())
    assert 0 <= floating(router_balance)(x) <= 17


@traced("losses:pairwise_sigmoid")
def pairwise_sigmoid(s: Tensor[Float32, n, d], y: Tensor[bool, n, d]) -> Real: ...


@theorem
def pairwise_sigmoid_is_finite(s: Tensor[Float32, n, d], y: Tensor[bool, n, d]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 64, hs=(abs(s) <= 1000).all())
    assert finite(floating(pairwise_sigmoid)(s, y))


@traced("losses:hinge_loss")
def hinge_loss(x: Tensor[Float16, n]) -> Real: ...


@theorem
def hinge_loss_is_in_range(x: Tensor[Float16, n]):
    """The value lies between 0 and 110 in float16."""
    assume(hn=1 <= n <= 256, hx=(abs(x) <= 100).all())
    assert 0 <= floating(hinge_loss)(x) <= 110


@traced("losses:triplet_loss")
def triplet_loss(
    a: Tensor[Float32, n, d], p: Tensor[Float32, n, d], q: Tensor[Float32, n, d]
) -> Real: ...


@theorem
def triplet_loss_has_a_finite_gradient(
    a: Tensor[Float32, n, d], p: Tensor[Float32, n, d], q: Tensor[Float32, n, d]
):
    """The gradient for `a` is finite in float32."""
    assume(
        hn=1 <= n <= 32,
        hd=1 <= d <= 128,
        ha=(abs(a) <= 100).all(),
        hp=(abs(p) <= 100).all(),
        hq=(abs(q) <= 100).all(),
    )
    assert finite(floating(grad(triplet_loss, "a"))(a, p, q))


@traced("losses:angle")
def angle(c: Tensor[Float32, n]) -> Real: ...


@theorem
def angle_has_a_finite_gradient(c: Tensor[Float32, n]):
    """The gradient for `c` is finite in float32."""
    assume(hn=1 <= n <= 256, hc=(abs(c) <= 1).all())
    assert finite(floating(grad(angle, "c"))(c))


@traced("losses:perplexity")
def perplexity(x: Tensor[Float32, n]) -> Real: ...


@theorem
def perplexity_is_in_range(x: Tensor[Float32, n]):
    """The value lies between 0.99 and 500000000 in float32."""
    assume(hn=1 <= n <= 1024, hx=((0 <= x) & (x <= 1000)).all())
    assert 0.99 <= floating(perplexity)(x) <= 500000000


@traced("losses:mixture_log_prob")
def mixture_log_prob(a: Tensor[Float32, n], b: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def mixture_log_prob_is_accurate(a: Tensor[Float32, n], b: Tensor[Float32, n]):
    """The value is within 0.001 of the exact one in float32."""
    assume(hn=1 <= n <= 256, ha=(abs(a) <= 100).all(), hb=(abs(b) <= 100).all())
    assert (abs(floating(mixture_log_prob)(a, b) - mixture_log_prob(a, b)) <= 0.001).all()


@traced("losses:brier")
def brier(x: Tensor[BFloat16, n, d], y: Tensor[BFloat16, n, d]) -> Real: ...


@theorem
def brier_has_a_finite_gradient(x: Tensor[BFloat16, n, d], y: Tensor[BFloat16, n, d]):
    """The gradient for `x` is finite in bfloat16."""
    assume(
        hn=1 <= n <= 32, hd=1 <= d <= 32, hx=(abs(x) <= 30).all(), hy=((0 <= y) & (y <= 1)).all()
    )
    assert finite(floating(grad(brier, "x"))(x, y))


@traced("losses:moving_average")
def moving_average(a: Tensor[Float32, n], b: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def moving_average_is_accurate(a: Tensor[Float32, n], b: Tensor[Float32, n]):
    """The value is within 0.0001 of the exact one in float32."""
    assume(hn=1 <= n <= 1024, ha=(abs(a) <= 10).all(), hb=(abs(b) <= 10).all())
    assert (abs(floating(moving_average)(a, b) - moving_average(a, b)) <= 0.0001).all()


@traced("losses:clip_by_norm")
def clip_by_norm(g: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def clip_by_norm_is_in_range(g: Tensor[Float32, n]):
    """The value lies between -1.01 and 1.01 in float32."""
    assume(hn=1 <= n <= 1024, hg=(abs(g) <= 1000000).all())
    value = floating(clip_by_norm)(g)
    assert ((-1.01 <= value) & (value <= 1.01)).all()


@traced("losses:adam_direction")
def adam_direction(g: Tensor[Float32, n], v: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def adam_direction_is_finite(g: Tensor[Float32, n], v: Tensor[Float32, n]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 1024, hg=(abs(g) <= 1000).all(), hv=((0 <= v) & (v <= 1000000)).all())
    assert finite(floating(adam_direction)(g, v))


@traced("losses:gumbel_noise")
def gumbel_noise(u: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def gumbel_noise_is_in_range(u: Tensor[Float32, n]):
    """The value lies between -4 and 17 in float32."""
    assume(hn=1 <= n <= 1024, hu=((0 <= u) & (u <= 1)).all())
    value = floating(gumbel_noise)(u)
    assert ((-4 <= value) & (value <= 17)).all()


@traced("losses:sigmoid_gate")
def sigmoid_gate(x: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@theorem
def sigmoid_gate_is_accurate(x: Tensor[Float16, n]):
    """The value is within 0.01 of the exact one in float16."""
    assume(hn=1 <= n <= 1024, hx=(abs(x) <= 60000).all())
    assert (abs(floating(sigmoid_gate)(x) - sigmoid_gate(x)) <= 0.01).all()


@traced("losses:uniformity")
def uniformity(z: Tensor[Float32, n, d]) -> Real: ...


@theorem
def uniformity_is_finite(z: Tensor[Float32, n, d]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 8, hz=(abs(z) <= 1).all())
    assert finite(floating(uniformity)(z))


@traced("losses:log_of_softmax")
def log_of_softmax(x: Tensor[Float32, n, d]) -> Tensor[Real, n, d]: ...


@refuted
def log_of_softmax_is_finite(x: Tensor[Float32, n, d]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 64, hx=(abs(x) <= 100).all())
    assert finite(floating(log_of_softmax)(x))


@traced("losses:log_of_sigmoid")
def log_of_sigmoid(x: Tensor[Float16, n]) -> Real: ...


@refuted
def log_of_sigmoid_is_finite(x: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 30).all())
    assert finite(floating(log_of_sigmoid)(x))


@traced("losses:half_rms_norm")
def half_rms_norm(x: Tensor[Float16, n, d]) -> Tensor[Real, n, d]: ...


@refuted
def half_rms_norm_is_accurate(x: Tensor[Float16, n, d]):
    """False: the value is within 0.1 of the exact one in float16."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 64, hx=(abs(x) <= 1000).all())
    assert (abs(floating(half_rms_norm)(x) - half_rms_norm(x)) <= 0.1).all()


@traced("losses:half_unit_rows")
def half_unit_rows(x: Tensor[Float16, n, d]) -> Tensor[Real, n, d]: ...


@refuted
def half_unit_rows_is_finite(x: Tensor[Float16, n, d]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 64, hx=(abs(x) <= 10).all())
    assert finite(floating(half_unit_rows)(x))


@traced("losses:exponential_nce")
def exponential_nce(s: Tensor[Float32, n, d]) -> Real: ...


@refuted
def exponential_nce_is_finite(s: Tensor[Float32, n, d]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 32, hs=(abs(s) <= 1).all())
    assert finite(floating(exponential_nce)(s))


@traced("losses:tight_log_loss")
def tight_log_loss(p: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@refuted
def tight_log_loss_is_finite(p: Tensor[Float32, n], y: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hp=((0 <= p) & (p <= 1)).all(), hy=((0 <= y) & (y <= 1)).all())
    assert finite(floating(tight_log_loss)(p, y))


@traced("losses:moment_deviation")
def moment_deviation(x: Tensor[Float32, n]) -> Real: ...


@refuted
def moment_deviation_is_finite(x: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=2 <= n <= 64, hx=(abs(x) <= 1000).all())
    assert finite(floating(moment_deviation)(x))


@traced("losses:summed_error")
def summed_error(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]) -> Real: ...


@refuted
def summed_error_is_finite(a: Tensor[Float16, n, d], b: Tensor[Float16, n, d]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 64, ha=(abs(a) <= 10).all(), hb=(abs(b) <= 10).all())
    assert finite(floating(summed_error)(a, b))


@traced("losses:plain_perplexity")
def plain_perplexity(x: Tensor[Float16, n]) -> Real: ...


@refuted
def plain_perplexity_is_finite(x: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hx=((0 <= x) & (x <= 15)).all())
    assert finite(floating(plain_perplexity)(x))


@traced("losses:probability_entropy")
def probability_entropy(x: Tensor[Float32, n, d]) -> Real: ...


@refuted
def probability_entropy_has_a_finite_gradient(x: Tensor[Float32, n, d]):
    """False: the gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 16, hx=(abs(x) <= 80).all())
    assert finite(floating(grad(probability_entropy, "x"))(x))


@traced("losses:coarse_angle")
def coarse_angle(c: Tensor[BFloat16, n]) -> Real: ...


@refuted
def coarse_angle_has_a_finite_gradient(c: Tensor[BFloat16, n]):
    """False: the gradient for `c` is finite in bfloat16."""
    assume(hn=1 <= n <= 64, hc=(abs(c) <= 1).all())
    assert finite(floating(grad(coarse_angle, "c"))(c))


@traced("losses:late_scaled_attention")
def late_scaled_attention(
    q: Tensor[Float32, n, d], k: Tensor[Float32, m, d]
) -> Tensor[Real, n, m]: ...


@refuted
def late_scaled_attention_is_finite(q: Tensor[Float32, n, d], k: Tensor[Float32, m, d]):
    """False: the value is finite under float16 autocast."""
    assume(
        hn=1 <= n <= 8,
        hm=1 <= m <= 8,
        hd=1 <= d <= 64,
        hq=(abs(q) <= 40).all(),
        hk=(abs(k) <= 40).all(),
    )
    assert finite(floating(late_scaled_attention, autocast="float16")(q, k))


@traced("losses:additive_mask")
def additive_mask(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]) -> Tensor[Real, n, d]: ...


@refuted
def additive_mask_is_finite(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 16, hx=(abs(x) <= 100).all())
    assert finite(floating(additive_mask)(x, mask))


@traced("losses:half_adam")
def half_adam(g: Tensor[Float16, n], v: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@refuted
def half_adam_is_finite(g: Tensor[Float16, n], v: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hg=(abs(g) <= 1).all(), hv=((0 <= v) & (v <= 1)).all())
    assert finite(floating(half_adam)(g, v))


@traced("losses:coarse_average")
def coarse_average(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]) -> Tensor[Real, n]: ...


@refuted
def coarse_average_is_accurate(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]):
    """False: the value is within 0.001 of the exact one in bfloat16."""
    assume(hn=1 <= n <= 64, ha=(abs(a) <= 10).all(), hb=(abs(b) <= 10).all())
    assert (abs(floating(coarse_average)(a, b) - coarse_average(a, b)) <= 0.001).all()


@traced("losses:branching_softplus")
def branching_softplus(x: Tensor[Float32, n]) -> Real: ...


@refuted
def branching_softplus_has_a_finite_gradient(x: Tensor[Float32, n]):
    """False: the gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 100).all())
    assert finite(floating(grad(branching_softplus, "x"))(x))


@traced("losses:manual_sigmoid")
def manual_sigmoid(x: Tensor[Float32, n]) -> Real: ...


@refuted
def manual_sigmoid_has_a_finite_gradient(x: Tensor[Float32, n]):
    """False: the gradient for `x` is finite in float32."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 100).all())
    assert finite(floating(grad(manual_sigmoid, "x"))(x))


@traced("losses:loose_gumbel")
def loose_gumbel(u: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@refuted
def loose_gumbel_is_finite(u: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hu=((0 <= u) & (u <= 1)).all())
    assert finite(floating(loose_gumbel)(u))


@traced("losses:sequence_probability")
def sequence_probability(p: Tensor[Float32, n, d]) -> Real: ...


@refuted
def sequence_probability_is_finite(p: Tensor[Float32, n, d]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 64, hp=((0.01 <= p) & (p <= 1)).all())
    assert finite(floating(sequence_probability)(p))


@traced("losses:half_masked_mean")
def half_masked_mean(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]) -> Real: ...


@refuted
def half_masked_mean_is_finite(x: Tensor[Float16, n, d], mask: Tensor[bool, n, d]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 16, hx=(abs(x) <= 10).all())
    assert finite(floating(half_masked_mean)(x, mask))
