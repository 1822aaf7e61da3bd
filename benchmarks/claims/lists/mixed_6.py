"""Index lists, masks, slices, filters, records and counting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    assume,
    distinct,
    forall,
    monus,
    refuted,
    sizes,
    theorem,
)

n = sizes("n")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Transition:
    reward: Real
    done: bool
    action: Nat = 0


def select(items: list[Item], wanted: Callable[[Item], bool]) -> list[Item]:
    return [item for item in items if wanted(item)]


@theorem
def flipping_the_done_flags_counts_the_rest(buffer: list[Transition]):
    flipped = [replace(t, done=not t.done) for t in buffer]
    assert len(select(flipped, lambda t: t.done)) == len(buffer) - sum(t.done for t in buffer)


@theorem(needs=["hall"])
def a_filter_that_passes_everything_changes_nothing(
    items: list[Item], wanted: Callable[[Item], bool]
):
    assume(hall=forall(Item, lambda item: wanted(item)))
    assert select(items, wanted) == items


@theorem
def a_replay_buffer_never_exceeds_its_capacity(
    buffer: list[Transition], new: Transition, capacity: Nat
):
    grown = buffer + [new]
    assert len(grown[monus(len(grown), capacity) :]) == min(capacity, len(buffer) + 1)


@theorem
def every_cut_has_as_many_edges_as_its_complement(
    edges: list[tuple[Fin[n], Fin[n]]], side: Tensor[bool, n]
):
    other = ~side
    assert sum(side[u] != side[v] for u, v in edges) == len(
        [(u, v) for u, v in edges if other[v] != other[u]]
    )


@theorem
def a_grid_search_tries_every_combination(rates: list[Real], depths: list[Nat]):
    grid = [(rate, depth) for rate in rates for depth in depths]
    assert len(grid) == len(rates) * len(depths)


@theorem(needs=["horder"])
def a_prefix_never_holds_more_copies(items: list[Item], item: Item, short: Nat, long: Nat):
    assume(horder=short <= long)
    assert items[:short].count(item) <= items[:long].count(item)


@theorem
def rotating_a_queue_keeps_its_members(queue: list[Item], by: Nat, item: Item):
    assert (item in queue[by:] + queue[:by]) == (item in queue)


@theorem(needs=["hsome"])
def a_gathered_minimum_is_no_less_than_the_global_one(x: Tensor[Real, n], idxs: list[Fin[n]]):
    assume(hsome=len(idxs) > 0)
    assert min(x[idxs]) >= min(x)


@theorem
def document_frequency_is_at_most_term_frequency(docs: list[list[Item]], word: Item):
    assert sum(word in doc for doc in docs) <= [w for doc in docs for w in doc].count(word)


@theorem
def appending_keeps_a_list_distinct_iff_the_item_is_new(seen: list[Item], item: Item):
    assert distinct(seen + [item]) == (distinct(seen) and item not in seen)


@theorem(needs=["hfull", "hdistinct"])
def shuffling_both_sides_keeps_a_dot_product(
    x: Tensor[Real, n], y: Tensor[Real, n], order: list[Fin[n]]
):
    assume(hfull=len(order) == n, hdistinct=distinct(order))
    assert (x[order] * y[order]).sum() == x @ y


@theorem(needs=["hactions", "hvalid"])
def some_action_fills_its_share_of_the_buffer(buffer: list[Transition], actions: Nat):
    assume(hactions=actions > 0, hvalid=all(t.action < actions for t in buffer))
    taken = [t.action for t in buffer]
    assert any(actions * taken.count(a) >= len(buffer) for a in range(actions))


@refuted
def a_list_is_distinct_if_its_chunks_are(chunks: list[list[Item]]):
    assume(hchunks=all(distinct(chunk) for chunk in chunks))
    assert distinct([item for chunk in chunks for item in chunk])


@refuted
def either_filter_passes_the_sum_of_both(
    items: list[Item], a: Callable[[Item], bool], b: Callable[[Item], bool]
):
    assert len(select(items, lambda x: a(x) or b(x))) == len(select(items, a)) + len(
        select(items, b)
    )
