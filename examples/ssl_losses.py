"""Self-supervised losses in plain PyTorch. The other files here state what they compute."""

import torch
import torch.nn.functional as F
from torch import nn


def patchify(image, side):
    """Cuts an image into square patches: one row of pixels a patch, both in reading order."""
    height, width = image.shape
    grid = image.reshape(height // side, side, width // side, side)
    return grid.transpose(1, 2).flatten(2).flatten(0, 1)


def unpatchify(patches, side):
    """Lays a grid of patches, rows x columns x pixels, out as one image."""
    rows, columns, _ = patches.shape
    grid = patches.reshape(rows, columns, side, side)
    return grid.transpose(1, 2).reshape(rows * side, columns * side)


def mae_loss(pred, target, masked):
    """The mean squared error of the patches whose indices `masked` lists."""
    return (pred - target).square().mean(dim=-1)[masked].mean()


def jepa_loss(pred, target, listed):
    """The smooth L1 distance to the target encoder's embeddings, which get no gradient."""
    return F.smooth_l1_loss(pred[listed], target.detach()[listed])


def _off_diagonal(matrix):
    return matrix[~torch.eye(len(matrix), dtype=torch.bool)]


class VICReg(nn.Module):
    def __init__(self, invariance=25.0, variance=25.0, covariance=1.0, eps=1e-4):
        super().__init__()
        self.invariance, self.variance, self.covariance = invariance, variance, covariance
        self.eps = eps

    def forward(self, za, zb):
        distance = (za - zb).square().sum(dim=1).mean()
        return self.invariance * distance + self.regularizer(za) + self.regularizer(zb)

    def regularizer(self, z):
        batch, width = z.shape
        shortfall = F.relu(1 - torch.sqrt(z.var(dim=0) + self.eps)).mean()
        centred = z - z.mean(dim=0)
        redundancy = _off_diagonal(centred.T @ centred / (batch - 1)).square().sum() / width
        return self.variance * shortfall + self.covariance * redundancy


class BarlowTwins(nn.Module):
    def __init__(self, weight=5e-3):
        super().__init__()
        self.weight = weight

    def forward(self, za, zb):
        za, zb = ((z - z.mean(dim=0)) / z.std(dim=0, correction=0) for z in (za, zb))
        correlation = za.T @ zb / len(za)
        invariance = (1 - correlation.diagonal()).square().sum()
        return invariance + self.weight * _off_diagonal(correlation).square().sum()
