"""Claims that turn on an edge case or an operator's meaning. Model-written and model-labelled."""

from symcheck import Nat, Real, Tensor, assume, sizes, theorem

n = sizes("n")


@theorem
def negative_indices_walk_the_whole_vector_backwards(x: Tensor[Real, n]):
    assert sum(x[-1 - t] for t in range(n)) == x.sum()


@theorem
def a_negative_zero_slice_keeps_the_whole_history(history: list[Real], window: Nat):
    recent = history[-window:]
    assert len(recent) == (len(history) if window == 0 else min(window, len(history)))


@theorem
def double_negation_rounds_the_batch_count_up(lengths: list[Nat], size: int):
    assume(hsize=size > 0)
    assert all(-(-k // size) == (k + size - 1) // size for k in lengths)


@theorem
def a_guarded_mean_times_the_count_is_the_sum(xs: list[Real]):
    average = sum(xs) / len(xs) if xs else 0
    assert average * len(xs) == sum(xs) == sum(xs) / max(1, len(xs)) * len(xs)


@theorem
def zeroth_powers_count_the_zeros_too(x: Tensor[Real, n]):
    assert (x**0).sum() == n


@theorem
def an_integer_penalty_below_one_means_all_zeros(q: Tensor[int, n]):
    assume(hsmall=(q**2).sum() < 1)
    assert (q == 0).all()


@theorem
def zipping_with_the_tail_telescopes_even_when_empty(xs: list[Real]):
    assert sum(b - a for a, b in zip(xs, xs[1:])) == sum(xs[-1:]) - sum(xs[:1])  # noqa: RUF007
