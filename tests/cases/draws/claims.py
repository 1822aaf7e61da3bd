"""The support of each distribution, and when two draws are the same."""

from collections.abc import Callable

from symcheck import *

n, m = sizes("n m")
Vector = Tensor[Real, n]
Some = Tensor[Real, n + 1]


@traced("losses:noise")
def noise(x: Vector) -> Vector: ...
@refuted
def the_items_of_a_comprehension_draw_alike(x: Some):
    draws = [noise(x)[0] for _ in range(2)]
    assert draws[0] == draws[1]


@refuted
def equal_items_draw_alike(x: Some):
    draws = [noise(y)[0] for y in [x, x]]
    assert draws[0] == draws[1]


def first(x: Some) -> Real:
    return noise(x)[0]


@refuted
def two_calls_of_a_definition_draw_alike(x: Some):
    assert first(x) == first(x)


@refuted
def a_definition_draws_alike_in_a_comprehension(x: Some):
    draws = [first(x) for _ in range(m + 2)]
    assert draws[0] == draws[1]


@refuted
def the_steps_of_a_loop_draw_alike(x: Some):
    last = 0
    for _ in range(m + 2):
        last = first(x) - last
    assert implies(m == 0, last == 0)


def gap(function: Callable[[Real], Real]) -> Real:
    return function(1) - function(1)


@refuted
def the_calls_of_a_function_value_draw_alike(x: Some):
    """Also right: unknown."""
    assert gap(lambda t: first(x)) == 0


@theorem
def a_draw_that_is_named_is_one_draw(x: Some):
    drawn = first(x)
    assert all(drawn - drawn == 0 for _ in range(m))


@theorem
def seeded_calls_draw_alike_in_a_comprehension(x: Some):
    assert all((seeded(noise)(k * x) == seeded(noise)(x)).all() for k in range(m))


@refuted
def a_seeded_call_draws_as_a_plain_one(x: Some):
    assert (seeded(noise)(x) == noise(x)).all()


@traced("losses:longer_first")
def longer_first(x: Vector) -> Vector: ...
@traced("losses:own_generator")
def own_generator(x: Vector) -> Vector: ...
@traced("losses:second")
def second(x: Vector) -> Vector: ...
@traced("losses:second_after_a_fork")
def second_after_a_fork(x: Vector) -> Vector: ...
@traced("losses:after_a_branch")
def after_a_branch(x: Vector) -> Real: ...
@traced("losses:noise")
def square_noise(x: Tensor[Real, n, n]) -> Tensor[Real, n, n]: ...
@traced("losses:transposed")
def transposed(x: Tensor[Real, n, n]) -> Tensor[Real, n, n]: ...
@refuted
def a_longer_draw_starts_alike(x: Some):
    assert (seeded(longer_first)(x) == seeded(noise)(x)).all()


@refuted
def strides_do_not_matter(x: Tensor[Real, n + 2, n + 2]):
    assert (seeded(transposed)(x) == seeded(square_noise)(x)).all()


@refuted
def the_seed_reaches_another_generator(x: Some):
    """Also right: unknown."""
    assert (seeded(own_generator)(x) == seeded(own_generator)(x)).all()


@refuted
def a_fork_moves_the_generator_on(x: Some):
    assert (seeded(second_after_a_fork)(x) == seeded(second)(x)).all()


@refuted
def a_draw_in_a_branch_does_not_matter(x: Some):
    assert seeded(after_a_branch)(x) == seeded(after_a_branch)(-x)


@traced("losses:uniform")
def uniform(x: Vector, low: float, high: float) -> Vector: ...
@theorem
def a_uniform_draw_is_between_its_bounds(x: Some, a: Real, b: Real):
    assume(a < b)
    u = uniform(x, a, b)
    assert ((a <= u) & (u < b)).all()


@refuted
def seeded_draws_ignore_their_bounds(x: Some):
    assert (seeded(uniform)(x, 0, 1) == seeded(uniform)(x, 0, 2)).all()


@traced("losses:drop")
def drop(x: Vector, p: float) -> Vector: ...
@theorem
def dropout_keeps_the_sign_at_any_rate(x: Some, p: Real):
    assume(0 <= p <= 1)
    assert (drop(x, p) * x >= 0).all()


