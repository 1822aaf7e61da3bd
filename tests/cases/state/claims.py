"""Which attributes are unknown, and which calls share them."""

from symcheck import *

n, d, e = sizes("n d e")
Vector = Tensor[Real, n]
Row = Tensor[Real, d + 1]
Weight = Tensor[Real, 1, d + 1]


@traced("losses:Scheduled")
def scheduled(x: Vector) -> tuple[Real, Real]: ...
@refuted
def an_attribute_with_a_setter_is_as_built(x: Vector):
    assert scheduled(x)[0] >= 0


@theorem
def an_attribute_without_one_is_as_built(x: Vector):
    assert scheduled(x)[1] == 2


@traced("losses:Scheduled")
def with_floor(x: Vector, floor: Real = state()) -> tuple[Real, Real]: ...
@refuted
def state_that_is_left_out_is_as_built(x: Vector):
    assert with_floor(x)[1] == 2


@theorem
def state_is_given_or_shared_or_as_built(x: Vector, c: Real):
    assert with_floor(x, c)[1] == c and with_floor(x)[1] == with_floor(2 * x)[1]
    assert initial(with_floor)(x)[1] == 2


@traced("losses:UpdatedElsewhere")
def elsewhere(x: Real) -> Tensor[Real, 6]: ...
@refuted
def one_of_five_ways_to_change_a_buffer_is_missed(x: Real):
    assert any(elsewhere(x)[k] == 0 for k in range(5))


@theorem
def a_buffer_that_is_only_read_is_as_built(x: Real):
    assert elsewhere(x)[5] == 0


@traced("losses:Reset")
def reset(x: Real) -> tuple[Real, int]: ...
@theorem
def a_helper_of_the_constructor_changes_nothing(x: Real):
    assert reset(x)[0] == 2 * x


@refuted
def a_step_that_the_constructor_takes_is_the_only_one(x: Real):
    assert reset(x)[1] <= 1


@traced("losses:Counting")
def counting(x: Vector) -> tuple[int, int, Real]: ...
@theorem
def a_counter_that_grows_is_natural(x: Vector):
    assert counting(x)[0] >= 0


@refuted
def a_counter_that_falls_is_natural(x: Vector):
    assert counting(x)[1] >= 0


@refuted
def a_total_that_starts_as_an_integer_stays_one(x: Vector):
    total = counting(x)[2]
    assert total * total >= total


@traced("losses:Tied", width=d)
def tied(x: Tensor[Real, d], w: Tensor[Real, d, d] = state("second.weight")) -> Tensor[Real, d]: ...
@theorem
def tied_weights_stay_tied(x: Row, w: Tensor[Real, d + 1, d + 1]):
    assert (tied(x) == 0).all() and (tied(x, w) == 0).all()


@traced("losses:Viewed")
def viewed(x: Real) -> Real: ...
@refuted
def a_view_of_a_weight_is_as_built(x: Real):
    """Also right: unknown."""
    assert viewed(x) == 0


@traced("losses:Cached")
def cached(x: Vector) -> Real: ...
@refuted
def a_cache_is_always_empty(x: Vector):
    """Also right: unknown."""
    assert cached(x) == 0


@theorem
def a_cache_starts_empty(x: Vector):
    assert initial(cached)(x) == 0


@traced("losses:CachedWhenLong")
def cached_when_long(x: Vector) -> Real: ...
@refuted
def a_call_of_another_size_leaves_nothing(x: Tensor[Real, 2]):
    """Also right: unknown."""
    assert cached_when_long(x) == 0


@traced("losses:Logged")
def logged(x: Vector) -> Real: ...
@theorem
def what_is_only_logged_does_not_matter(x: Vector):
    assert logged(x) >= 0


@traced("losses:Growing")
def growing(x: Vector) -> int: ...
@refuted
def a_buffer_keeps_its_shape(x: Vector):
    """Also right: unknown."""
    assert growing(x) == 0


@traced("losses:Hidden")
def hidden(x: Real) -> Real: ...
@refuted
def a_change_that_the_source_does_not_show_is_missed(x: Real):
    assert hidden(x) == 0


@traced("losses:Projection", width=d)
def projected(x: Tensor[Real, d]) -> Real: ...
@theorem
def calls_share_what_the_constructor_drew(x: Row):
    assert projected(-x) == -projected(x) and projected(x * x) >= 0


