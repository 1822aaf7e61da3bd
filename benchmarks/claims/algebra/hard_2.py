"""Covariances, block matrices, prefix sums and unrolled updates."""

from symcheck import Real, Tensor, assume, cat, eye, refuted, sizes, tensor, theorem

n, m, d = sizes("n m d")


def outer(u: Tensor[Real, n], v: Tensor[Real, m]) -> Tensor[Real, n, m]:
    return u.unsqueeze(1) * v.unsqueeze(0)


def scatter_matrix(z: Tensor[Real, n, d]) -> Tensor[Real, d, d]:
    centred = z - z.mean(dim=0)
    return centred.T @ centred


def prefix_sums(x: Tensor[Real, n]) -> Tensor[Real, n]:
    return tensor([x[: t + 1].sum() for t in range(n)])


def discounted(rewards: list[Real], gamma: Real) -> Real:
    return sum(gamma**t * r for t, r in enumerate(rewards))


def commutator(a: Tensor[Real, n, n], b: Tensor[Real, n, n]) -> Tensor[Real, n, n]:
    return a @ b - b @ a


@theorem(needs=["hn"])
def centring_matrix_gives_the_scatter_matrix(z: Tensor[Real, n, d]):
    assume(hn=n > 0)
    h = eye(n) - 1 / n
    assert (z.T @ h @ z == scatter_matrix(z)).all()


@theorem(needs=["hn", "hm"])
def scatter_matrices_of_two_devices_merge(a: Tensor[Real, n, d], b: Tensor[Real, m, d]):
    assume(hn=n > 0, hm=m > 0)
    gap = a.mean(dim=0) - b.mean(dim=0)
    merged = scatter_matrix(a) + scatter_matrix(b) + n * m / (n + m) * outer(gap, gap)
    assert (scatter_matrix(cat([a, b], dim=0)) == merged).all()


@theorem(needs=["hregular"])
def sherman_morrison_inverts_a_rank_one_update(u: Tensor[Real, d], v: Tensor[Real, d]):
    assume(hregular=1 + v @ u != 0)
    inverse = eye(d) - outer(u, v) / (1 + v @ u)
    assert ((eye(d) + outer(u, v)) @ inverse == eye(d)).all()


@theorem(needs=["hsymmetric", "hdiffer"])
def eigenvectors_of_different_eigenvalues_are_orthogonal(
    a: Tensor[Real, d, d], u: Tensor[Real, d], v: Tensor[Real, d], lam: Real, mu: Real
):
    assume(hsymmetric=(a == a.T).all(), hdiffer=lam != mu)
    assume(hu=(a @ u == lam * u).all(), hv=(a @ v == mu * v).all())
    assert u @ v == 0


@theorem
def a_lower_triangular_matrix_of_ones_computes_prefix_sums(x: Tensor[Real, n]):
    lower = tensor([[1 if j <= i else 0 for j in range(n)] for i in range(n)])
    assert (lower @ x == prefix_sums(x)).all()


@theorem
def return_of_joined_segments_discounts_the_second(
    first: list[Real], second: list[Real], gamma: Real
):
    tail = gamma ** len(first) * discounted(second, gamma)
    assert discounted(first + second, gamma) == discounted(first, gamma) + tail


@theorem(needs=["hstart", "hupdate"])
def polyak_averaging_computes_the_mean_iterate(
    average: Tensor[Real, n + 1], theta: Tensor[Real, n + 1]
):
    assume(hstart=average[0] == theta[0])
    assume(
        hupdate=all(
            average[t] == average[t - 1] + (theta[t] - average[t - 1]) / (t + 1)
            for t in range(1, n + 1)
        )
    )
    assert average[n] == theta.mean()


@theorem(needs=["hstep"])
def recurrent_linear_attention_matches_the_parallel_form(
    state: Tensor[Real, n + 1, d],
    keys: Tensor[Real, n, d],
    values: Tensor[Real, n],
    q: Tensor[Real, d],
):
    assume(hstart=(state[0] == 0).all())
    assume(hstep=all((state[t + 1] == state[t] + values[t] * keys[t]).all() for t in range(n)))
    assert q @ state[n] == (keys @ q) @ values


@theorem
def square_of_a_total_unrolls_over_prefix_sums(x: Tensor[Real, n]):
    assert x.sum() ** 2 == 2 * (x * prefix_sums(x)).sum() - (x**2).sum()


@theorem
def commutators_obey_the_jacobi_identity(
    a: Tensor[Real, n, n], b: Tensor[Real, n, n], c: Tensor[Real, n, n]
):
    cyclic = commutator(a, commutator(b, c)) + commutator(b, commutator(c, a))
    assert (cyclic + commutator(c, commutator(a, b)) == 0).all()


@refuted
def scatter_of_a_sum_is_the_sum_of_scatters_plus_twice_the_cross_term(
    a: Tensor[Real, n, d], b: Tensor[Real, n, d]
):
    assume(hn=n > 0)
    cross = (a - a.mean(dim=0)).T @ (b - b.mean(dim=0))
    assert (scatter_matrix(a + b) == scatter_matrix(a) + scatter_matrix(b) + 2 * cross).all()


@refuted
def a_matrix_that_commutes_with_its_transpose_is_symmetric(a: Tensor[Real, n, n]):
    assume(hnormal=(commutator(a, a.T) == 0).all())
    assert (a == a.T).all()
