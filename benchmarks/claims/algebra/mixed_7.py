"""Identities of sums and matrices."""

from symcheck import Real, Tensor, assume, cat, ones, outer, sizes, theorem, trace, tril

n, m, d, k = sizes("n m d k")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


def fro(x: Tensor[Real, n, d]) -> Real:
    return (x**2).sum()


@theorem
def variance_by_moments(x: Tensor[Real, n]):
    """The variance is the second moment less the squared mean."""
    assume(hn=n >= 1)
    assert ((x - x.mean()) ** 2).mean() == (x**2).mean() - x.mean() ** 2


@theorem
def polarisation(x: Tensor[Real, d], y: Tensor[Real, d]):
    """An inner product follows from two squared norms."""
    assert 4 * (x @ y) == sq(x + y) - sq(x - y)


@theorem
def trace_cycles(a: Tensor[Real, n, m], b: Tensor[Real, m, d], c: Tensor[Real, d, n]):
    """The trace is cyclic."""
    assert trace(a @ b @ c) == trace(c @ a @ b)


@theorem
def outer_norm(x: Tensor[Real, n], y: Tensor[Real, m]):
    """The energy of an outer product is the product of energies."""
    assert fro(outer(x, y)) == sq(x) * sq(y)


@theorem
def pooled_mean(x: Tensor[Real, n], y: Tensor[Real, m]):
    """The mean of two batches is the weighted mean of their means."""
    assume(hm=m >= 1, hn=n >= 1)
    assert cat([x, y]).mean() == (n * x.mean() + m * y.mean()) / (n + m)


@theorem
def differences_telescope(x: Tensor[Real, n + 1]):
    """Successive differences add up to the total change."""
    assert (x[1:] - x[:-1]).sum() == x[n] - x[0]


@theorem
def low_rank_merge(
    x: Tensor[Real, n, d], w: Tensor[Real, d, m], a: Tensor[Real, d, k], b: Tensor[Real, k, m]
):
    """A low-rank adapter can be merged into its weight."""
    assert (x @ w + (x @ a) @ b == x @ (w + a @ b)).all()


@theorem
def centring_is_idempotent(z: Tensor[Real, n, d]):
    """Centring twice is centring once."""
    assume(hd=d >= 1, hn=n >= 1)
    c = z - z.mean(0)
    assert (c - c.mean(0) == c).all()


@theorem
def cumsum_by_triangle(x: Tensor[Real, n]):
    """A running sum is a product with a triangle of ones."""
    assert (tril(ones(n, n)) @ x == x.cumsum(0)).all()


@theorem
def skew_form_vanishes(a: Tensor[Real, n, n], x: Tensor[Real, n]):
    """The quadratic form of a skew matrix is zero."""
    assert x @ (a - a.T) @ x == 0


@theorem
def running_mean(x: Tensor[Real, n + 2]):
    """The mean can be updated by its last sample."""
    assert x.mean() == x[:-1].mean() + (x[-1] - x[:-1].mean()) / (n + 2)
