"""Classification, ranking, regression and calibration metrics, and normalisation layers."""

from symcheck import Fin, Real, Tensor, assume, maximum, sizes, sqrt, theorem

n, m, d = sizes("n m d")


def accuracy(pred: Tensor[bool, n], truth: Tensor[bool, n]) -> Real:
    return (pred == truth).sum() / n


def recall(pred: Tensor[bool, n], truth: Tensor[bool, n]) -> Real:
    return (pred & truth).sum() / truth.sum()


def pinball(pred: Tensor[Real, n], y: Tensor[Real, n], q: Real) -> Real:
    error = y - pred
    return maximum(q * error, (q - 1) * error).mean()


def r2_score(pred: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return 1 - ((y - pred) ** 2).sum() / ((y - y.mean()) ** 2).sum()


def explained_variance(pred: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return 1 - (y - pred).var(correction=0) / y.var(correction=0)


def auc(positives: Tensor[Real, n], negatives: Tensor[Real, m]) -> Real:
    wins = sum(1 if p > q else 0.5 if p == q else 0 for p in positives for q in negatives)
    return wins / (n * m)


def rms_norm(x: Tensor[Real, d]) -> Tensor[Real, d]:
    return x / sqrt((x * x).mean())


@theorem
def inverting_a_binary_classifier_complements_its_accuracy(
    pred: Tensor[bool, n], truth: Tensor[bool, n]
):
    assume(hn=n > 0)
    assert accuracy(~pred, truth) == 1 - accuracy(pred, truth)


@theorem
def lowering_the_threshold_never_lowers_recall(
    scores: Tensor[Real, n], truth: Tensor[bool, n], low: Real, high: Real
):
    assume(hpositive=truth.any(), horder=low <= high)
    assert recall(scores >= high, truth) <= recall(scores >= low, truth)


@theorem
def median_pinball_loss_is_half_the_absolute_error(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0)
    assert pinball(pred, y, 0.5) == abs(pred - y).mean() / 2


@theorem
def r2_is_at_most_the_explained_variance(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0, hvaries=y.var(correction=0) > 0)
    assert r2_score(pred, y) <= explained_variance(pred, y)


@theorem
def multiclass_brier_score_is_at_most_two(p: Tensor[Real, d], label: Fin[d]):
    assume(hnonneg=(p >= 0).all(), htotal=p.sum() == 1)
    assert sum((p[c] - (1 if c == label else 0)) ** 2 for c in range(d)) <= 2


@theorem
def rms_norm_without_eps_has_unit_mean_square(x: Tensor[Real, d]):
    assume(hnonzero=(x != 0).any())
    assert (rms_norm(x) ** 2).mean() == 1


@theorem
def accuracy_mixes_sensitivity_and_specificity(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    assume(hpositive=truth.any(), hnegative=not truth.all())
    prevalence = truth.sum() / n
    sensitivity, specificity = recall(pred, truth), recall(~pred, ~truth)
    assert accuracy(pred, truth) == prevalence * sensitivity + (1 - prevalence) * specificity


@theorem
def negating_the_scores_complements_the_auc(positives: Tensor[Real, n], negatives: Tensor[Real, m]):
    assume(hn=n > 0, hm=m > 0)
    assert auc(-positives, -negatives) == 1 - auc(positives, negatives)


@theorem
def matthews_correlation_lies_between_minus_one_and_one(
    pred: Tensor[bool, n], truth: Tensor[bool, n]
):
    tp, tn = (pred & truth).sum(), (~pred & ~truth).sum()
    fp, fn = (pred & ~truth).sum(), (~pred & truth).sum()
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    assume(hmargins=margins > 0)
    assert -1 <= (tp * tn - fp * fn) / sqrt(margins) <= 1


@theorem
def smape_is_at_most_two_hundred_percent(forecast: Tensor[Real, n], actual: Tensor[Real, n]):
    assume(hn=n > 0, hactual=(actual != 0).all())
    smape = 100 * (2 * abs(forecast - actual) / (abs(forecast) + abs(actual))).mean()
    assert 0 <= smape <= 200


@theorem
def calibration_error_is_at_least_the_overall_confidence_gap(
    confidence: Tensor[Real, n], correct: Tensor[bool, n], bin_of: Tensor[Fin[m], n]
):
    assume(hn=n > 0)
    gaps = [sum(confidence[i] - correct[i] for i in range(n) if bin_of[i] == b) for b in range(m)]
    ece = sum(abs(gap) for gap in gaps) / n
    assert abs(confidence.mean() - correct.sum() / n) <= ece
