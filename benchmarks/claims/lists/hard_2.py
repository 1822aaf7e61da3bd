"""Routing, ranks, deduplication, windows and records."""

from dataclasses import dataclass
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, eye, refuted, sizes, tensor, theorem

n, m, d, k = sizes("n m d k")

Word = TypeVar("Word")


@dataclass(frozen=True)
class Detection:
    score: Real
    matched: bool


def above(detections: list[Detection], threshold: Real) -> list[Detection]:
    return [x for x in detections if x.score >= threshold]


def deduplicate(words: list[Word]) -> list[Word]:
    return [w for i, w in enumerate(words) if w not in words[:i]]


def rank(scores: Tensor[Real, n], i: Fin[n]) -> Nat:
    return sum(1 for s in scores if s > scores[i])


def permutation_matrix(order: Tensor[Fin[n], n]) -> Tensor[Real, n, n]:
    return tensor([[1 if order[i] == j else 0 for j in range(n)] for i in range(n)])


@theorem(needs=["hdistinct"])
def a_permutation_matrix_is_orthogonal(order: Tensor[Fin[n], n]):
    assume(hdistinct=distinct(list(order)))
    p = permutation_matrix(order)
    assert (p @ p.T == eye(n)).all()


@theorem(needs=["hp", "hq"])
def composing_two_shuffles_repeats_no_index(p: list[Fin[n]], q: list[Fin[n]]):
    assume(hlen=len(p) == n, hp=distinct(p), hq=distinct(q))
    assert distinct([p[i] for i in q])


@theorem(needs=["hdistinct", "hlen"])
def shuffling_the_batch_keeps_its_variance(order: list[Fin[n]], x: Tensor[Real, n]):
    assume(hn=n >= 2, hdistinct=distinct(order), hlen=len(order) == n)
    assert x[order].var() == x.var()


@theorem
def deduplication_keeps_each_word_once(words: list[Word]):
    unique = deduplicate(words)
    assert distinct(unique) and all(w in unique for w in words)


@theorem
def ranks_reverse_the_order_of_the_scores(scores: Tensor[Real, n], a: Fin[n], b: Fin[n]):
    assert (scores[a] > scores[b]) == (rank(scores, a) < rank(scores, b))


@theorem(needs=["hused"])
def inverse_frequency_weights_give_each_class_equal_mass(labels: list[Fin[k]]):
    assume(hused=all(c in labels for c in range(k)))
    assert sum(1 / labels.count(y) for y in labels) == k


@theorem(needs=["hthresholds"])
def a_stricter_threshold_gives_no_more_false_alarms(
    detections: list[Detection], low: Real, high: Real
):
    assume(hthresholds=low <= high)
    strict = [x for x in above(detections, high) if not x.matched]
    assert len(strict) <= sum(not x.matched for x in above(detections, low))


@theorem
def scatter_add_is_the_adjoint_of_gather(
    idxs: Tensor[Fin[n], m], table: Tensor[Real, n, d], upstream: Tensor[Real, m, d]
):
    gradient = tensor(
        [
            [sum(upstream[t, j] for t in range(m) if idxs[t] == i) for j in range(d)]
            for i in range(n)
        ]
    )
    assert (table[idxs] * upstream).sum() == (table * gradient).sum()


@theorem(needs=["hsorted"])
def ragged_rows_cover_the_span_of_their_offsets(
    values: Tensor[Real, m], offsets: Tensor[Fin[m + 1], n + 1]
):
    assume(hsorted=all(offsets[i] <= offsets[i + 1] for i in range(n)))
    rows = [values[offsets[i] : offsets[i + 1]].sum() for i in range(n)]
    assert sum(rows) == values[offsets[0] : offsets[n]].sum()


@theorem
def clipped_unigram_matches_fit_in_both_sentences(output: list[Fin[k]], reference: list[Fin[k]]):
    matches = sum(min(output.count(w), reference.count(w)) for w in range(k))
    assert matches <= min(len(output), len(reference))


@refuted
def deduplication_commutes_with_reversal(words: list[Word]):
    assert deduplicate(words[::-1]) == deduplicate(words)[::-1]


@refuted
def thresholding_at_a_rank_keeps_no_more_than_asked(scores: Tensor[Real, n], top: Nat):
    assert sum(rank(scores, i) < top for i in range(n)) <= top
