"""Lemmas from the theory of self-supervised learning."""

from symcheck import Fin, Real, Tensor, assume, exp, eye, log, norm, sizes, sqrt, theorem, trace

n, m, k, d = sizes("n m k d")


def is_distribution(p: Tensor[Real, n]) -> bool:
    return (p >= 0).all() and p.sum() == 1


def unit_rows(z: Tensor[Real, n, d]) -> bool:
    return all(row @ row == 1 for row in z)


def sq(v: Tensor[Real, d]) -> Real:
    return (v**2).sum()


@theorem
def uniformity_loss_is_at_least_minus_two_t(z: Tensor[Real, n, d], t: Real):
    """Wang and Isola: on the sphere the log mean Gaussian potential is at least -2t."""
    assume(hn=n > 0, ht=t > 0, hunit=unit_rows(z))
    assert log(sum(exp(-t * sq(a - b)) for a in z for b in z) / n**2) >= -2 * t


@theorem
def simplex_bound_on_the_closest_pair(z: Tensor[Real, n, d]):
    """Rankin: among n unit vectors some pair has cosine at least -1/(n-1)."""
    assume(hn=n >= 2, hunit=unit_rows(z))
    assert max(z[i] @ z[j] for i in range(n) for j in range(n) if i != j) >= -1 / (n - 1)


@theorem
def welch_bound_on_the_frame_potential(z: Tensor[Real, n, d]):
    """The squared similarities of n unit vectors in d dimensions sum to at least n^2/d."""
    assume(hd=d > 0, hunit=unit_rows(z))
    assert ((z @ z.T) ** 2).sum() >= n**2 / d


@theorem
def mean_classifier_loss_is_at_most_the_contrastive_loss(
    f: Tensor[Real, d],
    pos: Tensor[Real, n, d],
    neg: Tensor[Real, m, d],
    p: Tensor[Real, n],
    q: Tensor[Real, m],
):
    """Arora et al.: the logistic loss at the class means is below its mean over samples."""
    assume(hp=is_distribution(p), hq=is_distribution(q))
    contrastive = sum(
        p[i] * q[j] * log(1 + exp(-f @ (pos[i] - neg[j]))) for i in range(n) for j in range(m)
    )
    assert log(1 + exp(-f @ (p @ pos - q @ neg))) <= contrastive


@theorem
def supcon_inner_loss_is_at_most_the_outer_loss(s: Tensor[Real, n], positive: Tensor[bool, n]):
    """Khosla et al.: averaging positives inside the log gives the smaller loss."""
    assume(hsome=positive.any())
    p = exp(s) / exp(s).sum()
    assert -log(p[positive].mean()) <= -log(p[positive]).mean()


@theorem
def info_nce_is_bounded_below_by_the_mean_negative(pos: Real, neg: Tensor[Real, n]):
    """Graf et al.: replacing each negative logit by their mean can only lower the loss."""
    assume(hn=n > 0)
    loss = -log(exp(pos) / (exp(pos) + exp(neg).sum()))
    assert loss >= log(1 + n * exp(neg.mean() - pos))


@theorem
def hard_negative_sampling_raises_the_negative_term(s: Tensor[Real, n], beta: Real):
    """Robinson et al.: tilting towards similar negatives raises their mean exponential."""
    assume(hn=n > 0, hbeta=beta >= 0)
    q = exp(beta * s) / exp(beta * s).sum()
    assert q @ exp(s) >= exp(s).mean()


@theorem
def normalised_adjacency_has_spectrum_in_the_unit_interval(
    w: Tensor[Real, n, n], v: Tensor[Real, n]
):
    """HaoChen et al.: the normalised augmentation graph has Rayleigh quotients within 1."""
    degree = w.sum(dim=1)
    assume(hnonneg=(w >= 0).all(), hsymmetric=(w == w.T).all(), hdegree=(degree > 0).all())
    adjacency = w / sqrt(degree[:, None] * degree[None, :])
    assert abs(v @ adjacency @ v) <= v @ v


