"""Facts on finite probability distributions."""

from symcheck import Fin, Real, Tensor, assume, minimum, outer, sizes, softmax, theorem

n, m = sizes("n m")


def sq(x: Tensor[Real, n]) -> Real:
    return (x**2).sum()


@theorem
def markov(p: Tensor[Real, n], x: Tensor[Real, n], a: Real):
    """Markov's inequality."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hx=(x >= 0).all(), ha=a > 0)
    assert (p * (x >= a)).sum() <= p @ x / a


@theorem
def union_bound(p: Tensor[Real, n], a: Tensor[bool, n], b: Tensor[bool, n]):
    """The probability of a union is at most the sum."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert (p * (a | b)).sum() <= (p * a).sum() + (p * b).sum()


@theorem
def channel_keeps_mass(p: Tensor[Real, n], w: Tensor[Real, n, m]):
    """A channel maps a distribution to a distribution."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hw=(w >= 0).all(), hw_sum=(w.sum(1) == 1).all())
    assert (p @ w).sum() == 1 and (p @ w >= 0).all()


@theorem
def expectation_in_range(p: Tensor[Real, n], x: Tensor[Real, n]):
    """An expectation lies between the extremes."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert x.min() <= p @ x <= x.max()


@theorem
def variation_by_overlap(p: Tensor[Real, n], q: Tensor[Real, n]):
    """Total variation is one less the overlap."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q >= 0).all(), hq_sum=q.sum() == 1)
    assert abs(p - q).sum() / 2 == 1 - minimum(p, q).sum()


@theorem
def collision_floor(p: Tensor[Real, n]):
    """Two draws collide with probability at least one over n."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert sq(p) >= 1 / n


@theorem
def posterior_is_normalised(p: Tensor[Real, n], like: Tensor[Real, n]):
    """Bayes' rule gives a distribution."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hlike=(like > 0).all())
    assert (p * like / (p @ like)).sum() == 1


@theorem
def independent_product(
    p: Tensor[Real, n], q: Tensor[Real, m], x: Tensor[Real, n], y: Tensor[Real, m]
):
    """Expectations of independent variables multiply."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q >= 0).all(), hq_sum=q.sum() == 1)
    assert (outer(p, q) * outer(x, y)).sum() == (p @ x) * (q @ y)


@theorem
def unit_variance_bound(p: Tensor[Real, n], x: Tensor[Real, n]):
    """A variable in the unit interval has variance at most a quarter."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hx=((0 <= x) & (x <= 1)).all())
    assert p @ x**2 - (p @ x) ** 2 <= 0.25


@theorem
def softmax_keeps_order(z: Tensor[Real, n], i: Fin[n], j: Fin[n]):
    """A larger logit has a larger probability."""
    assume(hn=n >= 1)
    assume(horder=z[i] < z[j])
    assert softmax(z, 0)[i] < softmax(z, 0)[j]
