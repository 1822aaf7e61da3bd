"""Self-supervised, adversarial, generative and policy objectives."""

from symcheck import Real, Tensor, assume, exp, eye, refuted, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")

EPS = 1e-8


def critic_hinge(real: Tensor[Real, n], fake: Tensor[Real, m]) -> Real:
    return relu(1 - real).sum() + relu(1 + fake).sum()


def orthogonality(w: Tensor[Real, n, d]) -> Real:
    return ((w.T @ w - eye(d)) ** 2).sum()


def unit_rows(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return z / sqrt((z**2).sum(dim=-1, keepdim=True) + EPS)


def spread(z: Tensor[Real, n, d]) -> Real:
    return sqrt(z.var(dim=0) + EPS).sum()


@theorem
def critic_hinge_vanishes_iff_both_margins_hold(real: Tensor[Real, n], fake: Tensor[Real, m]):
    assert (critic_hinge(real, fake) == 0) == ((real >= 1).all() and (fake <= -1).all())


@theorem(needs=["hn", "hm"])
def a_wasserstein_critic_ignores_its_output_bias(
    real: Tensor[Real, n], fake: Tensor[Real, m], b: Real
):
    assume(hn=n > 0, hm=m > 0)
    assert (real + b).mean() - (fake + b).mean() == real.mean() - fake.mean()


@theorem
def the_flow_target_carries_a_point_to_the_data(
    noise: Tensor[Real, n, d], data: Tensor[Real, n, d], t: Tensor[Real, n]
):
    time = t.unsqueeze(1)
    point = (1 - time) * noise + time * data
    assert (point + (1 - time) * (data - noise) == data).all()


@theorem
def free_bits_put_a_floor_under_the_rate(rate: Tensor[Real, n, d], floor: Real):
    assert rate.clamp(min=floor).sum() >= n * d * floor


@theorem
def a_blind_critic_pays_two_for_each_pair(scores: Tensor[Real, n]):
    assert critic_hinge(scores, scores) >= 2 * n


@theorem(needs=["hdead"])
def a_dead_layer_pays_its_width_in_orthogonality(w: Tensor[Real, n, d]):
    assume(hdead=(w == 0).all())
    assert orthogonality(w) == d


@theorem(needs=["hn"])
def spread_ignores_reflection_about_any_point(z: Tensor[Real, n, d], centre: Tensor[Real, d]):
    assume(hn=n >= 2)
    assert spread(2 * centre - z) == spread(z)


@theorem
def the_low_variance_kl_estimate_is_never_negative(new: list[Real], old: list[Real]):
    assert sum(exp(b - a) - (b - a) - 1 for a, b in zip(new, old)) >= 0


@theorem
def stabilised_similarities_stay_below_one(za: Tensor[Real, n, d], zb: Tensor[Real, m, d]):
    assert (unit_rows(za) @ unit_rows(zb).T < 1).all()


@theorem
def orthogonality_penalties_of_the_two_sides_differ_by_the_shape(w: Tensor[Real, n, d]):
    assert orthogonality(w) - orthogonality(w.T) == d - n


@theorem
def spread_is_least_exactly_at_collapse(z: Tensor[Real, n + 2, d]):
    assert (spread(z) == d * sqrt(EPS)) == (z == z[0]).all()


@theorem(needs=["ht"])
def mixing_inputs_never_raises_the_reconstruction_error(
    w: Tensor[Real, d, d], x: Tensor[Real, d], y: Tensor[Real, d], t: Real
):
    assume(ht=0 <= t <= 1)
    mix = t * x + (1 - t) * y
    assert ((w @ mix - mix) ** 2).sum() <= t * ((w @ x - x) ** 2).sum() + (1 - t) * (
        (w @ y - y) ** 2
    ).sum()


@refuted
def stabilised_rows_have_unit_length(z: Tensor[Real, n, d]):
    assume(hnonzero=all((row != 0).any() for row in z))
    assert ((unit_rows(z) ** 2).sum(dim=1) == 1).all()


@refuted
def a_hinge_critic_ignores_its_output_bias(real: Tensor[Real, n], fake: Tensor[Real, n], b: Real):
    assert critic_hinge(real + b, fake + b) == critic_hinge(real, fake)
