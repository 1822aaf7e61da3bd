"""Metrics, robust losses, normalisation layers and attention. Model-written and model-labelled."""

from symcheck import Fin, Real, Tensor, assume, exp, relu, sizes, sqrt, theorem

n, m, d = sizes("n m d")

EPS = 1e-6


def hits(pred: Tensor[bool, n], truth: Tensor[bool, n]) -> int:
    return sum(p and t for p, t in zip(pred, truth))


def pinball(residuals: Tensor[Real, n], q: Real) -> Real:
    return sum(max(q * r, (q - 1) * r) for r in residuals)


def huber(r: Real, delta: Real) -> Real:
    if abs(r) <= delta:
        return r**2 / 2
    return delta * (abs(r) - delta / 2)


def rms_norm(x: Tensor[Real, d]) -> Tensor[Real, d]:
    return x / sqrt((x**2).mean() + EPS)


def batch_norm(x: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return (x - x.mean(dim=0)) / sqrt(x.var(dim=0, correction=0) + EPS)


def attention(
    q: Tensor[Real, m, d], keys: Tensor[Real, n, d], values: Tensor[Real, n, d]
) -> Tensor[Real, m, d]:
    scores = exp(q @ keys.T / sqrt(d))
    return (scores / scores.sum(dim=1, keepdim=True)) @ values


def causal_read(scores: Tensor[Real, n], values: Tensor[Real, n], t: Fin[n]) -> Real:
    total = sum(exp(scores[i]) for i in range(t + 1))
    return sum(exp(scores[i]) / total * values[i] for i in range(t + 1))


@theorem
def lowering_the_threshold_does_not_lower_recall(
    scores: Tensor[Real, n], truth: Tensor[bool, n], low: Real, high: Real
):
    assume(hsome=truth.any(), horder=low <= high)
    assert hits(scores >= high, truth) / truth.sum() <= hits(scores >= low, truth) / truth.sum()


@theorem
def f1_lies_between_precision_and_recall(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    assume(hhit=hits(pred, truth) > 0)
    precision, recall = hits(pred, truth) / pred.sum(), hits(pred, truth) / truth.sum()
    f1 = 2 * hits(pred, truth) / (pred.sum() + truth.sum())
    assert min(precision, recall) <= f1 <= max(precision, recall)


@theorem
def iou_is_one_only_for_equal_masks(a: Tensor[bool, n], b: Tensor[bool, n]):
    assume(hsome=a.any() or b.any())
    union = sum(1 for i in range(n) if a[i] or b[i])
    assert (hits(a, b) / union == 1) == (a == b).all()


@theorem
def pinball_loss_is_convex(r: Tensor[Real, n], s: Tensor[Real, n], q: Real, t: Real):
    assume(hq=0 <= q <= 1, ht=0 <= t <= 1)
    assert pinball(t * r + (1 - t) * s, q) <= t * pinball(r, q) + (1 - t) * pinball(s, q)


@theorem
def huber_loss_is_lipschitz_in_the_residuals(r: Tensor[Real, n], s: Tensor[Real, n], delta: Real):
    assume(hdelta=delta > 0)
    gap = sum(huber(x, delta) for x in r) - sum(huber(x, delta) for x in s)
    assert abs(gap) <= delta * abs(r - s).sum()


@theorem
def a_wider_ranking_margin_costs_at_most_the_difference(
    near: Tensor[Real, n], far: Tensor[Real, n], small: Real, large: Real
):
    assume(hn=n > 0, horder=small <= large)
    extra = relu(near - far + large).mean() - relu(near - far + small).mean()
    assert 0 <= extra <= large - small


@theorem
def rms_norm_entries_are_at_most_root_d(x: Tensor[Real, d]):
    assume(hd=d > 0)
    assert (abs(rms_norm(x)) <= sqrt(d)).all()


@theorem
def batch_norm_cancels_the_bias_of_the_layer_before(
    x: Tensor[Real, n, m], w: Tensor[Real, m, d], bias: Tensor[Real, d]
):
    assume(hn=n > 0)
    assert (batch_norm(x @ w + bias) == batch_norm(x @ w)).all()


@theorem
def a_bias_on_the_values_passes_through_attention(
    q: Tensor[Real, m, d],
    keys: Tensor[Real, n, d],
    values: Tensor[Real, n, d],
    bias: Tensor[Real, d],
):
    assume(hn=n > 0, hd=d > 0)
    assert (attention(q, keys, values + bias) == attention(q, keys, values) + bias).all()


@theorem
def causal_attention_passes_on_at_most_the_error_in_past_values(
    scores: Tensor[Real, n], values: Tensor[Real, n], other: Tensor[Real, n], t: Fin[n], eps: Real
):
    assume(hpast=all(abs(values[i] - other[i]) <= eps for i in range(t + 1)))
    assert abs(causal_read(scores, values, t) - causal_read(scores, other, t)) <= eps
