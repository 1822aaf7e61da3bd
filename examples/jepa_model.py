"""The JEPA of ssl_models.py, for all its weights."""

from symcheck import Fin, Real, Tensor, after, grad, initial, sizes, state, theorem, traced

b, n, m, k = sizes("b n m k")

FEATURES = 12
Weights = Tensor[Real, 3488]  # all those of an encoder, in one vector
Patches = Tensor[Real, b + 1, n + 1, FEATURES]
Context = Tensor[Fin[n + 1], b + 1, m + 1]
Targets = Tensor[Fin[n + 1], b + 1, k + 1]


@traced("ssl_models:JEPA", features=FEATURES)
def loss(
    patches: Tensor[Real, b, n, FEATURES],
    context: Tensor[Fin[n], b, m],
    targets: Tensor[Fin[n], b, k],
    *,
    teacher: Weights = state(),
) -> Real: ...


@traced("ssl_models:JEPA.update_teacher", features=FEATURES)
def update(momentum: float, *, teacher: Weights = state(), encoder: Weights = state()) -> None: ...


@theorem
def no_gradient_reaches_the_teacher(patches: Patches, context: Context, targets: Targets):
    """Its weights are not frozen, but it runs under `no_grad`."""
    assert (grad(loss, "teacher")(patches, context, targets) == 0).all()


@theorem
def the_teacher_is_a_moving_average(momentum: Real, t: Weights, s: Weights):
    """Each of its weights moves towards the encoder's, which stays as it is."""
    moved = after(update, "teacher")(momentum, teacher=t, encoder=s)
    assert (moved == momentum * t + (1 - momentum) * s).all()
    assert (after(update, "encoder")(momentum, teacher=t, encoder=s) == s).all()


@theorem
def the_teacher_starts_as_the_encoder(momentum: Real):
    """So the first update changes nothing."""
    fresh = initial(update)
    assert (after(fresh, "teacher")(momentum) == after(fresh, "encoder")(momentum)).all()
