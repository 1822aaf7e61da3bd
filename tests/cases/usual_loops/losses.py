"""Loops as training code writes them."""

import math

import torch
import torch.nn.functional as F


def gae(rewards, values, gamma=0.99, lam=0.95):
    last, backwards, steps = 0, [], rewards.shape[1]
    for t in reversed(range(steps)):
        following = values[:, t + 1] if t < steps - 1 else 0.0
        delta = rewards[:, t] + gamma * following - values[:, t]
        last = delta + gamma * lam * last
        backwards.append(last)
    return torch.stack(backwards[::-1], dim=1)


def returns(rewards, gamma):
    out, running = torch.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        running = rewards[t] + gamma * running
        out[t] = running
    return out


def episodic_returns(rewards, done, gamma=0.9):
    out, running = torch.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        running = rewards[t] + gamma * running * (~done[t])
        out[t] = running
    return out


def moving_average(x, beta):
    average = x[0]
    for entry in x[1:]:
        average = beta * average + (1 - beta) * entry
    return average


def token_loss(logits, labels):
    return F.cross_entropy(logits, labels)


def chunked_token_loss(logits, labels, size=1024):
    total = 0.0
    for part, wanted in zip(logits.split(size), labels.split(size)):
        total += F.cross_entropy(part, wanted, reduction="sum")
    return total / labels.numel()


def in_chunks(x, chunks):
    return sum(part.square().sum() for part in x.chunk(chunks))


def in_blocks(x, size):
    return sum(x[k : k + size].sum() for k in range(0, len(x), size))


def chunked_softmax(x):
    return torch.cat([part.softmax(-1) for part in x.split(8)])


def buffered_norms(x):
    out = torch.empty(len(x), dtype=x.dtype)
    for start in range(0, len(x), 16):
        out[start : start + 16] = x[start : start + 16].square().sum(1)
    return out


def running_sums(x):
    total, totals = 0, []
    for entry in x:
        total = total + entry
        totals.append(total)
    return torch.stack(totals)


def prefix_means(x):
    return torch.stack([x[: t + 1].mean() for t in range(len(x))])


def causal_attention(q, k, v):
    return torch.stack([(k[: t + 1] @ q[t]).softmax(0) @ v[: t + 1] for t in range(len(q))])


def masked_mean(x, mask):
    total, count = 0.0, 0
    for entry, keep in zip(x, mask):
        if keep:
            total += entry
            count += 1
    return total / count


def kept_mean(x, mask):
    return torch.stack([x[i] for i in range(len(x)) if mask[i]]).mean()


def class_counts(labels, classes):
    return torch.stack([(labels == k).sum() for k in range(classes)])


def online_logsumexp(x):
    top, mass = x.new_full((), -math.inf), x.new_zeros(())
    for entry in x:
        new = torch.maximum(top, entry)
        mass, top = mass * (top - new).exp() + (entry - new).exp(), new
    return top + mass.log()


def tiled_logsumexp(x):
    top, mass = x.new_full((), -math.inf), x.new_zeros(())
    for tile in x.split(32):
        new = torch.maximum(top, tile.max())
        mass, top = mass * (top - new).exp() + (tile - new).exp().sum(), new
    return top + mass.log()


def welford(x):
    mean, squares = 0.0, 0.0
    for count, entry in enumerate(x, 1):
        gap = entry - mean
        mean = mean + gap / count
        squares = squares + gap * (entry - mean)
    return squares / len(x)


def cell(x, w):
    h = x.new_zeros(x.shape[1])
    for row in x:
        h = torch.tanh(w @ h + row)
    return h


def pairs(x):
    total = 0
    for i in range(len(x)):
        for j in range(i + 1, len(x)):
            total = total + (x[i] - x[j]).square()
    return total


def off_diagonal(z):
    total = 0
    for i in range(len(z)):
        for j in range(len(z)):
            if i != j:
                total = total + z[i] @ z[j]
    return total


def product(x):
    result = 1
    for entry in x:
        result = result * entry
    return result


def truncated(x):
    state, total = x.new_zeros(()), 0
    for entry in x:
        state = state.detach() + entry
        total = total + state
    return total


def noisy(x):
    return torch.stack([F.dropout(row.square(), 0.5).sum() for row in x])


def noise_gap(x):
    draws = torch.stack([torch.rand(()) for _ in x])
    return draws[0] - draws[-1]
