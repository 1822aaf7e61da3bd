"""Losses of lightly 1.6.0: each is defined, and has a property from its documentation."""

from symcheck.specs.paper_losses import barlowLoss, vicregCovariance, vicregVariance

from symcheck import Real, Tensor, log, norm, refuted, sizes, sqrt, theorem, traced

n, d = sizes("n d")


@traced("lightly.loss.vicreg_loss:variance_loss")
def variance(z: Tensor[Real, n, d]) -> Real: ...


@refuted
def variance_is_defined_for_every_batch(z: Tensor[Real, n + 1, d + 1]):
    """It is NaN for a batch of one."""
    assert variance(z) >= 0


@theorem
def variance_matches_the_paper(z: Tensor[Real, n + 2, d + 1]):
    assert variance(z) == vicregVariance(z, 1, 1e-4)


@traced("lightly.loss.vicreg_loss:covariance_loss")
def covariance(z: Tensor[Real, n, d]) -> Real: ...


@theorem
def covariance_matches_the_paper(z: Tensor[Real, n + 2, d + 1]):
    assert covariance(z) == vicregCovariance(z)


@traced("lightly.loss:VICRegLoss")
def vicreg(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Real: ...


@theorem
def vicreg_weighs_its_three_terms(za: Tensor[Real, n + 2, d + 1], zb: Tensor[Real, n + 2, d + 1]):
    spread = (variance(za) + variance(zb)) / 2
    redundancy = covariance(za) + covariance(zb)
    assert vicreg(za, zb) == 25 * ((za - zb) ** 2).mean() + 25 * spread + redundancy


@traced("lightly.loss:BarlowTwinsLoss", lambda_param=5e-3)
def barlow(za: Tensor[Real, n, d], zb: Tensor[Real, n, d]) -> Real: ...


def batch_norm(z: Tensor[Real, n, d]) -> Tensor[Real, n, d]:
    return (z - z.mean(dim=0)) / sqrt(z.var(dim=0, correction=0) + 1e-5)


@theorem
def barlow_matches_the_paper(za: Tensor[Real, n + 2, d + 1], zb: Tensor[Real, n + 2, d + 1]):
    assert barlow(za, zb) == barlowLoss(batch_norm(za).T @ batch_norm(zb) / (n + 2), 5e-3)


@traced("lightly.loss:NegativeCosineSimilarity")
def negative_cosine(a: Tensor[Real, n, d], b: Tensor[Real, n, d]) -> Real: ...


@theorem
def negative_cosine_matches_its_formula(a: Tensor[Real, n + 1, d], b: Tensor[Real, n + 1, d]):
    cosines = [x @ y / (max(norm(x), 1e-8) * max(norm(y), 1e-8)) for x, y in zip(a, b)]
    assert negative_cosine(a, b) == -sum(cosines) / (n + 1)


@traced("lightly.loss:NTXentLoss")
def ntxent(a: Tensor[Real, n, d], b: Tensor[Real, n, d]) -> Real: ...


@theorem
def ntxent_treats_the_views_alike(a: Tensor[Real, n + 1, d], b: Tensor[Real, n + 1, d]):
    assert ntxent(a, b) == ntxent(b, a)


@traced("lightly.loss:DCLLoss")
def dcl(a: Tensor[Real, n, d], b: Tensor[Real, n, d]) -> Real: ...


@theorem
def dcl_treats_the_views_alike(a: Tensor[Real, n + 2, d], b: Tensor[Real, n + 2, d]):
    assert dcl(a, b) == dcl(b, a)


@traced("lightly.loss.hypersphere_loss:HypersphereLoss")
def hypersphere(a: Tensor[Real, n, d], b: Tensor[Real, n, d]) -> Real: ...


@theorem
def hypersphere_treats_the_views_alike(a: Tensor[Real, n + 2, d], b: Tensor[Real, n + 2, d]):
    assert hypersphere(a, b) == hypersphere(b, a)


@traced("lightly.loss:KoLeoLoss")
def koleo(z: Tensor[Real, n, d]) -> Real: ...


@theorem
def koleo_is_finite_for_equal_rows(z: Tensor[Real, n + 1, d + 1]):
    """Its `eps` is there to avoid log(0)."""
    assert koleo(z) <= -log(1e-8)
