"""Lemmas on self-supervised and contrastive learning. Model-written and model-labelled."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    sizes,
    softmax,
    sqrt,
    theorem,
    trace,
)

n, m, d, k = sizes("n m d k")


def sq(x: Tensor[Real, d]) -> Real:
    return (x**2).sum()


def frobenius_sq(a: Tensor[Real, n, d]) -> Real:
    return (a**2).sum()


def unit_rows(z: Tensor[Real, n, d]) -> bool:
    return ((z**2).sum(dim=1) == 1).all()


def info_nce(positive: Real, negatives: Tensor[Real, m]) -> Real:
    return -log(exp(positive) / (exp(positive) + exp(negatives).sum()))


@theorem
def some_pair_is_no_further_apart_than_in_the_simplex(z: Tensor[Real, n, d]):
    """Rankin's bound: among n unit vectors, two have similarity at least -1 / (n - 1)."""
    assume(hn=n >= 2, hunit=unit_rows(z))
    assert any(z[i] @ z[j] >= -1 / (n - 1) for i in range(n) for j in range(n) if i != j)


@theorem
def frame_potential_is_at_least_n_squared_over_d(z: Tensor[Real, n, d]):
    """The Welch bound on the squared similarities of unit embeddings."""
    assume(hd=d > 0, hunit=unit_rows(z))
    assert frobenius_sq(z @ z.T) >= n**2 / d


@theorem
def uniformity_loss_is_at_least_minus_two_t(z: Tensor[Real, n, d], t: Real):
    """Wang and Isola's uniformity loss, with the diagonal included, lies in [-2t, 0]."""
    assume(hn=n > 0, ht=t > 0, hunit=unit_rows(z))
    potential = sum(exp(-t * sq(z[i] - z[j])) for i in range(n) for j in range(n)) / n**2
    assert -2 * t <= log(potential) <= 0


@theorem
def info_nce_is_at_least_the_loss_against_the_mean_negative(
    anchor: Tensor[Real, d], positive: Tensor[Real, d], negatives: Tensor[Real, m, d]
):
    """Replacing every negative by their centroid can only lower InfoNCE."""
    assume(hm=m > 0)
    centroid = negatives.mean(dim=0)
    bound = log(1 + m * exp(anchor @ (centroid - positive)))
    assert info_nce(anchor @ positive, negatives @ anchor) >= bound


@theorem
def info_nce_approaches_the_hardest_negative_hinge(
    positive: Real, negatives: Tensor[Real, m], tau: Real
):
    """Scaled InfoNCE is within tau log(m + 1) of the triplet loss on the hardest negative."""
    assume(hm=m > 0, htau=tau > 0)
    hinge = max(0, negatives.max() - positive)
    assert hinge <= tau * info_nce(positive / tau, negatives / tau) <= hinge + tau * log(m + 1)


@theorem
def supcon_with_the_sum_inside_is_the_smaller_loss(
    logits: Tensor[Real, n], positive: Tensor[bool, n]
):
    """Khosla et al.: the loss that averages inside the log is at most the one that does outside."""
    assume(hpositive=positive.any())
    p = softmax(logits, dim=0)
    count = positive.sum()
    inside = -log(sum(p[i] for i in range(n) if positive[i]) / count)
    outside = -sum(log(p[i]) for i in range(n) if positive[i]) / count
    assert inside <= outside


@theorem
def info_nce_bounds_the_retrieval_error(sim: Tensor[Real, n, n]):
    """The top-1 retrieval error, with ties as errors, is at most InfoNCE in bits."""
    assume(hn=n > 0)
    loss = sum(logsumexp(sim[i], dim=0) - sim[i, i] for i in range(n)) / n
    errors = sum(1 for i in range(n) if any(sim[i, j] >= sim[i, i] for j in range(n) if j != i))
    assert errors / n <= loss / log(2)


@theorem
def the_least_squares_predictor_minimises_the_byol_loss(
    online: Tensor[Real, n, d],
    target: Tensor[Real, n, k],
    best: Tensor[Real, d, k],
    other: Tensor[Real, d, k],
):
    """A linear predictor that solves the normal equations is optimal."""
    assume(hnormal=(online.T @ online @ best == online.T @ target).all())
    assert frobenius_sq(online @ best - target) <= frobenius_sq(online @ other - target)


