"""Claims about real powers, trigonometry, erf and floor."""

import math

from symcheck import (
    Nat,
    Real,
    Tensor,
    acos,
    assume,
    atan,
    cat,
    ceil,
    cos,
    erf,
    floor,
    pi,
    refuted,
    relu,
    sin,
    sizes,
    sqrt,
    tan,
    theorem,
)

n, d = sizes("n d")


def gelu(x: Real):
    return x * (1 + erf(x / sqrt(2))) / 2


def anneal(progress: Real):
    return (1 + math.cos(math.pi * progress)) / 2


@theorem
def a_rotation_keeps_the_length(x: Real, y: Real, a: Real):
    assert (x * cos(a) - y * sin(a)) ** 2 + (x * sin(a) + y * cos(a)) ** 2 == x**2 + y**2


@theorem
def a_rotary_embedding_keeps_the_norm(x: Tensor[Real, n], y: Tensor[Real, n], a: Tensor[Real, n]):
    u, v = x * a.cos() - y * a.sin(), x * a.sin() + y * a.cos()
    assert (u**2).sum() + (v**2).sum() == (x**2).sum() + (y**2).sum()


@theorem
def rotary_scores_depend_on_the_offset_alone(
    q: Tensor[Real, 2, n], k: Tensor[Real, 2, n], rate: Tensor[Real, n], i: int, j: int
):
    a, c, e = i * rate, j * rate, (i - j) * rate
    first = (q[0] * cos(a) - q[1] * sin(a)) * (k[0] * cos(c) - k[1] * sin(c))
    second = (q[0] * sin(a) + q[1] * cos(a)) * (k[0] * sin(c) + k[1] * cos(c))
    moved = (q[0] * cos(e) - q[1] * sin(e)) * k[0] + (q[0] * sin(e) + q[1] * cos(e)) * k[1]
    assert (first + second).sum() == moved.sum()


@theorem
def a_sinusoidal_embedding_has_a_fixed_norm(rate: Tensor[Real, n], t: Real):
    assert cat([sin(t * rate), cos(t * rate)]).square().sum() == n


@theorem
def double_angles(x: Real):
    assert sin(2 * x) == 2 * sin(x) * cos(x) and cos(2 * x) == 1 - 2 * sin(x) ** 2


@theorem
def a_triple_angle(x: Real):
    assert cos(3 * x) == 4 * cos(x) ** 3 - 3 * cos(x)


@theorem
def a_half_angle(x: Real):
    assert anneal(x) == cos(pi * x / 2) ** 2


@theorem
def symmetries(x: Real, k: int):
    assert sin(-x) == -sin(x) and cos(pi - x) == -cos(x) and cos(x + 2 * pi * k) == cos(x)
    assert erf(-x) == -erf(x) and sin(k * pi) == 0


@theorem
def special_values():
    assert cos(pi) == -1 and sin(pi / 6) == 0.5 and 3.14 < pi < 3.15 and tan(pi / 4) == 1
    assert 0.84 < sin(1) < 0.85 and 0.84 < erf(1) < 0.85 and acos(0) == pi / 2


@theorem
def a_cosine_schedule_falls(s: Real, t: Real):
    assume(h=0 <= s <= t <= 1)
    assert 0 <= anneal(t) <= anneal(s) <= 1


@theorem
def a_cosine_schedule_falls_step_by_step(step: Nat, steps: Nat):
    assume(h=step < steps)
    assert anneal((step + 1) / steps) < anneal(step / steps)


@theorem
def a_cosine_schedule_stays_between_its_ends(low: Real, high: Real, t: Real):
    assume(h=low <= high)
    assert low <= low + (high - low) * anneal(t) <= high


@refuted
def a_cosine_schedule_stays_positive(t: Real):
    assume(h=0 <= t <= 1)
    assert anneal(t) > 0


@refuted
def a_cosine_stays_above_minus_one(x: Real):
    assert cos(x) > -1


