"""The claims of the certificates beside this folder, which every later version must verify."""

from symcheck import Fin, Real, Tensor, assume, grad, sizes, theorem, traced

n, d = sizes("n d")


@traced("losses:squared_error")
def squared_error(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@traced("losses:hinge")
def hinge(z: Tensor[Real, n, d]) -> Real: ...


@traced("losses:classification")
def classification(logits: Tensor[Real, n, d], labels: Tensor[Fin[d], n]) -> Real: ...


@theorem
def the_error_is_not_negative(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assert squared_error(x, y) >= 0


@theorem
def the_target_gets_no_gradient(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assert (grad(squared_error, "y")(x, y) == 0).all()


@theorem
def the_hinge_is_not_negative(z: Tensor[Real, n, d]):
    assume(hn=n >= 2, hd=d >= 1)
    assert hinge(z) >= 0


@theorem
def cross_entropy_is_not_negative(logits: Tensor[Real, n + 1, d], labels: Tensor[Fin[d], n + 1]):
    assert classification(logits, labels) >= 0
