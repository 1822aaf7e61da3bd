"""Losses for images, generative models and reinforcement learning."""

import math

import torch
import torch.nn.functional as F


def charbonnier(a, b):
    """A smooth absolute error."""
    return torch.sqrt((a - b) ** 2 + 1e-6).mean()


def huber(a, b):
    """The Huber loss."""
    return F.smooth_l1_loss(a, b)


def log_cosh(x):
    """The log of the hyperbolic cosine, by softplus."""
    return (x.abs() + F.softplus(-2 * x.abs()) - math.log(2)).mean()


def soft_dice(x, y):
    """The Dice loss in float32."""
    p, y = x.float().sigmoid(), y.float()
    return (1 - (2 * (p * y).sum(1) + 1) / (p.sum(1) + y.sum(1) + 1)).mean()


def tversky(p, y):
    """The Tversky loss."""
    hit = (p * y).sum()
    miss = 0.3 * (p * (1 - y)).sum() + 0.7 * ((1 - p) * y).sum()
    return 1 - (hit + 1) / (hit + miss + 1)


def psnr(a, b):
    """The peak signal-to-noise ratio."""
    return -10 * torch.log10((a - b).square().mean() + 1e-10)


def prior_penalty(mu, v):
    """The Gaussian prior penalty with a clamped log variance."""
    v = v.clamp(-30, 20)
    return 0.5 * (mu**2 + v.exp() - 1 - v).sum(1).mean()


def gaussian_nll(x, mu, s):
    """A Gaussian likelihood with a softplus scale."""
    scale = F.softplus(s) + 1e-3
    return (0.5 * ((x - mu) / scale) ** 2 + scale.log()).mean()


def laplace_nll(x, s):
    """A Laplace likelihood with a log scale."""
    return (x.abs() * torch.exp(-s) + s).mean()


def poisson_nll(x, y):
    """A Poisson likelihood of log rates."""
    return (x.exp() - y * x).mean()


def discriminator_loss(a, b):
    """The logistic loss of a discriminator."""
    return F.softplus(-a).mean() + F.softplus(b).mean()


def least_squares_gan(x):
    """The least-squares generator loss."""
    return 0.5 * (x - 1).square().mean()


def slope_penalty(g):
    """A penalty on gradient norms away from one."""
    return ((g.square().sum(1) + 1e-12).sqrt() - 1).square().mean()


def clipped_policy(a, b, adv):
    """The clipped policy objective."""
    r = (a - b).exp()
    return -torch.min(r * adv, r.clamp(0.8, 1.2) * adv).mean()


def sampled_kl(a, b):
    """A sampled KL estimate with a clamped log ratio."""
    r = (b.float() - a.float()).clamp(-10, 10)
    return (r.exp() - r - 1).mean()


def whiten(r):
    """Standardised advantages."""
    return (r - r.mean()) / (r.std() + 1e-8)


def squash_correction(u):
    """The log Jacobian of tanh."""
    return (2 * (math.log(2) - u - F.softplus(-2 * u))).sum(1).mean()


def symlog(x):
    """A signed logarithm."""
    return x.sign() * torch.log1p(x.abs())


def value_rescale(x):
    """A signed square-root rescaling of values."""
    return x.sign() * ((x.abs() + 1).sqrt() - 1) + 1e-3 * x


def td_target(r, q, done):
    """A one-step target of Q-learning."""
    return r + 0.99 * q.max(1).values * ~done


def soft_value(q):
    """The soft value at a low temperature."""
    return 0.05 * torch.logsumexp(q / 0.05, 1)


def advantage_weights(a):
    """Exponential weights with a capped exponent."""
    return (3 * a).clamp(max=4.6).exp()


def expectile(x):
    """The expectile loss."""
    return (torch.where(x > 0, 0.7, 0.3) * x.square()).mean()


def quantile_loss(x, t):
    """The pinball loss."""
    return torch.maximum(t * x, (t - 1) * x).mean()


def add_noise(x, e, a):
    """The forward process of a diffusion model."""
    return a.sqrt() * x + (1 - a).sqrt() * e


def snr_weight(a):
    """The capped signal-to-noise weight."""
    return (a / (1 - a).clamp(min=1e-8)).clamp(max=5)


def flow_matching(v, x, e):
    """The flow-matching regression loss."""
    return F.mse_loss(v.float(), (e - x).float())


def total_variation(x):
    """The mean size of neighbouring differences."""
    return (x[:, 1:] - x[:, :-1]).abs().float().mean()


