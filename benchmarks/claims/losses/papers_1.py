"""Lemmas on contrastive, spectral and redundancy-reducing objectives, and on attention."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    relu,
    sizes,
    softmax,
    sqrt,
    theorem,
    trace,
)

n, m, d, k = sizes("n m d k")


def frobenius(a: Tensor[Real, n, d]) -> Real:
    return sqrt((a**2).sum())


@theorem
def info_nce_on_the_sphere_is_at_least_its_best_case(s: Tensor[Real, n], i: Fin[n], tau: Real):
    assume(htau=tau > 0, hcos=(abs(s) <= 1).all())
    assert logsumexp(s / tau, 0) - s[i] / tau >= log(1 + (n - 1) * exp(-2 / tau))


@theorem
def a_margin_bounds_the_cross_entropy(s: Tensor[Real, n], y: Fin[n], margin: Real):
    assume(hmargin=all(s[j] <= s[y] - margin for j in range(n) if j != y))
    assert logsumexp(s, 0) - s[y] <= (n - 1) * exp(-margin)


@theorem
def a_misclassified_sample_costs_at_least_log_two(s: Tensor[Real, n], y: Fin[n]):
    assume(hwrong=any(s[j] >= s[y] for j in range(n) if j != y))
    assert logsumexp(s, 0) - s[y] >= log(2)


@theorem
def uniformity_on_the_sphere_is_at_least_minus_two_t(z: Tensor[Real, n + 1, d], t: Real):
    assume(ht=t > 0, hunit=((z**2).sum(1) == 1).all())
    distances = ((z[:, None] - z[None]) ** 2).sum(2)
    assert log(exp(-t * distances).mean()) >= -2 * t


@theorem
def some_two_unit_vectors_are_no_further_apart_than_a_simplex(z: Tensor[Real, n, d], c: Real):
    assume(hn=n > 1, hunit=((z**2).sum(1) == 1).all())
    assume(hc=all(z[i] @ z[j] <= c for i in range(n) for j in range(n) if i != j))
    assert c >= -1 / (n - 1)


@theorem
def a_linear_probe_is_lipschitz(w: Tensor[Real, k, d], x: Tensor[Real, d], y: Tensor[Real, d]):
    assert norm(w @ x - w @ y) <= frobenius(w) * norm(x - y)


@theorem
def the_frobenius_norm_is_submultiplicative(a: Tensor[Real, n, k], b: Tensor[Real, k, d]):
    assert frobenius(a @ b) <= frobenius(a) * frobenius(b)


@theorem
def similarities_move_no_more_than_the_embeddings(
    u: Tensor[Real, d], v: Tensor[Real, d], a: Tensor[Real, d], b: Tensor[Real, d]
):
    assume(hu=norm(u) <= 1, hb=norm(b) <= 1)
    assert abs(u @ v - a @ b) <= norm(u - a) + norm(v - b)


@theorem
def normalising_at_most_doubles_a_relative_error(x: Tensor[Real, d], y: Tensor[Real, d]):
    assume(hx=norm(x) > 0, hy=norm(y) > 0)
    assert norm(x / norm(x) - y / norm(y)) <= 2 * norm(x - y) / norm(x)


@theorem
def the_frame_potential_obeys_the_welch_bound(z: Tensor[Real, n, d]):
    assume(hunit=((z**2).sum(1) == 1).all())
    assert d * ((z @ z.T) ** 2).sum() >= n**2


@theorem
def attention_stays_in_the_ball_of_its_values(
    s: Tensor[Real, n + 1], v: Tensor[Real, n + 1, d], r: Real
):
    assume(hball=all(norm(v[i]) <= r for i in range(n + 1)))
    assert norm(softmax(s) @ v) <= r


@theorem
def bounded_logits_give_nearly_uniform_attention(s: Tensor[Real, n], i: Fin[n], b: Real):
    assume(hb=(abs(s) <= b).all())
    assert exp(-2 * b) / n <= softmax(s)[i] <= exp(2 * b) / n


@theorem
def a_well_separated_view_is_nearest_to_its_own_centre(
    x: Tensor[Real, d], own: Tensor[Real, d], other: Tensor[Real, d], r: Real
):
    assume(hnear=norm(x - own) <= r, hapart=norm(own - other) > 2 * r)
    assert norm(x - own) < norm(x - other)


@theorem
def barlow_twins_bounds_the_gap_in_the_trace(c: Tensor[Real, d, d]):
    assert (trace(c) - d) ** 2 <= d * ((c - eye(d)) ** 2).sum()


@theorem
def a_two_layer_encoder_has_a_bounded_output(
    w1: Tensor[Real, k, d], w2: Tensor[Real, m, k], x: Tensor[Real, d]
):
    assert norm(w2 @ relu(w1 @ x)) <= frobenius(w2) * frobenius(w1) * norm(x)
