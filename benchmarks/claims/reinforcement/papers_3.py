"""Lemmas on Bellman operators and policy gradients."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    sizes,
    softmax,
    theorem,
)

n, m = sizes("n m")


def entropy(p: Tensor[Real, n]) -> Real:
    return -(p * log(p)).sum()


@theorem
def evaluation_contracts(
    p: Tensor[Real, n, n], r: Tensor[Real, n], u: Tensor[Real, n], v: Tensor[Real, n], g: Real
):
    """Policy evaluation contracts in the maximum norm."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=(p.sum(1) == 1).all(), hg=0 <= g < 1)
    assert abs((r + g * (p @ u)) - (r + g * (p @ v))).max() <= g * abs(u - v).max()


@theorem
def optimality_is_monotone(
    p: Tensor[Real, n, m, n], r: Tensor[Real, n, m], u: Tensor[Real, n], v: Tensor[Real, n], g: Real
):
    """The optimality operator is monotone."""
    assume(hm=m >= 1, hn=n >= 1, hp=(p >= 0).all(), hp_sum=(p.sum(2) == 1).all(), hg=0 <= g < 1)
    assume(horder=(u <= v).all())
    assert ((r + g * (p @ u)).max(1).values <= (r + g * (p @ v)).max(1).values).all()


@theorem
def values_are_bounded(p: Tensor[Real, n, n], v: Tensor[Real, n], g: Real):
    """A value is at most the largest reward over one minus gamma."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=(p.sum(1) == 1).all(), hg=0 <= g < 1)
    r = v - g * (p @ v)
    assert abs(v).max() <= abs(r).max() / (1 - g)


@theorem
def baseline_is_unbiased(z: Tensor[Real, n], q: Tensor[Real, n], b: Real):
    """A baseline leaves the softmax policy gradient unchanged."""
    assume(hn=n >= 1)
    p = softmax(z, 0)
    score = eye(n) - p[None, :]
    assert ((p * (q - b)) @ score == (p * q) @ score).all()


@theorem
def soft_value_is_optimal(q: Tensor[Real, n], p: Tensor[Real, n], t: Real):
    """The soft value bounds each entropy-regularised return."""
    assume(hn=n >= 1, hp=(p > 0).all(), hp_sum=p.sum() == 1, ht=t > 0)
    assert p @ q + t * entropy(p) <= t * logsumexp(q / t, 0)


@theorem
def shaping_telescopes(r: Tensor[Real, n], phi: Tensor[Real, n + 1], g: Real):
    """Potential shaping changes a return by its boundary terms."""
    assume(hg=0 < g < 1)
    shaped = sum(g**t * (r[t] + g * phi[t + 1] - phi[t]) for t in range(n))
    assert shaped == sum(g**t * r[t] for t in range(n)) + g**n * phi[n] - phi[0]


@theorem
def epsilon_greedy_improves(q: Tensor[Real, n], p: Tensor[Real, n], e: Real):
    """The epsilon-greedy policy beats every epsilon-soft one."""
    assume(hn=n >= 1, hp=(p >= 0).all(), hp_sum=p.sum() == 1, he=0 <= e <= 1)
    assume(hsoft=(p >= e / n).all())
    assert p @ q <= e * q.mean() + (1 - e) * q.max()


@theorem
def maximisation_bias(q: Tensor[Real, n, m], p: Tensor[Real, n]):
    """The expected maximum is at least the maximal expectation."""
    assume(hm=m >= 1, hn=n >= 1, hp=(p >= 0).all(), hp_sum=p.sum() == 1)
    assert (p @ q).max() <= p @ q.max(1).values


@theorem
def greedy_regret(q: Tensor[Real, n], estimate: Tensor[Real, n]):
    """Acting greedily on an estimate loses at most twice its error."""
    assume(hn=n >= 1)
    assert q.max() - q[estimate.argmax()] <= 2 * abs(q - estimate).max()


@theorem
def leave_one_out(r: Tensor[Real, n + 2]):
    """Leave-one-out advantages are rescaled centred rewards."""
    assert (r - (r.sum() - r) / (n + 1) == (n + 2) / (n + 1) * (r - r.mean())).all()


@theorem
def doubly_robust(p: Tensor[Real, n], mu: Tensor[Real, n], r: Tensor[Real, n], q: Tensor[Real, n]):
    """The doubly robust estimate is unbiased for any reward model."""
    assume(hp=(p >= 0).all(), hp_sum=p.sum() == 1, hmu=(mu > 0).all(), hmu_sum=mu.sum() == 1)
    assert mu @ (p @ q + p / mu * (r - q)) == p @ r


@theorem
def occupancy_duality(p: Tensor[Real, n, n], rho: Tensor[Real, n], v: Tensor[Real, n], g: Real):
    """Start values equal rewards weighted by the occupancy."""
    assume(hp=(p >= 0).all(), hp_sum=(p.sum(1) == 1).all(), hg=0 <= g < 1)
    r = v - g * (p @ v)
    start = rho - g * (rho @ p)
    assert start @ v == rho @ r


@theorem
def simulation_step(p: Tensor[Real, n], q: Tensor[Real, n], v: Tensor[Real, n]):
    """A model's error in one step is at most total variation times span."""
    assume(
        hn=n >= 1, hp=(p >= 0).all(), hp_sum=p.sum() == 1, hq=(q >= 0).all(), hq_sum=q.sum() == 1
    )
    assert abs((p - q) @ v) <= abs(p - q).sum() / 2 * (v.max() - v.min())


@theorem
def dpo_reparametrisation(
    ref: Tensor[Real, n], r: Tensor[Real, n], beta: Real, i: Fin[n], j: Fin[n]
):
    """The optimal policy gives back reward differences."""
    assume(href=(ref > 0).all(), href_sum=ref.sum() == 1, hbeta=beta > 0)
    w = ref * exp(r / beta)
    p = w / w.sum()
    assert beta * (log(p[i] / ref[i]) - log(p[j] / ref[j])) == r[i] - r[j]


@theorem
def reversible_chain_is_nonexpansive(w: Tensor[Real, n, n], v: Tensor[Real, n]):
    """A reversible chain shrinks the stationary norm."""
    assume(hw=(w == w.T).all(), hw_sign=(w >= 0).all())
    mu = w.sum(1)
    assume(hmass=(mu > 0).all())
    p = w / mu[:, None]
    assert mu @ (p @ v) ** 2 <= mu @ v**2
