"""Claims whose verdict turns on an edge case or on the exact meaning of an operator."""

from symcheck import (
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    forall,
    implies,
    monus,
    prod,
    refuted,
    sizes,
    tensor,
    theorem,
)

n, d = sizes("n d")


@theorem
def a_mask_that_hides_everything_selects_nothing(x: Tensor[Real, n], mask: Tensor[bool, n]):
    assert len(x[mask & ~mask]) == 0 and x[mask | ~mask].sum() == x.sum()


@theorem
def a_chain_of_unequal_flags_has_equal_ends(a: bool, b: bool, c: bool):
    assert implies(a != b != c, a == c)


@theorem
def a_filter_guards_a_reciprocal(xs: list[Real]):
    assert sum(x * (1 / x) for x in xs if x != 0) == len(xs) - xs.count(0)


@theorem(needs=["hclose"])
def integers_closer_than_one_are_equal(a: Tensor[int, n], b: Tensor[int, n]):
    assume(hclose=abs(a - b).sum() < 1)
    assert (a == b).all()


@theorem
def a_single_row_is_its_own_mean_and_maximum(x: Tensor[Real, 1, d]):
    assert (x.mean(dim=0) == x[-1]).all() and (x.max(dim=0) == x[0]).all()


@theorem
def spending_twice_truncates_like_spending_once(budgets: list[Nat], a: Nat, b: Nat):
    assert [monus(monus(x, a), b) for x in budgets] == [monus(x, a + b) for x in budgets]


@theorem
def argmax_of_a_constant_vector_is_zero(c: Real):
    assert argmax(tensor([c] * (n + 1))) == 0


@theorem(needs=["hblock"])
def remainders_total_less_than_a_block_each(lengths: list[int], block: int):
    assume(hblock=block > 0)
    assert (
        0 <= sum(lengths) - block * sum(x // block for x in lengths) <= (block - 1) * len(lengths)
    )


@theorem
def doubling_batch_sizes_total_one_less_than_the_next(stages: Nat):
    assert sum(2**s for s in range(stages)) + 1 == 2**stages


@theorem(needs=["ha", "hb"])
def a_slice_of_a_slice_adds_the_offsets(xs: list[int], a: int, b: int):
    assume(ha=a >= 0, hb=b >= 0)
    assert xs[a:][b:] == xs[a + b :]


@theorem(needs=["hsigns"])
def signs_multiply_to_a_sign(signs: list[int]):
    assume(hsigns=all(s in [-1, 1] for s in signs))
    assert abs(prod(signs)) == 1


@theorem(needs=["htiny"])
def a_bound_below_every_tolerance_is_zero(x: Tensor[Real, n]):
    assume(htiny=forall(Real, lambda eps: implies(eps > 0, x @ x < eps)))
    assert (x == 0).all()


@refuted
def a_remainder_of_a_total_is_the_total_of_remainders(lengths: list[Nat]):
    assert sum(lengths) % 8 == sum(x % 8 for x in lengths)


@refuted
def every_row_has_a_maximum_if_the_batch_is_not_empty(x: Tensor[Real, n + 1, d]):
    assert (x.max(dim=1).values >= x.min(dim=1).values).all()
