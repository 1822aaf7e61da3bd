"""Losses for language and speech models."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

IGNORE_INDEX = -100


def smoothed_token_loss(logits: Tensor, labels: Tensor, mask: Tensor, smoothing=0.1) -> Tensor:
    """Label-smoothed cross-entropy per real token.

    Args:
        logits: [batch, seq, vocab]
        labels: [batch, seq] token ids in [0, vocab)
        mask: [batch, seq] True for real tokens, False for padding
    """
    logp = logits.log_softmax(-1)
    nll = -logp.gather(-1, labels.unsqueeze(-1)).squeeze(-1)
    loss = (1 - smoothing) * nll - smoothing * logp.mean(-1)
    return (loss * mask).sum() / mask.sum().clamp_min(1)


class RDropLoss(nn.Module):
    def __init__(self, alpha=4.0):
        super().__init__()
        self.alpha = alpha

    def forward(self, logits1, logits2, labels):
        ce = F.cross_entropy(logits1, labels) + F.cross_entropy(logits2, labels)
        lp, lq = F.log_softmax(logits1, dim=1), F.log_softmax(logits2, dim=1)
        kl = F.kl_div(lp, lq, reduction="batchmean", log_target=True)
        kl = kl + F.kl_div(lq, lp, reduction="batchmean", log_target=True)
        return 0.5 * ce + 0.25 * self.alpha * kl


def stop_token_loss(stop_logits, stop_labels, pos_weight=5.0):
    """Tacotron gate loss. Both are (B, T); a label is 1 once the utterance is over, else 0."""
    p = torch.sigmoid(stop_logits)
    y = stop_labels.float()
    return -(pos_weight * y * p.log() + (1 - y) * (1 - p).log()).mean()


def load_balancing_loss(router_logits: Tensor) -> Tensor:
    """Auxiliary loss of the Switch Transformer, for (tokens, experts) router logits."""
    num_experts = router_logits.shape[-1]
    probs = router_logits.softmax(dim=-1)
    load = F.one_hot(probs.argmax(dim=-1), num_experts).to(probs.dtype).mean(dim=0)
    return num_experts * (load * probs.mean(dim=0)).sum()


def attention_entropy(attn_probs):
    # (batch, heads, query, key), in bits
    return -(attn_probs * attn_probs.log2()).sum(-1).mean()


def completion_loss(logits, labels, prompt_mask):
    """Summed NLL of the completion, averaged over the batch.

    logits is (B, T, V); labels (B, T) are already shifted; prompt_mask (B, T) is a boolean
    mask of the prompt's tokens.
    """
    targets = labels.contiguous().view(-1)
    targets[prompt_mask.reshape(-1)] = IGNORE_INDEX
    flat = logits.reshape(-1, logits.size(-1))
    total = F.cross_entropy(flat, targets, ignore_index=IGNORE_INDEX, reduction="sum")
    return total / logits.size(0)
