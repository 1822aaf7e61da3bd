"""Index lists, masks, slices, filters, records and counting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, sizes, theorem

n, k = sizes("n k")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Document:
    tokens: Nat
    quality: Real
    repeats: Nat = 1


def budget(corpus: list[Document]) -> Nat:
    return sum(doc.tokens * doc.repeats for doc in corpus)


@theorem
def two_masks_obey_inclusion_exclusion(
    a: Tensor[bool, n], b: Tensor[bool, n], loss: Tensor[Real, n]
):
    """The losses on the union and the intersection add up to those on the two masks."""
    assert loss[a | b].sum() + loss[a & b].sum() == loss[a].sum() + loss[b].sum()


@theorem
def stricter_quality_filter_keeps_fewer_tokens(corpus: list[Document], low: Real, high: Real):
    """Raising the quality threshold cannot raise the token budget."""
    assume(horder=low <= high)
    strict = [doc for doc in corpus if doc.quality >= high]
    assert budget(strict) <= budget([doc for doc in corpus if doc.quality >= low])


@theorem
def one_more_epoch_adds_every_token_once(corpus: list[Document]):
    """Repeating each document once more adds the corpus length."""
    longer = [replace(doc, repeats=doc.repeats + 1) for doc in corpus]
    assert budget(longer) == budget(corpus) + sum(doc.tokens for doc in corpus)


@theorem
def left_padding_is_removed_by_filtering(tokens: list[Token], pad: Token, extra: Nat):
    """If no real token is the pad token, dropping pads restores the sequence."""
    assume(hclean=pad not in tokens)
    assert [t for t in [pad] * extra + tokens if t != pad] == tokens


@theorem
def expert_loads_add_up_to_the_token_count(route: list[Fin[k]]):
    """Each token is routed to exactly one expert."""
    assert sum(route.count(e) for e in range(k)) == len(route)


@theorem
def even_and_odd_shards_cover_the_data(data: list[Sample], loss: Callable[[Sample], Real]):
    """Two strided workers see the whole loss between them."""
    shards = sum(loss(x) for x in data[::2]) + sum(loss(x) for x in data[1::2])
    assert shards == sum(loss(x) for x in data)


@theorem
def next_token_pairs_are_neighbours(tokens: list[Token]):
    """Shifting by one pairs each token with its successor."""
    pairs = list(zip(tokens[:-1], tokens[1:]))
    assert pairs == [(tokens[t], tokens[t + 1]) for t in range(len(tokens) - 1)]


@theorem
def disjoint_splits_fit_in_the_dataset(train: list[Fin[n]], test: list[Fin[n]]):
    """Two splits without repeats or leakage have at most n samples together."""
    assume(htrain=distinct(train), htest=distinct(test), hleak=all(i not in train for i in test))
    assert len(train) + len(test) <= n


@theorem
def scattering_distinct_indices_then_masking_is_gathering(
    idxs: list[Fin[n]], loss: Tensor[Real, n]
):
    """A membership mask selects the same loss as a list of distinct indices."""
    assume(hdistinct=distinct(idxs))
    assert sum(loss[i] for i in range(n) if i in idxs) == sum(loss[i] for i in idxs)


@theorem
def composing_two_samplers_repeats_nothing(first: Tensor[Fin[n], k], second: list[Fin[k]]):
    """A subsample of a subsample, both without replacement, has no duplicates."""
    assume(hfirst=distinct(first.tolist()), hsecond=distinct(second))
    assert distinct([first[j] for j in second])
