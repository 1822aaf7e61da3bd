"""The JEPA of ssl_models.py, for all its weights."""

from symcheck import Fin, Real, Tensor, after, grad, initial, sizes, state, theorem, traced

b, n, m, k, d = sizes("b n m k d")

WIDTH = 16
Embedding = Tensor[Real, WIDTH, d]
Attention = Tensor[Real, 3 * WIDTH, WIDTH]


@traced("ssl_models:JEPA", features=d)
def loss(
    patches: Tensor[Real, b, n, d],
    context: Tensor[Fin[n], b, m],
    targets: Tensor[Fin[n], b, k],
    *,
    embedding: Embedding = state("teacher.embed.weight"),
    attention: Attention = state("teacher.block.attention.in_proj_weight"),
) -> Real: ...


@traced("ssl_models:JEPA.update_teacher", features=d)
def update(
    momentum: float,
    *,
    teacher: Embedding = state("teacher.embed.weight"),
    student: Embedding = state("encoder.embed.weight"),
    teacher_attention: Attention = state("teacher.block.attention.in_proj_weight"),
    student_attention: Attention = state("encoder.block.attention.in_proj_weight"),
) -> None: ...


@theorem
def no_gradient_reaches_the_teacher(
    patches: Tensor[Real, b + 1, n + 1, d + 1],
    context: Tensor[Fin[n + 1], b + 1, m + 1],
    targets: Tensor[Fin[n + 1], b + 1, k + 1],
):
    """Its weights are not frozen, but it runs under `no_grad`."""
    assert (grad(loss, "embedding")(patches, context, targets) == 0).all()
    assert (grad(loss, "attention")(patches, context, targets) == 0).all()


@theorem
def the_teacher_is_a_moving_average(
    momentum: Real,
    t: Tensor[Real, WIDTH, d + 1],
    s: Tensor[Real, WIDTH, d + 1],
    u: Attention,
    v: Attention,
):
    """Each of its weights moves towards the encoder's, which stays as it is."""
    moved = after(update, "teacher")(momentum, teacher=t, student=s)
    assert (moved == momentum * t + (1 - momentum) * s).all()
    assert (after(update, "student")(momentum, teacher=t, student=s) == s).all()
    deeper = after(update, "teacher_attention")
    moved_too = deeper(momentum, teacher=t, teacher_attention=u, student_attention=v)
    assert (moved_too == momentum * u + (1 - momentum) * v).all()


@theorem
def the_teacher_starts_as_the_encoder(momentum: Real):
    """So the first update changes nothing."""
    fresh = initial(update)
    assert (after(fresh, "teacher")(momentum) == after(fresh, "student")(momentum)).all()
