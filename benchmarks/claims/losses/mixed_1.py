"""Metrics, supervised losses and self-supervised objectives."""

from symcheck import Fin, Real, Tensor, assume, exp, log, norm, refuted, sizes, sqrt, theorem

n, m, d, k = sizes("n m d k")


def accuracy(pred: list[Fin[k]], truth: list[Fin[k]]) -> Real:
    return sum(p == t for p, t in zip(pred, truth)) / len(truth)


def mse(pred: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return ((pred - y) ** 2).mean()


def r2(pred: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return 1 - ((y - pred) ** 2).sum() / ((y - y.mean()) ** 2).sum()


def pinball(pred: Tensor[Real, n], y: Tensor[Real, n], q: Real) -> Real:
    return sum(max(q * e, (q - 1) * e) for e in y - pred)


def rms_norm(x: Tensor[Real, d], eps: Real) -> Tensor[Real, d]:
    return x / sqrt((x**2).mean() + eps)


def covariance(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    centred = z - z.mean(dim=0, keepdim=True)
    return centred.T @ centred / (n - 1)


def uniformity(z: Tensor[Real, n, d], t: Real) -> Real:
    return log(sum(exp(-t * ((a - b) ** 2).sum()) for a in z for b in z) / n**2)


@theorem(needs=["hsome"])
def accuracy_is_a_fraction(pred: list[Fin[k]], truth: list[Fin[k]]):
    assume(hsome=len(truth) > 0)
    assert 0 <= accuracy(pred, truth) <= 1


@theorem
def confusion_matrix_cells_cover_the_data(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    tp, fp = (pred & truth).sum(), (pred & ~truth).sum()
    fn, tn = (~pred & truth).sum(), (~pred & ~truth).sum()
    assert tp + fp + fn + tn == n


@theorem(needs=["hvaries"])
def r2_is_at_most_one(pred: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assume(hvaries=y.var(correction=0) > 0)
    assert r2(pred, y) <= 1


@theorem
def median_pinball_loss_is_half_the_absolute_error(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assert pinball(pred, y, 0.5) == abs(pred - y).sum() / 2


@theorem(needs=["hpositive", "horder"])
def raising_the_threshold_never_raises_recall(
    score: Tensor[Real, n], truth: Tensor[bool, n], low: Real, high: Real
):
    assume(hpositive=truth.any(), horder=low <= high)
    assert (truth & (score >= high)).sum() / truth.sum() <= (
        truth & (score >= low)
    ).sum() / truth.sum()


@theorem(needs=["hnonneg", "htotal"])
def brier_score_of_a_distribution_is_at_most_two(p: Tensor[Real, k], label: Fin[k]):
    assume(hnonneg=(p >= 0).all(), htotal=p.sum() == 1)
    assert sum((p[c] - (c == label)) ** 2 for c in range(k)) <= 2


@theorem(needs=["hx", "hc"])
def rms_norm_without_epsilon_ignores_positive_scaling(x: Tensor[Real, d], c: Real):
    assume(hx=(x != 0).any(), hc=c > 0)
    assert (rms_norm(c * x, 0) == rms_norm(x, 0)).all()


@theorem(needs=["hm", "hn"])
def averaging_an_ensemble_never_hurts_mse(preds: Tensor[Real, m, n], y: Tensor[Real, n]):
    assume(hm=m > 0, hn=n > 0)
    assert mse(preds.mean(dim=0), y) <= sum(mse(p, y) for p in preds) / m


@theorem
def invariance_term_ignores_a_shared_shift(
    za: Tensor[Real, n, d], zb: Tensor[Real, n, d], shift: Tensor[Real, d]
):
    assert (((za + shift) - (zb + shift)) ** 2).sum() == ((za - zb) ** 2).sum()


@theorem
def teacher_update_shrinks_the_gap_by_the_momentum(
    teacher: Tensor[Real, d], student: Tensor[Real, d], tau: Real
):
    updated = tau * teacher + (1 - tau) * student
    assert ((updated - student) ** 2).sum() == tau**2 * ((teacher - student) ** 2).sum()


@theorem(needs=["hn"])
def covariance_matrix_is_symmetric_with_the_variances_on_its_diagonal(z: Tensor[Real, n, d]):
    assume(hn=n >= 2)
    c = covariance(z)
    assert (c == c.T).all()
    assert all(c[j, j] == z[:, j].var() for j in range(d))


@theorem(needs=["hagree"])
def masked_loss_ignores_predictions_at_visible_patches(
    pred: Tensor[Real, n, d],
    other: Tensor[Real, n, d],
    target: Tensor[Real, n, d],
    mask: Tensor[bool, n],
):
    assume(hagree=all((pred[i] == other[i]).all() for i in range(n) if mask[i]))
    first = (abs(pred - target).sum(dim=1) * mask).sum()
    assert first == (abs(other - target).sum(dim=1) * mask).sum()


@theorem(needs=["hn", "ha", "hb"])
def alignment_of_unit_vectors_is_linear_in_their_similarity(
    za: Tensor[Real, n, d], zb: Tensor[Real, n, d]
):
    assume(hn=n > 0, ha=all(z @ z == 1 for z in za), hb=all(z @ z == 1 for z in zb))
    assert ((za - zb) ** 2).sum(dim=1).mean() == 2 - 2 * (za * zb).sum(dim=1).mean()


@theorem(needs=["hn", "ht"])
def uniformity_loss_is_never_positive(z: Tensor[Real, n, d], t: Real):
    assume(hn=n > 0, ht=t >= 0)
    assert uniformity(z, t) <= 0


@theorem(needs=["hn", "hunit"])
def mean_similarity_of_distinct_unit_vectors_has_a_floor(z: Tensor[Real, n, d]):
    assume(hn=n >= 2, hunit=((z**2).sum(dim=1) == 1).all())
    similarity = sum(z[i] @ z[j] for i in range(n) for j in range(n) if i != j)
    assert similarity / (n * (n - 1)) >= -1 / (n - 1)


@theorem(needs=["hn", "hunit"])
def total_variance_on_the_sphere_is_at_most_one(z: Tensor[Real, n, d]):
    assume(hn=n >= 1, hunit=all(norm(row) == 1 for row in z))
    assert z.var(dim=0, correction=0).sum() <= 1


@refuted
def r2_is_never_negative(pred: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assume(hvaries=y.var(correction=0) > 0)
    assert r2(pred, y) >= 0


@refuted
def raising_the_threshold_never_lowers_precision(
    score: Tensor[Real, n], truth: Tensor[bool, n], low: Real, high: Real
):
    assume(hsome=(score >= high).any(), horder=low <= high)
    loose, strict = score >= low, score >= high
    assert (truth & loose).sum() / loose.sum() <= (truth & strict).sum() / strict.sum()


@refuted
def rms_norm_keeps_every_feature_below_four(x: Tensor[Real, d + 1]):
    assert (abs(rms_norm(x, 1e-6)) < 4).all()


@refuted
def uncorrelated_features_cannot_be_collapsed(z: Tensor[Real, n, d]):
    assume(hn=n >= 2, hd=d >= 2)
    c = covariance(z)
    assume(hdiagonal=all(c[i, j] == 0 for i in range(d) for j in range(d) if i != j))
    assert (z != z[0]).any()