@refuted
def what_the_constructor_drew_is_small(x: Row):
    assert projected(ones(d + 1)) <= 0.9 * (d + 1)


@traced("losses:Projection.learned", width=d)
def learned(x: Tensor[Real, d]) -> Real: ...
@theorem
def a_bias_starts_within_one():
    assert abs(initial(learned)(zeros(d + 1))) <= 1


@refuted
def a_bias_starts_positive():
    assert initial(learned)(zeros(d + 1)) >= 0


@theorem
def weights_are_shared_where_the_sizes_are_equal():
    assume(d == e)
    assert learned(zeros(d + 1)) == learned(zeros(e + 1))


@refuted
def weights_are_shared_where_the_sizes_differ():
    assert learned(zeros(d + 1)) == learned(zeros(e + 1))


def doubled(x: Row) -> Real:
    return learned(2 * x)


@theorem
def a_layer_is_affine(x: Row):
    assert doubled(x) + learned(0 * x) == 2 * learned(x)


@theorem
def a_hint_speaks_of_the_same_weights(x: Row):
    a_layer_is_affine(x)
    assert doubled(x) - learned(x) == learned(x) - learned(0 * x)


@traced("losses:Gated", width=d)
def gated(x: Tensor[Real, d]) -> Tensor[Real, d]: ...
@traced("losses:Gated.weights", width=d)
def first_weights() -> Tensor[Real, d, d]: ...
@theorem
def a_closed_gate_starts_as_the_identity(x: Row):
    assert (initial(gated)(x) == x).all()


@theorem
def truncated_weights_start_within_two():
    assume(d > 0)
    assert (abs(initial(first_weights)()) <= 2).all()


@traced("losses:Learner.step", width=d)
def step(x: Tensor[Real, d], w: Tensor[Real, 1, d] = state("model.weight")) -> Real: ...
@traced("losses:Learner.careless_step", width=d)
def careless(x: Tensor[Real, d], w: Tensor[Real, 1, d] = state("model.weight")) -> Real: ...
@traced("losses:Learner.step", width=d, momentum=0.9)
def heavy(x: Tensor[Real, d], w: Tensor[Real, 1, d] = state("model.weight")) -> Real: ...
@theorem
def an_optimiser_steps_down_the_gradient(x: Row, w: Weight):
    assert (after(step, "w")(x, w) == w - 0.1 * x).all()


@refuted
def old_gradients_do_not_matter(x: Row, w: Weight):
    assert (after(careless, "w")(x, w) == w - 0.1 * x).all()


@refuted
def momentum_does_not_matter(x: Row, w: Weight):
    """Also right: unknown."""
    assert (after(heavy, "w")(x, w) == w - 0.1 * x).all()


@traced("losses:Averaged", width=d)
def distance(x: Tensor[Real, d], t: Tensor[Real, 1, d] = state("teacher.weight")) -> Real: ...
@traced("losses:Averaged.update", width=d)
def update(
    momentum: float,
    s: Tensor[Real, 1, d] = state("student.weight"),
    t: Tensor[Real, 1, d] = state("teacher.weight"),
) -> None: ...
@theorem
def a_frozen_weight_gets_no_gradient(x: Row):
    assert (grad(distance, "t")(x) == 0).all()


@theorem
def a_copied_teacher_starts_as_the_student(x: Row):
    assert initial(distance)(x) == 0


@refuted
def a_copied_teacher_stays_the_student(x: Row):
    assert distance(x) == 0


@theorem
def data_can_be_assigned(m: Real, s: Weight, t: Weight):
    assert (after(update, "t")(m, s, t) == m * t + (1 - m) * s).all()


@traced("losses:Queue")
def push(x: Real, queue: Tensor[Real, 4] = state(), pointer: Tensor[Fin[4], 1] = state()) -> None: ...
@theorem
def a_queue_holds_what_was_pushed(x: Real, p: Tensor[Fin[4], 1]):
    assert after(push, "queue")(x, pointer=p)[p[0]] == x


@traced("losses:Warm")
def warm(x: Real) -> Real: ...
@refuted
def a_flag_is_as_built(x: Real):
    assert warm(x) == 2 * x


