"""Shared reductions and tensor helpers."""

from torch import nn


def masked_mean(values, mask):
    """Mean of the values where the boolean mask is set, or zero if it is set nowhere."""
    return (values * mask).sum() / mask.sum().clamp(min=1)


def count_parameters(module: nn.Module) -> int:
    return sum(p.numel() for p in module.parameters())


def warmup_factor(step: int, warmup: int = 1000) -> float:
    return min(1.0, (step + 1) / warmup)
