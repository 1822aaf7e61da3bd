"""Lemmas on contrastive losses, collapse, kernels and attention."""

from symcheck import (
    Fin,
    Real,
    Tensor,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    relu,
    sizes,
    softmax,
    sqrt,
    theorem,
    trace,
)

n, m, d, k = sizes("n m d k")


def frobenius(a: Tensor[Real, n, d]) -> Real:
    return sqrt((a**2).sum())


@theorem
def a_mean_classifier_is_no_worse_than_its_samples(
    f: Tensor[Real, d], positives: Tensor[Real, n + 1, d], negatives: Tensor[Real, n + 1, d]
):
    of_means = log(1 + exp(f @ (negatives.mean(0) - positives.mean(0))))
    assert of_means <= log(1 + exp((negatives - positives) @ f)).mean()


@theorem
def a_hinge_of_the_mean_is_at_most_the_mean_hinge(f: Tensor[Real, d], z: Tensor[Real, n + 1, d]):
    assert relu(1 - f @ z.mean(0)) <= relu(1 - z @ f).mean()


@theorem
def the_supervised_loss_is_larger_with_the_mean_outside(s: Tensor[Real, n], mask: Tensor[bool, n]):
    assume(hsome=mask.sum() > 0)
    p = softmax(s)
    assert -log((mask * p).sum() / mask.sum()) <= -(mask * log(p)).sum() / mask.sum()


@theorem
def the_gradient_of_cross_entropy_is_short(s: Tensor[Real, n], y: Fin[n]):
    assert norm(softmax(s) - eye(n)[y]) <= sqrt(2)


@theorem
def the_gradient_of_cross_entropy_is_at_most_twice_the_loss(s: Tensor[Real, n], y: Fin[n]):
    assert abs(softmax(s) - eye(n)[y]).sum() <= 2 * (logsumexp(s, 0) - s[y])


@theorem
def a_gap_in_scores_concentrates_attention(
    s: Tensor[Real, n], v: Tensor[Real, n], i: Fin[n], gap: Real, top: Real
):
    assume(hgap=all(s[j] + gap <= s[i] for j in range(n) if j != i), hv=(abs(v) <= top).all())
    assert abs(softmax(s) @ v - v[i]) <= 2 * top * (n - 1) * exp(-gap)


@theorem
def the_frobenius_norm_obeys_the_triangle_inequality(
    a: Tensor[Real, n, d], b: Tensor[Real, n, d], c: Tensor[Real, n, d]
):
    assert frobenius(a - c) <= frobenius(a - b) + frobenius(b - c)


@theorem
def gram_matrices_move_with_their_embeddings(a: Tensor[Real, n, d], b: Tensor[Real, n, d]):
    assert frobenius(a @ a.T - b @ b.T) <= (frobenius(a) + frobenius(b)) * frobenius(a - b)


@theorem
def the_trace_of_a_product_is_at_most_half_the_squares(
    a: Tensor[Real, n, d], b: Tensor[Real, d, n]
):
    assert 2 * trace(a @ b) <= (a**2).sum() + (b**2).sum()


@theorem
def a_nearly_orthogonal_dictionary_nearly_keeps_lengths(
    z: Tensor[Real, n, d], x: Tensor[Real, n], mu: Real
):
    assume(hunit=((z**2).sum(1) == 1).all(), hmu=mu >= 0)
    assume(hcoherent=all(abs(z[i] @ z[j]) <= mu for i in range(n) for j in range(n) if i != j))
    assert ((x @ z) ** 2).sum() <= (x**2).sum() + mu * abs(x).sum() ** 2


@theorem
def views_near_their_centres_have_close_centres(
    a: Tensor[Real, n + 1, d], b: Tensor[Real, n + 1, d], e: Real
):
    assume(haligned=((a - b) ** 2).sum(1).mean() <= e**2, he=e >= 0)
    assert norm(a.mean(0) - b.mean(0)) <= e


@theorem
def few_pairs_are_far_apart_when_alignment_is_good(
    a: Tensor[Real, n, d], b: Tensor[Real, n, d], r: Real
):
    assume(hr=r > 0)
    far = sum(norm(a[i] - b[i]) > r for i in range(n))
    assert far <= ((a - b) ** 2).sum() / r**2


@theorem
def a_graph_laplacian_is_at_most_twice_its_degrees(w: Tensor[Real, n, n], f: Tensor[Real, n]):
    assume(hw=(w >= 0).all(), hsymmetric=(w == w.T).all())
    energy = (w * (f[:, None] - f[None]) ** 2).sum() / 2
    assert energy <= 2 * (w.sum(1) * f**2).sum()


@theorem
def a_residual_block_is_bounded_below(w: Tensor[Real, d, d], x: Tensor[Real, d], c: Real):
    assume(hw=frobenius(w) <= c)
    assert norm(x + relu(w @ x)) >= (1 - c) * norm(x)


@theorem
def class_means_explain_at_most_the_total_energy(x: Tensor[Real, n], label: Tensor[Fin[k], n]):
    assume(hfilled=all((label == c).sum() > 0 for c in range(k)))
    between = sum((x * (label == c)).sum() ** 2 / (label == c).sum() for c in range(k))
    assert between <= (x**2).sum()
