"""Jensen's inequality for the logarithm, and bounds on divergences."""

from symcheck import Real, Tensor, assume, exp, log, logsumexp, minimum, sizes, sqrt, theorem

n, m = sizes("n m")
Vector = Tensor[Real, n]
Matrix = Tensor[Real, n, m]


@theorem
def mean_below_log_mean_exp(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert w @ x <= w.sum() * log(w @ exp(x) / w.sum())


@theorem
def log_sum_inequality(w: Vector, x: Vector):
    """With `x = log(w / q)`, a divergence is at least that of the totals."""
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert w @ x >= -w.sum() * log(w @ exp(-x) / w.sum())


@theorem
def jensen_for_log(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0, hx=(x > 0).all())
    assert log(w @ x) >= log(w.sum()) + w @ log(x) / w.sum()


@theorem
def exp_of_a_mean(w: Vector, x: Vector):
    assume(hw=(w >= 0).all(), hsome=w.sum() > 0)
    assert exp(w @ x) <= w @ exp(w.sum() * x) / w.sum()


@theorem
def log_of_a_total_above_any_tangent(x: Vector, y: Vector):
    assume(hn=n > 0, hx=(x > 0).all(), hy=(y > 0).all())
    assert log(x.sum()) >= log(y.sum()) + y @ log(x / y) / y.sum()


@theorem
def log_of_a_total_against_another(x: Vector, y: Vector):
    assume(hn=n > 0, hx=(x > 0).all(), hy=(y > 0).all())
    assert log(x.sum()) <= log(y.sum()) + x @ log(x / y) / x.sum()


@theorem
def log_of_a_ratio_of_totals(x: Vector, y: Vector):
    assume(hn=n > 0, hx=(x > 0).all(), hy=(y > 0).all())
    assert log(x.sum() / y.sum()) <= x @ log(x / y) / x.sum()


@theorem
def maximum_below_logsumexp(x: Vector):
    assume(hn=n > 0)
    assert x.max() <= logsumexp(x, 0)


@theorem
def logsumexp_near_the_maximum(x: Vector):
    assume(hn=n > 0)
    assert logsumexp(x, 0) <= x.max() + log(n)


@theorem
def logsumexp_is_nonexpansive(x: Vector, y: Vector):
    assume(hn=n > 0)
    assert exp(x).sum() <= exp(y + (x - y).max()).sum()
    assert logsumexp(x, 0) <= logsumexp(y, 0) + (x - y).max()


@theorem
def hoeffdings_lemma_for_a_coin(p: Real, h: Real):
    assume(hp=0 <= p <= 1)
    assert log(1 - p + p * exp(h)) <= p * h + h**2 / 8


@theorem
def pinskers_inequality(p: Vector, q: Vector):
    assume(hp=(p > 0).all() and p.sum() == 1, hq=(q > 0).all() and q.sum() == 1)
    assert (3 * (p - q) ** 2 <= 2 * (p + 2 * q) * (p * log(p / q) - p + q)).all()
    assert (3 * (p - q) ** 2 / (p + 2 * q) <= 2 * (p * log(p / q) - p + q)).all()
    assert 3 * ((p - q) ** 2 / (p + 2 * q)).sum() <= 2 * p @ log(p / q)
    assert abs(p - q).sum() ** 2 <= 3 * ((p - q) ** 2 / (p + 2 * q)).sum()
    assert p @ log(p / q) >= abs(p - q).sum() ** 2 / 2


@theorem
def total_variation_below_hellinger(p: Vector, q: Vector):
    assume(hp=(p >= 0).all(), hq=(q >= 0).all())
    apart, together = abs(sqrt(p) - sqrt(q)), sqrt(p) + sqrt(q)
    assert (abs(p - q) <= apart * together).all()
    assert abs(p - q).sum() <= apart @ together
    assert (together**2).sum() <= 2 * (p + q).sum()
    assert apart @ together <= sqrt(((sqrt(p) - sqrt(q)) ** 2).sum()) * sqrt((together**2).sum())
    assert abs(p - q).sum() <= sqrt(((sqrt(p) - sqrt(q)) ** 2).sum()) * sqrt(2 * (p + q).sum())


@theorem
def le_cams_inequality(p: Vector, q: Vector):
    assume(hp=(p >= 0).all(), hq=(q >= 0).all(), hsome=(p + q).sum() > 0)
    assert (sqrt(p * q) <= sqrt(minimum(p, q)) * sqrt(p + q)).all()
    assert sqrt(p * q).sum() <= sqrt(minimum(p, q)) @ sqrt(p + q)
    assert (sqrt(minimum(p, q)) @ sqrt(p + q)) ** 2 <= minimum(p, q).sum() * (p + q).sum()
    assert minimum(p, q).sum() >= sqrt(p * q).sum() ** 2 / (p + q).sum()
