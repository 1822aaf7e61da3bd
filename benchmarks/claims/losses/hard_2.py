"""Clustering, distillation, adversarial and contrastive objectives, and their steps."""

from dataclasses import dataclass

from symcheck import (
    Fin,
    Real,
    Tensor,
    argmax,
    assume,
    exp,
    eye,
    log,
    logsumexp,
    norm,
    refuted,
    sizes,
    tensor,
    theorem,
    where,
)

n, d, k = sizes("n d k")


@dataclass(frozen=True)
class Sgd:
    lr: Real
    weight_decay: Real = 0


def sgd_step(w: Tensor[Real, d], g: Tensor[Real, d], opt: Sgd) -> Tensor[Real, d]:
    return w - opt.lr * (g + opt.weight_decay * w)


def softplus(x: Real) -> Real:
    return log(1 + exp(x))


def logistic_loss(x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d]) -> Real:
    return sum(softplus(-y[i] * (x[i] @ w)) for i in range(n))


def inertia(
    points: Tensor[Real, n, d], centres: Tensor[Real, k, d], assign: Tensor[Fin[k], n]
) -> Real:
    return ((points - centres[assign]) ** 2).sum()


def supervised_contrastive(sim: Tensor[Real, n], positive: Tensor[bool, n]) -> Real:
    log_prob = sim - logsumexp(sim, dim=0)
    return -(log_prob * positive).sum() / positive.sum()


def unit_rows(z: Tensor[Real, n, d]) -> bool:
    return all(row @ row == 1 for row in z)


def uniformity(z: Tensor[Real, n, d], t: Real = 2) -> Real:
    kernel = sum(exp(-t * ((a - b) ** 2).sum()) for a in z for b in z)
    return log(kernel / n**2)


@theorem(needs=["hpositive"])
def supervised_contrastive_loss_is_at_least_log_of_the_positives(
    sim: Tensor[Real, n], positive: Tensor[bool, n]
):
    assume(hpositive=positive.any())
    assert supervised_contrastive(sim, positive) >= log(positive.sum())


@theorem(needs=["hn"])
def uniformity_on_the_sphere_is_at_least_minus_four(z: Tensor[Real, n, d]):
    assume(hn=n > 0, hunit=unit_rows(z))
    assert uniformity(z) >= -4


@theorem(needs=["ht"])
def logistic_regression_is_convex(
    x: Tensor[Real, n, d], y: Tensor[Real, n], u: Tensor[Real, d], v: Tensor[Real, d], t: Real
):
    assume(ht=0 <= t <= 1)
    chord = t * logistic_loss(x, y, u) + (1 - t) * logistic_loss(x, y, v)
    assert logistic_loss(x, y, t * u + (1 - t) * v) <= chord


@theorem
def reassigning_to_the_nearest_centre_never_raises_the_inertia(
    points: Tensor[Real, n, d], centres: Tensor[Real, k, d], assign: Tensor[Fin[k], n]
):
    nearest = tensor([argmax(-((centres - p) ** 2).sum(dim=1)) for p in points])
    assert inertia(points, centres, nearest) <= inertia(points, centres, assign)


@theorem(needs=["horthogonal"])
def an_orthogonal_gradient_grows_the_weight_norm(w: Tensor[Real, d], g: Tensor[Real, d], lr: Real):
    """Why the weights before a normalisation layer grow without weight decay."""
    assume(horthogonal=w @ g == 0)
    assert norm(sgd_step(w, g, Sgd(lr))) >= norm(w)


@theorem(needs=["hlr", "hsmall"])
def a_short_gradient_step_lowers_least_squares(
    x: Tensor[Real, n, d], y: Tensor[Real, n], w: Tensor[Real, d], lr: Real
):
    assume(hlr=lr >= 0, hsmall=lr * (x**2).sum() <= 2)
    after = sgd_step(w, x.T @ (x @ w - y), Sgd(lr=lr))
    assert ((x @ after - y) ** 2).sum() <= ((x @ w - y) ** 2).sum()


@theorem(needs=["hp", "hq"])
def density_ratio_is_the_optimal_discriminator(
    p: Tensor[Real, n], q: Tensor[Real, n], critic: Tensor[Real, n]
):
    assume(hp=(p > 0).all(), hq=(q > 0).all(), hcritic=((critic > 0) & (critic < 1)).all())
    best = p / (p + q)
    assert p @ log(critic) + q @ log(1 - critic) <= p @ log(best) + q @ log(1 - best)


@theorem(needs=["hbudget"])
def the_sign_attack_is_the_worst_for_a_linear_loss(
    g: Tensor[Real, d], delta: Tensor[Real, d], eps: Real
):
    assume(hbudget=(abs(delta) <= eps).all())
    attack = where(g > 0, eps, where(g < 0, -eps, 0))
    assert g @ delta <= g @ attack


@theorem(needs=["hn"])
def covariance_penalty_ignores_sign_flips_of_features(z: Tensor[Real, n, d], flip: Tensor[bool, d]):
    assume(hn=n >= 2)
    a = z - z.mean(dim=0)
    flipped = where(flip, -z, z)
    b = flipped - flipped.mean(dim=0)
    off = 1 - eye(d)
    assert ((off * (a.T @ a) / (n - 1)) ** 2).sum() == ((off * (b.T @ b) / (n - 1)) ** 2).sum()


@theorem(needs=["hn", "hsigma"])
def sample_moments_maximise_the_gaussian_likelihood(x: Tensor[Real, n], mu: Real, sigma: Real):
    assume(hn=n > 0, hsigma=sigma > 0)
    variance = x.var(correction=0)
    assume(hvaries=variance > 0)
    nll = (log(sigma) + (x - mu) ** 2 / (2 * sigma**2)).mean()
    assert nll >= (log(variance) + 1) / 2


@refuted
def weight_decay_never_grows_the_weights(w: Tensor[Real, d], opt: Sgd):
    assume(hlr=0 < opt.lr < 1, hdecay=opt.weight_decay > 0)
    assert norm(sgd_step(w, 0 * w, opt)) <= norm(w)


@refuted
def raising_a_positive_similarity_never_raises_the_supervised_loss(
    sim: Tensor[Real, n], positive: Tensor[bool, n], i: Fin[n]
):
    assume(hi=positive[i])
    raised = sim + eye(n)[i]
    assert supervised_contrastive(raised, positive) <= supervised_contrastive(sim, positive)
