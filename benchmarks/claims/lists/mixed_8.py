"""Padding, batching, masks, lookups, records and counting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, sizes, tensor, theorem

n, d = sizes("n d")

Token = TypeVar("Token")


@dataclass(frozen=True)
class Transition:
    reward: Real
    done: bool


def pad_right(tokens: list[Token], width: Nat, pad: Token) -> list[Token]:
    return tokens + [pad] * (width - len(tokens))


def histogram(labels: list[Fin[n]], n: int) -> list[Nat]:
    return [sum(1 for y in labels if y == c) for c in range(n)]


def offsets(lengths: list[Nat]) -> list[Nat]:
    return [sum(lengths[:i]) for i in range(len(lengths) + 1)]


@theorem
def padding_fills_the_width_and_keeps_the_tokens(tokens: list[Token], width: Nat, pad: Token):
    assume(hfits=len(tokens) <= width)
    padded = pad_right(tokens, width, pad)
    assert len(padded) == width and padded[: len(tokens)] == tokens


@theorem
def mask_sizes_obey_inclusion_exclusion(a: Tensor[bool, n], b: Tensor[bool, n]):
    assert (a | b).sum() == a.sum() + b.sum() - (a & b).sum()


@theorem
def encoding_commutes_with_truncation(
    text: list[Token], encode: Callable[[Token], Nat], limit: Nat
):
    assert [encode(t) for t in text][:limit] == [encode(t) for t in text[:limit]]


@theorem
def sparse_return_is_the_sum_of_terminal_rewards(buffer: list[Transition]):
    assume(hsparse=all(step.done or step.reward == 0 for step in buffer))
    terminal = [step for step in buffer if step.done]
    assert sum(step.reward for step in terminal) == sum(step.reward for step in buffer)


@theorem
def class_histogram_counts_every_label_once(labels: list[Fin[n]]):
    assert sum(histogram(labels, n)) == len(labels)


@theorem
def causal_mask_allows_a_triangular_number_of_pairs(length: Nat):
    allowed = [(q, key) for q in range(length) for key in range(length) if key <= q]
    assert 2 * len(allowed) == length * (length + 1)


@theorem
def embedding_lookup_is_a_one_hot_product(table: Tensor[Real, n, d], token: Fin[n]):
    one_hot = tensor([1.0 if i == token else 0.0 for i in range(n)])
    assert (one_hot @ table == table[token]).all()


@theorem
def each_target_is_the_next_input(tokens: list[Token]):
    inputs, targets = tokens[:-1], tokens[1:]
    assert len(inputs) == len(targets) and targets[:-1] == inputs[1:]


@theorem
def packed_sequence_offsets_never_decrease(lengths: list[Nat], i: Nat, j: Nat):
    assume(horder=i <= j <= len(lengths))
    starts = offsets(lengths)
    assert starts[i] <= starts[j]


@theorem
def minibatches_cover_the_epoch(losses: list[Real], batch_size: Nat):
    assume(hsize=batch_size > 0)
    count = (len(losses) + batch_size - 1) // batch_size
    batches = [losses[b * batch_size : (b + 1) * batch_size] for b in range(count)]
    assert sum(sum(batch) for batch in batches) == sum(losses)


@theorem
def disjoint_splits_fit_in_the_dataset(train: list[Fin[n]], test: list[Fin[n]]):
    assume(htrain=distinct(train), htest=distinct(test), hleak=not any(i in train for i in test))
    assert len(train) + len(test) <= n
