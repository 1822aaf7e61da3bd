"""More loops over a size, with the claims that their authors would make."""

from symcheck import Fin, Nat, Real, Tensor, assume, grad, logsumexp, refuted, sizes, softmax, theorem, traced

n, m, d, v = sizes("n m d v")
Some = Tensor[Real, n + 1]
Rows = Tensor[Real, n + 1, d + 1]


@traced("losses:gae")
def gae(rewards: Tensor[Real, n, m], values: Tensor[Real, n, m]) -> Tensor[Real, n, m]: ...
@theorem
def advantages_obey_their_recursion(r: Tensor[Real, n + 1, m + 1], w: Tensor[Real, n + 1, m + 1]):
    a = gae(r, w)
    assert (a[:, :-1] == r[:, :-1] + 0.99 * w[:, 1:] - w[:, :-1] + 0.99 * 0.95 * a[:, 1:]).all()


@theorem
def the_last_advantage_is_its_own_error(r: Tensor[Real, n + 1, m + 1], w: Tensor[Real, n + 1, m + 1]):
    assert (gae(r, w)[:, -1] == r[:, -1] - w[:, -1]).all()


@traced("losses:returns")
def returns(rewards: Tensor[Real, n], gamma: float) -> Tensor[Real, n]: ...
@theorem
def each_return_is_a_discounted_sum(r: Some, gamma: Real, t: Fin[n + 1]):
    assert returns(r, gamma)[t] == sum(gamma**k * r[t + k] for k in range(n + 1 - t))


@theorem
def each_return_is_a_discounted_sum_from_its_step(r: Some, gamma: Real, t: Fin[n + 1]):
    assert returns(r, gamma)[t] == sum(gamma ** (k - t) * r[k] for k in range(t, n + 1))


@theorem
def returns_obey_the_bellman_equation(r: Some, gamma: Real):
    g = returns(r, gamma)
    assert (g[:-1] == r[:-1] + gamma * g[1:]).all()


@theorem
def returns_of_gains_are_gains(r: Some, gamma: Real):
    assume(hr=(r >= 0).all(), hgamma=gamma >= 0)
    assert (returns(r, gamma) >= r).all()


@traced("losses:episodic_returns")
def episodic(rewards: Tensor[Real, n], done: Tensor[bool, n]) -> Tensor[Real, n]: ...
@theorem
def nothing_leaks_across_the_end_of_an_episode(r: Some, done: Tensor[bool, n + 1], t: Fin[n + 1]):
    assume(hdone=done[t])
    assert episodic(r, done)[t] == r[t]


@theorem
def episodic_returns_are_bounded(r: Some, done: Tensor[bool, n + 1]):
    assume(hr=((0 <= r) & (r <= 1)).all())
    assert (episodic(r, done) <= 10).all()


@traced("losses:moving_average")
def moving_average(x: Tensor[Real, n], beta: float) -> Real: ...
@theorem
def a_moving_average_stays_in_range(x: Some, beta: Real):
    assume(hx=(abs(x) <= 1).all(), hbeta=0 <= beta <= 1)
    assert abs(moving_average(x, beta)) <= 1


@traced("losses:token_loss")
def token_loss(logits: Tensor[Real, n, v], labels: Tensor[Fin[v], n]) -> Real: ...
@traced("losses:chunked_token_loss")
def chunked(logits: Tensor[Real, n, v], labels: Tensor[Fin[v], n]) -> Real: ...
@theorem
def chunks_keep_the_loss(z: Rows, y: Tensor[Fin[d + 1], n + 1]):
    assert chunked(z, y) == token_loss(z, y)


@theorem
def chunks_keep_the_gradient(z: Rows, y: Tensor[Fin[d + 1], n + 1]):
    assert (grad(chunked, "logits")(z, y) == grad(token_loss, "logits")(z, y)).all()


@traced("losses:in_chunks")
def in_chunks(x: Tensor[Real, n], chunks: int) -> Real: ...
@theorem
def any_number_of_chunks_covers_all(x: Some, k: Nat):
    assert in_chunks(x, k + 1) == (x * x).sum()


@traced("losses:in_blocks")
def in_blocks(x: Tensor[Real, n], size: int) -> Real: ...
@theorem
def blocks_of_any_size_cover_all(x: Some, k: Nat):
    assert in_blocks(x, k + 1) == x.sum()


@traced("losses:chunked_softmax")
def chunked_softmax(x: Tensor[Real, n, d]) -> Tensor[Real, n, d]: ...
@theorem
def softmax_in_chunks_is_softmax(x: Rows):
    assert (chunked_softmax(x) == softmax(x, dim=1)).all()


@traced("losses:buffered_norms")
def buffered_norms(x: Tensor[Real, n, d]) -> Tensor[Real, n]: ...
@theorem
def the_buffer_is_filled(x: Rows):
    assert (buffered_norms(x) == (x * x).sum(1)).all()


