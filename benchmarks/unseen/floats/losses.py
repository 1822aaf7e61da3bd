"""Losses and layers for classification, language models and embeddings."""

import math

import torch
import torch.nn.functional as F


def token_loss(x, y):
    """Cross entropy of upcast logits."""
    return F.cross_entropy(x.float(), y)


def smoothed_loss(x, y):
    """Cross entropy with label smoothing."""
    return F.cross_entropy(x, y, label_smoothing=0.1)


def z_loss(x):
    """The squared log partition function."""
    return 1e-4 * torch.logsumexp(x.float(), -1).square().mean()


def shifted_log_probs(x):
    """Log probabilities, shifted by the maximum."""
    z = x - x.amax(-1, keepdim=True)
    return z - z.exp().sum(-1, keepdim=True).log()


def binary_log_loss(x, y):
    """Binary cross entropy of logits."""
    return (x.clamp(min=0) - x * y + torch.log1p(torch.exp(-x.abs()))).mean()


def preference_loss(a, b):
    """The Bradley-Terry loss."""
    return -F.logsigmoid(0.1 * (a - b)).mean()


def rms_norm(x):
    """Root mean square normalisation in float32."""
    z = x.float()
    return (z * torch.rsqrt(z.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def layer_norm(x):
    """Layer normalisation in two passes."""
    c = x - x.mean(-1, keepdim=True)
    return c / torch.sqrt(c.square().mean(-1, keepdim=True) + 1e-5)


def unit_rows(x):
    """Rows scaled to unit length."""
    return F.normalize(x, dim=-1, eps=1e-6)


def cosine_loss(a, b):
    """One less the mean cosine."""
    return 1 - F.cosine_similarity(a, b, dim=-1, eps=1e-6).mean()


def contrastive_loss(a, b):
    """InfoNCE over a batch of pairs."""
    s = F.normalize(a, dim=1) @ F.normalize(b, dim=1).T / 0.07
    return (s.logsumexp(1) - s.diagonal()).mean()


def soft_cap(x):
    """Logits capped by a hyperbolic tangent."""
    return 30 * torch.tanh(x / 30)


def policy_entropy(x):
    """The entropy of a categorical policy."""
    lp = x.log_softmax(-1)
    return -(lp.exp() * lp).sum(-1).mean()


def distillation(s, t):
    """Divergence from a teacher at temperature 2."""
    lp = F.log_softmax(s.float() / 2, -1)
    lq = F.log_softmax(t.float() / 2, -1)
    return 4 * F.kl_div(lp, lq, log_target=True, reduction="batchmean")


def masked_mean(x, mask):
    """The mean over valid tokens."""
    return (x * mask).sum() / mask.sum().clamp(min=1)


def masked_attention(x, mask):
    """Attention weights with a finite fill."""
    return x.masked_fill(~mask, torch.finfo(x.dtype).min).softmax(-1)


def focal_loss(x, y):
    """The focal loss of logits."""
    ce = F.binary_cross_entropy_with_logits(x, y, reduction="none")
    return ((1 - torch.exp(-ce)) ** 2 * ce).mean()


def clamped_log_loss(p, y):
    """Binary cross entropy of clamped probabilities."""
    p = p.clamp(1e-6, 1 - 1e-6)
    return -(y * p.log() + (1 - y) * (1 - p).log()).mean()


def variance_hinge(z):
    """A hinge on each feature's deviation."""
    return F.relu(1 - torch.sqrt(z.var(0) + 1e-4)).mean()


def squared_error(a, b):
    """The mean squared error in float32."""
    return (a.float() - b.float()).square().mean()


def absolute_error(a, b):
    """The mean absolute error."""
    return (a - b).abs().mean()


def swiglu(a, b):
    """A gated linear unit with SiLU."""
    return F.silu(a) * b


def tanh_gelu(x):
    """The tanh approximation of GELU."""
    return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def linear_probe(x, w, y):
    """Cross entropy of a linear head."""
    return F.cross_entropy(F.linear(x, w), y)


def attention_scores(q, k):
    """Scaled dot-product attention weights."""
    return torch.softmax(q @ k.T / math.sqrt(q.shape[-1]), -1)


def projection_error(x, w, y):
    """The squared error of a projection."""
    return F.mse_loss(x @ w, y)


def router_balance(x):
    """The load-balancing penalty of a router."""
    return x.shape[1] * x.float().softmax(-1).mean(0).square().sum()


def pairwise_sigmoid(s, y):
    """The sigmoid loss of labelled pairs."""
    return F.softplus(torch.where(y, -s, s)).sum() / s.shape[0]


def hinge_loss(x):
    """The hinge loss of margins."""
    return F.relu(1 - x).mean()


def triplet_loss(a, p, q):
    """A triplet loss with smoothed distances."""
    near = ((a - p).square().sum(1) + 1e-8).sqrt()
    far = ((a - q).square().sum(1) + 1e-8).sqrt()
    return F.relu(near - far + 0.2).mean()


def angle(c):
    """The mean angle of clamped cosines."""
    return torch.acos(c.clamp(-1 + 1e-6, 1 - 1e-6)).mean()


def perplexity(x):
    """Perplexity with a capped exponent."""
    return x.mean().clamp(max=20).exp()


def mixture_log_prob(a, b):
    """The log density of an even mixture."""
    return torch.maximum(a, b) + torch.log1p(torch.exp(-(a - b).abs())) - math.log(2)


def brier(x, y):
    """The Brier score of logits."""
    return (x.softmax(-1) - y).square().sum(-1).mean()


def moving_average(a, b):
    """A teacher's moving average."""
    return 0.996 * a + 0.004 * b


def clip_by_norm(g):
    """A gradient clipped to unit norm."""
    return g * (1 / (g.norm() + 1e-6)).clamp(max=1)


def adam_direction(g, v):
    """Adam's update direction."""
    return g / (v.sqrt() + 1e-8)


def gumbel_noise(u):
    """Gumbel noise from uniform draws."""
    return -torch.log(-torch.log(u.clamp(1e-10, 1 - 1e-6)))


def sigmoid_gate(x):
    """A sigmoid gate."""
    return torch.sigmoid(x)


def uniformity(z):
    """The log of the mean Gaussian potential."""
    gaps = (z[:, None] - z[None]).square().sum(-1)
    return torch.logsumexp(-2 * gaps.flatten(), 0) - 2 * math.log(z.shape[0])


def log_of_softmax(x):
    """Log probabilities in two steps."""
    return x.softmax(-1).log()


def log_of_sigmoid(x):
    """The logistic loss in two steps."""
    return -torch.sigmoid(x).log().mean()


def half_rms_norm(x):
    """Root mean square normalisation in the input's type."""
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)


def half_unit_rows(x):
    """Rows scaled to unit length with the default epsilon."""
    return F.normalize(x, dim=-1)


def exponential_nce(s):
    """A contrastive loss at temperature 0.01."""
    e = torch.exp(s / 0.01)
    return -(e[:, 0] / e.sum(1)).log().mean()


def tight_log_loss(p, y):
    """Binary cross entropy with a tight clamp."""
    p = p.clamp(1e-9, 1 - 1e-9)
    return -(y * p.log() + (1 - y) * (1 - p).log()).mean()


def moment_deviation(x):
    """The deviation from raw moments."""
    return (x.square().mean() - x.mean().square() + 1e-8).sqrt()


def summed_error(a, b):
    """The summed squared error."""
    return (a - b).square().sum()


def plain_perplexity(x):
    """The exponential of the mean loss."""
    return x.mean().exp()


def probability_entropy(x):
    """Entropy from probabilities."""
    p = x.softmax(-1)
    return -(p * p.log()).sum(-1).mean()


def coarse_angle(c):
    """The mean angle with a narrow clamp."""
    return torch.acos(c.clamp(-1 + 1e-4, 1 - 1e-4)).mean()


def late_scaled_attention(q, k):
    """Attention scaled after the product."""
    return torch.softmax(q @ k.T / math.sqrt(q.shape[-1]), -1)


def additive_mask(x, mask):
    """Attention with an additive mask."""
    return (x + (~mask).to(x.dtype) * torch.finfo(x.dtype).min).softmax(-1)


def half_adam(g, v):
    """Adam's direction in the input's type."""
    return g / (v.sqrt() + 1e-8)


def coarse_average(a, b):
    """A slow moving average."""
    return 0.999 * a + 0.001 * b


def branching_softplus(x):
    """Softplus with a linear branch."""
    return torch.where(x > 20, x, torch.log1p(x.exp())).mean()


def manual_sigmoid(x):
    """The mean of a written-out sigmoid."""
    return (1 / (1 + torch.exp(-x))).mean()


def loose_gumbel(u):
    """Gumbel noise with added epsilons."""
    return -torch.log(-torch.log(u + 1e-20) + 1e-20)


def sequence_probability(p):
    """The log of a product of token probabilities."""
    return p.prod(-1).log().mean()


def half_masked_mean(x, mask):
    """A masked mean with an epsilon."""
    w = mask.to(x.dtype)
    return (x * w).sum() / (w.sum() + 1e-8)
