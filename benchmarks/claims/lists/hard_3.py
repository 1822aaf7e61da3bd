"""Folds, votes, sorted lists, windows and graphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    distinct,
    monus,
    refuted,
    sizes,
    tensor,
    theorem,
)

n, m, k = sizes("n m k")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Span:
    start: Nat
    stop: Nat


def covers(span: Span, t: int) -> bool:
    return span.start <= t < span.stop


def is_sorted(xs: list[Real]) -> bool:
    return all(xs[i] <= xs[i + 1] for i in range(len(xs) - 1))


def select(xs: list[Item], wanted: Callable[[Item], bool]) -> list[Item]:
    return [x for x in xs if wanted(x)]


def inversions(x: Tensor[Real, n]) -> Nat:
    return sum(x[i] > x[j] for i in range(n) for j in range(i + 1, n))


@theorem
def each_sample_trains_in_all_folds_but_one(fold: Tensor[Fin[k], n], loss: Tensor[Real, n]):
    assert sum(loss[fold != f].sum() for f in range(k)) == (k - 1) * loss.sum()


@theorem(needs=["hmajority"])
def a_strict_majority_wins_the_plurality_vote(votes: list[Fin[k]], winner: Fin[k]):
    assume(hmajority=2 * votes.count(winner) > len(votes))
    assert argmax(tensor([votes.count(c) for c in range(k)])) == winner


@theorem(needs=["hsorted"])
def counting_smaller_boundaries_finds_the_bucket(boundaries: list[Real], x: Real):
    assume(hsorted=is_sorted(boundaries))
    bucket = sum(b < x for b in boundaries)
    assert all(b < x for b in boundaries[:bucket]) and all(b >= x for b in boundaries[bucket:])


@theorem(needs=["hdistinct"])
def negating_distinct_scores_complements_the_inversions(x: Tensor[Real, n]):
    assume(hdistinct=distinct(list(x)))
    assert inversions(x) + inversions(-x) == n * (n - 1) // 2


@theorem
def masked_spans_cover_at_most_their_total_length(spans: list[Span]):
    masked = [t for t in range(n) if any(covers(s, t) for s in spans)]
    assert len(masked) <= sum(monus(s.stop, s.start) for s in spans)


@theorem(needs=["hdistinct"])
def filtering_keeps_a_list_free_of_duplicates(xs: list[Item], wanted: Callable[[Item], bool]):
    assume(hdistinct=distinct(xs))
    assert distinct(select(xs, wanted))


@theorem
def a_stable_partition_keeps_every_count(
    xs: list[Item], wanted: Callable[[Item], bool], item: Item
):
    parted = select(xs, wanted) + select(xs, lambda x: not wanted(x))
    assert parted.count(item) == xs.count(item)


@theorem(needs=["honto"])
def an_epoch_that_visits_every_sample_repeats_none(order: Tensor[Fin[n], n]):
    assume(honto=all(any(order[t] == i for t in range(n)) for i in range(n)))
    assert distinct(list(order))


@theorem
def message_passing_over_edges_is_a_product_with_the_adjacency(
    edges: list[tuple[Fin[n], Fin[n]]], h: Tensor[Real, n]
):
    adjacency = tensor([[edges.count((i, j)) for j in range(n)] for i in range(n)])
    assert all(sum(h[b] for a, b in edges if a == i) == (adjacency[i] * h).sum() for i in range(n))


@theorem(needs=["hdistinct"])
def scattering_then_gathering_returns_the_values(idxs: Tensor[Fin[n], m], values: Tensor[Real, m]):
    assume(hdistinct=all(idxs[a] != idxs[b] for a in range(m) for b in range(a)))
    canvas = tensor([values[idxs == i].sum() for i in range(n)])
    assert (canvas[idxs] == values).all()


@refuted
def a_majority_of_majorities_is_a_majority(votes: Tensor[bool, m, n]):
    carried = sum(2 * row.sum() > n for row in votes)
    assume(hcarried=2 * carried > m)
    assert 2 * votes.sum() >= m * n


@refuted
def squaring_keeps_a_list_sorted_if_its_total_is_positive(xs: list[Real]):
    assume(hsorted=is_sorted(xs), htotal=sum(xs) > 0)
    assert is_sorted([x**2 for x in xs])