@traced("losses:running_sums")
def running_sums(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def running_sums_are_cumsum(x: Some):
    assert (running_sums(x) == x.cumsum(0)).all()


@traced("losses:prefix_means")
def prefix_means(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def a_prefix_mean_is_a_mean(x: Some, t: Fin[n + 1]):
    assert prefix_means(x)[t] == x[: t + 1].mean()


@traced("losses:causal_attention")
def attention(q: Tensor[Real, n, d], k: Tensor[Real, n, d], v: Tensor[Real, n, d]) -> Tensor[Real, n, d]: ...
@theorem
def attention_by_a_loop_is_causal(q: Rows, k: Rows, a: Rows, b: Rows, t: Fin[n + 1]):
    assume(hsame=(a[: t + 1] == b[: t + 1]).all())
    assert (attention(q, k, a)[t] == attention(q, k, b)[t]).all()


@traced("losses:masked_mean")
def masked_mean(x: Tensor[Real, n], mask: Tensor[bool, n]) -> Real: ...
@traced("losses:kept_mean")
def kept_mean(x: Tensor[Real, n], mask: Tensor[bool, n]) -> Real: ...
@theorem
def a_branch_gives_the_masked_mean(x: Some, mask: Tensor[bool, n + 1]):
    assume(hsome=mask.any())
    assert masked_mean(x, mask) == (x * mask).sum() / mask.sum()


@theorem
def a_filter_gives_the_masked_mean(x: Some, mask: Tensor[bool, n + 1]):
    assume(hsome=mask.any())
    assert kept_mean(x, mask) == (x * mask).sum() / mask.sum()


@refuted
def a_branch_takes_an_empty_mask(x: Some, mask: Tensor[bool, n + 1]):
    assert abs(masked_mean(x, mask)) >= 0


@traced("losses:class_counts", classes=v)
def class_counts(labels: Tensor[Fin[v], n]) -> Tensor[int, v]: ...
@theorem
def class_counts_add_up(y: Tensor[Fin[v + 1], n + 1]):
    assert class_counts(y).sum() == n + 1


@traced("losses:online_logsumexp")
def online(x: Tensor[Real, n]) -> Real: ...
@traced("losses:tiled_logsumexp")
def tiled(x: Tensor[Real, n]) -> Real: ...
@theorem
def the_online_logsumexp_is_logsumexp(x: Some):
    assert online(x) == logsumexp(x, dim=0)


@theorem
def the_tiled_logsumexp_is_logsumexp(x: Some):
    assert tiled(x) == logsumexp(x, dim=0)


@traced("losses:welford")
def welford(x: Tensor[Real, n]) -> Real: ...
@theorem
def welford_gives_the_variance(x: Some):
    assert welford(x) == ((x - x.mean()) ** 2).mean()


@traced("losses:cell")
def cell(x: Tensor[Real, n, d], w: Tensor[Real, d, d]) -> Tensor[Real, d]: ...
@theorem
def a_recurrent_state_is_bounded(x: Rows, w: Tensor[Real, d + 1, d + 1]):
    assert (abs(cell(x, w)) <= 1).all()


@traced("losses:pairs")
def pairs(x: Tensor[Real, n]) -> Real: ...
@theorem
def each_pair_counts_once(x: Tensor[Real, n + 2]):
    assert 2 * pairs(x) == ((x[:, None] - x[None]) ** 2).sum()


@theorem
def a_shift_of_all_has_no_gradient(x: Tensor[Real, n + 2]):
    assert grad(pairs, "x")(x).sum() == 0


@traced("losses:off_diagonal")
def off_diagonal(z: Tensor[Real, n, d]) -> Real: ...
@theorem
def the_diagonal_is_skipped(z: Tensor[Real, n + 2, d + 1]):
    assert off_diagonal(z) == (z @ z.T).sum() - (z * z).sum()


@traced("losses:product")
def product(x: Tensor[Real, n]) -> Real: ...
@theorem
def a_running_product_is_the_product(x: Some):
    assert product(x) == x.prod()


@traced("losses:truncated")
def truncated(x: Tensor[Real, n]) -> Real: ...
@theorem
def a_detached_state_passes_no_gradient_back(x: Some):
    assert (grad(truncated, "x")(x) == 1).all()


@traced("losses:noisy")
def noisy(x: Tensor[Real, n, d]) -> Tensor[Real, n]: ...
@theorem
def dropout_in_each_step_keeps_the_sign(x: Rows):
    assert (noisy(x) >= 0).all()


@traced("losses:noise_gap")
def noise_gap(x: Tensor[Real, n]) -> Real: ...
@refuted
def each_step_draws_the_same(x: Some):
    """Also right: unknown."""
    assert noise_gap(x) == 0
