"""Metrics, supervised losses and self-supervised objectives."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    exp,
    logsumexp,
    norm,
    refuted,
    relu,
    sizes,
    sqrt,
    theorem,
)

n, m, d, k = sizes("n m d k")


def tversky(p: Tensor[Real, n], truth: Tensor[Real, n], alpha: Real, beta: Real) -> Real:
    tp = p @ truth
    return tp / (tp + alpha * (p @ (1 - truth)) + beta * ((1 - p) @ truth))


def chamfer(x: Tensor[Real, n, d], y: Tensor[Real, m, d]) -> Real:
    return sum(min(((a - b) ** 2).sum() for b in y) for a in x)


def pearson(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    dx, dy = x - x.mean(), y - y.mean()
    return dx @ dy / sqrt((dx @ dx) * (dy @ dy))


def normalize(v: Tensor[Real, d], eps: Real = 1e-12) -> Tensor[Real, d]:
    return v / max(norm(v), eps)


def clip_loss(sim: Tensor[Real, n, n]) -> Real:
    images = sum(logsumexp(sim[i], dim=0) - sim[i, i] for i in range(n))
    texts = sum(logsumexp(sim[:, i], dim=0) - sim[i, i] for i in range(n))
    return (images + texts) / (2 * n)


@theorem(needs=["hpred", "hy"])
def squared_error_of_binary_predictions_counts_the_mistakes(
    pred: Tensor[int, n], y: Tensor[int, n]
):
    assume(hpred=all(v in [0, 1] for v in pred), hy=all(v == 0 or v == 1 for v in y))
    assert ((pred - y) ** 2).sum() == (pred != y).sum()


@theorem(needs=["horder"])
def a_wider_tube_lowers_the_epsilon_insensitive_loss(errors: list[Real], narrow: Real, wide: Real):
    assume(horder=narrow <= wide)
    assert sum(relu(abs(e) - wide) for e in errors) <= sum(relu(abs(e) - narrow) for e in errors)


@theorem(needs=["hsome"])
def balanced_tversky_index_is_soft_dice(p: Tensor[Real, n], truth: Tensor[Real, n]):
    assume(hsome=p.sum() + truth.sum() > 0)
    assert tversky(p, truth, 0.5, 0.5) == 2 * (p @ truth) / (p.sum() + truth.sum())


@theorem(needs=["hsome", "hranks"])
def mean_reciprocal_rank_bounds_hits_at_one(ranks: list[Nat]):
    assume(hsome=len(ranks) > 0, hranks=all(r >= 1 for r in ranks))
    assert ranks.count(1) / len(ranks) <= sum(1 / r for r in ranks) / len(ranks) <= 1


@theorem
def chamfer_distance_of_a_cloud_to_itself_is_zero(x: Tensor[Real, n, d]):
    assert chamfer(x, x) == 0


@theorem(needs=["hvaries"])
def min_max_scaling_lands_in_the_unit_interval(x: Tensor[Real, n + 1]):
    assume(hvaries=any(v != x[0] for v in x))
    scaled = (x - min(x)) / (max(x) - min(x))
    assert all(0 <= v <= 1 for v in scaled)


@theorem(needs=["hpred", "htruth"])
def f1_lies_between_precision_and_recall(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    assume(hpred=pred.any(), htruth=truth.any())
    tp = (pred & truth).sum()
    precision, recall = tp / pred.sum(), tp / truth.sum()
    assert min(precision, recall) <= 2 * tp / (pred.sum() + truth.sum()) <= max(precision, recall)


@theorem(needs=["hvaries", "hslope"])
def pearson_correlation_with_a_rising_line_is_one(
    x: Tensor[Real, n + 2], slope: Real, intercept: Real
):
    assume(hvaries=x.var() > 0, hslope=slope > 0)
    assert pearson(x, slope * x + intercept) == 1


@theorem(needs=["hn"])
def clip_loss_treats_images_and_texts_alike(images: Tensor[Real, n, d], texts: Tensor[Real, n, d]):
    assume(hn=n > 0)
    assert clip_loss(images @ texts.T) == clip_loss(texts @ images.T)


@theorem
def latent_regression_vanishes_iff_every_target_is_matched(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], block: list[Fin[n]]
):
    loss = sum(abs(pred[i] - target[i]).sum() for i in block)
    assert (loss == 0) == all(pred[i, j] == target[i, j] for i in block for j in range(d))


@theorem
def normalised_embeddings_lie_in_the_unit_ball(z: Tensor[Real, n, d]):
    assert all(norm(normalize(row)) <= 1 for row in z)


@theorem(needs=["hk", "heps"])
def sinkhorn_row_step_makes_rows_sum_to_one(scores: Tensor[Real, n, k], eps: Real):
    assume(hk=k > 0, heps=eps > 0)
    q = exp(scores / eps)
    assert ((q / q.sum(dim=1, keepdim=True)).sum(dim=1) == 1).all()


@theorem
def linear_hsic_is_the_squared_cross_covariance(x: Tensor[Real, n, d], y: Tensor[Real, n, k]):
    assert ((x @ x.T) * (y @ y.T)).sum() == ((x.T @ y) ** 2).sum()


@theorem(needs=["hm"])
def distance_to_the_mean_view_is_half_the_pairwise_distance(views: Tensor[Real, m, d]):
    assume(hm=m > 0)
    pairwise = sum(((a - b) ** 2).sum() for a in views for b in views)
    assert ((views - views.mean(dim=0)) ** 2).sum() == pairwise / (2 * m)


@theorem(needs=["hn"])
def clip_loss_is_positive_with_a_negative_in_the_batch(sim: Tensor[Real, n, n]):
    assume(hn=n >= 2)
    assert clip_loss(sim) > 0


@theorem(needs=["hunit"])
def frame_potential_of_unit_vectors_is_at_least_their_number(z: Tensor[Real, n, d]):
    assume(hunit=all(row @ row == 1 for row in z))
    assert ((z @ z.T) ** 2).sum() >= n


@refuted
def one_sided_chamfer_distance_is_symmetric(x: Tensor[Real, n + 1, d], y: Tensor[Real, m + 1, d]):
    assert chamfer(x, y) == chamfer(y, x)


@refuted
def positive_correlation_is_transitive(
    x: Tensor[Real, n + 2], y: Tensor[Real, n + 2], z: Tensor[Real, n + 2]
):
    assume(hvaries=x.var() > 0 and y.var() > 0 and z.var() > 0)
    assume(hxy=pearson(x, y) > 0, hyz=pearson(y, z) > 0)
    assert pearson(x, z) > 0


@refuted
def normalising_a_nonzero_vector_gives_unit_length(v: Tensor[Real, d]):
    assume(hv=norm(v) > 0)
    assert norm(normalize(v)) == 1


@refuted
def ninety_five_percent_accuracy_finds_a_positive(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    assume(hsome=truth.any(), haccurate=(pred == truth).sum() >= 0.95 * n)
    assert (pred & truth).any()
