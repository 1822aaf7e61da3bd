"""Objectives for language models and their alignment."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .utils import masked_mean


def sequence_nll(logits, labels, mask):
    """Masked token loss: logits (B, T, V), labels (B, T), boolean mask (B, T)."""
    nll = -logits.log_softmax(-1).gather(-1, labels.unsqueeze(-1)).squeeze(-1)
    return masked_mean(nll, mask)


def next_token_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Causal loss of logits (B, T, V) and token labels (B, T)."""
    return F.cross_entropy(logits[:, :-1].flatten(0, 1), labels[:, 1:].flatten())


def token_accuracy(logits, labels, mask):
    """Share of right tokens: logits (B, T, V), labels (B, T), boolean mask (B, T)."""
    return masked_mean((logits.argmax(-1) == labels).float(), mask)


def ipo_loss(chosen_logratios, rejected_logratios, beta=0.1):
    return (chosen_logratios - rejected_logratios - 1 / (2 * beta)).square().mean()


def unlikelihood_loss(logits, labels):
    """Pushes down the labelled tokens against a null logit: logits (N, V), labels (N,)."""
    padded = F.pad(logits, (0, 1))
    p = padded.softmax(-1).gather(1, labels[:, None])
    return -torch.log(1 - p).mean()


class RouterZLoss(nn.Module):
    def __init__(self, weight=1e-3):
        super().__init__()
        self.weight = weight

    def forward(self, router_logits):
        return self.weight * router_logits.logsumexp(dim=-1).square().mean()


def reward_ranking_loss(chosen_rewards: Tensor, rejected_rewards: Tensor) -> Tensor:
    return -F.logsigmoid(chosen_rewards - rejected_rewards).mean()
