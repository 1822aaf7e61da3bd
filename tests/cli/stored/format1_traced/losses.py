import torch
import torch.nn.functional as F


def squared_error(x, y):
    return F.mse_loss(x, y.detach())


def hinge(z, margin=1.0):
    return torch.relu(margin - torch.sqrt(z.var(0) + 1e-4)).mean()


def classification(logits, labels):
    return F.cross_entropy(logits, labels)
