"""Scoring rules, retrieval, image quality, normalisation and attention."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    distinct,
    eye,
    refuted,
    sizes,
    softmax,
    sqrt,
    tensor,
    theorem,
)

n, d, k = sizes("n d k")

C1 = 1e-4
C2 = 9e-4


@dataclass(frozen=True)
class Counts:
    tp: Nat
    fp: Nat
    fn: Nat


def count(pred: Tensor[bool, n], truth: Tensor[bool, n]) -> Counts:
    return Counts(tp=(pred & truth).sum(), fp=(pred & ~truth).sum(), fn=(truth & ~pred).sum())


def f_beta(c: Counts, beta: Real = 1) -> Real:
    return (1 + beta**2) * c.tp / ((1 + beta**2) * c.tp + beta**2 * c.fn + c.fp)


def ssim(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    mx, my = x.mean(), y.mean()
    cov = ((x - mx) * (y - my)).mean()
    spread = x.var(correction=0) + y.var(correction=0)
    return (2 * mx * my + C1) * (2 * cov + C2) / ((mx**2 + my**2 + C1) * (spread + C2))


def brier(forecast: Tensor[Real, k], outcome: Fin[k]) -> Real:
    return ((forecast - eye(k)[outcome]) ** 2).sum()


def batch_norm(
    z: Tensor[Real, n, d], gain: Tensor[Real, d], bias: Tensor[Real, d]
) -> Tensor[Real, n, d]:
    return gain * (z - z.mean(dim=0)) / sqrt(z.var(dim=0, correction=0) + 1e-5) + bias


def self_attention(x: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return softmax(x @ x.T, dim=-1) @ x


def reciprocal_rank(relevant: Tensor[bool, n]) -> Real:
    return sum(1 / (r + 1) for r in range(n) if relevant[r] and not relevant[:r].any())


@theorem(needs=["hn"])
def structural_similarity_is_at_most_one(x: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0)
    assert ssim(x, y) <= 1


@theorem(needs=["htruth"])
def brier_score_is_a_proper_scoring_rule(truth: Tensor[Real, k], forecast: Tensor[Real, k]):
    assume(htruth=(truth >= 0).all() and truth.sum() == 1)
    honest = sum(truth[c] * brier(truth, c) for c in range(k))
    assert honest <= sum(truth[c] * brier(forecast, c) for c in range(k))


@theorem(needs=["hi"])
def finding_a_missed_positive_never_lowers_f_beta(
    pred: Tensor[bool, n], truth: Tensor[bool, n], i: Fin[n], beta: Real
):
    assume(hbeta=beta > 0, hi=truth[i])
    fixed = tensor([pred[j] or j == i for j in range(n)])
    assert f_beta(count(pred, truth), beta) <= f_beta(count(fixed, truth), beta)


@theorem(needs=["hn"])
def batch_norm_output_has_the_bias_as_mean_and_the_gain_as_cap(
    z: Tensor[Real, n, d], gain: Tensor[Real, d], bias: Tensor[Real, d]
):
    assume(hn=n > 0, hd=d > 0)
    out = batch_norm(z, gain, bias)
    assert (out.mean(dim=0) == bias).all() and (out.var(dim=0, correction=0) <= gain**2).all()


@theorem(needs=["hdistinct"])
def self_attention_is_permutation_equivariant(x: Tensor[Real, n, d], order: Tensor[Fin[n], n]):
    assume(hdistinct=distinct(list(order)))
    assert (self_attention(x[order]) == self_attention(x)[order]).all()


@theorem(needs=["hball"])
def self_attention_keeps_tokens_inside_a_ball(x: Tensor[Real, n, d], radius: Real):
    assume(hball=all(row @ row <= radius**2 for row in x))
    assert all(row @ row <= radius**2 for row in self_attention(x))


@theorem
def reciprocal_rank_is_at_most_one(relevant: Tensor[bool, n]):
    assert 0 <= reciprocal_rank(relevant) <= 1


@theorem(needs=["hn"])
def continuous_ranked_probability_score_is_nonnegative(ensemble: Tensor[Real, n], y: Real):
    assume(hn=n > 0)
    spread = abs(ensemble.unsqueeze(0) - ensemble.unsqueeze(1)).mean()
    assert abs(ensemble - y).mean() - spread / 2 >= 0


@theorem
def binned_calibration_error_is_at_most_the_absolute_error(
    confidence: Tensor[Real, n], correct: Tensor[bool, n], bins: Tensor[Fin[k], n]
):
    gaps = [sum(confidence[i] - correct[i] for i in range(n) if bins[i] == b) for b in range(k)]
    assert sum(abs(gap) for gap in gaps) <= abs(confidence - correct).sum()


@theorem(needs=["hmargin"])
def a_perturbation_below_half_the_margin_keeps_the_prediction(
    logits: Tensor[Real, k + 1], noise: Tensor[Real, k + 1], eps: Real
):
    top = argmax(logits)
    assume(hnoise=(abs(noise) <= eps).all())
    assume(hmargin=all(c == top or logits[top] - logits[c] > 2 * eps for c in range(k + 1)))
    assert argmax(logits + noise) == top


@refuted
def structural_similarity_of_nonnegative_images_is_nonnegative(
    x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]
):
    assume(hx=(x >= 0).all(), hy=(y >= 0).all())
    assert ssim(x, y) >= 0


@refuted
def higher_accuracy_means_a_higher_f1(
    a: Tensor[bool, n], b: Tensor[bool, n], truth: Tensor[bool, n]
):
    assume(hsome=truth.any(), hbetter=(a == truth).sum() > (b == truth).sum())
    assert f_beta(count(a, truth)) >= f_beta(count(b, truth))
