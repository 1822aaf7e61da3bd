"""Properties of evaluation metrics."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    arange,
    assume,
    exp,
    eye,
    log_softmax,
    sizes,
    sqrt,
    theorem,
)

n, m, k = sizes("n m k")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


@theorem
def mae_below_rmse(x: Tensor[Real, n], y: Tensor[Real, n]):
    """The mean absolute error is at most the root mean squared error."""
    assume(hn=n >= 1)
    assert abs(x - y).mean() <= sqrt(((x - y) ** 2).mean())


@theorem
def iou_below_dice(a: Tensor[bool, n], b: Tensor[bool, n]):
    """Intersection over union is at most the Dice score."""
    assume(hsome=(a | b).sum() > 0)
    assert (a & b).sum() / (a | b).sum() <= 2 * (a & b).sum() / (a.sum() + b.sum())


@theorem
def accuracy_and_error(a: Tensor[Fin[k], n], b: Tensor[Fin[k], n]):
    """Accuracy and error rate add up to one."""
    assume(hn=n >= 1)
    assert (a == b).sum() / n + (a != b).sum() / n == 1


@theorem
def hamming_triangle(a: Tensor[Fin[k], n], b: Tensor[Fin[k], n], c: Tensor[Fin[k], n]):
    """The Hamming distance obeys the triangle inequality."""
    assert (a != c).sum() <= (a != b).sum() + (b != c).sum()


@theorem
def f1_between(p: Real, r: Real):
    """The F1 score lies between precision and recall."""
    assume(hp=p > 0, hr=r > 0)
    assert min(p, r) <= 2 * p * r / (p + r) <= max(p, r)


@theorem
def smape_range(x: Tensor[Real, n], y: Tensor[Real, n], e: Real):
    """The symmetric percentage error lies between 0 and 2."""
    assume(hn=n >= 1, he=e > 0)
    assert 0 <= (2 * abs(x - y) / (abs(x) + abs(y) + e)).mean() <= 2


@theorem
def brier_ceiling(p: Tensor[Real, n], y: Fin[n]):
    """The multiclass Brier score is at most 2."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert sq(p - eye(n)[y]) <= 2


@theorem
def recall_grows(s: Tensor[Real, n], y: Tensor[bool, n], a: Real, b: Real):
    """A lower threshold finds at least as many positives."""
    assume(horder=a <= b)
    assert ((s > b) & y).sum() <= ((s > a) & y).sum()


@theorem
def auc_flips(a: Tensor[Real, n], b: Tensor[Real, m]):
    """Wins, losses and ties make up all pairs."""
    gap = a[:, None] - b[None, :]
    assert (gap > 0).sum() + (gap < 0).sum() + (gap == 0).sum() == n * m


@theorem
def perplexity_floor(z: Tensor[Real, n, k], y: Tensor[Fin[k], n]):
    """Perplexity is at least one."""
    assume(hk=k >= 1, hn=n >= 1)
    assert exp(-log_softmax(z, 1)[arange(n), y].mean()) >= 1


@theorem
def soft_dice_range(p: Tensor[Real, n], q: Tensor[Real, n]):
    """The smoothed Dice score lies in the unit interval."""
    assume(hp=((0 <= p) & (p <= 1)).all(), hq=((0 <= q) & (q <= 1)).all())
    assert 0 < (2 * (p @ q) + 1) / (p.sum() + q.sum() + 1) <= 1
