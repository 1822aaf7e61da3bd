"""Properties of training objectives."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    log_softmax,
    maximum,
    minimum,
    relu,
    sigmoid,
    sizes,
    theorem,
    where,
)

n, d = sizes("n d")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


@theorem
def cross_entropy_shift(z: Tensor[Real, n], y: Fin[n], c: Real):
    """A common shift of logits leaves cross entropy unchanged."""
    assume(hn=n >= 1)
    assert log_softmax(z + c, 0)[y] == log_softmax(z, 0)[y]


@theorem
def huber_below_square(x: Tensor[Real, n], c: Real):
    """The Huber loss is at most half the squared error."""
    assume(hc=c > 0)
    assert where(abs(x) <= c, x**2 / 2, c * (abs(x) - c / 2)).sum() <= sq(x) / 2


@theorem
def hinge_counts_errors(s: Tensor[Real, n]):
    """The hinge loss bounds the number of errors."""
    assert (s <= 0).sum() <= relu(1 - s).sum()


@theorem
def focal_below_log_loss(p: Tensor[Real, n]):
    """The focal loss is at most the log loss."""
    assume(hp=((0 < p) & (p < 1)).all())
    assert -((1 - p) ** 2 * log(p)).sum() <= -log(p).sum()


@theorem
def pinball_is_nonnegative(x: Tensor[Real, n], t: Real):
    """The quantile loss is never negative."""
    assume(ht=0 <= t <= 1)
    assert maximum(t * x, (t - 1) * x).sum() >= 0


@theorem
def clipped_surrogate(r: Tensor[Real, n], a: Tensor[Real, n], e: Real):
    """The clipped surrogate is bounded by the clipped gains."""
    assume(hn=n >= 1, hr=(r > 0).all(), he=0 < e < 1)
    assert minimum(r * a, r.clamp(1 - e, 1 + e) * a).mean() <= (1 + e) * relu(a).mean()


@theorem
def vae_penalty(mu: Tensor[Real, d], v: Tensor[Real, d]):
    """The Gaussian prior penalty is at least half the squared mean."""
    assert (mu**2 + exp(v) - 1 - v).sum() / 2 >= sq(mu) / 2


@theorem
def smoothing_splits(z: Tensor[Real, n], y: Fin[n], e: Real):
    """Label smoothing mixes the hard and the uniform loss."""
    assume(hn=n >= 1, he=0 <= e <= 1)
    lp = log_softmax(z, 0)
    assert ((1 - e) * eye(n)[y] + e / n) @ lp == (1 - e) * lp[y] + e * lp.mean()


@theorem
def mean_is_best_constant(x: Tensor[Real, n], c: Real):
    """The mean minimises the squared error."""
    assume(hn=n >= 1)
    assert sq(x - x.mean()) <= sq(x - c)


@theorem
def triplet_translation(
    a: Tensor[Real, d], p: Tensor[Real, d], q: Tensor[Real, d], t: Tensor[Real, d]
):
    """The triplet loss ignores a translation."""
    assert relu(sq((a + t) - (p + t)) - sq((a + t) - (q + t)) + 1) == relu(
        sq(a - p) - sq(a - q) + 1
    )


@theorem
def preference_pair(x: Real):
    """The two orders of a preference cost at least 2 log 2 together."""
    assert -log(sigmoid(x)) - log(sigmoid(-x)) >= 2 * log(2)
