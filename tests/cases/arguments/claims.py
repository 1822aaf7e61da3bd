"""Nested arguments and results, and declarations that do not fit."""

from dataclasses import dataclass
from typing import TypedDict

from symcheck import *

n, d, g = sizes("n d g")
Vector = Tensor[Real, n]


@traced("losses:difference")
def difference(first: Real, second: Real) -> Real: ...
@theorem
def names_reach_through_a_decorator(a: Real, b: Real):
    assert difference(a, b) == a - b


@traced("losses:difference")
def clashing(x: Real, second: Real) -> Real: ...
@refuted
def a_position_and_a_name_clash(a: Real, b: Real):
    """Must be an error."""
    assert clashing(a, b) == 0


@traced("losses:total")
def total(a: Real, b: Real, *, scale: float = ...) -> Real: ...
@theorem
def other_names_go_to_the_stars(a: Real, b: Real):
    assert total(a, b) == a + b and total(a, b, scale=2) == 2 * (a + b)


@traced("losses:along")
def along(x: Tensor[Real, n, d], dim: int = 0, keep: bool = False) -> Real: ...
@theorem
def literals_are_passed_as_they_are(x: Tensor[Real, n + 1, d + 1]):
    assert along(x, -1) == x[0].sum() and along(x) == x[:, 0].sum() and along(x, keep=True) == x.sum()


@traced("losses:halves")
def halves(views: list[Vector]) -> list[Vector]: ...
@theorem
def a_list_comes_back(a: Vector, b: Vector):
    result = halves([a, b])
    assert len(result) == 2 and (2 * result[1] == b).all()


@theorem
def a_short_list_of_open_length(views: list[Vector]):
    assume(len(views) <= 3)
    assert len(halves(views)) == len(views)


@refuted
def lists_are_short(views: list[Vector]):
    """Also right: unknown."""
    assert len(halves(views)) <= 4


@dataclass(frozen=True)
class Weighted:
    x: Vector
    weight: Real


class Parts(TypedDict):
    twice: Real


@dataclass(frozen=True)
class Output:
    parts: Parts
    loss: Real
    note: object


@traced("losses:output")
def output(batch: Weighted) -> Output: ...
slope = grad(output, "batch.x", output="parts.twice")
@theorem
def records_go_in_and_come_out(batch: Weighted):
    result = output(batch)
    assert result.parts["twice"] == 2 * result.loss and (slope(batch) == 2 * batch.weight).all()


@dataclass(frozen=True)
class Pair:
    low: Real
    high: Real


@traced("losses:pair")
def pair(x: Real) -> Pair: ...
@theorem
def a_named_tuple_is_read_by_name(x: Real):
    assert pair(x).high == x + 1


class Batch(TypedDict):
    y: Vector
    x: Vector


@traced("losses:rescaled")
def rescaled(batch: Batch) -> None: ...
@traced("losses:first_value")
def first_value(batch: Batch) -> Vector: ...
@theorem
def after_sees_a_replaced_item(batch: Batch):
    assert (2 * after(rescaled, "batch.x")(batch) == batch["x"]).all()
    assert (after(rescaled, "batch")(batch)["y"] == batch["y"] + 1).all()


@theorem
def keys_come_in_the_declared_order(a: Vector, b: Vector):
    assert (first_value({"x": a, "y": b}) == b).all() and (first_value(Batch(x=a, y=b)) == b).all()


@traced("losses:needs_labels")
def needs_labels(batch: Batch) -> Real: ...
@refuted
def a_key_is_missing(batch: Batch):
    """Must be an error."""
    assert needs_labels(batch) >= 0


@traced("losses:pair")
def not_a_pair(x: Real) -> Real: ...
@refuted
def the_result_is_built_otherwise(x: Real):
    """Must be an error."""
    assert not_a_pair(x) >= 0


@traced("losses:nothing_if_empty")
def nothing_if_empty(x: Vector) -> Real: ...
@refuted
def none_for_an_empty_batch_is_a_fault(x: Vector):
    assert nothing_if_empty(x) >= 0


@traced("losses:reduced")
def reduced(x: Vector) -> Vector: ...
@refuted
def there_is_no_process_group(x: Vector):
    """Must be an error."""
    assert (reduced(x) == x).all()


@traced("losses:unpatchify")
def unpatchify(tokens: Tensor[Real, g * g]) -> Tensor[Real, g, g]: ...
@theorem
def a_size_is_found_in_a_square(x: Tensor[Real, 9]):
    assert unpatchify(x)[1, 0] == x[3]


@traced("losses:cube")
def cube(x: Real) -> Real: ...
@theorem
def gradients_nest(x: Real):
    assert grad(grad(cube, "x"), "x")(x) == 6 * x


@traced("losses:Tools.double")
def double(x: Real) -> Real: ...
@traced("losses:Tools.scaled")
def scaled(x: Real) -> Real: ...
@traced("losses:Derived", margin=1.0, scale=2.0)
def derived(x: Real) -> Real: ...
@theorem
def static_methods_and_split_keywords(x: Real):
    assert double(x) == 2 * x and scaled(x) == 3 * x and derived(x) == 2 * x + 1


@traced("losses:Derived", marign=1.0)
def misspelt(x: Real) -> Real: ...
@refuted
def the_constructor_refuses_a_keyword(x: Real):
    """Must be an error."""
    assert misspelt(x) == x


@dataclass(frozen=True)
class Config:
    width: int
    act: object


@traced("losses:Configured", config=Config(width=d, act="relu"))
def configured(x: Tensor[Real, d]) -> Tensor[Real, d]: ...
@refuted
def a_configured_layer_is_odd(x: Tensor[Real, d + 1]):
    assert (configured(-x) == -configured(x)).all()


@theorem
def a_keyword_may_be_a_record(x: Tensor[Real, d + 1]):
    assert (configured(x) >= 0).all()


@traced("losses:dropped")
def dropped(x: Tensor[Real, n], training: bool) -> Tensor[Real, n]: ...
@theorem
def a_flag_that_cannot_be_a_tensor_is_none(x: Tensor[Real, n], training: bool):
    assert (dropped(x, training) * x >= 0).all()
