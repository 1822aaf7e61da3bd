"""Objectives of policies and critics."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def reinforce_loss(log_probs, returns):
    advantages = (returns - returns.mean()) / (returns.std() + 1e-8)
    return -(log_probs * advantages.detach()).mean()


class ClippedValueLoss(nn.Module):
    def __init__(self, clip=0.2):
        super().__init__()
        self.clip = clip

    def forward(self, values, old_values, returns):
        clipped = old_values + (values - old_values).clamp(-self.clip, self.clip)
        return 0.5 * torch.max((values - returns) ** 2, (clipped - returns) ** 2).mean()


def squashed_entropy_loss(pre_tanh: Tensor, log_std: Tensor) -> Tensor:
    """Negative entropy of a squashed Gaussian, up to a constant; both are (B, A)."""
    return -(log_std + torch.log(1 - torch.tanh(pre_tanh) ** 2)).sum(-1).mean()


def td_loss(q_values, rewards, next_values, gamma=0.99):
    target = rewards
    target += gamma * next_values.detach()
    return F.smooth_l1_loss(q_values, target)


def conservative_penalty(q_values: Tensor, actions: Tensor) -> Tensor:
    """Gap of the soft maximum of q_values (B, A) over the taken action indices (B,)."""
    return (q_values.logsumexp(1) - q_values.gather(1, actions[:, None]).squeeze(1)).mean()


def entropy_bonus(logits):
    log_probs = F.log_softmax(logits, dim=-1)
    return -(log_probs.exp() * log_probs).sum(-1).mean()


class RiskPenalty(nn.Module):
    """Mean spread of an ensemble's values, (B, E)."""

    def forward(self, values):
        return values.var(dim=1, unbiased=False).sqrt().mean()


def expectile_loss(values, targets, tau=0.7):
    gap = targets - values
    return (torch.abs(tau - (gap < 0).float()) * gap**2).mean()