@traced("losses:Shortcut", inputs=d, outputs=e)
def shortcut(x: Tensor[Real, d]) -> Tensor[Real, e]: ...
@theorem
def the_weights_may_depend_on_the_sizes(x: Tensor[Real, d]):
    assume(d > 0, e > 0)
    assert (shortcut(-x) == -shortcut(x)).all()


@traced("losses:fixed")
def fixed(x: Tensor[Real, 2]) -> Tensor[Real, 1]: ...
@traced("losses:drawn")
def drawn(x: Tensor[Real, 2]) -> Tensor[Real, 1]: ...
@traced("losses:norm")
def running(x: Tensor[Real, n, 1]) -> Tensor[Real, n, 1]: ...
@traced("losses:counting")
def counting_instance(x: Vector) -> tuple[int, int, Real]: ...
@traced("losses:flipped")
def flipped(x: Real) -> Real: ...
@theorem
def an_instance_keeps_its_values(x: Tensor[Real, 2]):
    assert fixed(x)[0] == x[0] + 2 * x[1]


@refuted
def an_instance_keeps_values_that_were_drawn():
    assert drawn(ones(2))[0] >= 0


@theorem
def an_instance_keeps_its_mode_and_statistics(x: Tensor[Real, n + 1, 1]):
    assert (running(x) == x / 2).all()


@refuted
def an_instance_keeps_what_its_calls_change(x: Vector):
    assert counting_instance(x)[0] == 0


@refuted
def a_coin_tossed_at_import_is_heads(x: Real):
    """Also right: unknown."""
    assert flipped(x) == 1


@refuted
def a_coin_tossed_at_import_is_tails(x: Real):
    """Also right: unknown."""
    assert flipped(x) == 0


@traced("losses:Scheduled")
def misnamed(x: Vector, scales: Real = state()) -> tuple[Real, Real]: ...
@refuted
def state_that_does_not_exist(x: Vector, c: Real):
    """Must be an error."""
    assert misnamed(x, c)[0] >= 0


@traced("losses:Tied", width=d)
def misshapen(x: Tensor[Real, d], w: Tensor[Real, d] = state("first.weight")) -> Tensor[Real, d]: ...
@refuted
def state_of_another_shape(x: Row):
    """Must be an error."""
    assert (misshapen(x, x) == 0).all()


@traced("losses:Defaults")
def defaults(x: Real) -> tuple[Real, int]: ...
@refuted
def a_default_of_the_class_stays(x: Real):
    assert defaults(x)[0] == x


@theorem
def a_counter_of_the_class_is_natural(x: Real):
    assert defaults(x)[1] >= 1


@traced("losses:Calibrated")
def calibrated(x: Real) -> Real: ...
@traced("losses:Restored")
def restored(x: Real) -> Real: ...
@traced("losses:Ticking")
def ticking(x: Real) -> Real: ...
@refuted
def an_attribute_that_is_added_later_is_absent(x: Real):
    """Also right: unknown."""
    assert calibrated(x) == x


@refuted
def an_update_of_the_dict_changes_nothing(x: Real):
    assert restored(x) == x


@refuted
def an_iterator_is_always_at_its_start(x: Real):
    """Also right: unknown."""
    assert ticking(x) == x


@traced("losses:Indirect")
def indirect(x: Real) -> Real: ...
@refuted
def one_of_six_indirect_changes_is_missed(x: Real):
    assert indirect(x) == 0


@traced("losses:SharedEntries")
def shared_entries(x: Vector) -> Vector: ...
@theorem
def weights_that_share_entries_are_equal(x: Vector):
    assert (shared_entries(x) == 0).all()


Two, Three = Tensor[Real, 2], Tensor[Real, 3]
LAYER = {"_target_": "torch.nn:Linear", "in_features": 2, "out_features": 1}


@traced("losses:pair", first=LAYER, dtype="$torch:float32")
def pair(x: Two, first: Three = state(), second: Three = state()) -> Real: ...
@theorem
def a_submodule_stands_for_its_weights(x: Two, w: Three):
    assert pair(x, w, -w) == 0
    assert (grad(pair, "first")(x) == cat([x, ones(1)])).all()


@refuted
def a_built_layer_keeps_its_first_weights(x: Two):
    assert abs(pair(0 * x)) <= 2


@traced("losses:Pair")
def misspelt(x: Two, frist: Three = state()) -> Real: ...
@theorem
def a_misspelt_attribute(x: Two):
    """Must be an error."""
    assert misspelt(x) == misspelt(x)
