"""Metrics, supervised losses and self-supervised objectives."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    refuted,
    relu,
    sizes,
    sqrt,
    theorem,
)

n, m, d, k = sizes("n m d k")


@dataclass(frozen=True)
class Span:
    start: Real
    end: Real


def span_iou(a: Span, b: Span) -> Real:
    shared = relu(min(a.end, b.end) - max(a.start, b.start))
    return shared / (a.end - a.start + b.end - b.start - shared)


def multi_margin(scores: Tensor[Real, k], label: Fin[k]) -> Real:
    return sum(relu(1 - scores[label] + scores[c]) for c in range(k) if c != label) / k


def total_variation(signal: Tensor[Real, n]) -> Real:
    return sum(abs(signal[t] - signal[t - 1]) for t in range(1, n))


def quantisation_error(z: Tensor[Real, n, d], codes: Tensor[Real, k, d]) -> Real:
    return ((z.unsqueeze(1) - codes.unsqueeze(0)) ** 2).sum(dim=2).min(dim=1).sum()


def decoupled(positive: Real, negatives: Tensor[Real, m]) -> Real:
    return -positive + logsumexp(negatives, dim=0)


@theorem(needs=["ha"])
def interval_iou_is_a_symmetric_fraction(a: Span, b: Span):
    assume(ha=a.start < a.end, hb=b.start < b.end)
    assert 0 <= span_iou(a, b) == span_iou(b, a) <= 1


@theorem(needs=["hn", "hc", "huniform"])
def uniform_sample_weights_give_the_plain_mean(loss: Tensor[Real, n], w: Tensor[Real, n], c: Real):
    assume(hn=n > 0, hc=c != 0, huniform=(w == c).all())
    assert (w * loss).sum() / w.sum() == loss.mean()


@theorem(needs=["hy", "hunit"])
def mape_ignores_the_unit_of_measurement(pred: Tensor[Real, n], y: Tensor[Real, n], unit: Real):
    assume(hy=(y != 0).all(), hunit=unit != 0)
    assert abs((unit * pred - unit * y) / (unit * y)).sum() == abs((pred - y) / y).sum()


@theorem(needs=["hpositive", "hnegative"])
def accuracy_is_recall_and_specificity_weighted_by_prevalence(
    pred: Tensor[bool, n], truth: Tensor[bool, n]
):
    assume(hpositive=truth.any(), hnegative=not truth.all())
    recall = (pred & truth).sum() / truth.sum()
    specificity = (~pred & ~truth).sum() / (~truth).sum()
    prevalence = truth.sum() / n
    assert (pred == truth).sum() / n == prevalence * recall + (1 - prevalence) * specificity


@theorem(needs=["hzero"])
def zero_multi_margin_loss_means_a_correct_prediction(scores: Tensor[Real, k], label: Fin[k]):
    assume(hzero=multi_margin(scores, label) == 0)
    assert argmax(scores) == label


@theorem
def total_variation_bounds_the_net_change(signal: Tensor[Real, n + 1]):
    assert abs(signal[-1] - signal[0]) <= total_variation(signal)


@theorem(needs=["hn", "hvaries"])
def z_scores_have_unit_sample_variance(x: Tensor[Real, n]):
    assume(hn=n >= 2, hvaries=x.var() > 0)
    assert ((x - x.mean()) / sqrt(x.var())).var() == 1


@theorem
def calibration_error_bounds_the_overall_confidence_gap(
    confidence: Tensor[Real, n], correct: Tensor[bool, n], bucket: Tensor[Fin[m], n]
):
    gaps = [sum(confidence[i] - correct[i] for i in range(n) if bucket[i] == b) for b in range(m)]
    assert abs(confidence.sum() - correct.sum()) <= sum(abs(gap) for gap in gaps)


@theorem(needs=["hn", "hd", "hall"])
def masked_mean_with_everything_masked_is_the_mse(
    pred: Tensor[Real, n, d], target: Tensor[Real, n, d], mask: Tensor[bool, n]
):
    assume(hn=n > 0, hd=d > 0, hall=mask.all())
    error = (pred - target) ** 2
    assert (error.mean(dim=-1) * mask).sum() / mask.sum() == error.mean()


@theorem(needs=["hn"])
def sigmoid_contrastive_loss_is_positive(sim: Tensor[Real, n, n], scale: Real, bias: Real):
    assume(hn=n > 0)
    signs = 2 * eye(n) - 1
    assert log(1 + exp(-signs * (scale * sim + bias))).sum() / n > 0


@theorem(needs=["hm"])
def decoupled_contrastive_loss_is_below_info_nce(positive: Real, negatives: Tensor[Real, m]):
    assume(hm=m > 0)
    assert decoupled(positive, negatives) < log(exp(positive) + exp(negatives).sum()) - positive


@theorem(needs=["hk"])
def a_larger_codebook_never_quantises_worse(
    z: Tensor[Real, n, d], codes: Tensor[Real, k, d], extra: Tensor[Real, m, d]
):
    assume(hk=k > 0)
    assert quantisation_error(z, cat([codes, extra])) <= quantisation_error(z, codes)


@theorem(needs=["hn", "hwhite"])
def whitened_features_have_total_energy_d(z: Tensor[Real, n, d]):
    assume(hn=n > 0, hwhite=(z.T @ z / n == eye(d)).all())
    assert (z**2).sum(dim=1).mean() == d


@theorem(needs=["hn"])
def projected_variance_is_a_quadratic_form_of_the_covariance(
    z: Tensor[Real, n, d], direction: Tensor[Real, d]
):
    assume(hn=n > 1)
    centred = z - z.mean(dim=0)
    assert (z @ direction).var() == direction @ (centred.T @ centred / (n - 1)) @ direction


@theorem(needs=["hunit", "hbest"])
def nearest_unit_prototype_has_the_greatest_similarity(
    z: Tensor[Real, d], prototypes: Tensor[Real, k, d], best: Fin[k]
):
    assume(hunit=all(norm(c) == 1 for c in prototypes))
    assume(hbest=all(c @ z <= prototypes[best] @ z for c in prototypes))
    assert all(norm(z - prototypes[best]) <= norm(z - c) for c in prototypes)


@theorem
def decoupled_loss_is_at_least_its_value_at_the_mean_negative(
    positive: Real, negatives: Tensor[Real, m + 1]
):
    assert decoupled(positive, negatives) >= log(m + 1) + negatives.mean() - positive


@refuted
def decoupled_contrastive_loss_is_nonnegative(positive: Real, negatives: Tensor[Real, m + 1]):
    assert decoupled(positive, negatives) >= 0


@refuted
def lower_absolute_error_means_lower_squared_error(a: Tensor[Real, n], b: Tensor[Real, n]):
    assume(hlower=abs(a).sum() < abs(b).sum())
    assert (a**2).sum() <= (b**2).sum()


@refuted
def a_signal_in_the_unit_interval_varies_by_at_most_ten(signal: Tensor[Real, n]):
    assume(hunit=((0 <= signal) & (signal <= 1)).all())
    assert total_variation(signal) <= 10


@refuted
def three_unit_embeddings_cannot_all_repel(z: Tensor[Real, 3, d]):
    assume(hunit=all(row @ row == 1 for row in z))
    assert max(z[0] @ z[1], z[0] @ z[2], z[1] @ z[2]) >= 0
