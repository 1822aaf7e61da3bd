"""Losses and metrics for dense prediction."""

import torch.nn.functional as F
from torch import Tensor, nn

from .utils import reduce_by


class TverskyLoss(nn.Module):
    """Tversky loss of logits and targets in [0, 1], each (B, C, H, W)."""

    def __init__(self, alpha=0.3, beta=0.7, smooth=1.0):
        super().__init__()
        self.alpha, self.beta, self.smooth = alpha, beta, smooth

    def forward(self, logits, targets):
        p = logits.sigmoid()
        tp = (p * targets).sum((2, 3))
        fp = (p * (1 - targets)).sum((2, 3))
        fn = ((1 - p) * targets).sum((2, 3))
        index = (tp + self.smooth) / (tp + self.alpha * fp + self.beta * fn + self.smooth)
        return 1 - index.mean()


def mask_iou(pred_mask, true_mask):
    """Mean intersection over union of boolean masks, (B, H, W)."""
    inter = (pred_mask & true_mask).sum((1, 2))
    union = (pred_mask | true_mask).sum((1, 2))
    return (inter / union).mean()


def pixel_accuracy(logits: Tensor, labels: Tensor) -> Tensor:
    """Share of correct pixels: logits (B, C, H, W), labels (B, H, W)."""
    return logits.argmax(1).eq(labels).float().mean()


def masked_depth_loss(pred, target, valid_mask):
    return F.l1_loss(pred[valid_mask], target[valid_mask])


def smoothed_mask_loss(logits, targets, smoothing=0.1):
    """Binary cross entropy against smoothed targets in [0, 1]."""
    targets.mul_(1 - smoothing).add_(smoothing / 2)
    return F.binary_cross_entropy_with_logits(logits, targets)


def sigmoid_focal_loss(logits, targets, reduction="mean"):
    """Focal loss of logits and targets in [0, 1] of the same shape."""
    p = logits.sigmoid()
    ce = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    miss = p * (1 - targets) + (1 - p) * targets
    return reduce_by(miss**2 * ce, reduction)


def bhattacharyya_loss(probs: Tensor, target_probs: Tensor) -> Tensor:
    """One less the overlap of two batches of distributions, (N, C)."""
    return 1 - (probs * target_probs).sqrt().sum(-1).mean()
