"""VICReg and CLIP for data-parallel training. Each rank holds a shard of the batch."""

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn


class GatherLayer(torch.autograd.Function):
    """`all_gather`, with a backward pass: a shard gets its gradient from every rank's loss."""

    @staticmethod
    def forward(ctx, shard):
        shards = [torch.empty_like(shard) for _ in range(dist.get_world_size())]
        dist.all_gather(shards, shard)
        return tuple(shards)

    @staticmethod
    def backward(ctx, *gradients):
        gradients = torch.stack(gradients)
        dist.all_reduce(gradients)
        return gradients[dist.get_rank()]


def whole_batch(shard):
    return torch.cat(GatherLayer.apply(shard)) if dist.is_initialized() else shard


class VICRegLoss(nn.Module):
    def __init__(self, invariance=25.0, variance=25.0, covariance=1.0):
        super().__init__()
        self.invariance, self.variance, self.covariance = invariance, variance, covariance

    def forward(self, x, y):
        x, y = whole_batch(x), whole_batch(y)
        return self.invariance * F.mse_loss(x, y) + self.spread(x) + self.spread(y)

    def spread(self, z):
        batch, width = z.shape
        z = z - z.mean(dim=0)
        hinge = F.relu(1 - torch.sqrt(z.var(dim=0) + 1e-4)).mean()
        covariance = z.T @ z / (batch - 1)
        off_diagonal = covariance.square().sum() - covariance.diagonal().square().sum()
        return self.variance * hinge / 2 + self.covariance * off_diagonal / width


class ClipLoss(nn.Module):
    def __init__(self, temperature=0.07):
        super().__init__()
        self.temperature = temperature

    def forward(self, images, texts):
        logits = whole_batch(images) @ whole_batch(texts).T / self.temperature
        labels = torch.arange(len(logits))
        return (F.cross_entropy(logits, labels) + F.cross_entropy(logits.T, labels)) / 2