@theorem
def alignment_of_whitened_views_is_a_trace(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]):
    """For whitened views, the invariance loss is 2d minus twice the cross-correlation's trace."""
    assume(hn=n > 0)
    assume(ha=(za.T @ za / n == eye(d)).all(), hb=(zb.T @ zb / n == eye(d)).all())
    assert frobenius_sq(za - zb) / n == 2 * d - 2 * trace(za.T @ zb / n)


@theorem
def alignment_bounds_the_barlow_twins_diagonal(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]):
    """With unit second moments, the diagonal term is at most a quarter of alignment squared."""
    assume(hn=n > 0)
    assume(ha=((za**2).mean(dim=0) == 1).all(), hb=((zb**2).mean(dim=0) == 1).all())
    c = za.T @ zb / n
    alignment = frobenius_sq(za - zb) / n
    assert sum((1 - c[j, j]) ** 2 for j in range(d)) <= alignment**2 / 4


@theorem
def normalisation_is_lipschitz_away_from_the_origin(u: Tensor[Real, d], v: Tensor[Real, d]):
    """The Dunkl-Williams inequality for the projection onto the sphere."""
    assume(hu=sq(u) > 0, hv=sq(v) > 0)
    a, b = sqrt(sq(u)), sqrt(sq(v))
    assert sqrt(sq(u / a - v / b)) <= 2 * sqrt(sq(u - v)) / (a + b)


@theorem
def the_nearest_centre_is_right_inside_half_the_separation(
    centres: Tensor[Real, k, d], z: Tensor[Real, d], label: Fin[k], delta: Real
):
    """A point within delta / 2 of its centre is classified right if centres are delta apart."""
    assume(hdelta=delta > 0, hclose=sqrt(sq(z - centres[label])) < delta / 2)
    assume(
        hapart=all(
            sqrt(sq(centres[a] - centres[b])) >= delta for a in range(k) for b in range(k) if a != b
        )
    )
    assert all(sq(z - centres[label]) < sq(z - centres[c]) for c in range(k) if c != label)


@theorem
def reconstruction_loss_bounds_the_alignment_of_views(
    joint: Tensor[Real, n, m], decoded: Tensor[Real, n, d], target: Tensor[Real, m, d]
):
    """U-MAE: views that share a target are aligned to within twice the reconstruction loss."""
    marginal = joint.sum(dim=0)
    assume(hjoint=(joint >= 0).all(), hmarginal=(marginal > 0).all())
    loss = sum(joint[i, t] * sq(decoded[i] - target[t]) for i in range(n) for t in range(m))
    alignment = sum(
        joint[i, t] * joint[j, t] / marginal[t] * sq(decoded[i] - decoded[j])
        for i in range(n)
        for j in range(n)
        for t in range(m)
    )
    assert alignment <= 2 * loss


@theorem
def the_normalised_augmentation_graph_has_spectrum_in_the_unit_interval(
    aug: Tensor[Real, m, n], prior: Tensor[Real, m], f: Tensor[Real, n]
):
    """The positive-pair graph's quadratic form lies between 0 and that of its degrees."""
    assume(hprior=(prior >= 0).all(), haug=(aug >= 0).all(), hrows=(aug.sum(dim=1) == 1).all())
    w = aug.T @ (prior[:, None] * aug)
    assert 0 <= f @ w @ f <= (w.sum(dim=1) * f**2).sum()


@theorem
def an_ema_teacher_lags_a_slow_student_by_a_bounded_amount(
    teacher: Tensor[Real, n + 1, d], student: Tensor[Real, n + 1, d], tau: Real, step: Real
):
    """If the student moves by at most `step`, the teacher stays within tau step / (1 - tau)."""
    assume(htau=0 <= tau < 1, hstep=step >= 0, hstart=(teacher[0] == student[0]).all())
    assume(hslow=all(sqrt(sq(student[t + 1] - student[t])) <= step for t in range(n)))
    assume(
        hupdate=all(
            (teacher[t + 1] == tau * teacher[t] + (1 - tau) * student[t + 1]).all()
            for t in range(n)
        )
    )
    assert sqrt(sq(teacher[n] - student[n])) <= tau * step / (1 - tau)
