"""Rounding, empty reductions, shapes and quantifiers."""

from collections.abc import Callable

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    exists,
    forall,
    implies,
    refuted,
    sizes,
    theorem,
    where,
)

n = sizes("n")


def quantise(x: int, step: Nat) -> int:
    return (x + step // 2) // step * step


@theorem(needs=["hstep"])
def rounding_to_a_grid_errs_by_at_most_half_a_step_each(xs: list[int], step: Nat):
    assume(hstep=step > 0)
    assert 2 * abs(sum(quantise(x, step) for x in xs) - sum(xs)) <= step * len(xs)


@theorem(needs=["hfirst", "hsecond"])
def two_downsamplings_multiply_their_strides(lengths: list[int], first: int, second: int):
    assume(hfirst=first > 0, hsecond=second > 0)
    assert [x // first // second for x in lengths] == [x // (first * second) for x in lengths]


@theorem(needs=["hevery"])
def checkpoints_from_step_zero_number_the_ceiling(steps: Nat, every: Nat):
    assume(hevery=every > 0)
    assert len([t for t in range(steps) if t % every == 0]) == -(-steps // every)


@theorem
def interleaving_pairs_puts_the_second_view_at_odd_places(a: Tensor[Real, n], b: Tensor[Real, n]):
    mixed = cat([a.unsqueeze(1), b.unsqueeze(1)], dim=1).reshape(2 * n)
    assert all(mixed[2 * i] == a[i] and mixed[2 * i + 1] == b[i] for i in range(n))


@theorem
def the_partner_of_a_view_is_another_view_that_points_back():
    partner = [(i + n) % (2 * n) for i in range(2 * n)]
    assert all(partner[i] != i and partner[partner[i]] == i for i in range(2 * n))


@theorem
def argmax_of_a_mask_finds_the_first_end_token(ended: Tensor[bool, n]):
    assume(hsome=ended.any())
    first = argmax(where(ended, 1, 0))
    assert ended[first] and not ended[:first].any()


@theorem
def crossed_clamp_bounds_return_the_upper_one(x: Tensor[Real, n], low: Real, high: Real):
    assume(hcrossed=low > high)
    assert x.clamp(min=low, max=high).sum() == n * high


@theorem
def some_sample_is_no_worse_than_the_mean(loss: Tensor[Real, n + 1]):
    assert exists(Fin[n + 1], lambda i: loss[i] <= loss.mean())


@theorem(needs=["hmonotone"])
def a_monotone_activation_commutes_with_max_pooling(
    f: Callable[[Real], Real], x: Tensor[Real, n + 1]
):
    assume(hmonotone=forall(Real, lambda a: forall(Real, lambda b: implies(a <= b, f(a) <= f(b)))))
    assert max(f(v) for v in x) == f(max(x))


@theorem
def a_reversed_index_gives_the_same_discounted_sum(x: Tensor[Real, n], beta: Real):
    newest_first = sum(beta**age * v for age, v in enumerate(reversed(list(x))))
    assert newest_first == sum(beta ** (n - 1 - t) * x[t] for t in range(n))


@refuted
def rounding_to_a_grid_is_symmetric_about_zero(xs: list[int], step: Nat):
    assume(hstep=step > 0)
    assert all(quantise(-x, step) == -quantise(x, step) for x in xs)


@refuted
def every_score_vector_has_a_strict_runner_up(scores: Tensor[Real, n + 2]):
    assert max(s for s in scores if s < max(scores)) < max(scores)
