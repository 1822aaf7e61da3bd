"""Agreement scores, normalisation layers, pooling and attention."""

from collections.abc import Callable

from symcheck import (
    Nat,
    Real,
    Tensor,
    assume,
    cat,
    exp,
    implies,
    log,
    refuted,
    sizes,
    softmax,
    sqrt,
    theorem,
)

n, m, d, k = sizes("n m d k")

GROUP_EPS = 1e-5


def auc(pos: list[Real], neg: list[Real]) -> Real:
    wins = sum((p > q) + (p == q) / 2 for p in pos for q in neg)
    return wins / (len(pos) * len(neg))


def layer_norm(x: Tensor[Real, d], eps: Real = GROUP_EPS) -> Tensor[Real, d]:
    centred = x - x.mean()
    return centred / sqrt((centred**2).mean() + eps)


def attend(scores: Tensor[Real, n], values: Tensor[Real, n, d]) -> Tensor[Real, d]:
    return softmax(scores, dim=0) @ values


def soft_iou(p: Tensor[Real, n], q: Tensor[Real, n]) -> Real:
    both = (p * q).sum()
    return both / (p.sum() + q.sum() - both)


def hausdorff(dist: Tensor[Real, n, m]) -> Real:
    return max(max(dist.min(dim=1).values), max(dist.min(dim=0).values))


def log_cosh(r: Real) -> Real:
    return log((exp(r) + exp(-r)) / 2)


@theorem(needs=["hincreasing"])
def auc_ignores_an_increasing_calibration(
    pos: list[Real], neg: list[Real], f: Callable[[Real], Real]
):
    assume(hsome=len(pos) > 0 and len(neg) > 0)
    assume(hincreasing=all(implies(a < b, f(a) < f(b)) for a in pos + neg for b in pos + neg))
    assert auc([f(p) for p in pos], [f(q) for q in neg]) == auc(pos, neg)


@theorem(needs=["hvaries"])
def layer_norm_without_epsilon_is_idempotent(x: Tensor[Real, d + 1]):
    assume(hvaries=max(x) > min(x))
    once = layer_norm(x, eps=0)
    assert (layer_norm(once, eps=0) == once).all()


@theorem(needs=["hc"])
def rescaling_the_input_of_layer_norm_rescales_epsilon(x: Tensor[Real, d + 1], c: Real):
    assume(hc=c > 0)
    assert (layer_norm(c * x) == layer_norm(x, eps=GROUP_EPS / c**2)).all()


@theorem
def attention_over_two_blocks_mixes_their_outputs(
    s: Tensor[Real, n + 1],
    t: Tensor[Real, m + 1],
    u: Tensor[Real, n + 1, d],
    v: Tensor[Real, m + 1, d],
):
    share = exp(s).sum() / (exp(s).sum() + exp(t).sum())
    whole = attend(cat([s, t], dim=0), cat([u, v], dim=0))
    assert (whole == share * attend(s, u) + (1 - share) * attend(t, v)).all()


@theorem(needs=["hkeep"])
def masking_keys_is_the_same_as_dropping_them(
    scores: Tensor[Real, n], values: Tensor[Real, n], keep: Tensor[bool, n]
):
    assume(hkeep=keep.any())
    weights = exp(scores) * keep
    assert weights @ values / weights.sum() == softmax(scores[keep], dim=0) @ values[keep]


@theorem(needs=["hp", "hq"])
def soft_iou_is_at_most_soft_dice(p: Tensor[Real, n], q: Tensor[Real, n]):
    assume(hp=all(0 <= x <= 1 for x in p), hq=all(0 <= x <= 1 for x in q), hsome=p.sum() > 0)
    assert 0 <= soft_iou(p, q) <= 2 * (p @ q) / (p.sum() + q.sum()) <= 1


@theorem(needs=["hn", "hm"])
def chamfer_distance_is_at_most_twice_the_hausdorff_distance(dist: Tensor[Real, n, m]):
    assume(hn=n > 0, hm=m > 0)
    assert dist.min(dim=1).mean() + dist.min(dim=0).mean() <= 2 * hausdorff(dist)


@theorem
def log_cosh_loss_is_within_log_two_a_sample_of_l1(residuals: list[Real]):
    loss, l1 = sum(log_cosh(r) for r in residuals), sum(abs(r) for r in residuals)
    assert l1 - len(residuals) * log(2) <= loss <= l1


@theorem(needs=["hpredicted"])
def micro_precision_lies_between_the_class_precisions(
    tp: Tensor[Nat, k + 1], fp: Tensor[Nat, k + 1]
):
    assume(hpredicted=(tp + fp > 0).all())
    per_class = tp / (tp + fp)
    assert min(per_class) <= tp.sum() / (tp + fp).sum() <= max(per_class)


@theorem(needs=["hcounts"])
def cohens_kappa_is_at_most_one(table: Tensor[Real, k, k]):
    assume(hcounts=(table >= 0).all(), hsome=table.sum() > 0)
    observed = sum(table[c, c] for c in range(k)) / table.sum()
    chance = table.sum(dim=0) @ table.sum(dim=1) / table.sum() ** 2
    assume(hchance=chance < 1)
    assert (observed - chance) / (1 - chance) <= 1


@refuted
def auc_of_pooled_folds_is_at_least_the_worse_fold(
    pos_a: list[Real], neg_a: list[Real], pos_b: list[Real], neg_b: list[Real]
):
    assume(hsome=min(len(pos_a), len(neg_a), len(pos_b), len(neg_b)) > 0)
    assert auc(pos_a + pos_b, neg_a + neg_b) >= min(auc(pos_a, neg_a), auc(pos_b, neg_b))


@refuted
def repeating_a_key_leaves_attention_unchanged(s: Tensor[Real, n + 1], v: Tensor[Real, n + 1, d]):
    assert (attend(cat([s, s[:1]], dim=0), cat([v, v[:1]], dim=0)) == attend(s, v)).all()
