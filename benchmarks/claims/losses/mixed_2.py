"""Metrics, supervised losses and self-supervised objectives."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    minimum,
    norm,
    refuted,
    relu,
    sizes,
    sqrt,
    theorem,
    where,
)

n, m, d, k = sizes("n m d k")


def smooth_l1(x: Real, beta: Real) -> Real:
    return 0.5 * x**2 / beta if abs(x) < beta else abs(x) - 0.5 * beta


def auc(pos: list[Real], neg: list[Real]) -> Real:
    wins = sum((p > q) + (p == q) / 2 for p in pos for q in neg)
    return wins / (len(pos) * len(neg))


def batch_norm(
    x: Tensor[Real, n, d], gain: Tensor[Real, d], bias: Tensor[Real, d]
) -> Tensor[Real, n, d]:
    return gain * (x - x.mean(dim=0)) / sqrt(x.var(dim=0, correction=0) + 1e-5) + bias


def cosine(u: Tensor[Real, d], v: Tensor[Real, d], eps: Real = 1e-8) -> Real:
    return u @ v / max(norm(u) * norm(v), eps)


def nt_xent(positive: Real, negatives: list[Real], tau: Real) -> Real:
    top = exp(positive / tau)
    return -log(top / (top + sum(exp(s / tau) for s in negatives)))


def redundancy(c: Tensor[Real, d, d], lam: Real) -> Real:
    return sum(
        (c[i, j] - 1) ** 2 if i == j else lam * c[i, j] ** 2 for i in range(d) for j in range(d)
    )


@theorem(needs=["hsome"])
def precision_lies_in_the_unit_interval(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    assume(hsome=any(pred))
    assert 0 <= sum(p and t for p, t in zip(pred, truth)) / sum(pred) <= 1


@theorem(needs=["hbeta"])
def smooth_l1_is_within_half_beta_of_l1(errors: Tensor[Real, n], beta: Real):
    assume(hbeta=beta >= 0)
    loss = sum(smooth_l1(e, beta) for e in errors)
    assert loss <= abs(errors).sum() <= loss + n * beta / 2


@theorem
def ppo_clipping_is_pessimistic(ratio: Tensor[Real, n], advantage: Tensor[Real, n], eps: Real):
    surrogate = minimum(ratio * advantage, ratio.clamp(1 - eps, 1 + eps) * advantage)
    assert surrogate.sum() <= ratio @ advantage


@theorem(needs=["hn", "hnonzero"])
def smape_is_at_most_two(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0, hnonzero=(y != 0).all())
    assert (2 * abs(pred - y) / (abs(pred) + abs(y))).mean() <= 2


@theorem(needs=["hpos", "hneg"])
def swapping_the_classes_complements_auc(pos: list[Real], neg: list[Real]):
    assume(hpos=len(pos) > 0, hneg=len(neg) > 0)
    assert auc(pos, neg) + auc(neg, pos) == 1


@theorem
def batch_norm_cancels_the_bias_of_the_layer_before(
    x: Tensor[Real, n, d], b: Tensor[Real, d], gain: Tensor[Real, d], bias: Tensor[Real, d]
):
    assume(hn=n > 0)
    assert (batch_norm(x + b, gain, bias) == batch_norm(x, gain, bias)).all()


@theorem(needs=["hn"])
def micro_averaged_precision_is_accuracy(pred: Tensor[Fin[k], n], truth: Tensor[Fin[k], n]):
    assume(hn=n > 0)
    tp = sum(((pred == c) & (truth == c)).sum() for c in range(k))
    predicted = sum((pred == c).sum() for c in range(k))
    assert tp / predicted == (pred == truth).sum() / n


@theorem
def clamped_cosine_similarity_is_bounded(u: Tensor[Real, d], v: Tensor[Real, d]):
    assert -1 <= cosine(u, v) <= 1


@theorem
def barlow_twins_ignores_the_order_of_the_views(c: Tensor[Real, d, d], lam: Real):
    assert redundancy(c.T, lam) == redundancy(c, lam)


@theorem
def barlow_twins_with_unit_weight_is_the_distance_to_the_identity(c: Tensor[Real, d, d]):
    assert redundancy(c, lam=1) == ((c - eye(d)) ** 2).sum()


@theorem
def contrastive_pair_loss_vanishes_iff_the_pairs_are_separated(
    dist: Tensor[Real, n], same: Tensor[bool, n], margin: Real
):
    loss = where(same, dist**2, relu(margin - dist) ** 2).sum()
    assert (loss == 0) == all(dist[i] == 0 if same[i] else dist[i] >= margin for i in range(n))


@theorem(needs=["htau"])
def one_more_negative_raises_nt_xent(positive: Real, negatives: list[Real], s: Real, tau: Real):
    assume(htau=tau > 0)
    assert nt_xent(positive, negatives + [s], tau) > nt_xent(positive, negatives, tau)


@theorem(needs=["hn"])
def dino_centring_removes_a_shared_logit_offset(
    teacher: Tensor[Real, n, k], offset: Tensor[Real, k]
):
    assume(hn=n > 0)
    moved = teacher + offset
    assert (moved - moved.mean(dim=0) == teacher - teacher.mean(dim=0)).all()


@theorem(needs=["hn", "hc"])
def standard_deviation_hinge_falls_as_the_embedding_grows(z: Tensor[Real, n, d], c: Real):
    assume(hn=n >= 2, hc=c >= 1)
    assert (
        relu(1 - sqrt((c * z).var(dim=0) + 1e-4)).sum() <= relu(1 - sqrt(z.var(dim=0) + 1e-4)).sum()
    )


@theorem(needs=["hn", "hm"])
def linear_mmd_is_the_distance_between_the_means(x: Tensor[Real, n, d], y: Tensor[Real, m, d]):
    assume(hn=n > 0, hm=m > 0)
    gap = x.mean(dim=0) - y.mean(dim=0)
    assert (x @ x.T).mean() + (y @ y.T).mean() - 2 * (x @ y.T).mean() == gap @ gap


@theorem(needs=["hsome", "htau"])
def nt_xent_is_at_least_the_hardest_negative_margin(
    positive: Real, negatives: list[Real], tau: Real
):
    assume(hsome=len(negatives) > 0, htau=tau > 0)
    assert nt_xent(positive, negatives, tau) >= relu(max(negatives) - positive) / tau


@refuted
def clamped_cosine_of_a_nonzero_vector_with_itself_is_one(u: Tensor[Real, d]):
    assume(hu=(u != 0).any())
    assert cosine(u, u) == 1


@refuted
def auc_above_one_half_means_a_higher_mean_score(pos: list[Real], neg: list[Real]):
    assume(hpos=len(pos) > 0, hneg=len(neg) > 0, hauc=auc(pos, neg) > 0.5)
    assert sum(pos) / len(pos) > sum(neg) / len(neg)


@refuted
def nt_xent_of_a_best_ranked_positive_is_below_three(positive: Real, negatives: list[Real]):
    assume(hbest=all(s <= positive for s in negatives))
    assert nt_xent(positive, negatives, tau=0.5) < 3


@refuted
def batch_norm_treats_each_sample_alone(
    x: Tensor[Real, n + 1, d],
    y: Tensor[Real, n + 1, d],
    gain: Tensor[Real, d],
    bias: Tensor[Real, d],
):
    assume(hfirst=(x[0] == y[0]).all())
    assert (batch_norm(x, gain, bias)[0] == batch_norm(y, gain, bias)[0]).all()
