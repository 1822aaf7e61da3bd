"""The triangle inequality, in its several forms."""

from symcheck import Real, Tensor, assume, norm, sizes, sqrt, theorem

n, m = sizes("n m")
Vector = Tensor[Real, n]
Matrix = Tensor[Real, n, m]


def frobenius(a: Matrix) -> Real:
    return sqrt((a**2).sum())


@theorem
def triangle(x: Vector, y: Vector):
    assert x @ y <= norm(x) * norm(y)
    assert norm(x + y) <= norm(x) + norm(y)


@theorem
def triangle_through_a_point(x: Vector, y: Vector):
    assert norm(x) <= norm(y) + norm(x - y)


@theorem
def reverse_triangle(x: Vector, y: Vector):
    assert norm(x) >= norm(y) - norm(x - y)


@theorem
def norm_of_a_total(a: Matrix):
    assert norm(a.sum(0)) ** 2 <= sum(norm(a[i]) * norm(a[j]) for i in range(n) for j in range(n))
    assert norm(a.sum(0)) <= sum(norm(a[i]) for i in range(n))


@theorem
def norm_below_the_absolute_total(x: Vector):
    assert (x**2).sum() <= abs(x).sum() ** 2
    assert norm(x) <= abs(x).sum()


@theorem
def triangle_for_matrices(a: Matrix, b: Matrix):
    assert (a * b).sum() <= frobenius(a) * frobenius(b)
    assert frobenius(a + b) <= frobenius(a) + frobenius(b)


@theorem
def triangle_through_a_matrix(a: Matrix, b: Matrix):
    assert frobenius(a) <= frobenius(b) + frobenius(a - b)


@theorem
def norm_of_a_product(a: Matrix, x: Tensor[Real, m]):
    assert ((a @ x) ** 2).sum() <= (a**2).sum() * (x**2).sum()


@theorem
def distance_of_directions(x: Vector, y: Vector, a: Real, b: Real):
    """Normalising at most doubles a relative error."""
    assume(ha=a == norm(x) > 0, hb=b == norm(y) > 0)
    assert norm(x / a - y / a) == norm(x - y) / a
    assert norm(y / a - y / b) == abs(b - a) / a
    assert abs(b - a) <= norm(x - y)
    assert norm(x / a - y / b) <= norm(x / a - y / a) + norm(y / a - y / b)
    assert norm(x / a - y / b) <= 2 * norm(x - y) / a


@theorem
def triangle_for_absolute_totals(x: Vector, y: Vector):
    assert abs(x).sum() <= abs(y).sum() + abs(x - y).sum()


@theorem
def difference_of_inner_products(x: Vector, y: Vector, a: Vector, b: Vector):
    assert abs(x @ (y - b)) <= norm(x) * norm(y - b)
    assert abs(b @ (x - a)) <= norm(b) * norm(x - a)
    assert x @ y - a @ b == x @ (y - b) + b @ (x - a)
    assert abs(x @ y - a @ b) <= norm(x) * norm(y - b) + norm(b) * norm(x - a)
