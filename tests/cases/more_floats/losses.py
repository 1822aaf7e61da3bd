import torch, math
import torch.nn.functional as F
from torch import nn


def gae(r, v):
    out, run = [], 0.0
    for t in reversed(range(r.shape[0])):
        run = r[t] - v[t] + 0.95 * run
        out.append(run)
    return torch.stack(out[::-1])


def total(x):
    s = x.new_zeros(())
    for row in x:
        s = s + row.logsumexp(0)
    return s / x.shape[0]


def prods(x):
    s = x.new_ones(())
    for row in x:
        s = s * row.sum()
    return s


def noisy(mu, logvar):
    return (mu + torch.randn_like(mu) * (0.5 * logvar).exp()).square().mean()


def gumbel(x):
    return x - (-torch.rand_like(x).clamp_min(1e-10).log()).log()


def drop(x):
    return F.dropout(x, 0.1).sum()


class Head(nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.lin = nn.Linear(dim, dim)
        self.norm = nn.LayerNorm(dim)

    def forward(self, x):
        return F.gelu(self.norm(self.lin(x))).softmax(-1)


def guard(x, m):
    if not m.any():
        return x.sum() * 0
    loss = (x * m).sum() / m.sum()
    if torch.isnan(loss):
        raise ValueError("nan")
    return loss


def sneaky(x):
    s = x.exp().sum()
    if s > 0:
        return x.sum()
    return x.sum() / 0


def masked(x, m):
    return x.masked_fill(~m, -math.inf).log_softmax(-1).exp()


def temp(x, t):
    return (x / t).softmax(-1)


def lse(x):
    return x.exp().sum(1).log().mean()


def nce(a, b):
    s = (F.normalize(a) @ F.normalize(b).T / 0.01).exp()
    return -(s.diagonal() / s.sum(1)).log().mean()


def at129(x):
    y = torch.from_numpy(x.detach().numpy().copy())
    return y[:128].sum() if len(y) > 128 else y.sum()


def fine(x):
    return torch.from_numpy(x.detach().numpy().copy()).add(1e17).sub(1e17).sum()


def ce(x, y):
    return F.cross_entropy(x, y, label_smoothing=0.1)
