"""Objectives for recommendation and retrieval."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def bpr_loss(user_emb, pos_emb, neg_emb, reg=1e-4):
    """Bayesian personalised ranking with L2 on the embeddings, each (batch, dim)."""
    pos = (user_emb * pos_emb).sum(dim=1)
    neg = (user_emb * neg_emb).sum(dim=1)
    l2 = sum(e.pow(2).sum() for e in (user_emb, pos_emb, neg_emb))
    return -F.logsigmoid(pos - neg).mean() + 0.5 * reg * l2 / user_emb.size(0)


def hit_rate(scores: Tensor, target: Tensor, k: int = 5) -> Tensor:
    """Share of users whose held-out item is among their top k.

    Args:
        scores: (batch, num_items) predicted scores.
        target: (batch,) index of the held-out item.
    """
    top = scores.topk(k, dim=1).indices
    return top.eq(target.unsqueeze(1)).any(dim=1).float().mean()


def listnet_loss(scores, relevance):
    target = F.softmax(relevance.float(), dim=-1)
    return -(target * F.log_softmax(scores, dim=-1)).sum(-1).mean()


class SiameseLoss(nn.Module):
    """Hadsell et al. (2006). `same` is 1 for a matching pair and 0 otherwise."""

    def __init__(self, margin=1.0):
        super().__init__()
        self.margin = margin

    def forward(self, emb1, emb2, same):
        sq_dist = (emb1 - emb2).pow(2).sum(1)
        same = same.float()
        push = F.relu(self.margin - sq_dist.sqrt()).pow(2)
        return 0.5 * (same * sq_dist + (1 - same) * push).mean()


def in_batch_negatives_loss(queries: Tensor, passages: Tensor, tau: float = 0.05) -> Tensor:
    """Dense retrieval loss on dot products. Row i of both (B, D) inputs is a positive pair."""
    sim = torch.exp(queries @ passages.t() / tau)
    return -torch.log(sim.diagonal() / sim.sum(dim=1)).mean()


def margin_mse(pos_scores, neg_scores, teacher_pos, teacher_neg):
    teacher_margin = (teacher_pos - teacher_neg).detach()
    return ((pos_scores - neg_scores) - teacher_margin).square().mean()
