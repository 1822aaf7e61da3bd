"""Claims about loops."""
# ruff: noqa: SIM110, SIM113

from symcheck import Fin, Real, Tensor, assume, refuted, sizes, stack, theorem, zeros

n, d = sizes("n d")


def running_mean(xs: list[Real]) -> Real:
    mean, count = 0, 0
    for x in xs:
        count += 1
        mean += (x - mean) / count
    return mean


def discounted(rewards: Tensor[Real, n], gamma: Real) -> Real:
    total = 0
    for t in reversed(range(n)):
        total = rewards[t] + gamma * total
    return total


def returns_to_go(rewards: list[Real], gamma: Real) -> list[Real]:
    total, returns = 0, []
    for reward in reversed(rewards):
        total = reward + gamma * total
        returns.insert(0, total)
    return returns


def moving_average(x: Tensor[Real, n], start: Real, decay: Real) -> Real:
    average = start
    for value in x:
        average = decay * average + (1 - decay) * value
    return average


@theorem
def a_running_mean_is_the_mean(xs: list[Real]):
    assume(hsome=len(xs) > 0)
    assert running_mean(xs) == sum(xs) / len(xs)


@theorem
def a_discounted_return_is_a_weighted_sum(rewards: Tensor[Real, n], gamma: Real):
    assert discounted(rewards, gamma) == sum(gamma**t * rewards[t] for t in range(n))


@theorem
def a_discounted_return_is_bounded(rewards: Tensor[Real, n], gamma: Real):
    assume(hgamma=0 <= gamma < 1, hrewards=((rewards >= 0) & (rewards <= 1)).all())
    assert 0 <= discounted(rewards, gamma) <= 1 / (1 - gamma)


@theorem
def returns_meet_the_bellman_equation(rewards: list[Real], gamma: Real):
    returns = returns_to_go(rewards, gamma)
    assert all(returns[t] == rewards[t] + gamma * returns[t + 1] for t in range(len(rewards) - 1))


@theorem
def a_moving_average_stays_in_range(x: Tensor[Real, n], start: Real, decay: Real):
    assume(hdecay=0 <= decay <= 1, hstart=0 <= start <= 1, hx=((x >= 0) & (x <= 1)).all())
    assert 0 <= moving_average(x, start, decay) <= 1


@theorem
def a_moving_average_of_a_constant_is_biased(c: Real, decay: Real):
    assert moving_average(zeros(n) + c, 0, decay) == c * (1 - decay**n)


@theorem
def a_moving_average_is_monotone(x: Tensor[Real, n], y: Tensor[Real, n], decay: Real):
    assume(hdecay=0 <= decay <= 1, horder=(x <= y).all())
    assert moving_average(x, 0, decay) <= moving_average(y, 0, decay)


@theorem
def a_second_moment_is_never_negative(grads: Tensor[Real, n, d], beta: Real):
    assume(hbeta=0 <= beta <= 1)
    moment = zeros(d)
    for g in grads:
        moment = beta * moment + (1 - beta) * g**2
    assert (moment >= 0).all()


@theorem
def an_invariant_may_be_asserted_in_the_loop(x: Tensor[Real, n]):
    level = 0
    for value in x:
        level = (level + value.sigmoid()) / 2
        assert 0 <= level < 1


@theorem
def welfords_sum_of_squares_is_never_negative(xs: list[Real]):
    mean, squares = 0, 0
    for k, x in enumerate(xs):
        delta = x - mean
        mean = mean + delta / (k + 1)
        squares = squares + delta * (x - mean)
    assert squares >= 0


@theorem
def a_loop_finds_the_position_of_the_maximum(x: Tensor[Real, n + 1]):
    best, position = x[0], 0
    for i in range(n + 1):
        if x[i] > best:
            best, position = x[i], i
    assert x[position] == x.max()


@theorem
def a_running_maximum_is_the_maximum(x: Tensor[Real, n + 1]):
    best = x[0]
    for value in x:
        best = max(best, value)
    assert best == x.max()


@theorem
def a_running_minimum_is_below_every_item(xs: list[Real], cap: Real):
    least = cap
    for x in xs:
        if x < least:
            least = x
    assert least <= cap and all(least <= x for x in xs)


