"""A language model's loss, on a whole batch and by gradient accumulation."""

import torch.nn.functional as F

IGNORE = -100


def token_loss(logits, labels, tokens=None):
    """The mean over the tokens that count. `tokens` is their number in the whole batch."""
    total = F.cross_entropy(logits.transpose(1, 2), labels, ignore_index=IGNORE, reduction="sum")
    return total / ((labels != IGNORE).sum() if tokens is None else tokens)


def accumulated_loss(logits, labels, micro_batch=4):
    tokens, loss = (labels != IGNORE).sum(), 0.0
    for part, wanted in zip(logits.split(micro_batch), labels.split(micro_batch)):
        loss += token_loss(part, wanted, tokens)
    return loss