@theorem
def alignment_is_twice_the_augmentation_variance(
    p: Tensor[Real, n], aug: Tensor[Real, n, m], f: Tensor[Real, m, d]
):
    """Two independent views differ, in mean square, by twice the variance given the image."""
    assume(hp=is_distribution(p), haug=all(is_distribution(row) for row in aug))
    centre = aug @ f
    alignment = sum(
        p[x] * aug[x, a] * aug[x, b] * sq(f[a] - f[b])
        for x in range(n)
        for a in range(m)
        for b in range(m)
    )
    spread = sum(p[x] * aug[x, a] * sq(f[a] - centre[x]) for x in range(n) for a in range(m))
    assert alignment == 2 * spread


@theorem
def optimal_byol_predictor_is_the_conditional_mean(
    joint: Tensor[Real, n, m], target: Tensor[Real, m, d], pred: Tensor[Real, n, d]
):
    """Grill et al.: the expected target given the online view has the least loss."""
    marginal = joint.sum(dim=1, keepdim=True)
    assume(hnonneg=(joint >= 0).all(), htotal=joint.sum() == 1, hseen=(marginal > 0).all())
    best = joint @ target / marginal
    least = sum(joint[x, y] * sq(best[x] - target[y]) for x in range(n) for y in range(m))
    assert least <= sum(joint[x, y] * sq(pred[x] - target[y]) for x in range(n) for y in range(m))


@theorem
def linear_byol_gradients_are_balanced(
    w: Tensor[Real, d, m], p: Tensor[Real, d, d], x: Tensor[Real, m, n], target: Tensor[Real, d, n]
):
    """Tian et al.: the predictor's and the encoder's gradients conserve P^T P - W W^T."""
    residual = p @ w @ x - target
    grad_p, grad_w = residual @ (w @ x).T, p.T @ residual @ x.T
    assert (p.T @ grad_p + grad_p.T @ p == grad_w @ w.T + w @ grad_w.T).all()


@theorem
def whitened_views_turn_invariance_into_a_trace(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]):
    """W-MSE: for whitened views the distance is 2d less twice the total correlation, within 4d."""
    assume(hn=n > 0, ha=(za.T @ za / n == eye(d)).all(), hb=(zb.T @ zb / n == eye(d)).all())
    assert ((za - zb) ** 2).sum() / n == 2 * d - 2 * trace(za.T @ zb / n) <= 4 * d


@theorem
def sinkhorn_codes_maximise_the_entropic_objective(
    s: Tensor[Real, n, k], q: Tensor[Real, n, k], u: Tensor[Real, n], v: Tensor[Real, k], eps: Real
):
    """SwAV: a rescaled exponential of the scores is optimal among plans with its marginals."""
    assume(heps=eps > 0, hu=(u > 0).all(), hv=(v > 0).all(), hq=(q > 0).all())
    best = u[:, None] * exp(s / eps) * v[None, :]
    assume(hrows=(q.sum(dim=1) == best.sum(dim=1)).all())
    assume(hcolumns=(q.sum(dim=0) == best.sum(dim=0)).all())
    assert (q * (s - eps * log(q))).sum() <= (best * (s - eps * log(best))).sum()


@theorem
def normalisation_is_lipschitz_away_from_zero(u: Tensor[Real, d], v: Tensor[Real, d]):
    """Projecting embeddings to the sphere stretches their distance by at most 2/|u|."""
    assume(hu=norm(u) > 0, hv=norm(v) > 0)
    assert norm(u / norm(u) - v / norm(v)) <= 2 * norm(u - v) / norm(u)


@theorem
def concentrated_embedding_is_classified_by_its_nearest_centre(
    z: Tensor[Real, d], centres: Tensor[Real, k, d], y: Fin[k], r: Real
):
    """Huang et al.: within r of its centre, with centres over 2r apart, a point is classified."""
    assume(hclose=norm(z - centres[y]) <= r)
    assume(hapart=all(norm(centres[c] - centres[y]) > 2 * r for c in range(k) if c != y))
    assert all(norm(z - centres[y]) < norm(z - centres[c]) for c in range(k) if c != y)