@theorem
def a_sine_is_positive_for_half_a_turn(x: Real):
    assume(h=0 < x < pi)
    assert 0 < sin(x) < x


@theorem
def a_cosine_is_above_its_parabola(x: Real):
    assert 1 - x**2 / 2 <= cos(x) and abs(sin(x)) <= abs(x)


@theorem
def an_angular_margin_lowers_the_cosine(c: Real, m: Real):
    assume(hc=-1 <= c <= 1, hm=m >= 0, hrange=acos(c) + m <= pi)
    assert cos(acos(c) + m) <= c


@theorem
def an_angular_margin_without_the_arc(c: Real, m: Real):
    assume(hc=-1 <= c <= 1)
    assert cos(acos(c) + m) == c * cos(m) - sqrt(1 - c * c) * sin(m)


@refuted
def an_arc_is_always_defined(c: Real):
    assert acos(c) >= 0


@theorem
def an_arctangent_is_bounded(x: Real):
    assert abs(atan(x)) <= pi / 2


@theorem
def gelu_is_below_relu(x: Real):
    assert gelu(x) <= relu(x) and gelu(x) - gelu(-x) == x


@theorem
def gelu_rises_from_zero(x: Real, y: Real):
    assume(h=0 <= x <= y)
    assert gelu(x) <= gelu(y)


@refuted
def gelu_is_never_negative(x: Real):
    assert gelu(x) >= 0


@theorem
def floor_has_its_bounds(x: Real, y: Real, k: int):
    assert x - 1 < floor(x) <= x <= ceil(x) and floor(x + k) == floor(x) + k
    assert floor(x) + floor(y) <= floor(x + y) and floor(floor(x)) == floor(x)
    assert math.floor(k / 3) == k // 3


@theorem
def quantising_moves_half_a_step_at_most(x: Tensor[Real, n], step: Real):
    assume(h=step > 0)
    assert (abs((x / step).round() * step - x) <= step / 2).all()


@theorem
def ties_round_to_even():
    assert [round(x) for x in [0.5, 1.5, 2.5, -0.5, -1.5]] == [0, 2, 2, 0, -2]
    assert int(-1.5) == -1 and -1.5 // 1 == -2 and -1.5 % 1 == 0.5


@refuted
def floor_adds_up(x: Real, y: Real):
    assert floor(x) + floor(y) == floor(x + y)


@theorem
def a_power_of_one_half_is_the_root(x: Tensor[Real, n]):
    assume(h=(x > 0).all())
    assert (x**0.5 == sqrt(x)).all() and (x**-0.5 * x**1.5 == x).all()


@theorem
def a_cube_root_is_undone(x: Real):
    assume(h=x >= 0)
    assert (x ** (1 / 3)) ** 3 == x


@theorem
def a_focal_weight_is_at_most_one(p: Real, gamma: Real):
    assume(hp=0 <= p <= 1, hgamma=gamma >= 0)
    assert 0 <= (1 - p) ** gamma <= 1


@theorem
def powers_keep_the_order(x: Real, y: Real, p: Real):
    assume(h=0 <= x <= y, hp=p > 0)
    assert x**0.75 <= y**0.75 and x**p <= y**p


@theorem
def exponents_add_up(x: Real, p: Real, q: Real):
    assume(h=x > 0)
    assert x**p * x**q == x ** (p + q) and 2**p > 0


@theorem
def a_whole_exponent_takes_any_base():
    assert [x**p for x, p in [(-2.0, 3.0), (-2.0, -2.0), (0.0, 0.0), (0.0, 0.3)]] == [
        -8,
        0.25,
        1,
        0,
    ]


@refuted
def a_fractional_power_takes_any_base(x: Real):
    assert x**0.3 >= 0


@refuted
def a_power_of_three_halves_never_shrinks(x: Real):
    assume(h=x >= 0)
    assert x**1.5 >= x
