"""False claims of tests/corpus/ as plain Python, under the same names.

Each returns whether the claim holds on its arguments, and its docstring asks CrossHair for that.
Vectors of one length come as a list of tuples, so that no tool wastes inputs on unequal lengths.
They use rational operations only, so that a failure can be replayed exactly.
"""

from fractions import Fraction

Pairs = list[tuple[float, float]]
Triples = list[tuple[float, float, float]]
CLAIMS = {}


def claim(function):
    CLAIMS[function.__name__] = function
    return function


def fails_exactly(function, arguments):
    try:
        return not function(*map(_exact, arguments))
    except ZeroDivisionError:
        return True
    except (OverflowError, ValueError):  # an infinity or a NaN is no real number
        return False


def _exact(value):
    if isinstance(value, list | tuple):
        return [_exact(item) for item in value]
    return Fraction(value) if isinstance(value, float) else value


def _mean(xs):
    return sum(xs) / len(xs)


def _dice_distance(rows, first, second):
    overlap = sum(1 for row in rows if row[first] and row[second])
    return 1 - Fraction(2 * overlap, sum(1 for row in rows for k in (first, second) if row[k]))


@claim
def mean_of_chunk_means_is_the_mean(first: list[float], second: list[float]) -> bool:
    """post: _"""
    return not (first and second) or (_mean(first) + _mean(second)) / 2 == _mean(first + second)


@claim
def squared_distance_obeys_the_triangle_inequality(rows: Triples) -> bool:
    """post: _"""
    direct = sum((x - z) * (x - z) for x, _, z in rows)
    return direct <= sum((x - y) * (x - y) + (y - z) * (y - z) for x, y, z in rows)


@claim
def minimum_of_a_sum_is_at_most_the_sum_of_minima(rows: Pairs) -> bool:
    """post: _"""
    if not rows:
        return True
    return min(f + g for f, g in rows) <= min(f for f, _ in rows) + min(g for _, g in rows)


@claim
def cauchy_schwarz_holds_with_any_weights(rows: Triples) -> bool:
    """post: _"""
    inner = sum(w * x * y for w, x, y in rows)
    return inner * inner <= sum(w * x * x for w, x, _ in rows) * sum(w * y * y for w, _, y in rows)


@claim
def mean_minimises_absolute_error(ys: list[float], c: float) -> bool:
    """post: _"""
    return not ys or sum(abs(y - _mean(ys)) for y in ys) <= sum(abs(y - c) for y in ys)


@claim
def huber_is_at_most_the_absolute_error(residuals: list[float], delta: float) -> bool:
    """post: _"""
    sizes = [abs(r) for r in residuals]
    losses = (r * r / 2 if r <= delta else delta * (r - delta / 2) for r in sizes)
    return delta <= 0 or sum(losses) <= sum(sizes)


@claim
def dice_distance_obeys_the_triangle_inequality(rows: list[tuple[bool, bool, bool]]) -> bool:
    """post: _"""
    if not all(any(row[k] for row in rows) for k in range(3)):
        return True
    return _dice_distance(rows, 0, 2) <= _dice_distance(rows, 0, 1) + _dice_distance(rows, 1, 2)


@claim
def zero_mae_loss_means_the_whole_image_is_reconstructed(patches: list[tuple[Pairs, bool]]) -> bool:
    """post: _"""
    width = min((len(pixels) for pixels, _ in patches), default=0)
    if width == 0 or not any(masked for _, masked in patches):
        return True
    errors = [_mean([(p - t) * (p - t) for p, t in pixels[:width]]) for pixels, _ in patches]
    loss = _mean([error for error, (_, masked) in zip(errors, patches) if masked])
    return loss != 0 or all(p == t for pixels, _ in patches for p, t in pixels[:width])


@claim
def gathered_loss_is_at_most_the_total(indices: list[int], loss: list[float]) -> bool:
    """post: _"""
    if not loss or any(x < 0 for x in loss):
        return True
    return sum(loss[i % len(loss)] for i in indices) <= sum(loss)


@claim
def total_overflow_is_overflow_of_the_total(loads: list[int], capacity: int) -> bool:
    """post: _"""
    loads, capacity = [abs(load) for load in loads], abs(capacity)
    dropped = sum(max(0, load - capacity) for load in loads)
    return dropped == max(0, sum(loads) - capacity * len(loads))


@claim
def reciprocal_rank_gain_is_at_most_two_and_a_half(relevant: list[bool]) -> bool:
    """post: _"""
    return 2 * sum(Fraction(1, rank + 1) for rank, hit in enumerate(relevant) if hit) <= 5


@claim
def squared_l1_norm_is_at_most_eleven_squared_l2_norms(xs: list[float]) -> bool:
    """post: _"""
    l1 = sum(abs(x) for x in xs)
    return l1 * l1 <= 11 * sum(x * x for x in xs)


@claim
def small_rounding_errors_never_add_up_to_one(errors: list[float]) -> bool:
    """post: _"""
    return any(40 * abs(e) > 1 for e in errors) or abs(sum(errors)) < 1


@claim
def quadratic_penalty_is_strictly_positive(ws: list[float]) -> bool:
    """post: _"""
    return not ws or sum(1018081 * w * w - 639706 * w + 100489 for w in ws) > 0


@claim
def on_policy_importance_ratios_sum_to_the_count(ps: list[float]) -> bool:
    """post: _"""
    return not all(0 <= p <= 1 for p in ps) or sum(p / p for p in ps) == len(ps)


@claim
def halving_commutes_with_negation(offsets: list[int]) -> bool:
    """post: _"""
    return sum(-k // 2 for k in offsets) == -sum(k // 2 for k in offsets)
