"""The collapse theorems in other words: three ways to say collapsed, three to hold spreads."""

from collections.abc import Callable

from symcheck import Fin, Real, Tensor, assume, exists, relu, sizes, tensor, theorem

n, d = sizes("n d")


def collapsed_by_exists(z: Tensor[Real, n, d]) -> bool:
    return exists(Tensor[Real, d], lambda point: all((row == point).all() for row in z))


def collapsed_onto_row_zero(z: Tensor[Real, n, d]) -> bool:
    return all(z[i, j] == z[0, j] for i in range(n) for j in range(d))


def collapsed_pairwise(z: Tensor[Real, n, d]) -> bool:
    return all(z[i, j] == z[k, j] for i in range(n) for k in range(n) for j in range(d))


def alignment(edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d]) -> Real:
    return sum((z[i, j] - z[k, j]) ** 2 for i, k in edges for j in range(d))


def spread(z: Tensor[Real, n, d], j: Fin[d]) -> Real:
    return sum((z[i, j] - z[k, j]) ** 2 for i in range(n) for k in range(n))


def list_guard(gamma: Real, spreads: list[Real]) -> Real:
    return sum(max(0, gamma - s) for s in spreads)


def tensor_guard(gamma: Real, spreads: Tensor[Real, d]) -> Real:
    return relu(gamma - spreads).sum()


def function_guard(gamma: Real, spreads: Callable[[Fin[d]], Real], d: int) -> Real:
    return sum(max(0, gamma - spreads(j)) for j in range(d))


def list_objective(edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real) -> Real:
    return alignment(edges, z) + list_guard(gamma, [spread(z, j) for j in range(d)])


def tensor_objective(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
) -> Real:
    return alignment(edges, z) + tensor_guard(gamma, tensor([spread(z, j) for j in range(d)]))


def function_objective(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
) -> Real:
    return alignment(edges, z) + function_guard(gamma, lambda j: spread(z, j), d)


@theorem(needs=["hgamma"])
def zero_list_pays_the_floor(gamma: Real):
    assume(hgamma=gamma >= 0)
    assert list_guard(gamma, [0] * d) == d * gamma


@theorem(needs=["hd", "hgamma"])
def zero_list_pays(gamma: Real):
    assume(hd=d > 0, hgamma=gamma > 0)
    assert list_guard(gamma, [0] * d) > 0


@theorem(needs=["hgamma"])
def zero_tensor_pays_the_floor(gamma: Real):
    assume(hgamma=gamma >= 0)
    assert tensor_guard(gamma, tensor([0 for _ in range(d)])) == d * gamma


@theorem(needs=["hd", "hgamma"])
def zero_tensor_pays(gamma: Real):
    assume(hd=d > 0, hgamma=gamma > 0)
    assert tensor_guard(gamma, tensor([0 for _ in range(d)])) > 0


@theorem(needs=["hgamma"])
def zero_function_pays_the_floor(gamma: Real):
    assume(hgamma=gamma >= 0)
    assert function_guard(gamma, lambda j: 0, d) == d * gamma


@theorem(needs=["hd", "hgamma"])
def zero_function_pays(gamma: Real):
    assume(hd=d > 0, hgamma=gamma > 0)
    assert function_guard(gamma, lambda j: 0, d) > 0


@theorem(needs=["hcollapsed"])
def collapse_by_exists_is_aligned(edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d]):
    assume(hcollapsed=collapsed_by_exists(z))
    assert alignment(edges, z) == 0


@theorem(needs=["hcollapsed"])
def collapse_by_exists_has_no_spread(z: Tensor[Real, n, d], j: Fin[d]):
    assume(hcollapsed=collapsed_by_exists(z))
    assert spread(z, j) == 0


@theorem(needs=["hcollapsed"])
def collapse_by_exists_leaves_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z))
    assert list_objective(edges, z, gamma) == list_guard(gamma, [0] * d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_by_exists_pays_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z), hd=d > 0, hgamma=gamma > 0)
    assert list_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_by_exists_leaves_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z))
    assert tensor_objective(edges, z, gamma) == tensor_guard(gamma, tensor([0 for _ in range(d)]))


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_by_exists_pays_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z), hd=d > 0, hgamma=gamma > 0)
    assert tensor_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_by_exists_leaves_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z))
    assert function_objective(edges, z, gamma) == function_guard(gamma, lambda j: 0, d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_by_exists_pays_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_by_exists(z), hd=d > 0, hgamma=gamma > 0)
    assert function_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_onto_row_zero_is_aligned(edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d]):
    assume(hcollapsed=collapsed_onto_row_zero(z))
    assert alignment(edges, z) == 0


@theorem(needs=["hcollapsed"])
def collapse_onto_row_zero_has_no_spread(z: Tensor[Real, n, d], j: Fin[d]):
    assume(hcollapsed=collapsed_onto_row_zero(z))
    assert spread(z, j) == 0


@theorem(needs=["hcollapsed"])
def collapse_onto_row_zero_leaves_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z))
    assert list_objective(edges, z, gamma) == list_guard(gamma, [0] * d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_onto_row_zero_pays_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z), hd=d > 0, hgamma=gamma > 0)
    assert list_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_onto_row_zero_leaves_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z))
    assert tensor_objective(edges, z, gamma) == tensor_guard(gamma, tensor([0 for _ in range(d)]))


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_onto_row_zero_pays_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z), hd=d > 0, hgamma=gamma > 0)
    assert tensor_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_onto_row_zero_leaves_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z))
    assert function_objective(edges, z, gamma) == function_guard(gamma, lambda j: 0, d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_onto_row_zero_pays_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_onto_row_zero(z), hd=d > 0, hgamma=gamma > 0)
    assert function_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_pairwise_is_aligned(edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d]):
    assume(hcollapsed=collapsed_pairwise(z))
    assert alignment(edges, z) == 0


@theorem(needs=["hcollapsed"])
def collapse_pairwise_has_no_spread(z: Tensor[Real, n, d], j: Fin[d]):
    assume(hcollapsed=collapsed_pairwise(z))
    assert spread(z, j) == 0


@theorem(needs=["hcollapsed"])
def collapse_pairwise_leaves_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z))
    assert list_objective(edges, z, gamma) == list_guard(gamma, [0] * d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_pairwise_pays_the_list_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z), hd=d > 0, hgamma=gamma > 0)
    assert list_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_pairwise_leaves_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z))
    assert tensor_objective(edges, z, gamma) == tensor_guard(gamma, tensor([0 for _ in range(d)]))


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_pairwise_pays_the_tensor_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z), hd=d > 0, hgamma=gamma > 0)
    assert tensor_objective(edges, z, gamma) > 0


@theorem(needs=["hcollapsed"])
def collapse_pairwise_leaves_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z))
    assert function_objective(edges, z, gamma) == function_guard(gamma, lambda j: 0, d)


@theorem(needs=["hcollapsed", "hd", "hgamma"])
def collapse_pairwise_pays_the_function_guard(
    edges: list[tuple[Fin[n], Fin[n]]], z: Tensor[Real, n, d], gamma: Real
):
    assume(hcollapsed=collapsed_pairwise(z), hd=d > 0, hgamma=gamma > 0)
    assert function_objective(edges, z, gamma) > 0
