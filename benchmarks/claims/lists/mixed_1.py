"""Index lists, counting, and the edge cases of the language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, monus, refuted, sizes, theorem

n, k = sizes("n k")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Meter:
    total: Real = 0
    count: Nat = 0


def measure(values: list[Real]) -> Meter:
    return Meter(sum(values), len(values))


def merge(a: Meter, b: Meter) -> Meter:
    return Meter(total=a.total + b.total, count=a.count + b.count)


def pad(tokens: list[Token], filler: Token, width: Nat) -> list[Token]:
    return tokens + [filler] * (width - len(tokens))


@theorem
def merging_meters_measures_the_joined_stream(xs: list[Real], ys: list[Real]):
    merged, joined = merge(measure(xs), measure(ys)), measure(xs + ys)
    assert merged.total == joined.total and merged.count == joined.count


@theorem
def padding_reaches_the_width_and_keeps_the_prefix(tokens: list[Token], filler: Token, width: Nat):
    padded = pad(tokens, filler, width)
    assert len(padded) == max(width, len(tokens))
    assert padded[: len(tokens)] == tokens


@theorem
def flipping_a_sequence_twice_restores_it(tokens: list[Token]):
    assert list(reversed(tokens[::-1])) == tokens


@theorem
def filtering_never_grows_a_dataset(data: list[Sample], ok: Callable[[Sample], bool]):
    assert len([x for x in data if ok(x)]) <= len(data)


@theorem
def inclusion_exclusion_for_two_masks(a: Tensor[bool, n], b: Tensor[bool, n]):
    assert (a | b).sum() == a.sum() + b.sum() - (a & b).sum()


@theorem
def a_token_occurs_iff_its_count_is_positive(text: list[Token], word: Token):
    assert (word in text) == (text.count(word) > 0)


@theorem
def histogram_counts_add_up_to_the_sample_size(labels: list[Fin[k]]):
    assert sum(labels.count(c) for c in range(k)) == len(labels)


@theorem
def causal_mask_has_a_triangular_number_of_entries():
    assert 2 * sum(1 for i in range(n) for j in range(n) if j <= i) == n * (n + 1)


@theorem
def degrees_add_up_to_twice_the_edges(edges: list[tuple[Fin[n], Fin[n]]]):
    degree = [sum((u == v) + (w == v) for u, w in edges) for v in range(n)]
    assert sum(degree) == 2 * len(edges)


@theorem(needs=["hdistinct"])
def distinct_indices_cannot_outnumber_the_slots(idxs: list[Fin[n]]):
    assume(hdistinct=distinct(idxs))
    assert len(idxs) <= n


@theorem
def rolling_a_sequence_keeps_its_total(x: Tensor[Real, n], shift: Nat):
    assert sum(x[(i + shift) % n] for i in range(n)) == x.sum()


@theorem(needs=["hbatch"])
def ceiling_division_gives_just_enough_batches(samples: Nat, batch: int):
    assume(hbatch=batch >= 1)
    batches = (samples + batch - 1) // batch
    assert (batches - 1) * batch < samples <= batches * batch


@theorem
def repeating_a_negative_number_of_times_gives_nothing(x: Real, times: int):
    assert sum([x] * times) == max(times, 0) * x


@theorem
def truncated_differences_add_up_to_the_distance(pairs: list[tuple[Nat, Nat]]):
    assert sum(monus(a, b) + monus(b, a) for a, b in pairs) == sum(abs(a - b) for a, b in pairs)


@theorem
def an_empty_tensor_may_be_divided_by_its_length(x: Tensor[Real, n]):
    assert n * (x / n).sum() == x.sum()


@theorem(needs=["hsome"])
def the_last_item_is_the_first_of_the_reverse(xs: list[Real]):
    assume(hsome=len(xs) > 0)
    assert xs[-1] == xs[::-1][0]


@refuted
def padding_gives_exactly_the_width(tokens: list[Token], filler: Token, width: Nat):
    assert len(pad(tokens, filler, width)) == width


@refuted
def joining_two_duplicate_free_lists_has_no_duplicates(xs: list[Fin[n]], ys: list[Fin[n]]):
    assume(hxs=distinct(xs), hys=distinct(ys))
    assert distinct(xs + ys)


@refuted
def a_batch_has_fewer_than_a_thousand_negative_pairs():
    assert sum(1 for i in range(n) for j in range(n) if i != j) < 1000


@refuted
def dropping_the_last_batch_loses_nothing(samples: Nat, batch: Nat):
    assume(hbatch=batch > 0, henough=samples >= batch)
    assert sum(batch for _ in range(samples // batch)) == samples
