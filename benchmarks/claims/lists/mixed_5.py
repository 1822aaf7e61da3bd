"""Index lists, masks, slices, filters, records and counting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, exists, refuted, sizes, theorem

n, d, k = sizes("n d k")

Token = TypeVar("Token")


@dataclass(frozen=True)
class Request:
    prompt: Nat
    reply: Nat
    cached: bool = False


def cost(r: Request) -> Nat:
    if r.cached:
        return r.reply
    return r.prompt + r.reply


@theorem
def blanking_replies_leaves_the_uncached_prompts(queue: list[Request]):
    assert sum(cost(replace(r, reply=0)) for r in queue) == sum(
        r.prompt for r in queue if not r.cached
    )


@theorem
def wrapping_in_markers_adds_two_tokens_a_document(docs: list[list[Token]], bos: Token, eos: Token):
    assert sum(len([bos] + doc + [eos]) for doc in docs) == sum(len(doc) for doc in docs) + 2 * len(
        docs
    )


@theorem
def a_stop_list_removes_all_its_words(text: list[Token], stop: list[Token]):
    kept = [w for w in text if w not in stop]
    assert not any(w in kept for w in stop)


@theorem
def gathering_rows_commutes_with_row_totals(z: Tensor[Real, n, d], idxs: list[Fin[n]]):
    assert (z[idxs].sum(dim=1) == z.sum(dim=1)[idxs]).all()


@theorem
def inserting_a_token_raises_only_its_own_count(text: list[Token], at: Nat, new: Token, w: Token):
    edited = text[:at] + [new] + text[at:]
    assert edited.count(w) == text.count(w) + (1 if w == new else 0)


@theorem
def a_narrower_mask_selects_less_energy(x: Tensor[Real, n], a: Tensor[bool, n], b: Tensor[bool, n]):
    assert (x[a & b] ** 2).sum() <= (x[a] ** 2).sum()


@theorem
def a_sequence_followed_by_its_mirror_is_a_palindrome(xs: list[Token]):
    both = xs + list(reversed(xs))
    assert both[::-1] == both


@theorem(needs=["hsome"])
def a_padded_batch_holds_at_least_the_real_tokens(docs: list[list[Token]]):
    assume(hsome=len(docs) > 0)
    assert len([w for doc in docs for w in doc]) <= len(docs) * max(len(doc) for doc in docs)


@theorem(needs=["hinverse", "hdistinct"])
def an_injective_tokeniser_keeps_words_apart(
    words: list[Token], encode: Callable[[Token], int], decode: Callable[[int], Token]
):
    assume(hinverse=all(decode(encode(w)) == w for w in words), hdistinct=distinct(words))
    assert distinct([encode(w) for w in words])


@theorem(needs=["htrain", "hheld", "hapart"])
def disjoint_splits_share_out_at_most_the_data(train: list[Fin[n]], held: list[Fin[n]]):
    assume(htrain=distinct(train), hheld=distinct(held), hapart=all(i not in train for i in held))
    assert len(train) + len(held) <= n


@theorem(needs=["hshort"])
def some_class_is_missing_from_a_short_batch(labels: list[Fin[k]]):
    assume(hshort=len(labels) < k)
    assert exists(Fin[k], lambda c: c not in labels)


@theorem(needs=["hshards"])
def grouping_by_shard_keeps_the_bill(queue: list[Request], shards: Nat):
    assume(hshards=shards > 0)
    groups = [[r for r in queue if r.prompt % shards == s] for s in range(shards)]
    assert sum(cost(r) for group in groups for r in group) == sum(cost(r) for r in queue)


@refuted
def mapping_words_to_ids_keeps_their_counts(
    text: list[Token], encode: Callable[[Token], Nat], w: Token
):
    assert [encode(t) for t in text].count(encode(w)) == text.count(w)


@refuted
def zipping_commutes_with_reversal(xs: list[Token], ys: list[Token]):
    assert list(zip(xs[::-1], ys[::-1])) == list(zip(xs, ys))[::-1]
