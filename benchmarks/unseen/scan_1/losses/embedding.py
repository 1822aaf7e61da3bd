"""Objectives on embeddings."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class ClipLoss(nn.Module):
    """Symmetric contrastive loss of image and text features, each (N, D)."""

    def __init__(self):
        super().__init__()
        self.logit_scale = nn.Parameter(torch.tensor(2.66))

    def forward(self, image_features, text_features):
        a = F.normalize(image_features, dim=-1, eps=1e-6)
        b = F.normalize(text_features, dim=-1, eps=1e-6)
        logits = self.logit_scale.clamp(max=4.6).exp() * a @ b.T
        labels = torch.arange(len(a), device=a.device)
        return (F.cross_entropy(logits, labels) + F.cross_entropy(logits.T, labels)) / 2


def covariance_penalty(z: Tensor) -> Tensor:
    n, d = z.shape
    z = z - z.mean(dim=0)
    cov = z.T @ z / (n - 1)
    return (cov.square().sum() - cov.diagonal().square().sum()) / d


def triplet_loss(anchor, positive, negative, margin=0.2):
    near = (anchor - positive).pow(2).sum(dim=1).sqrt()
    far = (anchor - negative).pow(2).sum(dim=1).sqrt()
    return F.relu(near - far + margin).mean()


def negative_cosine(p, z):
    return -F.cosine_similarity(p, z.detach(), dim=-1).mean()


def n_pair_loss(anchors: Tensor, positives: Tensor) -> Tensor:
    """N-pair loss of unnormalised embeddings, each (N, D)."""
    scores = anchors @ positives.T
    return torch.exp(scores - scores.diagonal()[:, None]).sum(1).log().mean()


def teacher_student_loss(student_logits, teacher_logits, temperature=0.04):
    teacher = teacher_logits.detach()
    teacher -= teacher.mean(dim=0, keepdim=True)
    weights = F.softmax(teacher / temperature, dim=-1)
    return -(weights * F.log_softmax(student_logits / 0.1, dim=-1)).sum(-1).mean()


def orthogonality_penalty(weight):
    gram = weight @ weight.T
    return (gram - torch.eye(gram.shape[0], device=gram.device)).square().mean()


def feature_alignment_loss(source, target):
    """One less the mean cosine of paired features, each (N, D)."""
    return 1 - ((source * target).sum(1) / (source.norm(dim=1) * target.norm(dim=1))).mean()
