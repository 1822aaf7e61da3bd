"""Claims whose verdict turns on an edge case or on the exact meaning of an operator."""

from symcheck import Nat, Real, Tensor, assume, exists, monus, prod, refuted, sizes, sqrt, theorem

n, m = sizes("n m")


@theorem
def an_empty_product_is_one(xs: list[Real]):
    assert prod(xs[len(xs) :]) == 1


@theorem
def comparisons_count_each_entry_once(x: Tensor[Real, n, m], c: Real):
    assert (x < c).sum() + (x == c).sum() + (x > c).sum() == n * m


@theorem
def the_last_slice_of_nothing_is_harmless(xs: list[int]):
    assert len(xs[1:]) == monus(len(xs), 1) and len(xs[:1]) <= 1


@theorem
def a_branch_picks_the_defined_root(x: Real):
    if x > 0:
        root = sqrt(x)
    elif x < 0:
        root = -sqrt(-x)
    else:
        root = 0
    assert root * abs(root) == x


@theorem(needs=["hpositive"])
def positive_integers_total_at_least_their_number(counts: Tensor[int, n, m]):
    assume(hpositive=(counts > 0).all())
    assert counts.sum() >= n * m


@theorem
def squaring_an_integer_keeps_its_parity(xs: list[int]):
    assert [x**2 % 2 for x in xs] == [x % 2 for x in xs]


@theorem
def two_halves_of_an_odd_list_differ_by_one(xs: list[Real]):
    half = len(xs) // 2
    assert len(xs[half:]) - len(xs[:half]) == len(xs) % 2


@theorem(needs=["hsome"])
def no_real_is_the_least_strict_bound(xs: list[Real], bound: Real):
    assume(hbound=all(x < bound for x in xs), hsome=len(xs) > 0)
    top = max(xs)
    assert exists(Real, lambda lower: top < lower < bound)


@theorem
def bits_encode_a_number_below_a_power_of_two(bits: list[bool]):
    assert 0 <= sum(bit * 2**i for i, bit in enumerate(bits)) < 2 ** len(bits)


@theorem
def half_of_an_even_range_is_odd():
    assert len([i for i in range(2 * n + 1) if i % 2 == 1]) == n


@theorem
def negating_every_factor_flips_the_product_by_parity(x: Tensor[Real, n]):
    assert prod(-x) == (-1) ** n * prod(x)


@theorem
def folding_into_two_rows_splits_at_the_middle(x: Tensor[Real, 2 * n]):
    assert (x.reshape(2, n).sum(dim=0) == x[:n] + x[n:]).all()


@refuted
def truncated_subtraction_reassociates(a: Nat, b: Nat, extra: list[Nat]):
    assert monus(a + sum(extra), b) == monus(a, b) + sum(extra)


@refuted
def a_step_decay_never_falls_below_a_thousandth(step: Nat):
    assert 0.5 ** (step // 3) > 1e-3
