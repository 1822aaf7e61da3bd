"""Softmax, entropy and divergences, and tensor operations."""

from symcheck import (
    Fin,
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    diag,
    exp,
    log,
    logsumexp,
    maximum,
    prod,
    refuted,
    relu,
    sizes,
    softmax,
    sqrt,
    theorem,
    where,
)

n, m, d, k = sizes("n m d k")


def is_pmf(p: list[Real]) -> bool:
    return all(0 <= x for x in p) and sum(p) == 1


def tanh(x: Real) -> Real:
    return (exp(x) - exp(-x)) / (exp(x) + exp(-x))


def nll(logits: Tensor[Real, k], label: Fin[k]) -> Real:
    return -log(softmax(logits, dim=-1)[label])


@theorem
def tanh_is_odd_and_bounded(xs: list[Real]):
    assert all(tanh(-x) == -tanh(x) and -1 < tanh(x) < 1 for x in xs)


@theorem(needs=["hp"])
def no_probability_exceeds_one(p: list[Real]):
    assume(hp=is_pmf(p))
    assert max(p) <= 1


@theorem(needs=["hsome", "halpha"])
def laplace_smoothing_gives_a_distribution(counts: list[Nat], alpha: Real):
    assume(hsome=len(counts) > 0, halpha=alpha > 0)
    assert is_pmf([(c + alpha) / (sum(counts) + alpha * len(counts)) for c in counts])


@theorem(needs=["hp"])
def focal_loss_is_at_most_cross_entropy(p: Tensor[Real, n], gamma: Nat):
    assume(hp=all(0 < x <= 1 for x in p))
    assert sum(-((1 - x) ** gamma) * log(x) for x in p) <= -log(p).sum()


@theorem
def online_softmax_merges_two_blocks(a: Tensor[Real, n + 1], b: Tensor[Real, m + 1]):
    top = max(max(a), max(b))
    left = exp(max(a) - top) * exp(a - max(a)).sum()
    right = exp(max(b) - top) * exp(b - max(b)).sum()
    assert top + log(left + right) == logsumexp(cat([a, b]), dim=0)


@theorem
def softmax_jacobian_rows_sum_to_zero(logits: Tensor[Real, k + 1]):
    p = softmax(logits, dim=0)
    jacobian = diag(p) - p.unsqueeze(1) * p.unsqueeze(0)
    assert (jacobian.sum(dim=1) == 0).all()


@theorem(needs=["hrival"])
def a_misclassified_sample_costs_at_least_log_two(
    logits: Tensor[Real, k], label: Fin[k], rival: Fin[k]
):
    assume(hrival=logits[rival] > logits[label])
    assert nll(logits, label) >= log(2)


@theorem(needs=["hn"])
def exponential_of_a_mean_is_at_most_the_mean_exponential(x: Tensor[Real, n]):
    assume(hn=n > 0)
    assert exp(x.mean()) <= exp(x).mean()


@theorem(needs=["hp", "hq"])
def bhattacharyya_coefficient_is_at_most_one(p: list[Real], q: list[Real]):
    assume(hp=is_pmf(p), hq=is_pmf(q))
    assert sum(sqrt(a * b) for a, b in zip(p, q)) <= 1


@theorem(needs=["hpositive", "htotal"])
def mutual_information_is_nonnegative(joint: Tensor[Real, n, m]):
    assume(hpositive=(joint > 0).all(), htotal=joint.sum() == 1)
    independent = joint.sum(dim=1, keepdim=True) * joint.sum(dim=0, keepdim=True)
    assert (joint * log(joint / independent)).sum() >= 0


@theorem(needs=["hslope"])
def leaky_relu_is_a_maximum(x: Tensor[Real, n, d], slope: Real):
    assume(hslope=slope <= 1)
    assert (where(x > 0, x, slope * x) == maximum(x, slope * x)).all()


@theorem
def de_morgan_for_attention_masks(padding: Tensor[bool, m], causal: Tensor[bool, n, m]):
    assert (~(padding | causal) == (~padding & ~causal)).all()


@theorem
def stacking_batches_commutes_with_a_linear_layer(
    a: Tensor[Real, n, d], b: Tensor[Real, m, d], w: Tensor[Real, d, k]
):
    assert (cat([a, b], dim=0) @ w == cat([a @ w, b @ w], dim=0)).all()


@theorem(needs=["hd"])
def max_pooling_commutes_with_relu(x: Tensor[Real, n, d]):
    assume(hd=d > 0)
    assert (relu(x).max(dim=1) == relu(x.max(dim=1))).all()


@theorem
def splitting_heads_and_merging_them_is_the_identity(x: Tensor[Real, n, m * d]):
    assert (x.reshape(n, m, d).reshape(n, m * d) == x).all()


@theorem
def a_product_vanishes_iff_a_factor_does(gates: Tensor[Real, n]):
    assert (prod(gates) == 0) == (gates == 0).any()


@refuted
def averaging_logits_averages_probabilities(a: Tensor[Real, k + 1], b: Tensor[Real, k + 1]):
    assert (softmax((a + b) / 2, dim=0) == (softmax(a, dim=0) + softmax(b, dim=0)) / 2).all()


@refuted
def a_correct_prediction_costs_at_most_log_two(logits: Tensor[Real, k], label: Fin[k]):
    assume(hcorrect=argmax(logits) == label)
    assert nll(logits, label) <= log(2)


@refuted
def reliable_steps_make_a_reliable_chain(p: Tensor[Real, n]):
    assume(hreliable=all(0.98 <= x <= 1 for x in p))
    assert prod(p) > 0.5


@refuted
def clamping_keeps_the_argmax(x: Tensor[Real, k + 1]):
    assert argmax(x.clamp(max=6)) == argmax(x)
