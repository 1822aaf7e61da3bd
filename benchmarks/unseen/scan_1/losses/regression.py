"""Regression losses and metrics."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def rmse(pred, target):
    return F.mse_loss(pred, target).sqrt()


def pinball_loss(pred: Tensor, target: Tensor, quantile: float = 0.9) -> Tensor:
    error = target - pred
    return torch.maximum(quantile * error, (quantile - 1) * error).mean()


def weighted_l1_loss(pred, target, weights):
    """Absolute error with nonnegative weights; all have shape (N,)."""
    weights /= weights.detach().sum().clamp(min=1.0)
    return (weights * (pred - target).abs()).sum()


def r_squared(pred, target):
    residual = (target - pred).square().sum()
    total = (target - target.mean()).square().sum()
    return 1 - residual / (total + 1e-6)


class GroupSparsityLoss(nn.Module):
    """Sum of the Euclidean norms of the rows of a weight matrix."""

    def forward(self, weight: Tensor) -> Tensor:
        return torch.sqrt((weight * weight).sum(dim=1)).sum()


class WingLoss(nn.Module):
    def __init__(self, width=10.0, curvature=2.0):
        super().__init__()
        self.width, self.curvature = width, curvature
        self.offset = width - width * math.log(1 + width / curvature)

    def forward(self, pred, target):
        gap = (pred - target).abs()
        inner = self.width * torch.log1p(gap / self.curvature)
        return torch.where(gap < self.width, inner, gap - self.offset).mean()


def smape(pred, target, eps=1e-6):
    return (2 * (pred - target).abs() / (pred.abs() + target.abs() + eps)).mean()