def log_depth(a, b):
    """The squared error of log depths."""
    return (a.clamp(min=1e-3).log() - b.clamp(min=1e-3).log()).square().mean()


def interval_iou(a, b):
    """The overlap of intervals that share a start."""
    inter = torch.minimum(a, b)
    return inter / (a + b - inter + 1e-6)


def inverse_sigmoid(p):
    """The logit of a clamped probability."""
    return torch.log(p.clamp(min=1e-5) / (1 - p).clamp(min=1e-5))


def gram_style(a, b):
    """The squared difference of Gram matrices."""
    return F.mse_loss(a @ a.T / a.shape[1], b @ b.T / b.shape[1])


def critic_head(x, w):
    """A linear layer with a tanh output."""
    return torch.tanh(F.linear(x, w))


def code_assignment(z, c):
    """The entropy of soft code assignments."""
    lp = (z @ c.T).float().log_softmax(1)
    return -(lp.exp() * lp).sum(1).mean()


def pixel_norm(x):
    """Features divided by their root mean square."""
    return x * torch.rsqrt(x.square().mean(1, keepdim=True) + 1e-8)


def log_spectrum(re, im):
    """The mean log magnitude of a spectrum."""
    return (re**2 + im**2).clamp(min=1e-7).sqrt().log().mean()


def cauchy_loss(x):
    """The Cauchy robust loss."""
    return torch.log1p(0.5 * x.square()).mean()


def chamfer(a, b):
    """The squared Chamfer distance."""
    gap = (a[:, None] - b[None]).square().sum(-1)
    return gap.amin(1).mean() + gap.amin(0).mean()


def min_max_scale(x):
    """Values scaled into the unit interval."""
    return (x - x.min()) / (x.max() - x.min() + 1e-6)


def opacity(s, t):
    """The opacity of ray segments."""
    return 1 - torch.exp(-s * t)


def direct_log_cosh(x):
    """The log of the hyperbolic cosine."""
    return torch.cosh(x).log().mean()


def half_charbonnier(a, b):
    """A smooth absolute error with a small epsilon."""
    return torch.sqrt((a - b) ** 2 + 1e-12).mean()


def half_dice(p, y):
    """The Dice loss summed in the input's type."""
    return 1 - (2 * (p * y).sum() + 1) / (p.sum() + y.sum() + 1)


def half_psnr(a, b):
    """The peak signal-to-noise ratio with a floor."""
    return -10 * torch.log10((a - b).square().mean() + 1e-10)


def open_prior_penalty(mu, v):
    """The Gaussian prior penalty."""
    return 0.5 * (mu**2 + v.exp() - 1 - v).sum(1).mean()


def direct_squash(u):
    """The log Jacobian of tanh, written directly."""
    return torch.log(1 - u.tanh().square()).sum()


def ratio_of_probabilities(a, b):
    """An importance ratio of exponentials."""
    return (a.exp() / b.exp()).clamp(0.8, 1.2)


def late_capped_weights(a):
    """Exponential weights capped afterwards."""
    return (3 * a).exp().clamp(max=100).mean()


def half_whiten(r):
    """Advantages standardised in the input's type."""
    return (r - r.mean()) / (r.std() + 1e-8)


def expanded_distance(a, b):
    """Distances from the expanded square."""
    return (a.square().sum(1) + b.square().sum(1) - 2 * (a * b).sum(1) + 1e-12).sqrt()


def saturating_generator(x):
    """The minimax generator loss."""
    return torch.log(1 - x.sigmoid()).mean()


def noise_level(beta):
    """The inverse noise level of a schedule."""
    return torch.rsqrt(1 - torch.cumprod(1 - beta, 0))


def half_gram(a):
    """A Gram matrix scaled after the product."""
    return a @ a.T / a.shape[1]


def box_overlap(w, h):
    """The share of a box in its enclosing square."""
    return w * h / torch.maximum(w, h).square()


def inverse_softplus(x):
    """The inverse of softplus."""
    return torch.log(x.exp() - 1)


def bare_scale_nll(x, s):
    """A Gaussian likelihood with no floor on its scale."""
    scale = F.softplus(s)
    return (0.5 * (x / scale) ** 2 + scale.log()).mean()


def coarse_variance(x):
    """The variance from raw moments."""
    return x.square().mean() - x.mean().square()


def symexp(x):
    """The inverse of the signed logarithm."""
    return x.sign() * (x.abs().exp() - 1)


def relative_error(a, b):
    """The mean relative error."""
    return ((a - b).abs() / b).mean()


def survival_log(x):
    """The log of the complement of a log probability."""
    return torch.log(1 - x.exp())