@theorem
def nested_loops_add_up_a_matrix(z: Tensor[Real, n, d]):
    total = 0.0
    for i in range(n):
        for j in range(d):
            total += z[i, j] ** 2
    assert total == z.square().sum()


@theorem
def rows_add_up(z: Tensor[Real, n + 1, d]):
    total = 0
    for row in z:
        total += row
    assert (total == z.sum(0)).all()


@theorem
def a_running_product_of_probabilities_is_one(p: Tensor[Real, n]):
    assume(hp=((p >= 0) & (p <= 1)).all())
    chance = 1
    for value in p:
        chance *= value
    assert 0 <= chance <= 1


@theorem
def running_sums_are_the_cumsum(x: Tensor[Real, n + 1]):
    total, sums = 0, []
    for value in x:
        total = total + value
        sums.append(total)
    assert (stack(sums) == x.cumsum(0)).all()


@theorem
def a_discount_may_be_carried(rewards: Tensor[Real, n], gamma: Real):
    total, weight = 0, 1
    for reward in rewards:
        total += weight * reward
        weight *= gamma
    assert total == sum(gamma**t * rewards[t] for t in range(n))


@theorem
def hits_are_counted(guesses: Tensor[Fin[d], n], labels: Tensor[Fin[d], n]):
    hits = 0
    for guess, label in zip(guesses, labels):
        if guess != label:
            continue
        hits += 1
    assert hits == (guesses == labels).sum() and hits <= n


@theorem
def entries_may_be_written_one_by_one(x: Tensor[Real, n], y: Tensor[Real, d]):
    table = zeros(n, d)
    for i in range(n):
        for j in range(d):
            table[i, j] = x[i] * y[j]
    assert (table == x[:, None] * y).all()


@theorem
def the_last_value_is_kept(x: Tensor[Real, n + 1]):
    previous, change = x[0], 0
    for value in x:
        change = change + (value - previous)
        previous = value
    assert change == x[-1] - x[0] and value == x[-1]


def reciprocal_rank(relevant: list[bool]) -> Real:
    for rank, is_hit in enumerate(relevant, 1):
        if is_hit:
            return 1 / rank
    return 0


@theorem
def a_reciprocal_rank_lies_in_the_unit_interval(relevant: list[bool]):
    assert 0 <= reciprocal_rank(relevant) <= 1


@theorem
def a_search_may_stop_early(xs: list[Real]):
    found = False
    for x in xs:
        if x < 0:
            found = True
            break
    assert found == any(x < 0 for x in xs)


@refuted
def a_moving_average_stays_above_the_least_entry(x: Tensor[Real, n + 1], decay: Real):
    assume(hdecay=0 <= decay <= 1)
    assert moving_average(x, 0, decay) >= x.min()


@refuted
def a_discounted_return_ignores_the_order(rewards: Tensor[Real, n], gamma: Real):
    assert discounted(rewards, gamma) == discounted(rewards.flip(0), gamma)


def contains(xs: list[Real], wanted: Real) -> bool:
    for x in xs:
        if x == wanted:
            return True
    return False


def first_negative(xs: list[Real]) -> int:
    for i, x in enumerate(xs):
        if x < 0:
            return i
    return -1


@theorem
def a_search_finds_what_is_there(xs: list[Real], wanted: Real):
    assert contains(xs, wanted) == (wanted in xs)


@theorem
def a_search_gives_the_first_position(xs: list[Real]):
    i = first_negative(xs)
    assert i == -1 or (xs[i] < 0 and all(xs[j] >= 0 for j in range(i)))


@theorem
def a_flag_notices_a_descent(x: Tensor[Real, n + 1]):
    rising = True
    for i in range(n):
        if x[i + 1] < x[i]:
            rising = False
    assert rising == (x[1:] >= x[:-1]).all()


@theorem
def a_sum_that_stops_early_is_smaller(xs: list[Real]):
    assume(hsign=all(x >= 0 for x in xs))
    total = 0
    for x in xs:
        if x > 1:
            break
        total += x
    assert total <= sum(xs)


@theorem
def a_moving_average_is_a_weighted_sum(x: Tensor[Real, n], decay: Real):
    weighted = sum(decay ** (n - 1 - t) * x[t] for t in range(n))
    assert moving_average(x, 0, decay) == (1 - decay) * weighted
