"""Classification metrics, robust losses, normalisation layers, accumulation and attention."""

from symcheck import Fin, Real, Tensor, assume, exp, maximum, sizes, sqrt, theorem

n, m, d = sizes("n m d")

EPS = 1e-6


def recall(pred: Tensor[bool, n], truth: Tensor[bool, n]) -> Real:
    return (pred & truth).sum() / truth.sum()


def auc(pos: Tensor[Real, n], neg: Tensor[Real, m]) -> Real:
    return sum((p > q) + (p == q) / 2 for p in pos for q in neg) / (n * m)


def pinball(r: Tensor[Real, n], tau: Real) -> Real:
    return maximum(tau * r, (tau - 1) * r).sum()


def rms_norm(x: Tensor[Real, d]) -> Tensor[Real, d]:
    return x / sqrt((x**2).mean() + EPS)


def batch_norm(x: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return (x - x.mean(dim=0)) / sqrt(x.var(dim=0, correction=0) + EPS)


def attend(scores: Tensor[Real, n], values: Tensor[Real, n, d]) -> Tensor[Real, d]:
    return (exp(scores) / exp(scores).sum()) @ values


@theorem
def lowering_the_threshold_never_lowers_recall(
    score: Tensor[Real, n], truth: Tensor[bool, n], low: Real, high: Real
):
    """Recall is monotone in the decision threshold."""
    assume(hsome=truth.any(), horder=low <= high)
    assert recall(score >= high, truth) <= recall(score >= low, truth)


@theorem
def accuracy_is_prevalence_weighted_recall(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    """Accuracy mixes sensitivity and specificity by the share of positives."""
    assume(hpos=truth.any(), hneg=(~truth).any())
    share = truth.sum() / n
    mixed = share * recall(pred, truth) + (1 - share) * recall(~pred, ~truth)
    assert (pred == truth).sum() / n == mixed


@theorem
def negating_the_scores_complements_the_auc(pos: Tensor[Real, n], neg: Tensor[Real, m]):
    """With ties counted as a half, a reversed ranking has AUC one minus the original."""
    assume(hn=n > 0, hm=m > 0)
    assert auc(-pos, -neg) == 1 - auc(pos, neg)


@theorem
def matthews_correlation_is_at_most_one_in_size(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    """The Matthews correlation coefficient lies between -1 and 1."""
    assume(hpred=pred.any() and (~pred).any(), htruth=truth.any() and (~truth).any())
    tp, fp = (pred & truth).sum(), (pred & ~truth).sum()
    fn, tn = (~pred & truth).sum(), (~pred & ~truth).sum()
    assert abs(tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) <= 1


@theorem
def pinball_loss_is_subadditive(r: Tensor[Real, n], s: Tensor[Real, n], tau: Real):
    """The quantile loss of summed residuals is at most the sum of the losses."""
    assume(htau=0 <= tau <= 1)
    assert 0 <= pinball(r + s, tau) <= pinball(r, tau) + pinball(s, tau)


@theorem
def rms_norm_entries_are_below_root_width(x: Tensor[Real, d], j: Fin[d]):
    """No RMS-normalised activation reaches the square root of the width."""
    assert abs(rms_norm(x)[j]) < sqrt(d)


@theorem
def batch_norm_cancels_the_preceding_bias(
    x: Tensor[Real, n, m], w: Tensor[Real, m, d], b: Tensor[Real, d]
):
    """A linear layer before batch norm needs no bias."""
    assume(hn=n > 0)
    assert (batch_norm(x @ w + b) == batch_norm(x @ w)).all()


@theorem
def token_weighted_accumulation_gives_the_token_mean(
    loss: Tensor[Real, m, n], real_token: Tensor[bool, m, n]
):
    """Weighting each microbatch by its share of tokens recovers the global mean."""
    assume(hm=m > 0, htokens=all(row.any() for row in real_token))
    counts = real_token.sum(dim=1)
    means = (loss * real_token).sum(dim=1) / counts
    assert (counts / counts.sum() * means).sum() == (loss * real_token).sum() / real_token.sum()


@theorem
def attention_passes_a_value_bias_through(
    scores: Tensor[Real, n], values: Tensor[Real, n, d], bias: Tensor[Real, d]
):
    """A bias on the values is a bias on the output."""
    assume(hn=n > 0)
    assert (attend(scores, values + bias) == attend(scores, values) + bias).all()


@theorem
def blockwise_attention_merges_by_partition_functions(
    scores: Tensor[Real, n], values: Tensor[Real, n, d], cut: Fin[n]
):
    """Two blocks of keys combine exactly, weighted by their softmax denominators."""
    assume(hcut=cut > 0)
    za, zb = exp(scores[:cut]).sum(), exp(scores[cut:]).sum()
    merged = za * attend(scores[:cut], values[:cut]) + zb * attend(scores[cut:], values[cut:])
    assert (merged / (za + zb) == attend(scores, values)).all()
