"""Losses for images, flow and audio."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def total_variation(images: Tensor) -> Tensor:
    """Anisotropic total variation of images (B, C, H, W)."""
    vertical = (images[:, :, 1:] - images[:, :, :-1]).abs().mean()
    horizontal = (images[..., 1:] - images[..., :-1]).abs().mean()
    return vertical + horizontal


def endpoint_error(flow, target_flow):
    """Mean length of the difference of two fields, (B, C, H, W)."""
    return torch.sum((flow - target_flow) ** 2, dim=1).sqrt().mean()


class StyleLoss(nn.Module):
    @staticmethod
    def gram(features):
        b, c, h, w = features.shape
        flat = features.reshape(b, c, h * w)
        return flat @ flat.transpose(1, 2) / (c * h * w)

    def forward(self, features, target_features):
        return F.mse_loss(self.gram(features), self.gram(target_features).detach())


def psnr(pred, target, peak=1.0):
    return 20 * math.log10(peak) - 10 * torch.log10(F.mse_loss(pred, target))


def si_snr_loss(estimate: Tensor, reference: Tensor, eps: float = 1e-6) -> Tensor:
    """Negative scale-invariant signal-to-noise ratio of waveforms (B, T)."""
    energy = reference.square().sum(-1, keepdim=True) + eps
    signal = (estimate * reference).sum(-1, keepdim=True) / energy * reference
    noise = estimate - signal
    ratio = (signal.square().sum(-1) + eps) / (noise.square().sum(-1) + eps)
    return -10 * ratio.log10().mean()


def compressed_spectrum_loss(pred, target, power=0.3):
    return F.mse_loss(pred.abs() ** power, target.abs() ** power)


def clipped_pixel_loss(pred, target):
    flat = target.view(target.size(0), -1)
    flat.clamp_(-1, 1)
    return (pred.flatten(1) - flat).abs().mean()


def geman_mcclure_loss(pred, target, scale=1.0):
    squared = (pred - target).square()
    return (squared / (squared + scale**2)).mean()
