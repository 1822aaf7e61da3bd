"""Claims whose truth turns on an edge case or the exact meaning of an operator."""

from symcheck import Nat, Real, Tensor, assume, log, sizes, theorem, where

n = sizes("n")


@theorem
def negated_floor_division_counts_the_batches(counts: list[Nat], batch: Nat):
    """The idiom -(-c // b) is ceiling division."""
    assume(hbatch=batch > 0)
    assert sum(-(-c // batch) for c in counts) == sum((c + batch - 1) // batch for c in counts)


@theorem
def a_window_of_the_last_zero_steps_is_the_whole_history(xs: list[Real], window: Nat):
    """The slice xs[-0:] is everything, not nothing."""
    assert len(xs[-window:]) == (len(xs) if window == 0 else min(window, len(xs)))


@theorem
def negative_indices_visit_every_entry_once(x: Tensor[Real, n]):
    """Index -0 is the first entry and the others run backwards from the end."""
    assert sum(x[-i] for i in range(n)) == x.sum()


@theorem
def where_hides_the_logarithm_of_zero(p: Tensor[Real, n]):
    """The dropped branch may be undefined."""
    assume(hprob=all(0 <= x <= 1 for x in p))
    assert where(p > 0, p * log(p), 0).sum() <= 0


@theorem
def dividing_inside_the_sum_is_safe_for_an_empty_batch(x: Tensor[Real, n]):
    """With no samples the division is never evaluated."""
    assert n * sum(v / n for v in x) == x.sum()


@theorem
def small_integer_error_is_no_error(pred: Tensor[int, n], target: Tensor[int, n]):
    """Integer vectors at squared distance below one are equal."""
    assume(hclose=((pred - target) ** 2).sum() < 1)
    assert (pred == target).all()


@theorem
def zeroth_powers_count_the_zeros_too(w: Tensor[Real, n]):
    """The zeroth power does not give the l0 norm, as 0**0 is 1."""
    assert (abs(w) ** 0).sum() == (w != 0).sum() + (w == 0).sum()
