"""Bounds on functions of numbers."""

from symcheck import Real, assume, exp, implies, log, relu, sigmoid, sizes, sqrt, tanh, theorem

(n,) = sizes("n")


@theorem
def absolute_value_of_a_sum(x: Real, y: Real):
    assert abs(x + y) <= abs(x) + abs(y)


@theorem
def relu_shrinks(x: Real):
    assert relu(x) <= abs(x)


@theorem
def relu_is_nonexpansive(x: Real, y: Real):
    assert abs(relu(x) - relu(y)) <= abs(x - y)


@theorem
def greater_of_two(x: Real, y: Real):
    assert max(x, y) >= x


@theorem
def lesser_of_two(x: Real, y: Real):
    assert min(x, y) <= x


@theorem
def product_above_its_negative_part(x: Real, y: Real):
    assume(hy=y >= 0)
    assert x * y >= -relu(-x) * y


@theorem
def youngs_inequality(x: Real, y: Real):
    assert abs(x * y) <= (x**2 + y**2) / 2


@theorem
def difference_of_products(x: Real, y: Real, a: Real, b: Real):
    assert abs(x * y - a * b) <= abs(x) * abs(y - b) + abs(b) * abs(x - a)


@theorem
def square_of_a_sum(x: Real, y: Real):
    assert (x + y) ** 2 <= 2 * x**2 + 2 * y**2


@theorem
def root_of_a_sum(x: Real, y: Real):
    assume(hx=x >= 0, hy=y >= 0)
    assert sqrt(x + y) <= sqrt(x) + sqrt(y)


@theorem
def difference_of_logs(x: Real, y: Real):
    assume(hx=x > 0, hy=y > 0)
    assert abs(log(x) - log(y)) <= abs(x - y) / min(x, y)


@theorem
def exp_above_its_tangent(x: Real):
    assert exp(x) >= 1 + x


@theorem
def log_below_its_tangent(x: Real):
    assume(hx=x > 0)
    assert log(x) <= x - 1


@theorem
def log_above_a_reciprocal(x: Real):
    assume(hx=x > 0)
    assert log(x) >= 1 - 1 / x


@theorem
def exp_below_a_parabola(x: Real):
    assume(hx=x <= 0)
    assert exp(x) <= 1 + x + x**2 / 2


@theorem
def exp_above_a_parabola(x: Real):
    assume(hx=x >= 0)
    assert exp(x) >= 1 + x + x**2 / 2


@theorem
def log_above_a_parabola(x: Real):
    assume(hx=x >= 0)
    assert log(1 + x) >= x - x**2 / 2


@theorem
def log_above_a_wide_parabola(x: Real):
    assume(hx=x >= -1 / 2)
    assert log(1 + x) >= x - x**2


@theorem
def exp_below_a_wide_parabola(x: Real):
    assume(hx=x <= 1)
    assert implies(x <= 0, exp(x) <= 1 + x + x**2 / 2)
    assert implies(x >= 0, exp(x) <= 1 + x + x**2 / 2 + x**3 / 2)
    assert exp(x) <= 1 + x + x**2


@theorem
def exp_below_its_chord(t: Real, x: Real):
    assume(hx=0 <= x <= 1)
    assert exp(t * x) * (1 - t * x) <= 1
    assert exp(t * x) * (1 + t - t * x) <= exp(t)
    assert exp(t * x) <= 1 + x * (exp(t) - 1)


@theorem
def exp_above_any_tangent(x: Real, a: Real):
    assert exp(x) >= exp(a) * (1 + x - a)


@theorem
def log_below_any_tangent(x: Real, a: Real):
    assume(hx=x > 0, ha=a > 0)
    assert log(x) <= log(a) + (x - a) / a


@theorem
def softplus_above_any_tangent(x: Real, a: Real):
    assert log(1 + exp(x)) >= log(1 + exp(a)) + exp(a) / (1 + exp(a)) * (x - a)


@theorem
def cosh_below_a_gaussian(x: Real):
    assert log((exp(x) + exp(-x)) / 2) <= x**2 / 2
    assert exp(x) + exp(-x) <= 2 * exp(x**2 / 2)


@theorem
def power_below_exp(x: Real):
    assume(hx=x >= 0)
    assert x**n <= exp(x - 1) ** n
    assert x**n <= exp(n * (x - 1))


@theorem
def bernoullis_inequality(x: Real):
    assume(hx=x >= 0)
    assert x**n >= 1 + n * (x - 1)


@theorem
def exp_above_the_tangent_at_a_log(x: Real, a: Real):
    """The Fenchel-Young inequality for `exp`."""
    assume(ha=a > 0)
    assert exp(x - log(a)) >= 1 + x - log(a)
    assert exp(x) >= a * (1 + x - log(a))


@theorem
def sigmoid_is_lipschitz(x: Real, y: Real):
    assert implies(x <= y, 0 <= sigmoid(y) - sigmoid(x) <= (y - x) / 4)
    assert implies(y <= x, 0 <= sigmoid(x) - sigmoid(y) <= (x - y) / 4)
    assert abs(sigmoid(x) - sigmoid(y)) <= abs(x - y) / 4


@theorem
def tanh_is_nonexpansive(x: Real, y: Real):
    assert implies(x <= y, 0 <= tanh(y) - tanh(x) <= y - x)
    assert implies(y <= x, 0 <= tanh(x) - tanh(y) <= x - y)
    assert abs(tanh(x) - tanh(y)) <= abs(x - y)
