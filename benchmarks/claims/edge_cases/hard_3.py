"""Blocks, borders, integer means, closures and witnesses."""

from collections.abc import Callable
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, exists, refuted, sizes, theorem

n, m, d = sizes("n m d")

Token = TypeVar("Token")


def reflect(i: int, n: int) -> Fin[n]:
    return -i if i < 0 else 2 * (n - 1) - i if i >= n else i


@theorem(needs=["hpad"])
def reflection_padding_needs_a_pad_below_the_length(x: Tensor[Real, n], pad: Nat):
    assume(hpad=pad < n)
    padded = [x[reflect(i, n)] for i in range(-pad, n + pad)]
    assert len(padded) == n + 2 * pad and max(padded) == max(x)


@theorem
def max_pooling_in_blocks_keeps_the_global_maximum(x: Tensor[Real, (n + 1) * (m + 1)]):
    assert max(x.reshape(n + 1, m + 1).max(dim=1).values) == max(x)


@theorem
def channel_shuffle_sends_no_two_channels_to_one_place():
    assert distinct([c % m * n + c // m for c in range(n * m)])


@theorem
def a_full_ring_buffer_holds_the_last_items_in_distinct_slots(written: Nat):
    assume(hfull=written >= n)
    assert distinct([t % n for t in range(written - n, written)])


@theorem(needs=["hsome"])
def a_floored_mean_of_integers_stays_in_their_range(xs: list[int]):
    assume(hsome=xs != [])
    assert min(xs) <= sum(xs) // len(xs) <= max(xs)


@theorem
def flips_of_a_bit_stream_have_the_parity_of_its_ends(bits: Tensor[bool, n + 1]):
    flips = sum(bits[t] != bits[t + 1] for t in range(n))
    assert flips % 2 == (bits[0] != bits[-1])


@theorem
def a_mask_that_starts_on_and_ends_off_has_an_edge(mask: Tensor[bool, n + 1]):
    assume(hstart=mask[0], hend=not mask[n])
    assert exists(Fin[n], lambda t: mask[t] and not mask[t + 1])


@theorem
def some_learning_rate_keeps_every_step_small(g: Tensor[Real, d], radius: Real):
    assume(hradius=radius > 0)
    assert exists(Real, lambda lr: lr > 0 and (abs(lr * g) <= radius).all())


@theorem
def shifted_labels_pair_each_token_with_the_next(
    tokens: list[Token], score: Callable[[Token, Token], Real]
):
    shifted = sum(score(a, b) for a, b in zip(tokens[:-1], tokens[1:]))
    assert shifted == sum(score(tokens[t - 1], tokens[t]) for t in range(1, len(tokens)))


@theorem
def clamping_the_count_makes_an_empty_masked_mean_zero(
    x: Tensor[Real, n, m], mask: Tensor[bool, n, m], bound: Real
):
    assume(hbound=bound >= 0, hx=(abs(x[mask]) <= bound).all())
    pooled = (x * mask).sum(dim=1) / mask.sum(dim=1).clamp(min=1)
    assert (abs(pooled) <= bound).all()


@refuted
def multiplying_by_a_mask_keeps_the_largest_kept_entry(x: Tensor[Real, n], mask: Tensor[bool, n]):
    assume(hsome=mask.any())
    assert max(x * mask) == max(x[mask])


@refuted
def subtracting_the_row_means_without_keepdim_centres_the_rows(a: Tensor[Real, n + 1, n + 1]):
    assert ((a - a.mean(dim=1)).sum(dim=1) == 0).all()
