"""Classification, detection and regression metrics, and normalisation layers."""

from dataclasses import dataclass

from symcheck import Real, Tensor, argmax, assume, log, refuted, sizes, sqrt, theorem, where

n, m, d, k = sizes("n m d k")

EPS = 1e-6


@dataclass(frozen=True)
class Prediction:
    score: Real
    positive: bool


def hard_sigmoid(x: Real) -> Real:
    if x <= -3:
        return 0
    elif x >= 3:
        return 1
    else:
        return x / 6 + 1 / 2


def hits(logits: Tensor[Real, n, k + 1], labels: Tensor[int, n]) -> int:
    return sum(argmax(row) == y for row, y in zip(logits, labels))


def rms_norm(x: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return x / sqrt((x**2).mean(dim=-1, keepdim=True) + EPS)


@theorem
def hard_sigmoid_gates_of_opposite_inputs_add_up(xs: list[Real]):
    assert sum(hard_sigmoid(x) + hard_sigmoid(-x) for x in xs) == len(xs)


@theorem
def flagged_samples_are_hits_or_false_alarms(data: list[Prediction], cut: Real):
    flagged = [p for p in data if p.score > cut]
    assert len(flagged) == sum(p.positive for p in flagged) + sum(
        1 for p in data if not p.positive and p.score > cut
    )


@theorem
def psnr_error_is_unchanged_by_transposing_the_images(
    a: Tensor[Real, n + 1, m + 1], b: Tensor[Real, n + 1, m + 1]
):
    assert log(((a.T - b.T) ** 2).mean() + EPS) == log(((a - b) ** 2).mean() + EPS)


@theorem(needs=["hwide", "htall"])
def valid_boxes_have_a_nonnegative_total_area(boxes: Tensor[Real, n, 4]):
    assume(hwide=(boxes[:, 2] >= boxes[:, 0]).all(), htall=(boxes[:, 3] >= boxes[:, 1]).all())
    assert ((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])).sum() >= 0


@theorem
def top_one_accuracy_ignores_a_per_sample_offset(
    logits: Tensor[Real, n, k + 1], labels: Tensor[int, n], offset: Tensor[Real, n, 1]
):
    assert hits(logits + offset, labels) == hits(logits, labels)


@theorem
def smoothed_pixel_iou_is_one_iff_the_masks_agree(a: Tensor[bool, n, m], b: Tensor[bool, n, m]):
    assert (((a & b).sum() + EPS) / ((a | b).sum() + EPS) == 1) == (a == b).all()


@theorem(needs=["hd"])
def rms_norm_keeps_every_sign(x: Tensor[Real, n, d]):
    assume(hd=d > 0)
    assert ((rms_norm(x) > 0) == (x > 0)).all()


@theorem
def instance_centring_removes_a_channel_offset(
    x: Tensor[Real, n, k, d + 1], offset: Tensor[Real, k, 1]
):
    y = x + offset
    assert (y - y.mean(dim=-1, keepdim=True) == x - x.mean(dim=2, keepdim=True)).all()


@theorem(needs=["hd"])
def rms_norm_rows_have_power_below_one(x: Tensor[Real, n, d]):
    assume(hd=d > 0)
    assert ((rms_norm(x) ** 2).mean(dim=1) < 1).all()


@theorem
def brier_score_bounds_a_quarter_of_the_mistakes(data: list[Prediction]):
    mistakes = [p for p in data if (p.score >= 0.5) != p.positive]
    assert len(mistakes) <= 4 * sum((p.score - p.positive) ** 2 for p in data)


@theorem(needs=["hn"])
def rmse_is_at_most_the_worst_error(pred: Tensor[Real, n], y: Tensor[Real, n]):
    assume(hn=n > 0)
    assert sqrt(((pred - y) ** 2).mean()) <= max(abs(p - t) for p, t in zip(pred, y))


@theorem(needs=["hsome"])
def a_masked_mean_stays_below_the_worst_kept_loss(loss: Tensor[Real, n], mask: Tensor[bool, n]):
    assume(hsome=mask.any())
    assert where(mask, loss, 0).sum() / mask.sum() <= max(loss[mask])


@refuted
def top_one_accuracy_ignores_a_per_class_offset(
    logits: Tensor[Real, n, k + 1], labels: Tensor[int, n], offset: Tensor[Real, k + 1]
):
    assert hits(logits + offset, labels) == hits(logits, labels)


@refuted
def rms_norm_ignores_a_constant_shift(x: Tensor[Real, n, d + 1], c: Real):
    assert (rms_norm(x + c) == rms_norm(x)).all()
