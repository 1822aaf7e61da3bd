"""Traces, orthogonalisation, convolutions and telescoping recurrences."""

from symcheck import Nat, Real, Tensor, assume, eye, prod, refuted, sizes, tensor, theorem

n, m, d = sizes("n m d")


def trace(a: Tensor[Real, n, n]) -> Real:
    return (a * eye(n)).sum()


def covariance(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real:
    return ((x - x.mean()) * (y - y.mean())).mean()


def kron(a: Tensor[Real, n, n], b: Tensor[Real, m, m]) -> Tensor[Real, n * m, n * m]:
    return tensor(
        [[a[i // m, j // m] * b[i % m, j % m] for j in range(n * m)] for i in range(n * m)]
    )


def circular_convolution(x: Tensor[Real, n], h: Tensor[Real, n]) -> Tensor[Real, n]:
    return tensor([sum(h[j] * x[(i - j) % n] for j in range(n)) for i in range(n)])


def rotate(x: Tensor[Real, d, 2], c: Tensor[Real, d], s: Tensor[Real, d]) -> Tensor[Real, d, 2]:
    return tensor(
        [[c[j] * x[j, 0] - s[j] * x[j, 1], s[j] * x[j, 0] + c[j] * x[j, 1]] for j in range(d)]
    )


@theorem
def trace_of_a_kronecker_product_is_the_product_of_traces(
    a: Tensor[Real, n, n], b: Tensor[Real, m, m]
):
    assert trace(kron(a, b)) == trace(a) * trace(b)


@theorem(needs=["hinverse"])
def a_change_of_basis_keeps_the_trace(
    a: Tensor[Real, n, n], p: Tensor[Real, n, n], q: Tensor[Real, n, n]
):
    assume(hinverse=(q @ p == eye(n)).all())
    assert trace(p @ a @ q) == trace(a)


@theorem(needs=["hortho"])
def reconstruction_error_of_pca_is_the_energy_left_out(
    z: Tensor[Real, n, d], basis: Tensor[Real, d, m]
):
    assume(hortho=(basis.T @ basis == eye(m)).all())
    codes = z @ basis
    assert ((z - codes @ basis.T) ** 2).sum() == (z**2).sum() - (codes**2).sum()


@theorem(needs=["hvaries"])
def regression_residuals_are_uncorrelated_with_the_input(
    x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]
):
    assume(hvaries=covariance(x, x) > 0)
    slope = covariance(x, y) / covariance(x, x)
    residual = y - y.mean() - slope * (x - x.mean())
    assert residual.sum() == 0 and residual @ x == 0
    assert covariance(y, y) == slope**2 * covariance(x, x) + (residual**2).mean()


@theorem
def circular_convolution_multiplies_the_totals(x: Tensor[Real, n], h: Tensor[Real, n]):
    assert circular_convolution(x, h).sum() == x.sum() * h.sum()


@theorem(needs=["hangle"])
def a_shared_rotary_position_keeps_the_attention_score(
    q: Tensor[Real, d, 2], key: Tensor[Real, d, 2], c: Tensor[Real, d], s: Tensor[Real, d]
):
    assume(hangle=(c**2 + s**2 == 1).all())
    assert (rotate(q, c, s) * rotate(key, c, s)).sum() == (q * key).sum()


@theorem(needs=["hlast", "hbackward"])
def backward_pass_over_rewards_gives_the_discounted_return(
    reward: Tensor[Real, n], ret: Tensor[Real, n + 1], gamma: Real
):
    assume(
        hlast=ret[-1] == 0,
        hbackward=all(ret[t] == reward[t] + gamma * ret[t + 1] for t in range(n)),
    )
    assert ret[0] == sum(gamma**t * reward[t] for t in range(n))


@theorem(needs=["hstart", "hstep"])
def signal_and_noise_of_a_diffusion_add_up_to_one(
    alpha: Tensor[Real, n], noise: Tensor[Real, n + 1]
):
    assume(hstart=noise[0] == 0)
    assume(hstep=all(noise[t + 1] == alpha[t] * noise[t] + 1 - alpha[t] for t in range(n)))
    assert prod(alpha) + noise[n] == 1


@theorem
def lambda_return_has_a_closed_form_mean_horizon(lam: Real, steps: Nat):
    horizon = sum((t + 1) * lam**t for t in range(steps))
    assert (1 - lam) ** 2 * horizon == 1 - (steps + 1) * lam**steps + steps * lam ** (steps + 1)


@theorem(needs=["hedges"])
def modularity_matrix_annihilates_the_constant_vector(w: Tensor[Real, n, n]):
    assume(hedges=w.sum() > 0)
    expected = w.sum(dim=1, keepdim=True) @ w.sum(dim=0, keepdim=True) / w.sum()
    assert ((w - expected).sum(dim=1) == 0).all()


@refuted
def uncorrelated_features_have_uncorrelated_squares(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assume(huncorrelated=covariance(x, y) == 0)
    assert covariance(x**2, y**2) == 0


@refuted
def averaging_adapter_factors_averages_the_updates(
    a: Tensor[Real, 2, n, m], b: Tensor[Real, 2, m, d]
):
    assert (a.mean(dim=0) @ b.mean(dim=0) == (a[0] @ b[0] + a[1] @ b[1]) / 2).all()
