"""Index lists, masks, slices, filters, records and counting. Model-written and model-labelled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, monus, sizes, theorem

n, k = sizes("n k")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Document:
    length: Nat
    score: Real
    duplicate: bool = False


def gather_sum(idxs: list[Fin[n]], loss: Tensor[Real, n]) -> Real:
    return sum(loss[i] for i in idxs)


def token_count(docs: list[Document]) -> Nat:
    return sum(doc.length for doc in docs)


@theorem
def two_masks_obey_inclusion_exclusion(
    a: Tensor[bool, n], b: Tensor[bool, n], loss: Tensor[Real, n]
):
    either = sum(loss[i] for i in range(n) if a[i] or b[i])
    both = sum(loss[i] for i in range(n) if a[i] and b[i])
    assert either + both == (a * loss).sum() + (b * loss).sum()


@theorem
def truncation_removes_exactly_the_overflow(docs: list[Document], limit: Nat):
    cut = [replace(doc, length=min(doc.length, limit)) for doc in docs]
    assert token_count(docs) - token_count(cut) == sum(monus(doc.length, limit) for doc in docs)


@theorem
def a_stricter_quality_filter_keeps_fewer_tokens(docs: list[Document], low: Real, high: Real):
    assume(horder=low <= high)
    strict = [doc for doc in docs if doc.score >= high and not doc.duplicate]
    assert token_count(strict) <= token_count([doc for doc in docs if doc.score >= low])


@theorem
def stripping_the_padding_restores_the_tokens(tokens: list[Token], pad: Token, width: Nat):
    padded = tokens + [pad] * monus(width, len(tokens))
    assert len(padded) == max(width, len(tokens)) and padded[: len(tokens)] == tokens


@theorem
def filtering_shards_is_filtering_their_concatenation(
    first: list[Sample], second: list[Sample], clean: Callable[[Sample], bool]
):
    apart = [x for x in first if clean(x)] + [x for x in second if clean(x)]
    assert [x for x in first + second if clean(x)] == apart


@theorem
def a_label_histogram_counts_every_example(labels: list[Fin[k]]):
    assert sum(labels.count(c) for c in range(k)) == len(labels)


@theorem
def some_expert_gets_at_least_its_share(routes: list[Fin[k]]):
    assume(hk=k > 0)
    assert any(routes.count(e) * k >= len(routes) for e in range(k))


@theorem
def distinct_indices_gather_like_their_mask(idxs: list[Fin[n]], loss: Tensor[Real, n]):
    assume(hdistinct=distinct(idxs))
    assert gather_sum(idxs, loss) == sum(loss[i] for i in range(n) if i in idxs)


@theorem
def disjoint_context_and_target_fit_in_the_image(context: list[Fin[n]], target: list[Fin[n]]):
    assume(hcontext=distinct(context), htarget=distinct(target))
    assume(hdisjoint=all(i not in target for i in context))
    assert len(context) + len(target) <= n


@theorem
def composing_two_shuffles_repeats_no_index(first: list[Fin[n]], second: list[Fin[n]]):
    assume(hfirst=distinct(first), hsecond=distinct(second), hlen=len(first) == n)
    assert distinct([first[i] for i in second])
