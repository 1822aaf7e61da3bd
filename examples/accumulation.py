"""Micro-batches add up to the full batch, however the padding falls and the last one is cut."""

from symcheck import Real, Tensor, assume, grad, sizes, theorem, traced

n, t, v = sizes("n t v")
Logits = Tensor[Real, n + 1, t + 1, v + 1]
Labels = Tensor[int, n + 1, t + 1]


@traced("accumulation_step:token_loss")
def full(logits: Tensor[Real, n, t, v], labels: Tensor[int, n, t]) -> Real: ...


@traced("accumulation_step:accumulated_loss")
def accumulated(logits: Tensor[Real, n, t, v], labels: Tensor[int, n, t]) -> Real: ...


@theorem
def micro_batches_keep_the_loss(z: Logits, y: Labels):
    assume(hlabels=((y == -100) | ((0 <= y) & (y <= v))).all(), hsome=(y != -100).any())
    assert accumulated(z, y) == full(z, y)


@theorem
def micro_batches_keep_the_gradient(z: Logits, y: Labels):
    assume(hlabels=((y == -100) | ((0 <= y) & (y <= v))).all(), hsome=(y != -100).any())
    assert (grad(accumulated, "logits")(z, y) == grad(full, "logits")(z, y)).all()
