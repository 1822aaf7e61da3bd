"""Index lists, counting, and the edge cases of the language."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, distinct, exists, refuted, sizes, theorem

n, m, k = sizes("n m k")

Token = TypeVar("Token")
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Layer:
    parameters: Nat
    frozen: bool = False


def trainable(model: list[Layer]) -> Nat:
    return sum(layer.parameters for layer in model if not layer.frozen)


def push(queue: list[Sample], batch: list[Sample], capacity: Nat) -> list[Sample]:
    return (batch + queue)[:capacity]


@theorem
def freezing_every_layer_leaves_nothing_to_train(model: list[Layer]):
    assert trainable([replace(layer, frozen=True) for layer in model]) == 0


@theorem
def a_bounded_queue_fills_up_to_its_capacity(
    queue: list[Sample], batch: list[Sample], capacity: Nat
):
    assert len(push(queue, batch, capacity)) == min(capacity, len(queue) + len(batch))


@theorem(needs=["hlen"])
def unzipping_undoes_zipping(xs: list[Sample], labels: list[Nat]):
    assume(hlen=len(xs) <= len(labels))
    assert [x for x, _ in zip(xs, labels)] == xs


@theorem
def membership_in_a_concatenation(a: list[Token], b: list[Token], word: Token):
    assert (word not in a + b) == (word not in a and word not in b)


@theorem
def leaving_one_out_subtracts_its_loss(loss: Tensor[Real, n], held: Fin[n]):
    assert sum(x for i, x in enumerate(loss) if i != held) == loss.sum() - loss[held]


@theorem
def removing_padding_drops_exactly_its_count(tokens: list[Token], pad: Token):
    assert len([t for t in tokens if t != pad]) == len(tokens) - tokens.count(pad)


@theorem(needs=["horder"])
def cumulative_offsets_never_decrease(lengths: list[Nat], a: Nat, b: Nat):
    assume(horder=a <= b)
    assert sum(lengths[:a]) <= sum(lengths[:b])


@theorem
def filtering_distributes_over_shards(
    a: list[Sample], b: list[Sample], ok: Callable[[Sample], bool]
):
    assert [x for x in a + b if ok(x)] == [x for x in a if ok(x)] + [x for x in b if ok(x)]


@theorem(needs=["hsymmetric"])
def a_symmetric_table_is_its_diagonal_plus_twice_its_upper_half(a: Tensor[Real, n, n]):
    assume(hsymmetric=all(a[i, j] == a[j, i] for i in range(n) for j in range(n)))
    upper = sum(a[i, j] for i in range(n) for j in range(n) if i < j)
    assert a.sum() == sum(a[i, i] for i in range(n)) + 2 * upper


@theorem(needs=["hsorted"])
def strictly_increasing_indices_are_distinct(idxs: list[Nat]):
    assume(hsorted=all(idxs[t] < idxs[t + 1] for t in range(len(idxs) - 1)))
    assert distinct(idxs)


@theorem
def repeating_each_entry_multiplies_the_total(x: Tensor[Real, n], times: Nat):
    assert sum(x[i // times] for i in range(n * times)) == times * x.sum()


@theorem
def label_collisions_are_the_squared_class_sizes(labels: list[Fin[k]]):
    collisions = sum(a == b for a in labels for b in labels)
    assert collisions == sum(labels.count(c) ** 2 for c in range(k))


@theorem
def a_conditional_guards_the_mean_of_nothing(xs: list[Real]):
    mean = sum(xs) / len(xs) if len(xs) > 0 else 0
    assert mean * len(xs) == sum(xs)


@theorem
def flat_index_and_coordinates_determine_each_other(row: Fin[n], column: Fin[m]):
    flat = row * m + column
    assert flat < n * m and flat // m == row and flat % m == column


@theorem(needs=["hblock"])
def negated_floor_division_rounds_up(tokens: Nat, block: Nat):
    assume(hblock=block > 0)
    assert -(-tokens // block) == tokens // block + (tokens % block != 0)


@theorem
def every_batch_has_an_upper_bound(xs: list[Real]):
    assert exists(Real, lambda bound: all(x <= bound for x in xs))


@refuted
def pushing_keeps_the_whole_new_batch(queue: list[Sample], batch: list[Sample], capacity: Nat):
    assume(hcapacity=capacity > 0)
    assert all(x in push(queue, batch, capacity) for x in batch)


@refuted
def unequal_neighbours_make_a_list_distinct(tokens: list[Token]):
    assume(hneighbours=all(a != b for a, b in zip(tokens, tokens[1:])))
    assert distinct(tokens)


@refuted
def a_small_vocabulary_forces_a_repeat_within_twenty_tokens(tokens: list[Fin[32]]):
    assume(hlong=len(tokens) >= 20)
    assert not distinct(tokens)


@refuted
def halving_each_length_halves_the_total(lengths: list[Nat]):
    assume(heven=sum(lengths) % 2 == 0)
    assert sum(size // 2 for size in lengths) == sum(lengths) // 2
