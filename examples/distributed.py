"""Two ranks train as one process would on the whole batch.

Data-parallel training averages the ranks' gradients, so each shard must get twice its gradient.
"""

from symcheck import Real, Tensor, cat, grad, on_ranks, sizes, theorem, traced

n, d = sizes("n d")
Rows = Tensor[Real, n, d]
Shards = Tensor[Real, 2, n + 1, d + 1]


@traced("distributed_losses:VICRegLoss")
def vicreg(x: Rows, y: Rows) -> Real: ...


@traced("distributed_losses:ClipLoss")
def clip(images: Rows, texts: Rows) -> Real: ...


def whole(shards: Tensor[Real, 2, n, d]) -> Tensor[Real, 2 * n, d]:
    return cat([shards[0], shards[1]])


@theorem
def each_rank_has_the_vicreg_loss_of_one_process(x: Shards, y: Shards):
    assert (on_ranks(vicreg, 2)(x, y) == vicreg(whole(x), whole(y))).all()


@theorem
def two_ranks_have_the_vicreg_gradient_of_one_process(x: Shards, y: Shards):
    sharded = grad(on_ranks(vicreg, 2), "x")(x, y)
    assert (whole(sharded) / 2 == grad(vicreg, "x")(whole(x), whole(y))).all()


@theorem
def two_ranks_average_to_the_clip_loss_of_one_process(a: Shards, b: Shards):
    assert on_ranks(clip, 2)(a, b).mean() == clip(whole(a), whole(b))


@theorem
def two_ranks_have_the_clip_gradient_of_one_process(a: Shards, b: Shards):
    sharded = grad(on_ranks(clip, 2), "images")(a, b)
    alone = grad(clip, "images")(whole(a), whole(b))
    assert (sharded[0] / 2 == alone[: n + 1]).all()
    assert (sharded[1] / 2 == alone[n + 1 :]).all()
