"""Softmax, log-sum-exp, distributions and divergences."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    cat,
    eye,
    log,
    logsumexp,
    refuted,
    sizes,
    softmax,
    tensor,
    theorem,
)

n, m, k = sizes("n m k")


def is_distribution(p: Tensor[Real, k]) -> bool:
    return p.sum() == 1 and all(x >= 0 for x in p)


@theorem
def attention_weights_total_the_number_of_queries(scores: Tensor[Real, m, n, k + 1]):
    assert softmax(scores, dim=-1).sum() == m * n


@theorem(needs=["hk", "heps"])
def an_epsilon_greedy_policy_is_a_distribution(q: Tensor[Real, k], eps: Real):
    assume(hk=k > 0, heps=0 <= eps <= 1)
    assert is_distribution(tensor([eps / k + (1 - eps if a == argmax(q) else 0) for a in range(k)]))


@theorem(needs=["hp"])
def an_event_and_its_complement_share_the_mass(p: Tensor[Real, k], event: Tensor[bool, k]):
    assume(hp=is_distribution(p))
    assert p[~event].sum() == 1 - p[event].sum()


@theorem
def column_softmax_is_row_softmax_transposed(s: Tensor[Real, n + 1, m + 1]):
    assert (softmax(s, dim=0) == softmax(s.T, dim=1).T).all()


@theorem
def a_sink_logit_leaves_less_than_full_attention(scores: Tensor[Real, n], sink: Real):
    assert softmax(cat([scores, tensor([sink])]), dim=0)[:n].sum() < 1


@theorem(needs=["hk"])
def doubling_the_candidates_adds_log_two(x: Tensor[Real, k]):
    assume(hk=k > 0)
    assert logsumexp(cat([x, x]), dim=0) == logsumexp(x, dim=0) + log(2)


@theorem
def log_softmax_is_idempotent(z: Tensor[Real, n, k + 1]):
    once = z - logsumexp(z, dim=-1).unsqueeze(-1)
    assert (once - logsumexp(once, dim=-1).unsqueeze(-1) == once).all()


@theorem(needs=["hp", "hboth"])
def at_most_one_class_holds_a_majority(p: Tensor[Real, k], a: Fin[k], b: Fin[k]):
    assume(hp=is_distribution(p), hboth=p[a] > 1 / 2 and p[b] > 1 / 2)
    assert a == b


@theorem
def softmax_is_uniform_iff_the_logits_are_equal(z: Tensor[Real, k + 1]):
    assert (softmax(z, dim=0) == 1 / (k + 1)).all() == (z == z[0]).all()


@theorem(needs=["hother", "hboost"])
def raising_one_logit_lowers_every_other_probability(
    z: Tensor[Real, k], a: Fin[k], b: Fin[k], boost: Real
):
    assume(hother=a != b, hboost=boost > 0)
    assert softmax(z + boost * eye(k)[a], dim=0)[b] < softmax(z, dim=0)[b]


@theorem
def a_mean_count_is_the_sum_of_its_tail_probabilities(p: Tensor[Real, k]):
    assert sum(c * mass for c, mass in enumerate(p)) == sum(p[t:].sum() for t in range(1, k))


@theorem(needs=["hk"])
def cross_entropy_against_uniform_labels_is_at_least_log_k(z: Tensor[Real, k]):
    assume(hk=k > 0)
    assert -log(softmax(z, dim=0)).mean() >= log(k)


@refuted
def softmax_of_negated_logits_is_the_complement(z: Tensor[Real, k + 2]):
    assert (softmax(-z, dim=0) == 1 - softmax(z, dim=0)).all()


@refuted
def opposite_logits_cancel_in_the_log_partition(z: Tensor[Real, k + 1]):
    assert logsumexp(z, dim=0) + logsumexp(-z, dim=0) <= 2 * log(k + 1)
