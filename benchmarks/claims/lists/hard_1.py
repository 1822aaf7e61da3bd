"""Permutations, chunks, filters and counts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, exists, refuted, sizes, theorem

n, d = sizes("n d")

Token = TypeVar("Token")


@dataclass(frozen=True)
class Request:
    tokens: Nat
    cached: bool = False


def is_permutation(order: list[Fin[n]], n: int) -> bool:
    return len(order) == n and distinct(order)


def chunks(xs: list[Real], size: Nat) -> list[list[Real]]:
    return [xs[c * size : (c + 1) * size] for c in range((len(xs) + size - 1) // size)]


def billed(queue: list[Request]) -> Nat:
    return sum(r.tokens for r in queue if not r.cached)


@theorem(needs=["hinverse"])
def restore_indices_undo_the_shuffle(
    shuffle: Tensor[Fin[n], n], restore: Tensor[Fin[n], n], z: Tensor[Real, n, d]
):
    assume(hinverse=all(shuffle[restore[i]] == i for i in range(n)))
    assert (z[shuffle][restore] == z).all()


@theorem(needs=["hleft"])
def a_left_inverse_of_a_shuffle_is_a_right_inverse(p: Tensor[Fin[n], n], q: Tensor[Fin[n], n]):
    assume(hleft=all(q[p[i]] == i for i in range(n)))
    assert all(p[q[i]] == i for i in range(n))


@theorem(needs=["horder"])
def shuffling_keeps_the_worst_loss(order: list[Fin[n]], loss: Tensor[Real, n]):
    assume(hn=n > 0, horder=is_permutation(order, n))
    assert max(loss[i] for i in order) == max(loss)


@theorem(needs=["hsize"])
def chunk_totals_add_up_to_the_total(xs: list[Real], size: Nat):
    assume(hsize=size > 0)
    assert sum(sum(chunk) for chunk in chunks(xs, size)) == sum(xs)


@theorem(needs=["hblock"])
def padding_to_a_multiple_adds_less_than_a_block(tokens: list[Token], pad: Token, block: Nat):
    assume(hblock=block > 0)
    padded = tokens + [pad] * (-len(tokens) % block)
    assert len(padded) % block == 0 and len(padded) - len(tokens) < block
    assert padded.count(pad) == tokens.count(pad) + len(padded) - len(tokens)


@theorem
def caching_more_requests_never_raises_the_bill(queue: list[Request], hit: Callable[[Nat], bool]):
    warmed = [replace(r, cached=r.cached or hit(r.tokens)) for r in queue]
    assert billed(warmed) <= billed(queue)


@theorem(needs=["hcap"])
def sequences_still_running_count_the_tokens(lengths: list[Nat], steps: Nat):
    """The batch sizes of a packed sequence add up to the total length."""
    assume(hcap=all(length <= steps for length in lengths))
    batch_sizes = [sum(1 for length in lengths if length > t) for t in range(steps)]
    assert sum(batch_sizes) == sum(lengths)


@theorem(needs=["ha", "hb"])
def overlap_of_two_index_sets_is_symmetric(a: list[Fin[n]], b: list[Fin[n]]):
    assume(ha=distinct(a), hb=distinct(b))
    assert len([i for i in a if i in b]) == len([i for i in b if i in a])


@theorem(needs=["hi", "hj"])
def cumulative_mask_gives_kept_tokens_their_own_slots(mask: Tensor[bool, n], i: Fin[n], j: Fin[n]):
    assume(hi=mask[i], hj=mask[j], hdiffer=i != j)
    assert mask[:i].sum() != mask[:j].sum()


@theorem
def a_filter_is_empty_iff_no_position_passes(xs: Tensor[Real, n], accept: Callable[[Real], bool]):
    kept = [x for x in xs if accept(x)]
    assert (len(kept) > 0) == exists(Fin[n], lambda i: accept(xs[i]))


@refuted
def shuffles_commute(p: list[Fin[n]], q: list[Fin[n]]):
    assume(hp=is_permutation(p, n), hq=is_permutation(q, n))
    assert [p[i] for i in q] == [q[i] for i in p]


@refuted
def no_chunk_is_less_than_half_full(xs: list[Real], size: Nat):
    assume(hsize=0 < size <= len(xs))
    assert all(2 * len(chunk) >= size for chunk in chunks(xs, size))
