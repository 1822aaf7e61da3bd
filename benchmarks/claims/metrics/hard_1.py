"""Confusion matrices, ranking metrics, normalisation layers and masked attention."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    exp,
    log,
    maximum,
    refuted,
    sizes,
    sqrt,
    tensor,
    theorem,
    where,
)

n, d, k = sizes("n d k")

EPS = 1e-6


def confusion(truth: Tensor[Fin[k], n], pred: Tensor[Fin[k], n], k: int) -> Tensor[int, k, k]:
    return tensor([[((truth == a) & (pred == b)).sum() for b in range(k)] for a in range(k)])


def precision_at(relevant: Tensor[bool, n], cutoff: Nat) -> Real:
    return relevant[:cutoff].sum() / cutoff


def average_precision(relevant: Tensor[bool, n]) -> Real:
    return sum(precision_at(relevant, r + 1) for r in range(n) if relevant[r]) / relevant.sum()


def rms_norm(x: Tensor[Real, d]) -> Tensor[Real, d]:
    return x / sqrt((x**2).mean() + EPS)


def causal_attention(scores: Tensor[Real, n, n], values: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    allowed = tensor([[j <= i for j in range(n)] for i in range(n)])
    weights = where(allowed, exp(scores), 0)
    return (weights / weights.sum(dim=1, keepdim=True)) @ values


def pinball(y: Tensor[Real, n], guess: Real, level: Real) -> Real:
    return maximum(level * (y - guess), (level - 1) * (y - guess)).sum()


@theorem
def confusion_rows_add_up_to_the_support(truth: Tensor[Fin[k], n], pred: Tensor[Fin[k], n]):
    table = confusion(truth, pred, k)
    assert all(table[c].sum() == (truth == c).sum() for c in range(k))


@theorem
def off_diagonal_confusion_counts_the_errors(truth: Tensor[Fin[k], n], pred: Tensor[Fin[k], n]):
    table = confusion(truth, pred, k)
    assert sum(table[a, b] for a in range(k) for b in range(k) if a != b) == (truth != pred).sum()


@theorem(needs=["hsome"])
def average_precision_is_a_positive_fraction(relevant: Tensor[bool, n]):
    assume(hsome=relevant.any())
    assert 0 < average_precision(relevant) <= 1


@theorem
def matthews_correlation_is_at_most_one_in_magnitude(pred: Tensor[bool, n], truth: Tensor[bool, n]):
    tp, tn = (pred & truth).sum(), (~pred & ~truth).sum()
    fp, fn = (pred & ~truth).sum(), (~pred & truth).sum()
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    assume(hmargins=margins > 0)
    assert abs((tp * tn - fp * fn) / sqrt(margins)) <= 1


@theorem
def rms_norm_bounds_each_feature_by_the_root_of_the_width(x: Tensor[Real, d]):
    assume(hd=d > 0)
    assert (abs(rms_norm(x)) < sqrt(d)).all()


@theorem(needs=["hpast"])
def causal_attention_ignores_future_values(
    scores: Tensor[Real, n, n], values: Tensor[Real, n, d], other: Tensor[Real, n, d], t: Fin[n]
):
    assume(hpast=all((values[i] == other[i]).all() for i in range(t + 1)))
    assert (causal_attention(scores, values)[t] == causal_attention(scores, other)[t]).all()


@theorem
def first_token_attends_only_to_itself(
    scores: Tensor[Real, n + 1, n + 1], values: Tensor[Real, n + 1, d]
):
    assert (causal_attention(scores, values)[0] == values[0]).all()


@theorem(needs=["hbelow", "habove"])
def a_quantile_minimises_the_pinball_loss(y: Tensor[Real, n], q: Real, other: Real, level: Real):
    assume(hlevel=0 <= level <= 1)
    assume(hbelow=(y < q).sum() <= level * n, habove=(y <= q).sum() >= level * n)
    assert pinball(y, q, level) <= pinball(y, other, level)


@theorem
def top_one_hits_are_among_the_top_five_hits(logits: Tensor[Real, n, k], labels: Tensor[Fin[k], n]):
    top1 = sum(argmax(logits[i]) == labels[i] for i in range(n))
    top5 = sum((logits[i] > logits[i, labels[i]]).sum() < 5 for i in range(n))
    assert top1 <= top5


@theorem(needs=["hbetter"])
def promoting_a_more_relevant_item_never_lowers_dcg(gain: Tensor[Real, n], a: Fin[n], b: Fin[n]):
    assume(hearlier=a < b, hbetter=gain[a] <= gain[b])
    swapped = [gain[b] if r == a else gain[a] if r == b else gain[r] for r in range(n)]
    before = sum(g / log(r + 2) for r, g in enumerate(gain))
    assert before <= sum(g / log(r + 2) for r, g in enumerate(swapped))


@refuted
def precision_never_rises_with_the_cutoff(relevant: Tensor[bool, n], cutoff: Nat):
    assume(hcutoff=0 < cutoff < n, hfirst=relevant[0])
    assert precision_at(relevant, cutoff + 1) <= precision_at(relevant, cutoff)


@refuted
def rms_norm_is_idempotent(x: Tensor[Real, d]):
    assume(hd=d > 0)
    assert (rms_norm(rms_norm(x)) == rms_norm(x)).all()
