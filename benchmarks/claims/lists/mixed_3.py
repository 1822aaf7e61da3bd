"""Index lists, counting, and the edge cases of the language."""

from dataclasses import dataclass
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, monus, refuted, sizes, theorem

n, m = sizes("n m")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Detection:
    score: Real
    correct: bool


def confident(found: list[Detection], threshold: Real) -> list[Detection]:
    return [box for box in found if box.score >= threshold]


def flatten(batches: list[list[Sample]]) -> list[Sample]:
    return [x for batch in batches for x in batch]


def rank(scores: Tensor[Real, n], i: Fin[n]) -> Nat:
    return sum(s > scores[i] for s in scores)


@theorem
def every_kept_detection_clears_the_threshold(found: list[Detection], threshold: Real):
    assert all(box.score >= threshold for box in confident(found, threshold))


@theorem
def flattening_batches_keeps_every_sample(batches: list[list[Sample]]):
    assert len(flatten(batches)) == sum(len(batch) for batch in batches)


@theorem
def reversing_a_concatenation_swaps_its_parts(prompt: list[Token], reply: list[Token]):
    assert (prompt + reply)[::-1] == reply[::-1] + prompt[::-1]


@theorem
def truncating_twice_keeps_the_shorter_limit(tokens: list[Token], a: Nat, b: Nat):
    assert tokens[:a][:b] == tokens[: min(a, b)]


@theorem(needs=["hdisjoint"])
def disjoint_masks_fit_in_the_sequence(context: Tensor[bool, n], target: Tensor[bool, n]):
    assume(hdisjoint=not (context & target).any())
    assert context.sum() + target.sum() <= n


@theorem
def gathering_twice_composes_the_indices(
    x: Tensor[Real, n], first: Tensor[Fin[n], m], second: list[Fin[m]]
):
    once = [x[i] for i in first]
    assert [once[j] for j in second] == [x[first[j]] for j in second]


@theorem
def a_rank_is_below_the_number_of_candidates(scores: Tensor[Real, n], i: Fin[n]):
    assert rank(scores, i) < n


@theorem
def two_thresholds_act_as_the_stricter_one(found: list[Detection], a: Real, b: Real):
    assert confident(confident(found, a), b) == confident(found, max(a, b))


@theorem(needs=["hfits"])
def sliding_a_window_adds_one_item_and_drops_one(xs: list[Real], start: Nat, width: Nat):
    assume(hfits=start + width < len(xs))
    before = sum(xs[t] for t in range(start, start + width))
    after = sum(xs[t + 1] for t in range(start, start + width))
    assert after == before - xs[start] + xs[start + width]


@theorem(needs=["hworkers"])
def round_robin_shards_cover_the_data(loss: Tensor[Real, n], workers: Nat):
    assume(hworkers=workers > 0)
    shards = [sum(loss[i] for i in range(n) if i % workers == w) for w in range(workers)]
    assert sum(shards) == loss.sum()


@theorem(needs=["hdistinct", "hlen"])
def a_full_duplicate_free_order_visits_every_sample(order: list[Fin[n]], i: Fin[n]):
    assume(hdistinct=distinct(order), hlen=len(order) == n)
    assert i in order


@theorem(needs=["hfalling"])
def a_stepwise_falling_loss_ends_at_its_minimum(loss: Tensor[Real, n + 1]):
    assume(hfalling=all(loss[t + 1] <= loss[t] for t in range(n)))
    assert min(loss) == loss[-1]


@theorem
def zeroth_powers_count_the_entries(x: Tensor[Real, n]):
    assert (x**0).sum() == n


@theorem
def a_range_has_its_clamped_length(start: int, stop: int):
    assert len(range(start, stop)) == max(0, stop - start)


@theorem(needs=["hodd"])
def same_padding_keeps_the_output_length(size: Nat, kernel: Nat):
    assume(hodd=kernel % 2 == 1)
    assert size + 2 * (kernel // 2) - kernel + 1 == size


@theorem
def alternating_signs_cancel_in_pairs(steps: Nat):
    assert sum((-1) ** t for t in range(steps)) == steps % 2


@refuted
def ranks_are_all_different(scores: Tensor[Real, n]):
    assert distinct([rank(scores, i) for i in range(n)])


@refuted
def truncated_subtraction_can_be_undone(lengths: list[Nat], prefix: Nat):
    assert [monus(size, prefix) + prefix for size in lengths] == lengths


@refuted
def a_fifteen_percent_mask_hides_at_most_four_tokens(mask: Tensor[bool, n]):
    assume(hrate=mask.sum() <= 0.15 * n)
    assert mask.sum() <= 4


@refuted
def the_best_confident_score_clears_the_threshold(found: list[Detection], threshold: Real):
    assume(hsome=len(found) > 0)
    assert max(box.score for box in confident(found, threshold)) >= threshold
