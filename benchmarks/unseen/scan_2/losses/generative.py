"""Objectives of adversarial, variational and diffusion models."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def hinge_discriminator_loss(real_logits, fake_logits):
    return F.relu(1 - real_logits).mean() + F.relu(1 + fake_logits).mean()


def minimax_generator_loss(fake_logits: Tensor) -> Tensor:
    return torch.log(1 - torch.sigmoid(fake_logits)).mean()


class VAELoss(nn.Module):
    """Reconstruction error of (N, D) inputs plus the prior penalty of (N, K) latents."""

    def __init__(self, beta: float = 4.0):
        super().__init__()
        self.beta = beta

    def forward(self, recon, target, mu, logvar):
        kl = 0.5 * (mu.square() + logvar.exp() - logvar - 1).sum(1).mean()
        return (recon - target).square().sum(1).mean() + self.beta * kl


def commitment_loss(latents, codes, beta=0.25):
    return F.mse_loss(codes, latents.detach()) + beta * F.mse_loss(latents, codes.detach())


def mixture_nll(means, mixture_logits, target):
    """Unit-variance Gaussian mixture: means and logits (N, K), target (N,)."""
    density = torch.exp(-0.5 * (target[:, None] - means) ** 2) / math.sqrt(2 * math.pi)
    return -(mixture_logits.softmax(1) * density).sum(1).log().mean()


def velocity_loss(pred: Tensor, clean: Tensor, noise: Tensor) -> Tensor:
    return (pred - (noise - clean)).square().flatten(1).mean(1).mean()


def codebook_perplexity(probs):
    """Perplexity of the mean of assignment probabilities, (N, K)."""
    usage = probs.mean(0)
    return torch.exp(-(usage * torch.log(usage + 1e-7)).sum())
