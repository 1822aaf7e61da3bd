"""Softmax, entropy and divergences, and tensor operations."""

from symcheck import (
    Nat,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    diag,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    prod,
    refuted,
    sizes,
    softmax,
    theorem,
)

n, m, d, k = sizes("n m d k")


def stochastic(p: Tensor[Real, k]) -> bool:
    return p.sum() == 1 and (p > 0).all()


def surprise(p: Tensor[Real, k], q: Tensor[Real, k]) -> Real:
    return -(p @ log(q))


def logistic(x: Tensor[Real, n]) -> Tensor[Real, n]:
    return exp(x) / (1 + exp(x))


@theorem
def logit_inverts_the_logistic_function(x: Tensor[Real, n]):
    p = logistic(x)
    assert (log(p / (1 - p)) == x).all()


@theorem(needs=["hprior", "hlikelihood"])
def bayes_posterior_sums_to_one(prior: Tensor[Real, k], likelihood: Tensor[Real, k]):
    assume(hprior=stochastic(prior), hlikelihood=(likelihood > 0).all())
    assert sum(p * q / (prior @ likelihood) for p, q in zip(prior, likelihood)) == 1


@theorem
def expected_advantage_is_zero(logits: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hk=k > 0)
    policy = softmax(logits, dim=0)
    assert policy @ (q - policy @ q) == 0


@theorem(needs=["hp"])
def softmax_of_log_probabilities_returns_them(p: Tensor[Real, k]):
    assume(hp=stochastic(p))
    assert (softmax(log(p), dim=-1) == p).all()


@theorem(needs=["hsome", "hprobs"])
def perplexity_is_at_least_one(probs: list[Real]):
    assume(hsome=len(probs) > 0, hprobs=all(0 < p <= 1 for p in probs))
    assert exp(-sum(log(p) for p in probs) / len(probs)) >= 1


@theorem
def logsumexp_may_go_one_axis_at_a_time(x: Tensor[Real, n + 1, m + 1]):
    assert logsumexp(logsumexp(x, dim=1), dim=0) == log(exp(x).sum())


@theorem(needs=["hpositive"])
def chain_rule_of_entropy(joint: Tensor[Real, n, m + 1]):
    assume(hpositive=(joint > 0).all())
    marginal = joint.sum(dim=1)
    conditional = -(joint * log(joint / marginal.unsqueeze(1))).sum()
    assert -(joint * log(joint)).sum() == surprise(marginal, marginal) + conditional


@theorem(needs=["hrows"])
def a_channel_never_increases_total_variation(
    p: Tensor[Real, n], q: Tensor[Real, n], channel: Tensor[Real, n, m]
):
    assume(hrows=all(stochastic(row) for row in channel))
    assert abs(p @ channel - q @ channel).sum() <= abs(p - q).sum()


@theorem(needs=["hp", "hq"])
def entropy_is_concave(p: Tensor[Real, k], q: Tensor[Real, k]):
    assume(hp=stochastic(p), hq=stochastic(q))
    mix = (p + q) / 2
    assert surprise(mix, mix) >= (surprise(p, p) + surprise(q, q)) / 2


@theorem(needs=["hpolicy"])
def soft_value_bounds_reward_plus_entropy(policy: Tensor[Real, k], reward: Tensor[Real, k]):
    assume(hpolicy=stochastic(policy))
    assert policy @ reward + surprise(policy, policy) <= logsumexp(reward, dim=0)


@theorem
def masking_the_diagonal_removes_the_trace(sim: Tensor[Real, n, n]):
    assert (sim * (1 - eye(n))).sum() == sim.sum() - diag(sim).sum()


@theorem
def norm_is_absolutely_homogeneous(x: Tensor[Real, d], c: Real):
    assert norm(c * x) == abs(c) * norm(x)


@theorem
def selected_rows_and_the_rest_make_up_the_batch(z: Tensor[Real, n, d], keep: Tensor[bool, n]):
    assert len(z[keep]) + len(z[~keep]) == n


@theorem
def row_minima_are_negated_maxima(x: Tensor[Real, n, d + 1]):
    assert (x.min(dim=1) == -(-x).max(dim=1)).all()


@theorem(needs=["hscale"])
def greedy_action_ignores_a_positive_affine_map(q: Tensor[Real, k + 1], scale: Real, shift: Real):
    assume(hscale=scale > 0)
    assert argmax(scale * q + shift) == argmax(q)


@theorem(needs=["hbetas"])
def cumulative_signal_rate_never_rises(betas: list[Real], t: Nat):
    assume(hbetas=all(0 <= b <= 1 for b in betas))
    assert prod(1 - b for b in betas[: t + 1]) <= prod(1 - b for b in betas[:t])


@refuted
def zeroing_a_logit_removes_its_attention(scores: Tensor[Real, n], keep: Tensor[bool, n]):
    assume(hsome=keep.any())
    assert softmax(scores * keep, dim=0)[~keep].sum() == 0


@refuted
def logsumexp_is_within_four_of_the_maximum(x: Tensor[Real, k + 1]):
    assert logsumexp(x, dim=0) <= max(x) + 4


@refuted
def a_channel_never_lowers_entropy(p: Tensor[Real, n], channel: Tensor[Real, n, n]):
    assume(hp=stochastic(p), hrows=all(stochastic(row) for row in channel))
    out = p @ channel
    assert surprise(out, out) >= surprise(p, p)


@refuted
def norm_of_a_concatenation_adds(a: Tensor[Real, n], b: Tensor[Real, m]):
    assert norm(cat([a, b])) == norm(a) + norm(b)
