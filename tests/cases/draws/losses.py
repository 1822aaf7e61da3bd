"""Each distribution, and ways in which two seeded calls can draw apart."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

GENERATOR = torch.Generator()


def noise(x):
    return torch.randn_like(x)


def uniform(x, low, high):
    return torch.empty_like(x).uniform_(low, high)


def longer_first(x):
    return torch.randn(len(x) + 20, dtype=x.dtype)[: len(x)]


def transposed(x):
    return torch.empty_like(x.T.contiguous().T).normal_()


def own_generator(x):
    return torch.randn(x.shape, dtype=x.dtype, generator=GENERATOR)


def second(x):
    torch.randn_like(x)
    return torch.randn_like(x)


def second_after_a_fork(x):
    with torch.random.fork_rng(devices=[]):
        torch.randn_like(x)
    return torch.randn_like(x)


def after_a_branch(x):
    if x.sum() > 0:
        torch.rand(())
    return torch.rand(())


def drop(x, p):
    return F.dropout(x, p)


class DropPath(nn.Module):
    def forward(self, x):
        if not self.training:
            return x
        return x * x.new_empty(len(x), 1).bernoulli_(0.8) / 0.8


def coin(p):
    return torch.bernoulli(p)


def pick(p):
    return torch.multinomial(p, 1)[0]


def pick_two(p):
    return torch.multinomial(p, 2)


def categorical(logits):
    return torch.distributions.Categorical(logits=logits).sample()


def beta(x):
    return torch.distributions.Beta(0.4, 0.4).sample()


def gumbel(logits):
    return F.gumbel_softmax(logits, tau=0.5)


def reparametrised(mean, spread):
    return torch.distributions.Normal(mean, spread).rsample().sum()


def counts(rate):
    return torch.poisson(rate)


def normal(mean, spread):
    return torch.normal(mean, spread)


def crop(x):
    start = torch.randint(0, len(x) - 1, ())
    return x[start : start + 2]


def dropped_sum(x):
    return F.dropout(x, 0.5).sum()


def checkpointed(x):
    return checkpoint(lambda t: F.dropout(t, 0.5) * t, x, use_reentrant=False).sum()


def forgetful(x):
    step = lambda t: F.dropout(t, 0.5) * t
    return checkpoint(step, x, use_reentrant=False, preserve_rng_state=False).sum()


def forked(x):
    with torch.random.fork_rng():
        first = torch.rand_like(x)
    return first - torch.rand_like(x)


def forked_apart(x):
    with torch.random.fork_rng():
        torch.rand(3)
        first = torch.rand_like(x)
    torch.rand(4)
    return first - torch.rand_like(x)