@traced("losses:DropPath")
def drop_path(x: Tensor[Real, n, m]) -> Tensor[Real, n, m]: ...
@theorem
def a_path_is_dropped_whole(x: Tensor[Real, n + 1, m + 1], i: Fin[n + 1]):
    y = drop_path(x)
    assert (y[i] == 0).all() or (y[i] == x[i] / 0.8).all()
    assert (evaluating(drop_path)(x) == x).all()


@traced("losses:coin")
def coin(p: Vector) -> Vector: ...
@theorem
def a_certain_coin_is_certain(p: Some):
    assume(((p == 0) | (p == 1)).all())
    assert (coin(p) == p).all()


@refuted
def any_number_is_a_probability(p: Some):
    assert (coin(p) >= 0).all()


@traced("losses:pick")
def pick(p: Vector) -> Fin[n]: ...
@traced("losses:pick_two")
def pick_two(p: Vector) -> Tensor[int, 2]: ...
@traced("losses:categorical")
def categorical(logits: Vector) -> int: ...
@theorem
def what_is_picked_has_weight(p: Some):
    assume((p >= 0).all(), p.sum() > 0, n < 2**24)
    assert p[pick(p)] > 0


@refuted
def the_likeliest_is_picked(p: Some):
    assume((p > 0).all())
    assert p[pick(p)] == p.max()


@theorem
def picks_without_replacement_differ(p: Tensor[Real, n + 2]):
    assume((p > 0).all(), n + 2 <= 2**24)
    picked = pick_two(p)
    assert picked[0] != picked[1]


@theorem
def a_category_is_in_range(z: Some):
    assume(n < 2**24)
    assert 0 <= categorical(z) <= n


@traced("losses:beta")
def beta(x: Real) -> Real: ...
@theorem
def a_beta_share_is_a_share(x: Real):
    assert 0 <= beta(x) <= 1


@traced("losses:gumbel")
def gumbel(logits: Vector) -> Vector: ...
@theorem
def a_gumbel_softmax_adds_up_to_one(z: Some):
    assert gumbel(z).sum() == 1


@traced("losses:reparametrised")
def reparametrised(mean: Vector, spread: Vector) -> Real: ...
@theorem
def a_gradient_passes_a_reparametrised_draw(mean: Some, spread: Some):
    assume((spread > 0).all())
    assert (grad(reparametrised, "mean")(mean, spread) == 1).all()


@traced("losses:counts")
def counts(rate: Vector) -> Vector: ...
@traced("losses:normal")
def normal(mean: Vector, spread: Vector) -> Vector: ...
@theorem
def nothing_is_drawn_without_spread(x: Some):
    assert (counts(0 * x) == 0).all() and (normal(x, 0 * x) == x).all()


@refuted
def a_normal_draw_is_never_zero(x: Some):
    """No seed shows it. Also right: unknown."""
    assert (noise(x) != 0).all()


@traced("losses:crop")
def crop(x: Vector) -> Tensor[Real, 2]: ...
@theorem
def a_random_crop_keeps_neighbours():
    piece = crop(arange(n + 2))
    assert piece[1] == piece[0] + 1


@traced("losses:dropped_sum")
def dropped_sum(x: Vector) -> Real: ...
@theorem
def a_seeded_gradient_has_the_mask_of_the_value(x: Some):
    assert seeded(grad(dropped_sum, "x"))(x) @ x == seeded(dropped_sum)(x)


@traced("losses:checkpointed")
def checkpointed(x: Vector) -> Real: ...
@theorem
def a_checkpoint_draws_its_mask_again(x: Vector):
    assert (seeded(grad(checkpointed, "x"))(x) * x).sum() == 2 * seeded(checkpointed)(x)


@traced("losses:forgetful")
def forgetful(x: Vector) -> Real: ...
@refuted
def so_does_one_that_keeps_no_state(x: Vector):
    assert (seeded(grad(forgetful, "x"))(x) * x).sum() == 2 * seeded(forgetful)(x)


@traced("losses:forked")
def forked(x: Vector) -> Vector: ...
@theorem
def a_fork_repeats_its_draws(x: Vector):
    assert (forked(x) == 0).all()


@traced("losses:forked_apart")
def forked_apart(x: Vector) -> Vector: ...
@refuted
def a_fork_repeats_them_after_other_draws(x: Vector):
    assert (forked_apart(x) == 0).all()
