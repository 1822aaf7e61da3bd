"""Index lists, counting, and the edge cases of the language."""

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
    monus,
    refuted,
    sizes,
    sqrt,
    tensor,
    theorem,
)

n, m, k = sizes("n m k")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Transition:
    reward: Real
    done: bool = False


def hamming(xs: list[Token], ys: list[Token]) -> Nat:
    return len([1 for x, y in zip(xs, ys) if x != y])


def one_hot(label: Fin[k], k: int) -> Tensor[int, k]:
    return tensor([1 if c == label else 0 for c in range(k)])


@theorem
def clipping_rewards_bounds_the_episode_total(episode: list[Transition]):
    clipped = [replace(step, reward=max(-1, min(1, step.reward))) for step in episode]
    assert abs(sum(step.reward for step in clipped)) <= len(episode)


@theorem
def one_hot_vector_selects_an_entry(x: Tensor[Real, k], label: Fin[k]):
    assert (one_hot(label, k) * x).sum() == x[label]


@theorem
def a_prefix_and_its_suffix_rebuild_the_sequence(tokens: list[Token], cut: Nat):
    assert tokens[:cut] + tokens[cut:] == tokens


@theorem
def word_counts_add_across_documents(a: list[Token], b: list[Token], word: Token):
    assert (a + b).count(word) == a.count(word) + b.count(word)


@theorem
def mapping_commutes_with_truncation(
    data: list[Sample], score: Callable[[Sample], Real], limit: Nat
):
    assert [score(x) for x in data][:limit] == [score(x) for x in data[:limit]]


@theorem
def a_mask_is_full_iff_it_counts_every_position(mask: Tensor[bool, n]):
    assert mask.all() == (mask.sum() == n)


@theorem(needs=["hfits"])
def length_mask_counts_the_real_tokens(lengths: list[Nat], width: Nat):
    assume(hfits=all(size <= width for size in lengths))
    assert sum(t < size for size in lengths for t in range(width)) == sum(lengths)


@theorem(needs=["hlen"])
def hamming_distance_obeys_the_triangle_inequality(a: list[Token], b: list[Token], c: list[Token]):
    assume(hlen=len(a) == len(b) == len(c))
    assert hamming(a, c) <= hamming(a, b) + hamming(b, c)


@theorem
def scatter_add_conserves_the_total(src: Tensor[Real, n], index: Tensor[Fin[m], n]):
    out = [sum(src[i] for i in range(n) if index[i] == slot) for slot in range(m)]
    assert sum(out) == src.sum()


@theorem(needs=["hdistinct"])
def a_duplicate_free_list_counts_nothing_twice(vocabulary: list[Token], word: Token):
    assume(hdistinct=distinct(vocabulary))
    assert vocabulary.count(word) <= 1


@theorem
def even_and_odd_positions_make_up_the_total(x: Tensor[Real, 2 * n]):
    assert sum(x[2 * i] for i in range(n)) + sum(x[2 * i + 1] for i in range(n)) == x.sum()


@theorem(needs=["hm"])
def some_expert_gets_at_least_the_average_load(route: list[Fin[m]]):
    assume(hm=m > 0)
    assert any(m * route.count(e) >= len(route) for e in range(m))


@theorem(needs=["hempty"])
def everything_holds_of_an_empty_batch(xs: list[Real]):
    assume(hempty=len(xs) == 0)
    assert all(1 / x > 5 for x in xs) and not any(x == x for x in xs)


@theorem(needs=["hblock"])
def floor_division_and_remainder_rebuild_the_offsets(offsets: list[int], block: int):
    assume(hblock=block != 0)
    assert block * sum(t // block for t in offsets) + sum(t % block for t in offsets) == sum(
        offsets
    )


@theorem
def root_of_a_square_is_the_magnitude(x: Tensor[Real, n]):
    assert sqrt(x**2).sum() == abs(x).sum()


@theorem
def a_sequence_has_one_bigram_fewer_than_tokens(tokens: list[Token]):
    assert len(list(zip(tokens, tokens[1:]))) == monus(len(tokens), 1)


@refuted
def zero_hamming_distance_means_equal_sequences(a: list[Token], b: list[Token]):
    assume(hzero=hamming(a, b) == 0)
    assert a == b


@refuted
def a_window_always_has_the_requested_length(tokens: list[Token], start: Nat, width: Nat):
    assume(hstart=start < len(tokens), hwidth=width <= len(tokens))
    assert len(tokens[start:][:width]) == width


@refuted
def positions_never_collide_in_a_table_of_sixty_four():
    assert distinct([t % 64 for t in range(n)])


@refuted
def striding_by_two_visits_every_slot_of_a_ring(x: Tensor[Real, n]):
    assert sum(x[2 * i % n] for i in range(n)) == x.sum()
