"""Loops, draws, weights, branches and hypotheses in floating point, and runs of the real code."""

from symcheck import *

n, d = sizes("n d")
M = Tensor[Real, n, d]


@traced("losses:gae")
def gae(r: Tensor[Real, n], v: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def a_discounted_sum_stays_bounded(r: Tensor[Float16, n], v: Tensor[Float16, n]):
    assume(1 <= n <= 4096, (abs(r) <= 10).all(), (abs(v) <= 10).all())
    assert (abs(floating(gae)(r, v)) <= 2000).all()


@traced("losses:total")
def total(x: M) -> Real: ...
@theorem
def a_running_total_is_finite(x: Tensor[Float16, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 1024, (abs(x) <= 10).all())
    assert finite(floating(total)(x))


@traced("losses:prods")
def prods(x: M) -> Real: ...
@refuted
def a_running_product_is_finite(x: Tensor[Float32, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 4, (abs(x) <= 10).all())
    assert finite(floating(prods)(x))


@traced("losses:noisy")
def noisy(mu: M, logvar: M) -> Real: ...
@theorem
def a_reparameterised_draw_is_finite(mu: Tensor[Float32, n, d], logvar: Tensor[Float32, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 1024, (abs(mu) <= 10).all(), (abs(logvar) <= 20).all())
    assert floating(noisy)(mu, logvar) >= 0
    assert finite(floating(grad(noisy, "logvar"))(mu, logvar))


@traced("losses:gumbel")
def gumbel(x: M) -> M: ...
@theorem
def gumbel_noise_is_finite(x: Tensor[Float32, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 1024, (abs(x) <= 10).all())
    assert finite(floating(gumbel)(x))


@traced("losses:drop")
def drop(x: M) -> Real: ...
@theorem
def dropout_is_finite(x: Tensor[Float32, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 1024, (abs(x) <= 10).all())
    assert finite(floating(drop)(x))


@traced("losses:Head", dim=d)
def head(
    x: M,
    *,
    w: Tensor[Real, d, d] = state("lin.weight"),
    b: Tensor[Real, d] = state("lin.bias"),
    g: Tensor[Real, d] = state("norm.weight"),
    h: Tensor[Real, d] = state("norm.bias"),
) -> M: ...
@theorem
def a_head_with_bounded_weights_is_finite(
    x: Tensor[Float32, n, d], w: Tensor[Float32, d, d], b: Tensor[Float32, d]
):
    assume(
        1 <= n <= 256,
        1 <= d <= 1024,
        (abs(x) <= 10).all(),
        (abs(w) <= 1).all(),
        (abs(b) <= 1).all(),
    )
    assert finite(floating(head)(x, w=w, b=b, g=b, h=b))
    assert finite(floating(grad(head, "w"))(x, w=w, b=b, g=b, h=b))


@refuted
def a_head_with_any_weights_is_finite(x: Tensor[Float32, n, d]):
    assume(1 <= n, 1 <= d <= 1024, (abs(x) <= 10).all())
    assert finite(floating(head)(x))


@traced("losses:guard")
def guard(x: M, m: Tensor[bool, n, d]) -> Real: ...
@theorem
def a_guarded_mean_is_bounded(x: Tensor[Float32, n, d], m: Tensor[bool, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 10).all())
    assert abs(floating(guard)(x, m)) <= 10.1


@traced("losses:sneaky")
def sneaky(x: M) -> Real: ...
@refuted
def a_sum_of_exponentials_is_positive(x: Tensor[Float32, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 200).all())
    assert finite(floating(sneaky)(x))


@traced("losses:masked")
def masked(x: M, m: Tensor[bool, n, d]) -> M: ...
@theorem(needs=["hm"])
def a_row_that_keeps_an_entry_is_finite(x: Tensor[BFloat16, n, d], m: Tensor[bool, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 200).all(), hm=m.any(1).all())
    assert (floating(masked)(x, m) <= 1).all()


@traced("losses:temp")
def temp(x: M, t: Real) -> M: ...
@theorem
def a_temperature_may_be_a_number_or_a_tensor(x: Tensor[Float16, n, d], t: Real):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 200).all(), 0.01 <= t <= 1)
    assert finite(floating(temp)(x, t))
    assert finite(floating(temp)(x.flip(0) * 2, 0.07))


@traced("losses:lse")
def lse(x: M) -> Real: ...
@refuted
def a_naive_logsumexp_is_finite(x: Tensor[Float16, n, d]):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 200).all())
    assert finite(floating(lse)(x))


@traced("losses:nce")
def nce(a: M, b: M) -> Real: ...
@refuted
def a_cold_info_nce_is_never_negative(a: Tensor[Real, n + 1, d], b: Tensor[Real, n + 1, d]):
    assert nce(a, b) >= 0


@traced("losses:at129")
def at129(x: Tensor[Real, n]) -> Real: ...
@refuted
def untraceable_code_is_right_at_129_entries(x: Tensor[Real, n]):
    assert at129(x) == x.sum()


@traced("losses:fine")
def fine(x: Tensor[Real, n]) -> Real: ...
@theorem
def untraceable_code_that_cancels_is_right(x: Tensor[Real, n]):
    """Rounding alone makes the real code differ. Also right: unknown."""
    assert fine(x) == x.sum()


@traced("losses:ce")
def ce(x: M, y: Tensor[int, n]) -> Real: ...
@theorem
def labels_in_range_raise_nothing(x: Tensor[Float32, n, d], y: Tensor[int, n]):
    assume(1 <= n <= 256, 1 <= d <= 256, (abs(x) <= 200).all(), ((0 <= y) & (y < d)).all())
    assert floating(ce)(x, y) >= 0
