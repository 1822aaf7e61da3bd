"""Sums over lists of indices."""

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, sizes, theorem

n = sizes("n")


@theorem
def concatenation_adds(x: Tensor[Real, n], a: list[Fin[n]], b: list[Fin[n]]):
    """The sum over two joined lists is the sum of their sums."""
    assert sum(x[i] for i in a + b) == sum(x[i] for i in a) + sum(x[i] for i in b)


@theorem
def reversal_keeps_the_sum(x: Tensor[Real, n], a: list[Fin[n]]):
    """The order of the indices does not matter."""
    assert sum(x[i] ** 2 for i in reversed(a)) == sum(x[i] ** 2 for i in a)


@theorem
def sum_by_counts(x: Tensor[Real, n], a: list[Fin[n]]):
    """A sum over a list weights each entry by its count."""
    assert sum(x[i] for i in a) == sum(a.count(j) * x[j] for j in range(n))


@theorem
def distinct_subset(x: Tensor[Real, n], a: list[Fin[n]]):
    """Distinct indices collect at most the total."""
    assume(hx=(x >= 0).all())
    assume(hdistinct=distinct(a))
    assert sum(x[i] for i in a) <= x.sum()


@theorem
def filter_splits(x: Tensor[Real, n], a: list[Fin[n]], mask: Tensor[bool, n]):
    """A mask splits a sum into two."""
    assert sum(x[i] for i in a if mask[i]) + sum(x[i] for i in a if not mask[i]) == sum(
        x[i] for i in a
    )


@theorem
def length_times_maximum(x: Tensor[Real, n], a: list[Fin[n]]):
    """A sum is at most its length times the largest entry."""
    assume(hn=n >= 1)
    assert sum(x[i] for i in a) <= len(a) * x.max()


@theorem
def prefix_costs_less(x: Tensor[Real, n], a: list[Fin[n]], t: Nat):
    """A prefix of a list has no greater absolute loss."""
    assert sum(abs(x[i]) for i in a[:t]) <= sum(abs(x[i]) for i in a)


@theorem
def counts_add_up(a: list[Fin[n]], x: Tensor[Real, n]):
    """Counting only the positive entries gives the length of the filtered list."""
    assert sum(a.count(j) for j in range(n) if x[j] > 0) == len([i for i in a if x[i] > 0])


@theorem
def hidden_entries_alone(x: Tensor[Real, n], y: Tensor[Real, n], a: list[Fin[n]]):
    """Entries outside the list do not affect its loss."""
    masked = sum((x[j] - y[j]) ** 2 for j in range(n) if j in a)
    assert masked <= sum((x[i] - y[i]) ** 2 for i in a)


@theorem
def pairs_factorise(x: Tensor[Real, n], a: list[Fin[n]], b: list[Fin[n]]):
    """A sum of products over all pairs factorises."""
    assert sum(x[i] * x[j] for i in a for j in b) == sum(x[i] for i in a) * sum(x[j] for j in b)
