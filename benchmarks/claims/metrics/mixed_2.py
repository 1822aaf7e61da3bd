"""Retrieval, forecasting and segmentation metrics, and normalisation layers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    log,
    norm,
    refuted,
    sizes,
    sqrt,
    tensor,
    theorem,
)

n, m, d = sizes("n m d")

Doc = TypeVar("Doc")


@dataclass(frozen=True)
class Interval:
    low: Real
    high: Real


def winkler(band: Interval, y: Real, penalty: Real = 20) -> Real:
    width = band.high - band.low
    if y < band.low:
        return width + penalty * (band.low - y)
    elif y > band.high:
        return width + penalty * (y - band.high)
    return width


def found(ranking: list[Doc], relevant: Callable[[Doc], bool], top: Nat) -> Nat:
    return sum(1 for doc in ranking[:top] if relevant(doc))


def batch_norm(x: Tensor[Real, n, d], eps: Real = 1e-5) -> Tensor[Real, n, d]:
    return (x - x.mean(dim=0, keepdim=True)) / sqrt(x.var(dim=0, keepdim=True, correction=0) + eps)


@theorem
def the_interval_score_is_at_least_the_total_width(cases: list[tuple[Interval, Real]]):
    assert sum(winkler(band, y) for band, y in cases) >= sum(
        band.high - band.low for band, _ in cases
    )


@theorem(needs=["hpad"])
def widening_intervals_never_lowers_coverage(bands: list[Interval], ys: list[Real], pad: Real):
    assume(hpad=pad >= 0)
    wide = [Interval(b.low - pad, b.high + pad) for b in bands]
    assert sum(b.low <= y <= b.high for b, y in zip(wide, ys)) >= sum(
        b.low <= y <= b.high for b, y in zip(bands, ys)
    )


@theorem(needs=["hn"])
def inverting_a_binary_classifier_complements_its_accuracy(
    pred: Tensor[bool, n], truth: Tensor[bool, n]
):
    assume(hn=n > 0)
    assert (~pred == truth).sum() / n == 1 - (pred == truth).sum() / n


@theorem(needs=["hrange"])
def grey_levels_stay_in_the_range_of_the_channels(image: Tensor[Real, n, m, 3]):
    assume(hrange=(image >= 0).all() and (image <= 1).all())
    grey = (image * tensor([0.299, 0.587, 0.114])).sum(dim=-1)
    assert ((0 <= grey) & (grey <= 1)).all()


@theorem(needs=["htop"])
def precision_at_a_cutoff_is_a_fraction(
    ranking: list[Doc], relevant: Callable[[Doc], bool], top: Nat
):
    assume(htop=top > 0)
    assert 0 <= found(ranking, relevant, top) / top <= 1


@theorem
def exact_match_is_at_most_token_accuracy(correct: Tensor[bool, n, m]):
    assert m * sum(row.all() for row in correct) <= correct.sum()


@theorem(needs=["hn"])
def batch_norm_is_odd(x: Tensor[Real, n, d]):
    assume(hn=n > 0)
    assert (batch_norm(-x) == -batch_norm(x)).all()


@theorem(needs=["hlabels"])
def clipping_predictions_to_the_label_range_never_hurts(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hlabels=all(1 <= t <= 5 for t in y))
    assert norm(pred.clamp(1, 5) - y) <= norm(pred - y)


@theorem
def batch_norm_keeps_the_order_within_a_feature(
    x: Tensor[Real, n, d], a: Fin[n], b: Fin[n], j: Fin[d]
):
    out = batch_norm(x)
    assert (out[a, j] < out[b, j]) == (x[a, j] < x[b, j])


@theorem(needs=["hpred", "hdepth", "hc"])
def scale_invariant_depth_error_ignores_the_scale(
    pred: Tensor[Real, n + 1], depth: Tensor[Real, n + 1], c: Real
):
    assume(hpred=(pred > 0).all(), hdepth=(depth > 0).all(), hc=c > 0)
    assert (log(c * pred) - log(depth)).var(correction=0) == log(pred / depth).var(correction=0)


@theorem(needs=["hsome", "hfilled"])
def worst_group_error_bounds_the_pooled_error(groups: list[list[Real]]):
    assume(hsome=len(groups) > 0, hfilled=all(len(g) > 0 for g in groups))
    pooled = sum(sum(g) for g in groups) / sum(len(g) for g in groups)
    assert pooled <= max(sum(g) / len(g) for g in groups)


@theorem(needs=["hn", "hd"])
def removing_the_mean_error_never_raises_the_mse(pred: Tensor[Real, n, d], y: Tensor[Real, n, d]):
    assume(hn=n > 0, hd=d > 0)
    corrected = pred - (pred - y).mean(dim=0)
    assert ((corrected - y) ** 2).mean() <= ((pred - y) ** 2).mean()


@refuted
def a_hit_in_the_top_five_survives_reversing_the_ranking(
    ranking: list[Doc], relevant: Callable[[Doc], bool]
):
    assume(hhit=found(ranking, relevant, 5) > 0)
    assert found(ranking[::-1], relevant, 5) > 0


@refuted
def batch_norm_commutes_with_taking_a_prefix(x: Tensor[Real, n + 2, d]):
    assert (batch_norm(x[: n + 1]) == batch_norm(x)[: n + 1]).all()
