"""Losses of `torch.nn.functional`: each is defined, and has a property from its documentation."""

from symcheck import Fin, Real, Tensor, assume, exp, log, relu, sizes, theorem, traced

n, d = sizes("n d")


@traced("torch.nn.functional:mse_loss")
def mse(x: Tensor[Real, n, d], y: Tensor[Real, n, d]) -> Real: ...


@theorem
def mse_is_the_mean_squared_error(x: Tensor[Real, n + 1, d + 1], y: Tensor[Real, n + 1, d + 1]):
    assert mse(x, y) == ((x - y) ** 2).mean()


@traced("torch.nn.functional:l1_loss")
def l1(x: Tensor[Real, n, d], y: Tensor[Real, n, d]) -> Real: ...


@theorem
def l1_is_the_mean_absolute_error(x: Tensor[Real, n + 1, d + 1], y: Tensor[Real, n + 1, d + 1]):
    assert l1(x, y) == abs(x - y).mean()


@traced("torch.nn.functional:huber_loss", delta=2.0)
def huber(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@traced("torch.nn.functional:smooth_l1_loss", beta=2.0)
def smooth_l1(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@theorem
def huber_is_delta_times_smooth_l1(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    assert huber(x, y) == 2 * smooth_l1(x, y)


@traced("torch.nn.functional:cross_entropy")
def cross_entropy(logits: Tensor[Real, n, d], labels: Tensor[Fin[d], n]) -> Real: ...


@theorem
def cross_entropy_is_the_mean_negative_log_probability(
    logits: Tensor[Real, n + 1, d], labels: Tensor[Fin[d], n + 1]
):
    losses = [-log(exp(row[y]) / exp(row).sum()) for row, y in zip(logits, labels)]
    assert cross_entropy(logits, labels) == sum(losses) / (n + 1)


@traced("torch.nn.functional:binary_cross_entropy_with_logits")
def bce_with_logits(x: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@theorem
def bce_with_logits_is_bce_of_the_sigmoid(x: Tensor[Real, n + 1], y: Tensor[Real, n + 1]):
    p = 1 / (1 + exp(-x))
    assert bce_with_logits(x, y) == -(y * log(p) + (1 - y) * log(1 - p)).mean()


@traced("torch.nn.functional:kl_div", reduction="batchmean")
def kl_div(log_q: Tensor[Real, n, d], p: Tensor[Real, n, d]) -> Real: ...


@theorem
def kl_div_is_the_mean_divergence_of_the_rows(
    log_q: Tensor[Real, n + 1, d], p: Tensor[Real, n + 1, d]
):
    assume(hp=(p > 0).all())
    assert kl_div(log_q, p) == (p * (log(p) - log_q)).sum() / (n + 1)


@traced("torch.nn.functional:margin_ranking_loss", margin=0.5)
def margin_ranking(a: Tensor[Real, n], b: Tensor[Real, n], y: Tensor[Real, n]) -> Real: ...


@theorem
def margin_ranking_is_a_hinge(
    a: Tensor[Real, n + 1], b: Tensor[Real, n + 1], y: Tensor[Real, n + 1]
):
    assert margin_ranking(a, b, y) == relu(0.5 - y * (a - b)).mean()


@traced("torch.nn.functional:triplet_margin_loss")
def triplet(
    anchor: Tensor[Real, n, d], positive: Tensor[Real, n, d], negative: Tensor[Real, n, d]
) -> Real: ...


@theorem
def triplet_is_the_margin_when_the_negative_is_the_positive(
    a: Tensor[Real, n + 1, d], p: Tensor[Real, n + 1, d]
):
    assert triplet(a, p, p) == 1
