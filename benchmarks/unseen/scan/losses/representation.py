"""Self-supervised, graph and noisy-label objectives."""

import torch
import torch.nn.functional as F
from torch import nn


class BarlowTwinsLoss(nn.Module):
    """Redundancy reduction between the (N, D) projections of two views."""

    def __init__(self, lambd: float = 5e-3, eps: float = 1e-5):
        super().__init__()
        self.lambd = lambd
        self.eps = eps

    def _standardize(self, z):
        return (z - z.mean(0)) / torch.sqrt(z.var(0) + self.eps)

    def forward(self, z_a: torch.Tensor, z_b: torch.Tensor) -> torch.Tensor:
        n, d = z_a.shape
        c = self._standardize(z_a).T @ self._standardize(z_b) / n
        eye = torch.eye(d, device=c.device, dtype=c.dtype)
        return ((c - eye).pow(2) * (eye + self.lambd * (1 - eye))).sum()


def byol_loss(p, z):
    p = F.normalize(p, dim=-1)
    z = F.normalize(z.detach(), dim=-1)
    return (2 - 2 * (p * z).sum(dim=-1)).mean()


def dirichlet_energy(x, adj_mask):
    """Mean squared difference of node features x (N, F) across the edges in adj_mask (N, N)."""
    sq = (x.unsqueeze(0) - x.unsqueeze(1)).square().sum(-1)
    adj = adj_mask.to(x.dtype)
    energy = (adj * sq).sum()
    energy /= adj.sum().clamp(min=1.0)
    return energy


def generalized_cross_entropy(probs: torch.Tensor, labels: torch.Tensor, q: float = 0.7):
    """The L_q loss of Zhang and Sabuncu (2018), between cross-entropy and MAE.

    :param probs: class probabilities, shape (N, C)
    :param labels: class indices, shape (N,)
    """
    p_y = probs.gather(1, labels.view(-1, 1))
    return ((1 - p_y**q) / q).mean()


def domain_loss(domain_logits, domain_labels):
    """DANN critic loss. domain_logits: (B, 1); domain_labels: (B,), 0 source and 1 target."""
    return F.binary_cross_entropy_with_logits(domain_logits.squeeze(), domain_labels.float())


def mmd_rbf(source, target, bandwidths=(1.0, 2.0, 4.0)):
    def kernel(a, b):
        d2 = (a[:, None, :] - b[None, :, :]).pow(2).sum(-1)
        return sum(torch.exp(-d2 / (2 * s**2)) for s in bandwidths).mean()

    return kernel(source, source) + kernel(target, target) - 2 * kernel(source, target)
