"""Strides, slices, layouts and quantifiers at their edges."""

from symcheck import (
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    exists,
    forall,
    prod,
    refuted,
    sizes,
    theorem,
    where,
)

n, m, d = sizes("n m d")


@theorem(needs=["hstride"])
def the_last_convolution_window_fits_and_the_next_does_not(
    x: Tensor[Real, n], width: Nat, stride: Nat
):
    assume(hstride=stride > 0, hfits=0 < width <= n)
    outputs = (n - width) // stride + 1
    assert all(len(x[o * stride : o * stride + width]) == width for o in range(outputs))
    assert outputs * stride + width > n


@theorem
def rolling_back_undoes_a_roll_by_any_shift(x: Tensor[Real, n], shift: int):
    rolled = [x[(i - shift) % n] for i in range(n)]
    assert [rolled[(i + shift) % n] for i in range(n)] == list(x)


@theorem(needs=["hworkers"])
def balanced_shard_sizes_add_up(total: Nat, workers: Nat):
    assume(hworkers=workers > 0)
    assert sum(total // workers + (w < total % workers) for w in range(workers)) == total


@theorem
def a_flat_index_reads_the_row_major_entry(a: Tensor[Real, n, m]):
    flat = a.reshape(n * m)
    assert all(flat[i] == a[i // m, i % m] for i in range(n * m))


@theorem
def argmax_breaks_ties_towards_the_front(x: Tensor[Real, n + 1]):
    assert argmax(cat([x, x], dim=0)) == argmax(x)


@theorem
def only_zero_is_orthogonal_to_everything(x: Tensor[Real, d]):
    assume(horthogonal=forall(Tensor[Real, d], lambda v: x @ v == 0))
    assert (x == 0).all()


@theorem
def positive_margins_leave_a_positive_gap(margins: list[Real]):
    assume(hpositive=all(x > 0 for x in margins))
    assert exists(Real, lambda gap: gap > 0 and all(x >= gap for x in margins))


@theorem
def a_product_of_mask_entries_is_their_conjunction(mask: Tensor[bool, n]):
    assert prod(where(mask, 1, 0)) == mask.all()


@theorem
def a_triangular_loop_may_start_from_either_index(a: Tensor[Real, n, n]):
    by_rows = sum(a[i, j] for i in range(n) for j in range(i, n))
    assert by_rows == sum(a[i, j] for j in range(n) for i in range(j + 1))


@theorem
def a_column_minus_a_row_broadcasts_to_all_pairs(pred: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    """What a mean squared error computes when the prediction keeps its last axis."""
    loss = ((pred.unsqueeze(1) - y) ** 2).mean()
    assert loss == pred.var(correction=0) + y.var(correction=0) + (pred.mean() - y.mean()) ** 2


@refuted
def a_suffix_taken_from_the_length_has_the_size_asked_for(xs: list[Real], keep: Nat):
    assert len(xs[len(xs) - keep :]) == min(keep, len(xs))


@refuted
def halving_a_learning_rate_never_takes_it_below_a_millionth(epochs: Nat):
    assert all(0.1 * 0.5**t > 1e-6 for t in range(epochs))
