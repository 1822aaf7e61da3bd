"""Layers and routers, as training code writes them."""

import math

import torch
import torch.nn.functional as F
from torch import nn


def masked_attention(q, k, v, keep):
    return F.scaled_dot_product_attention(q, k, v, attn_mask=keep)


def causal(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def causal_by_hand(q, k, v):
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])
    future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    return scores.masked_fill(future, -math.inf).softmax(-1) @ v


def attended_total(q, k, v):
    return causal(q, k, v)[0, 0, 0].sum()


def gelu(x):
    return F.gelu(x)


def gelu_by_hand(x):
    return 0.5 * x * (1 + torch.erf(x / math.sqrt(2)))


def rough_gelu(x):
    return F.gelu(x, approximate="tanh")


def rough_gelu_by_hand(x):
    return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def max_pool(x):
    return F.max_pool2d(x, 2)


def avg_pool(x):
    return F.avg_pool2d(x, 2)


def padded_max_pool(x):
    return F.max_pool1d(x, 3, 1, 1)


def adaptive(x):
    return F.adaptive_avg_pool1d(x, 2)


def grouped(x):
    return F.group_norm(x, 2)


def by_instance(x):
    return F.instance_norm(x)


def doubled(x):
    return F.interpolate(x, scale_factor=2)


def smooth(x):
    return F.interpolate(x, scale_factor=2, mode="linear")


def reflected(x):
    return F.pad(x, (1, 1), mode="reflect")


def causal_conv(x, w):
    return F.conv1d(F.pad(x, (4, 0)), w, dilation=2)


def centred_conv(x, w):
    return F.conv1d(x, w, padding=1)


def conv_total(x, w):
    return F.conv1d(x, w).sum()


def spread(x, w):
    return F.conv_transpose1d(x, w, stride=2)


def segment_max(x, ids):
    return x.new_zeros(3).scatter_reduce(0, ids, x, "amax", include_self=False)


def segment_sum(x, ids):
    return x.new_zeros(3).scatter_reduce(0, ids, x, "sum")


def quantised(x):
    return x + ((x * 4).round() / 4 - x).detach()


def quantised_total(x):
    return quantised(x).sum()


def anneal(step, steps):
    return 0.5 * (1 + math.cos(math.pi * step / steps))


def arcface(cosine):
    return torch.cos(torch.acos(cosine.clamp(-1, 1)) + 0.5)


def gates(logits):
    values, places = logits.topk(2, dim=-1)
    return torch.zeros_like(logits).scatter(-1, places, values.softmax(-1))


def largest(x):
    return x.topk(2, dim=-1).values


def hardest(x):
    return x.topk(2).values.sum()


def ascending(x):
    return x.sort(-1).values


def ranks(x):
    return x.argsort().argsort()


def hidden(noise):
    return (noise.argsort(1).argsort(1) >= noise.shape[1] // 2).double()


def restored(x, noise):
    order = noise.argsort(1)
    return x.gather(1, order).gather(1, order.argsort(1))


def middle(x):
    return x.median()


def log_beta(a, b):
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def clipped(g):
    p = nn.Parameter(torch.zeros_like(g))
    p.grad = g.clone()
    nn.utils.clip_grad_norm_([p], 1.0)
    return p.grad


def momentum_steps(p, g):
    p = nn.Parameter(p.clone())
    optimizer = torch.optim.SGD([p], lr=0.1, momentum=0.9, foreach=True)
    for _ in range(2):
        p.grad = g.clone()
        optimizer.step()
    return p.detach()
