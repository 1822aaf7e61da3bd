"""Losses and metrics for classifiers."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def poly_cross_entropy(logits: Tensor, labels: Tensor, epsilon: float = 1.0) -> Tensor:
    """Poly-1 loss of logits (N, C) and class labels (N,)."""
    ce = F.cross_entropy(logits, labels, reduction="none")
    return (ce + epsilon * (1 - torch.exp(-ce))).mean()


class AsymmetricLoss(nn.Module):
    """Multi-label loss of logits (N, C) and targets (N, C) in [0, 1]."""

    def __init__(self, gamma_neg=2):
        super().__init__()
        self.gamma_neg = gamma_neg

    def forward(self, logits, targets):
        p = torch.sigmoid(logits)
        positive = targets * torch.log(p)
        negative = (1 - targets) * p**self.gamma_neg * torch.log(1 - p)
        return -(positive + negative).mean()


def prediction_entropy(probs):
    """Mean entropy of rows of probabilities, (N, C)."""
    return -(probs * probs.log()).sum(dim=1).mean()


def accuracy(logits, labels):
    return (logits.argmax(dim=1) == labels).float().mean()


def precision(pred_mask: Tensor, true_mask: Tensor) -> Tensor:
    """Precision of two boolean masks of shape (N,)."""
    return (pred_mask & true_mask).sum() / pred_mask.sum()


class MarginSoftmaxLoss(nn.Module):
    def __init__(self, margin: float = 0.35):
        super().__init__()
        self.margin = margin

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        logits[torch.arange(len(labels)), labels] -= self.margin
        return F.cross_entropy(logits, labels)


def generalized_cross_entropy(probs, labels, q=0.7):
    """Noise-robust loss of class probabilities (N, C) and labels (N,)."""
    picked = probs.gather(1, labels[:, None])
    return ((1 - picked**q) / q).mean()


class SoftTargetLoss(nn.Module):
    def forward(self, logits, target_probs):
        return -(target_probs * F.log_softmax(logits, dim=-1)).sum(-1).mean()
