"""Identities of finite sums and matrices."""

from symcheck import Nat, Real, Tensor, assume, eye, outer, sizes, theorem, trace

n, m, d = sizes("n m d")


def mean(xs: list[Real]) -> Real:
    return sum(xs) / len(xs)


@theorem
def frobenius_product_is_a_trace(a: Tensor[Real, n, m], b: Tensor[Real, n, m]):
    """The entrywise inner product of two matrices is the trace of A^T B."""
    assert (a * b).sum() == trace(a.T @ b)


@theorem
def linear_layer_commutes_with_mean_pooling(
    x: Tensor[Real, n, d], w: Tensor[Real, d, m], b: Tensor[Real, m]
):
    """Pooling before or after an affine layer gives the same vector."""
    assume(hn=n > 0)
    assert ((x @ w + b).mean(dim=0) == x.mean(dim=0) @ w + b).all()


@theorem
def antisymmetric_matrix_has_zero_quadratic_form(a: Tensor[Real, n, n], x: Tensor[Real, n]):
    """An antisymmetric vector field is orthogonal to the position."""
    assume(hskew=(a.T == -a).all())
    assert x @ a @ x == 0


@theorem
def running_mean_updates_incrementally(xs: list[Real], x: Real):
    """One more sample moves the mean by its error over the new count."""
    assume(hsome=len(xs) > 0)
    assert mean(xs + [x]) == mean(xs) + (x - mean(xs)) / (len(xs) + 1)


@theorem
def covariance_needs_only_one_side_centred(x: Tensor[Real, n], y: Tensor[Real, n]):
    """Centring the second variable does not change the cross-product."""
    assume(hn=n > 0)
    assert (x - x.mean()) @ (y - y.mean()) == (x - x.mean()) @ y


@theorem
def linear_decay_schedule_has_a_closed_form_area(peak: Real, steps: Nat):
    """The rates of a linear decay add up to a triangle."""
    assume(hsteps=steps > 0)
    assert sum(peak * (1 - t / steps) for t in range(steps)) == peak * (steps + 1) / 2


@theorem
def householder_reflection_preserves_length(v: Tensor[Real, d], x: Tensor[Real, d]):
    """Reflecting in the plane normal to a unit vector keeps the squared norm."""
    assume(hunit=v @ v == 1)
    y = (eye(d) - 2 * outer(v, v)) @ x
    assert y @ y == x @ x


@theorem
def total_variance_splits_within_and_between_groups(x: Tensor[Real, m, n]):
    """The law of total variance for groups of equal size."""
    assume(hm=m > 0, hn=n > 0)
    within = x.var(dim=1, correction=0).mean()
    assert x.var(correction=0) == within + x.mean(dim=1).var(correction=0)


@theorem
def factorisation_machine_runs_in_linear_time(v: Tensor[Real, n, d], x: Tensor[Real, n]):
    """The pairwise interactions are half of a square of sums less a sum of squares."""
    pairs = sum((v[i] @ v[j]) * x[i] * x[j] for i in range(n) for j in range(i + 1, n))
    assert pairs == ((x @ v) ** 2 - (x**2) @ (v**2)).sum() / 2


@theorem
def momentum_displacement_accounts_for_every_gradient(
    v: Tensor[Real, n + 1], g: Tensor[Real, n], beta: Real
):
    """The velocities add up to the gradients, less what is still in the buffer."""
    assume(hstart=v[0] == 0, hupdate=all(v[t + 1] == beta * v[t] + g[t] for t in range(n)))
    assert (1 - beta) * v.sum() == g.sum() - beta * v[n]
