"""Floating-point claims about the functions in losses.py."""

from symcheck import (
    BFloat16,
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


@traced("losses:charbonnier")
def charbonnier(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Real: ...


@theorem
def charbonnier_has_a_finite_gradient(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """The gradient for `a` is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 128, ha=(abs(a) <= 255).all(), hb=(abs(b) <= 255).all())
    assert finite(floating(grad(charbonnier, "a"))(a, b))


@traced("losses:huber")
def huber(a: Tensor[Float16, n], b: Tensor[Float16, n]) -> Real: ...


@theorem
def huber_has_a_finite_gradient(a: Tensor[Float16, n], b: Tensor[Float16, n]):
    """The gradient for `a` is finite in float16."""
    assume(hn=1 <= n <= 32, ha=(abs(a) <= 1000).all(), hb=(abs(b) <= 1000).all())
    assert finite(floating(grad(huber, "a"))(a, b))


@traced("losses:log_cosh")
def log_cosh(x: Tensor[Float32, n]) -> Real: ...


@theorem
def log_cosh_is_accurate(x: Tensor[Float32, n]):
    """The value is within 0.01 of the exact one in float32."""
    assume(hn=1 <= n <= 128, hx=(abs(x) <= 100).all())
    assert abs(floating(log_cosh)(x) - log_cosh(x)) <= 0.01


@traced("losses:soft_dice")
def soft_dice(x: Tensor[Float16, n, d], y: Tensor[Float16, n, d]) -> Real: ...


@theorem
def soft_dice_is_in_range(x: Tensor[Float16, n, d], y: Tensor[Float16, n, d]):
    """The value lies between -0.01 and 1.01 in float16."""
    assume(
        hn=1 <= n <= 16, hd=1 <= d <= 1024, hx=(abs(x) <= 50).all(), hy=((0 <= y) & (y <= 1)).all()
    )
    assert -0.01 <= floating(soft_dice)(x, y) <= 1.01


@traced("losses:tversky")
def tversky(p: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@theorem
def tversky_has_a_finite_gradient(p: Tensor[Float32, n], y: Tensor[Float32, n]):
    """The gradient for `p` is finite in float32."""
    assume(hn=1 <= n <= 4096, hp=((0 <= p) & (p <= 1)).all(), hy=((0 <= y) & (y <= 1)).all())
    assert finite(floating(grad(tversky, "p"))(p, y))


@traced("losses:psnr")
def psnr(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Real: ...


@theorem
def psnr_is_in_range(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """The value lies between -0.1 and 101 in float32."""
    assume(
        hn=1 <= n <= 32,
        hd=1 <= d <= 256,
        ha=((0 <= a) & (a <= 1)).all(),
        hb=((0 <= b) & (b <= 1)).all(),
    )
    assert -0.1 <= floating(psnr)(a, b) <= 101


@traced("losses:prior_penalty")
def prior_penalty(mu: Tensor[Float32, n, d], v: Tensor[Float32, n, d]) -> Real: ...


@theorem
def prior_penalty_has_a_finite_gradient(mu: Tensor[Float32, n, d], v: Tensor[Float32, n, d]):
    """The gradient for `v` is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 64, hmu=(abs(mu) <= 1000).all(), hv=(abs(v) <= 1000).all())
    assert finite(floating(grad(prior_penalty, "v"))(mu, v))


@traced("losses:gaussian_nll")
def gaussian_nll(x: Tensor[Float32, n], mu: Tensor[Float32, n], s: Tensor[Float32, n]) -> Real: ...


@theorem
def gaussian_nll_is_finite(x: Tensor[Float32, n], mu: Tensor[Float32, n], s: Tensor[Float32, n]):
    """The value is finite in float32."""
    assume(
        hn=1 <= n <= 512,
        hx=(abs(x) <= 100).all(),
        hmu=(abs(mu) <= 100).all(),
        hs=(abs(s) <= 100).all(),
    )
    assert finite(floating(gaussian_nll)(x, mu, s))


@traced("losses:laplace_nll")
def laplace_nll(x: Tensor[BFloat16, n], s: Tensor[BFloat16, n]) -> Real: ...


@theorem
def laplace_nll_has_a_finite_gradient(x: Tensor[BFloat16, n], s: Tensor[BFloat16, n]):
    """The gradient for `s` is finite in bfloat16."""
    assume(hn=1 <= n <= 256, hx=(abs(x) <= 10).all(), hs=(abs(s) <= 10).all())
    assert finite(floating(grad(laplace_nll, "s"))(x, s))


@traced("losses:poisson_nll")
def poisson_nll(x: Tensor[Float32, n], y: Tensor[Float32, n]) -> Real: ...


@theorem
def poisson_nll_is_finite(x: Tensor[Float32, n], y: Tensor[Float32, n]):
    """The value is finite in float32."""
    assume(hn=1 <= n <= 512, hx=(abs(x) <= 30).all(), hy=((0 <= y) & (y <= 10000)).all())
    assert finite(floating(poisson_nll)(x, y))


@traced("losses:discriminator_loss")
def discriminator_loss(a: Tensor[Float16, n], b: Tensor[Float16, n]) -> Real: ...


@theorem
def discriminator_loss_is_in_range(a: Tensor[Float16, n], b: Tensor[Float16, n]):
    """The value lies between 0 and 220 in float16."""
    assume(hn=1 <= n <= 128, ha=(abs(a) <= 100).all(), hb=(abs(b) <= 100).all())
    assert 0 <= floating(discriminator_loss)(a, b) <= 220


@traced("losses:least_squares_gan")
def least_squares_gan(x: Tensor[BFloat16, n]) -> Real: ...


@theorem
def least_squares_gan_has_a_finite_gradient(x: Tensor[BFloat16, n]):
    """The gradient for `x` is finite in bfloat16."""
    assume(hn=1 <= n <= 256, hx=(abs(x) <= 100).all())
    assert finite(floating(grad(least_squares_gan, "x"))(x))


@traced("losses:slope_penalty")
def slope_penalty(g: Tensor[Float32, n, d]) -> Real: ...


@theorem
def slope_penalty_has_a_finite_gradient(g: Tensor[Float32, n, d]):
    """The gradient for `g` is finite in float32."""
    assume(hn=1 <= n <= 32, hd=1 <= d <= 512, hg=(abs(g) <= 1000).all())
    assert finite(floating(grad(slope_penalty, "g"))(g))


@traced("losses:clipped_policy")
def clipped_policy(
    a: Tensor[Float32, n], b: Tensor[Float32, n], adv: Tensor[Float32, n]
) -> Real: ...


@theorem
def clipped_policy_has_a_finite_gradient(
    a: Tensor[Float32, n], b: Tensor[Float32, n], adv: Tensor[Float32, n]
):
    """The gradient for `a` is finite in float32."""
    assume(
        hn=1 <= n <= 512,
        ha=((-20 <= a) & (a <= 0)).all(),
        hb=((-20 <= b) & (b <= 0)).all(),
        hadv=(abs(adv) <= 10).all(),
    )
    assert finite(floating(grad(clipped_policy, "a"))(a, b, adv))


@traced("losses:sampled_kl")
def sampled_kl(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]) -> Real: ...


@theorem
def sampled_kl_is_in_range(a: Tensor[BFloat16, n], b: Tensor[BFloat16, n]):
    """The value lies between -0.01 and 23000 in bfloat16."""
    assume(hn=1 <= n <= 512, ha=((-1000 <= a) & (a <= 0)).all(), hb=((-1000 <= b) & (b <= 0)).all())
    assert -0.01 <= floating(sampled_kl)(a, b) <= 23000


@traced("losses:whiten")
def whiten(r: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def whiten_is_finite(r: Tensor[Float32, n]):
    """The value is finite in float32."""
    assume(hn=2 <= n <= 512, hr=(abs(r) <= 1000).all())
    assert finite(floating(whiten)(r))


@traced("losses:squash_correction")
def squash_correction(u: Tensor[Float32, n, d]) -> Real: ...


@theorem
def squash_correction_has_a_finite_gradient(u: Tensor[Float32, n, d]):
    """The gradient for `u` is finite in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 16, hu=(abs(u) <= 100).all())
    assert finite(floating(grad(squash_correction, "u"))(u))


@traced("losses:symlog")
def symlog(x: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@theorem
def symlog_is_accurate(x: Tensor[Float16, n]):
    """The value is within 0.05 of the exact one in float16."""
    assume(hn=1 <= n <= 512, hx=(abs(x) <= 60000).all())
    assert (abs(floating(symlog)(x) - symlog(x)) <= 0.05).all()


@traced("losses:value_rescale")
def value_rescale(x: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def value_rescale_is_accurate(x: Tensor[Float32, n]):
    """The value is within 0.01 of the exact one in float32."""
    assume(hn=1 <= n <= 512, hx=(abs(x) <= 10000).all())
    assert (abs(floating(value_rescale)(x) - value_rescale(x)) <= 0.01).all()


@traced("losses:td_target")
def td_target(
    r: Tensor[BFloat16, n], q: Tensor[BFloat16, n, d], done: Tensor[bool, n]
) -> Tensor[Real, n]: ...


@theorem
def td_target_is_accurate(r: Tensor[BFloat16, n], q: Tensor[BFloat16, n, d], done: Tensor[bool, n]):
    """The value is within 0.5 of the exact one in bfloat16."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 18, hr=(abs(r) <= 1).all(), hq=(abs(q) <= 10).all())
    assert (abs(floating(td_target)(r, q, done) - td_target(r, q, done)) <= 0.5).all()


@traced("losses:soft_value")
def soft_value(q: Tensor[Float32, n, d]) -> Tensor[Real, n]: ...


@theorem
def soft_value_is_in_range(q: Tensor[Float32, n, d]):
    """The value lies between -1001 and 1002 in float32."""
    assume(hn=1 <= n <= 64, hd=1 <= d <= 64, hq=(abs(q) <= 1000).all())
    value = floating(soft_value)(q)
    assert ((-1001 <= value) & (value <= 1002)).all()


@traced("losses:advantage_weights")
def advantage_weights(a: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@theorem
def advantage_weights_is_in_range(a: Tensor[Float16, n]):
    """The value lies between 0 and 101 in float16."""
    assume(hn=1 <= n <= 512, ha=(abs(a) <= 1000).all())
    value = floating(advantage_weights)(a)
    assert ((0 <= value) & (value <= 101)).all()


@traced("losses:expectile")
def expectile(x: Tensor[Float32, n]) -> Real: ...


@theorem
def expectile_is_accurate(x: Tensor[Float32, n]):
    """The value is within 0.05 of the exact one in float32."""
    assume(hn=1 <= n <= 128, hx=(abs(x) <= 10).all())
    assert abs(floating(expectile)(x) - expectile(x)) <= 0.05


@traced("losses:quantile_loss")
def quantile_loss(x: Tensor[Float16, n], t: Tensor[Float16, n]) -> Real: ...


@theorem
def quantile_loss_is_in_range(x: Tensor[Float16, n], t: Tensor[Float16, n]):
    """The value lies between 0 and 110 in float16."""
    assume(hn=1 <= n <= 128, hx=(abs(x) <= 100).all(), ht=((0 <= t) & (t <= 1)).all())
    assert 0 <= floating(quantile_loss)(x, t) <= 110


@traced("losses:add_noise")
def add_noise(
    x: Tensor[Float16, n], e: Tensor[Float16, n], a: Tensor[Float16, n]
) -> Tensor[Real, n]: ...


@theorem
def add_noise_is_in_range(x: Tensor[Float16, n], e: Tensor[Float16, n], a: Tensor[Float16, n]):
    """The value lies between -12.5 and 12.5 in float16."""
    assume(
        hn=1 <= n <= 512,
        hx=(abs(x) <= 6).all(),
        he=(abs(e) <= 6).all(),
        ha=((0 <= a) & (a <= 1)).all(),
    )
    value = floating(add_noise)(x, e, a)
    assert ((-12.5 <= value) & (value <= 12.5)).all()


@traced("losses:snr_weight")
def snr_weight(a: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def snr_weight_is_in_range(a: Tensor[Float32, n]):
    """The value lies between 0 and 5 in float32."""
    assume(hn=1 <= n <= 512, ha=((0 <= a) & (a <= 1)).all())
    value = floating(snr_weight)(a)
    assert ((0 <= value) & (value <= 5)).all()


@traced("losses:flow_matching")
def flow_matching(
    v: Tensor[BFloat16, n, d], x: Tensor[BFloat16, n, d], e: Tensor[BFloat16, n, d]
) -> Real: ...


@theorem
def flow_matching_has_a_finite_gradient(
    v: Tensor[BFloat16, n, d], x: Tensor[BFloat16, n, d], e: Tensor[BFloat16, n, d]
):
    """The gradient for `v` is finite in bfloat16."""
    assume(
        hn=1 <= n <= 32,
        hd=1 <= d <= 128,
        hv=(abs(v) <= 10).all(),
        hx=(abs(x) <= 10).all(),
        he=(abs(e) <= 10).all(),
    )
    assert finite(floating(grad(flow_matching, "v"))(v, x, e))


@traced("losses:total_variation")
def total_variation(x: Tensor[Float16, n, d]) -> Real: ...


@theorem
def total_variation_is_in_range(x: Tensor[Float16, n, d]):
    """The value lies between 0 and 1.1 in float16."""
    assume(hn=1 <= n <= 32, hd=2 <= d <= 64, hx=((0 <= x) & (x <= 1)).all())
    assert 0 <= floating(total_variation)(x) <= 1.1


@traced("losses:log_depth")
def log_depth(a: Tensor[Float32, n], b: Tensor[Float32, n]) -> Real: ...


@theorem
def log_depth_has_a_finite_gradient(a: Tensor[Float32, n], b: Tensor[Float32, n]):
    """The gradient for `a` is finite in float32."""
    assume(hn=1 <= n <= 1024, ha=((0 <= a) & (a <= 100)).all(), hb=((0 <= b) & (b <= 100)).all())
    assert finite(floating(grad(log_depth, "a"))(a, b))


@traced("losses:interval_iou")
def interval_iou(a: Tensor[Float32, n], b: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def interval_iou_is_in_range(a: Tensor[Float32, n], b: Tensor[Float32, n]):
    """The value lies between 0 and 1.01 in float32."""
    assume(hn=1 <= n <= 256, ha=((0 <= a) & (a <= 1000)).all(), hb=((0 <= b) & (b <= 1000)).all())
    value = floating(interval_iou)(a, b)
    assert ((0 <= value) & (value <= 1.01)).all()


@traced("losses:inverse_sigmoid")
def inverse_sigmoid(p: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def inverse_sigmoid_is_in_range(p: Tensor[Float32, n]):
    """The value lies between -12 and 12 in float32."""
    assume(hn=1 <= n <= 256, hp=((0 <= p) & (p <= 1)).all())
    value = floating(inverse_sigmoid)(p)
    assert ((-12 <= value) & (value <= 12)).all()


@traced("losses:gram_style")
def gram_style(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Real: ...


@theorem
def gram_style_is_finite(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """The value is finite under bfloat16 autocast."""
    assume(hn=1 <= n <= 16, hd=1 <= d <= 128, ha=(abs(a) <= 10).all(), hb=(abs(b) <= 10).all())
    assert finite(floating(gram_style, autocast="bfloat16")(a, b))


@traced("losses:critic_head")
def critic_head(x: Tensor[Float32, n, d], w: Tensor[Float32, m, d]) -> Tensor[Real, n, m]: ...


@theorem
def critic_head_is_in_range(x: Tensor[Float32, n, d], w: Tensor[Float32, m, d]):
    """The value lies between -1 and 1 under float16 autocast."""
    assume(
        hn=1 <= n <= 16,
        hm=1 <= m <= 8,
        hd=1 <= d <= 128,
        hx=(abs(x) <= 4).all(),
        hw=(abs(w) <= 1).all(),
    )
    value = floating(critic_head, autocast="float16")(x, w)
    assert ((-1 <= value) & (value <= 1)).all()


@traced("losses:code_assignment")
def code_assignment(z: Tensor[Float32, n, d], c: Tensor[Float32, m, d]) -> Real: ...


@theorem
def code_assignment_has_a_finite_gradient(z: Tensor[Float32, n, d], c: Tensor[Float32, m, d]):
    """The gradient for `z` is finite under bfloat16 autocast."""
    assume(
        hn=1 <= n <= 16,
        hm=1 <= m <= 32,
        hd=1 <= d <= 32,
        hz=(abs(z) <= 5).all(),
        hc=(abs(c) <= 5).all(),
    )
    assert finite(floating(grad(code_assignment, "z"), autocast="bfloat16")(z, c))


@traced("losses:pixel_norm")
def pixel_norm(x: Tensor[BFloat16, n, d]) -> Tensor[Real, n, d]: ...


@theorem
def pixel_norm_is_finite(x: Tensor[BFloat16, n, d]):
    """The value is finite in bfloat16."""
    assume(hn=1 <= n <= 16, hd=1 <= d <= 512, hx=(abs(x) <= 1000).all())
    assert finite(floating(pixel_norm)(x))


@traced("losses:log_spectrum")
def log_spectrum(re: Tensor[Float32, n], im: Tensor[Float32, n]) -> Real: ...


@theorem
def log_spectrum_has_a_finite_gradient(re: Tensor[Float32, n], im: Tensor[Float32, n]):
    """The gradient for `re` is finite in float32."""
    assume(hn=1 <= n <= 1024, hre=(abs(re) <= 1000).all(), him=(abs(im) <= 1000).all())
    assert finite(floating(grad(log_spectrum, "re"))(re, im))


@traced("losses:cauchy_loss")
def cauchy_loss(x: Tensor[Float32, n]) -> Real: ...


@theorem
def cauchy_loss_is_accurate(x: Tensor[Float32, n]):
    """The value is within 0.01 of the exact one in float32."""
    assume(hn=1 <= n <= 128, hx=(abs(x) <= 1000).all())
    assert abs(floating(cauchy_loss)(x) - cauchy_loss(x)) <= 0.01


@traced("losses:chamfer")
def chamfer(a: Tensor[Float32, n, d], b: Tensor[Float32, m, d]) -> Real: ...


@theorem
def chamfer_is_in_range(a: Tensor[Float32, n, d], b: Tensor[Float32, m, d]):
    """The value lies between 0 and 250000 in float32."""
    assume(
        hn=1 <= n <= 32,
        hm=1 <= m <= 32,
        hd=1 <= d <= 3,
        ha=(abs(a) <= 100).all(),
        hb=(abs(b) <= 100).all(),
    )
    assert 0 <= floating(chamfer)(a, b) <= 250000


@traced("losses:min_max_scale")
def min_max_scale(x: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@theorem
def min_max_scale_is_in_range(x: Tensor[Float32, n]):
    """The value lies between 0 and 1.01 in float32."""
    assume(hn=1 <= n <= 512, hx=(abs(x) <= 1000).all())
    value = floating(min_max_scale)(x)
    assert ((0 <= value) & (value <= 1.01)).all()


@traced("losses:opacity")
def opacity(s: Tensor[Float16, n], t: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@theorem
def opacity_is_in_range(s: Tensor[Float16, n], t: Tensor[Float16, n]):
    """The value lies between 0 and 1 in float16."""
    assume(hn=1 <= n <= 256, hs=((0 <= s) & (s <= 1000)).all(), ht=((0 <= t) & (t <= 10)).all())
    value = floating(opacity)(s, t)
    assert ((0 <= value) & (value <= 1)).all()


@traced("losses:direct_log_cosh")
def direct_log_cosh(x: Tensor[Float32, n]) -> Real: ...


@refuted
def direct_log_cosh_is_finite(x: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 100).all())
    assert finite(floating(direct_log_cosh)(x))


@traced("losses:half_charbonnier")
def half_charbonnier(a: Tensor[Float16, n], b: Tensor[Float16, n]) -> Real: ...


@refuted
def half_charbonnier_has_a_finite_gradient(a: Tensor[Float16, n], b: Tensor[Float16, n]):
    """False: the gradient for `a` is finite in float16."""
    assume(hn=1 <= n <= 64, ha=(abs(a) <= 1).all(), hb=(abs(b) <= 1).all())
    assert finite(floating(grad(half_charbonnier, "a"))(a, b))


@traced("losses:half_dice")
def half_dice(p: Tensor[Float16, n, d], y: Tensor[Float16, n, d]) -> Real: ...


@refuted
def half_dice_is_finite(p: Tensor[Float16, n, d], y: Tensor[Float16, n, d]):
    """False: the value is finite in float16."""
    assume(
        hn=1 <= n <= 256,
        hd=1 <= d <= 256,
        hp=((0 <= p) & (p <= 1)).all(),
        hy=((0 <= y) & (y <= 1)).all(),
    )
    assert finite(floating(half_dice)(p, y))


@traced("losses:half_psnr")
def half_psnr(a: Tensor[Float16, n], b: Tensor[Float16, n]) -> Real: ...


@refuted
def half_psnr_is_finite(a: Tensor[Float16, n], b: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, ha=((0 <= a) & (a <= 1)).all(), hb=((0 <= b) & (b <= 1)).all())
    assert finite(floating(half_psnr)(a, b))


@traced("losses:open_prior_penalty")
def open_prior_penalty(mu: Tensor[Float16, n, d], v: Tensor[Float16, n, d]) -> Real: ...


@refuted
def open_prior_penalty_is_finite(mu: Tensor[Float16, n, d], v: Tensor[Float16, n, d]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 8, hmu=(abs(mu) <= 15).all(), hv=(abs(v) <= 15).all())
    assert finite(floating(open_prior_penalty)(mu, v))


@traced("losses:direct_squash")
def direct_squash(u: Tensor[Float32, n]) -> Real: ...


@refuted
def direct_squash_is_finite(u: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hu=(abs(u) <= 12).all())
    assert finite(floating(direct_squash)(u))


@traced("losses:ratio_of_probabilities")
def ratio_of_probabilities(a: Tensor[Float32, n], b: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@refuted
def ratio_of_probabilities_is_finite(a: Tensor[Float32, n], b: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, ha=((-120 <= a) & (a <= 0)).all(), hb=((-120 <= b) & (b <= 0)).all())
    assert finite(floating(ratio_of_probabilities)(a, b))


@traced("losses:late_capped_weights")
def late_capped_weights(a: Tensor[Float32, n]) -> Real: ...


@refuted
def late_capped_weights_has_a_finite_gradient(a: Tensor[Float32, n]):
    """False: the gradient for `a` is finite in float32."""
    assume(hn=1 <= n <= 64, ha=(abs(a) <= 50).all())
    assert finite(floating(grad(late_capped_weights, "a"))(a))


@traced("losses:half_whiten")
def half_whiten(r: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@refuted
def half_whiten_is_finite(r: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=2 <= n <= 64, hr=(abs(r) <= 10).all())
    assert finite(floating(half_whiten)(r))


@traced("losses:expanded_distance")
def expanded_distance(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]) -> Tensor[Real, n]: ...


@refuted
def expanded_distance_is_finite(a: Tensor[Float32, n, d], b: Tensor[Float32, n, d]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 32, ha=(abs(a) <= 10).all(), hb=(abs(b) <= 10).all())
    assert finite(floating(expanded_distance)(a, b))


@traced("losses:saturating_generator")
def saturating_generator(x: Tensor[BFloat16, n]) -> Real: ...


@refuted
def saturating_generator_is_finite(x: Tensor[BFloat16, n]):
    """False: the value is finite in bfloat16."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 10).all())
    assert finite(floating(saturating_generator)(x))


@traced("losses:noise_level")
def noise_level(beta: Tensor[BFloat16, n]) -> Tensor[Real, n]: ...


@refuted
def noise_level_is_finite(beta: Tensor[BFloat16, n]):
    """False: the value is finite in bfloat16."""
    assume(hn=1 <= n <= 64, hbeta=((0.0001 <= beta) & (beta <= 0.02)).all())
    assert finite(floating(noise_level)(beta))


@traced("losses:half_gram")
def half_gram(a: Tensor[Float32, n, d]) -> Tensor[Real, n, n]: ...


@refuted
def half_gram_is_finite(a: Tensor[Float32, n, d]):
    """False: the value is finite under float16 autocast."""
    assume(hn=1 <= n <= 8, hd=1 <= d <= 256, ha=(abs(a) <= 30).all())
    assert finite(floating(half_gram, autocast="float16")(a))


@traced("losses:box_overlap")
def box_overlap(w: Tensor[Float16, n], h: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@refuted
def box_overlap_is_finite(w: Tensor[Float16, n], h: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hw=((1 <= w) & (w <= 640)).all(), hh=((1 <= h) & (h <= 640)).all())
    assert finite(floating(box_overlap)(w, h))


@traced("losses:inverse_softplus")
def inverse_softplus(x: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@refuted
def inverse_softplus_is_finite(x: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hx=((0.001 <= x) & (x <= 100)).all())
    assert finite(floating(inverse_softplus)(x))


@traced("losses:bare_scale_nll")
def bare_scale_nll(x: Tensor[Float32, n], s: Tensor[Float32, n]) -> Real: ...


@refuted
def bare_scale_nll_is_finite(x: Tensor[Float32, n], s: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 60).all(), hs=(abs(s) <= 60).all())
    assert finite(floating(bare_scale_nll)(x, s))


@traced("losses:coarse_variance")
def coarse_variance(x: Tensor[BFloat16, n]) -> Real: ...


@refuted
def coarse_variance_is_accurate(x: Tensor[BFloat16, n]):
    """False: the value is within 1 of the exact one in bfloat16."""
    assume(hn=2 <= n <= 64, hx=((90 <= x) & (x <= 100)).all())
    assert abs(floating(coarse_variance)(x) - coarse_variance(x)) <= 1


@traced("losses:symexp")
def symexp(x: Tensor[Float16, n]) -> Tensor[Real, n]: ...


@refuted
def symexp_is_finite(x: Tensor[Float16, n]):
    """False: the value is finite in float16."""
    assume(hn=1 <= n <= 64, hx=(abs(x) <= 20).all())
    assert finite(floating(symexp)(x))


@traced("losses:relative_error")
def relative_error(a: Tensor[Float16, n], b: Tensor[Float16, n]) -> Real: ...


@refuted
def relative_error_has_a_finite_gradient(a: Tensor[Float16, n], b: Tensor[Float16, n]):
    """False: the gradient for `b` is finite in float16."""
    assume(hn=1 <= n <= 16, ha=(abs(a) <= 100).all(), hb=((0.001 <= b) & (b <= 100)).all())
    assert finite(floating(grad(relative_error, "b"))(a, b))


@traced("losses:survival_log")
def survival_log(x: Tensor[Float32, n]) -> Tensor[Real, n]: ...


@refuted
def survival_log_is_finite(x: Tensor[Float32, n]):
    """False: the value is finite in float32."""
    assume(hn=1 <= n <= 64, hx=((-30 <= x) & (x <= -1e-09)).all())
    assert finite(floating(survival_log)(x))
