"""Elementary inequalities of vectors."""

from symcheck import Real, Tensor, assume, exp, log, logsumexp, relu, sizes, theorem

n = sizes("n")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


@theorem
def l2_below_l1(x: Tensor[Real, n]):
    """The Euclidean norm is at most the sum of sizes."""
    assert x.norm() <= abs(x).sum()


@theorem
def holder_extreme(x: Tensor[Real, n], y: Tensor[Real, n]):
    """An inner product is at most the largest size times the sum of sizes."""
    assume(hn=n >= 1)
    assert abs(x @ y) <= abs(x).max() * abs(y).sum()


@theorem
def young_with_weight(x: Tensor[Real, n], y: Tensor[Real, n], e: Real):
    """Young's inequality with a weight."""
    assume(he=e > 0)
    assert 2 * (x @ y) <= e * sq(x) + sq(y) / e


@theorem
def harmonic_below_arithmetic(x: Tensor[Real, n]):
    """The harmonic mean is at most the arithmetic mean."""
    assume(hn=n >= 1, hx=(x > 0).all())
    assert 1 / (1 / x).mean() <= x.mean()


@theorem
def maximum_is_subadditive(x: Tensor[Real, n], y: Tensor[Real, n]):
    """The maximum of a sum is at most the sum of maxima."""
    assume(hn=n >= 1)
    assert (x + y).max() <= x.max() + y.max()


@theorem
def relu_is_nonexpansive(x: Tensor[Real, n], y: Tensor[Real, n]):
    """ReLU does not increase distances."""
    assert sq(relu(x) - relu(y)) <= sq(x - y)


@theorem
def logsumexp_sandwich(x: Tensor[Real, n]):
    """Log-sum-exp is within log n of the maximum."""
    assume(hn=n >= 1)
    assert x.max() <= logsumexp(x, 0) <= x.max() + log(n)


@theorem
def softplus_near_relu(x: Tensor[Real, n]):
    """Softplus exceeds ReLU by at most log 2."""
    assert (log(1 + exp(x)) <= relu(x) + log(2)).all()


@theorem
def geometric_below_arithmetic(x: Tensor[Real, n]):
    """The geometric mean is at most the arithmetic mean."""
    assume(hn=n >= 1, hx=(x > 0).all())
    assert exp(log(x).mean()) <= x.mean()


@theorem
def clipped_norm(g: Tensor[Real, n], c: Real):
    """Clipping by norm keeps the norm within the threshold."""
    assume(hn=n >= 1, hc=c > 0)
    assert (g * c / max(c, g.norm())).norm() <= c


@theorem
def mediant(a: Tensor[Real, n], b: Tensor[Real, n]):
    """A ratio of sums is at most the largest ratio."""
    assume(hn=n >= 1, hb=(b > 0).all())
    assert a.sum() / b.sum() <= (a / b).max()
