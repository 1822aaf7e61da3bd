"""Gram matrices, projections, running statistics and recurrences."""

from dataclasses import dataclass

from symcheck import Nat, Real, Tensor, assume, eye, prod, refuted, sizes, theorem

n, m, d = sizes("n m d")


@dataclass(frozen=True)
class Moments:
    count: Nat
    mean: Real
    m2: Real


def moments(xs: list[Real]) -> Moments:
    mu = sum(xs) / len(xs)
    return Moments(len(xs), mu, sum((x - mu) ** 2 for x in xs))


def welford(state: Moments, x: Real) -> Moments:
    delta = x - state.mean
    mu = state.mean + delta / (state.count + 1)
    return Moments(state.count + 1, mu, state.m2 + delta * (x - mu))


def trace(a: Tensor[Real, n, n]) -> Real:
    return sum(a[i, i] for i in range(n))


def covariance(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    centred = z - z.mean(dim=0, keepdim=True)
    return centred.T @ centred / (n - 1)


def kron(u: Tensor[Real, n], v: Tensor[Real, m]) -> Tensor[Real, n * m]:
    return (u.unsqueeze(1) * v.unsqueeze(0)).reshape(n * m)


@theorem(needs=["hsome"])
def welford_update_tracks_the_moments(xs: list[Real], x: Real):
    assume(hsome=len(xs) > 0)
    assert welford(moments(xs), x) == moments(xs + [x])


@theorem(needs=["hn"])
def covariance_of_a_linear_map_is_a_sandwich(z: Tensor[Real, n, d], w: Tensor[Real, d, m]):
    assume(hn=n >= 2)
    assert (covariance(z @ w) == w.T @ covariance(z) @ w).all()


@theorem(needs=["hsymmetric", "hidempotent"])
def orthogonal_projection_splits_the_energy(p: Tensor[Real, d, d], x: Tensor[Real, d]):
    assume(hsymmetric=(p == p.T).all(), hidempotent=(p @ p == p).all())
    inside, outside = p @ x, x - p @ x
    assert inside @ inside + outside @ outside == x @ x


@theorem
def inner_product_of_kronecker_products_factorises(
    a: Tensor[Real, n], b: Tensor[Real, m], u: Tensor[Real, n], v: Tensor[Real, m]
):
    assert kron(a, b) @ kron(u, v) == (a @ u) * (b @ v)


@theorem
def lagrange_identity(x: Tensor[Real, d], y: Tensor[Real, d]):
    minors = sum((x[i] * y[j] - x[j] * y[i]) ** 2 for j in range(d) for i in range(j))
    assert (x @ x) * (y @ y) - (x @ y) ** 2 == minors


@theorem
def discounted_td_errors_add_up_to_the_advantage(
    reward: Tensor[Real, n], value: Tensor[Real, n + 1], gamma: Real
):
    """Generalised advantage estimation with lambda equal to one."""
    td = [reward[t] + gamma * value[t + 1] - value[t] for t in range(n)]
    bootstrapped = sum(gamma**t * reward[t] for t in range(n)) + gamma**n * value[n]
    assert sum(gamma**t * delta for t, delta in enumerate(td)) == bootstrapped - value[0]


@theorem(needs=["hstart", "hstep"])
def momentum_buffer_under_a_constant_gradient(buffer: Tensor[Real, n + 1], g: Real, mu: Real):
    assume(hstart=buffer[0] == 0, hstep=all(buffer[t + 1] == mu * buffer[t] + g for t in range(n)))
    assert all((1 - mu) * buffer[t] == (1 - mu**t) * g for t in range(n + 1))


@theorem(needs=["hortho"])
def rotating_the_features_keeps_the_gram_matrix(z: Tensor[Real, n, d], q: Tensor[Real, d, d]):
    assume(hortho=(q @ q.T == eye(d)).all())
    rotated = z @ q
    assert (rotated @ rotated.T == z @ z.T).all()


@theorem
def double_centring_turns_distances_into_the_gram_matrix(z: Tensor[Real, n + 1, d]):
    """The first step of classical multidimensional scaling."""
    dist = ((z.unsqueeze(1) - z.unsqueeze(0)) ** 2).sum(dim=-1)
    doubly = dist - dist.mean(dim=0, keepdim=True) - dist.mean(dim=1, keepdim=True) + dist.mean()
    centred = z - z.mean(dim=0)
    assert (-doubly / 2 == centred @ centred.T).all()


@theorem
def survival_weights_of_a_ray_add_up_to_its_opacity(alpha: Tensor[Real, n]):
    """Alpha compositing, as in volume rendering."""
    weights = [alpha[i] * prod(1 - alpha[:i]) for i in range(n)]
    assert sum(weights) == 1 - prod(1 - alpha)


@refuted
def product_of_two_projections_is_a_projection(p: Tensor[Real, d, d], q: Tensor[Real, d, d]):
    assume(hp=(p @ p == p).all(), hq=(q @ q == q).all())
    assert (p @ q @ p @ q == p @ q).all()


@refuted
def trace_of_a_square_is_the_squared_frobenius_norm(a: Tensor[Real, n, n]):
    assert trace(a @ a) == (a**2).sum()
