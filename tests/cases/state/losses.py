"""Modules whose state is easy to miss."""

import copy
import itertools

import torch
import torch.nn.functional as F
from torch import nn


class Scheduled(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale, self.floor = 1.0, 2.0

    def set_scale(self, scale):
        self.scale = scale

    def forward(self, x):
        return self.scale * x.square().sum(), self.floor


def _move(average, value):
    average.mul_(0.9).add_(value, alpha=0.1)


class UpdatedElsewhere(nn.Module):
    def __init__(self):
        super().__init__()
        for name in ("helped", "aliased", "sliced", "looped", "fixed"):
            self.register_buffer(name, torch.zeros(2))
        self.inner = nn.Module()
        self.inner.register_buffer("nested", torch.zeros(2))

    def update(self, x):
        _move(self.helped, x)
        alias = self.aliased.data
        alias += x
        self.sliced[...] = x.sum()
        for buffer in (self.looped,):
            buffer.copy_(x + self.fixed)
        self.inner.nested = self.inner.nested + x

    def forward(self, x):
        parts = self.helped, self.aliased, self.sliced, self.looped, self.inner.nested, self.fixed
        return torch.stack(parts).sum(1)


class Reset(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("scale", torch.empty(()))
        self.steps = 0
        self.reset_parameters()
        self.step()

    def reset_parameters(self):
        self.scale.fill_(2)

    def step(self):
        self.steps += 1

    def forward(self, x):
        return self.scale * x, self.steps


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen, self.left, self.total = 0, 10, 0

    def forward(self, x):
        before = self.seen, self.left, self.total
        self.seen += len(x)
        self.left -= 1
        self.total += x.sum().item()
        return before


class Tied(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.second = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.second.weight = self.first.weight

    def forward(self, x):
        return self.first(x) - self.second(x)


class Viewed(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(2))
        self.view = self.weight.data[:1]

    def forward(self, x):
        return self.view.sum()


class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = None

    def forward(self, x):
        if self.first is None:
            self.first = x.sum()
        return x.sum() - self.first


class CachedWhenLong(Cached):
    def forward(self, x):
        if len(x) > 5:
            self.first = x.sum()
        return 0 if self.first is None else 1


class Logged(nn.Module):
    def __init__(self):
        super().__init__()
        self.history, self.last = [], None

    def forward(self, x):
        self.last = x.square()
        self.history.append(self.last.sum())
        return self.last.sum()


class Growing(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("bank", torch.zeros(0))

    def forward(self, x):
        count = len(self.bank)
        self.bank = torch.cat([self.bank, x.detach()])
        return count


class Hidden(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("level", torch.zeros(()))
        self.bump = lambda tensor: tensor.add_(1)

    def forward(self, x):
        before = self.level.clone()
        self.bump(self.level)
        return before


class Projection(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.register_buffer("direction", torch.rand(width))
        self.layer = nn.Linear(width, 1)

    def forward(self, x):
        return x @ self.direction

    def learned(self, x):
        return self.layer(x).sum()


class Gated(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer, self.gate = nn.Linear(width, width), nn.Parameter(torch.zeros(width))
        nn.init.trunc_normal_(self.layer.weight, std=0.02)

    def forward(self, x):
        return x + self.gate * self.layer(x)

    def weights(self):
        return self.layer.weight


class Learner:
    def __init__(self, width, momentum=0.0):
        self.model = nn.Linear(width, 1, bias=False)
        self.optimiser = torch.optim.SGD(self.model.parameters(), lr=0.1, momentum=momentum)

    def step(self, x):
        self.optimiser.zero_grad()
        return self.careless_step(x)

    def careless_step(self, x):
        loss = self.model(x).sum()
        loss.backward()
        self.optimiser.step()
        return loss.detach()


class Averaged(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.student = nn.Linear(width, 1, bias=False)
        self.teacher = copy.deepcopy(self.student).requires_grad_(False)

    def forward(self, x):
        return F.mse_loss(self.student(x), self.teacher(x))

    def update(self, momentum):
        for ours, theirs in zip(self.teacher.parameters(), self.student.parameters()):
            ours.data = ours.data * momentum + theirs.data * (1 - momentum)


class Queue(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("queue", torch.zeros(4))
        self.register_buffer("pointer", torch.zeros(1, dtype=torch.long))

    def forward(self, x):
        at = int(self.pointer)
        self.queue[at] = x
        self.pointer[0] = (at + 1) % 4


class Warm(nn.Module):
    def __init__(self):
        super().__init__()
        self.started = False

    def forward(self, x):
        result = x if self.started else 2 * x
        self.started = True
        return result


class Shortcut(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.skip = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs, bias=False)

    def forward(self, x):
        return self.skip(x)


def _fixed():
    layer = nn.Linear(2, 1, bias=False).double()
    with torch.no_grad():
        layer.weight.copy_(torch.tensor([[1.0, 2.0]]))
    return layer


fixed = _fixed()
drawn = nn.Linear(2, 1, bias=False).double()
norm = nn.BatchNorm1d(1, affine=False, eps=3.0).double().eval()
counting = Counting()
FLIP = float(torch.rand(()) < 0.5)


def flipped(x):
    return FLIP


class Defaults(nn.Module):
    scale, steps = 1.0, 0

    def set_scale(self, scale):
        self.scale = scale

    def forward(self, x):
        self.steps += 1
        return self.scale * x, self.steps


class Calibrated(nn.Module):
    def calibrate(self, x):
        self.scale = x.std()

    def forward(self, x):
        return x * getattr(self, "scale", 1.0)


class Restored(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 1.0

    def restore(self, saved):
        self.__dict__.update(saved)

    def forward(self, x):
        return x * self.scale


class Ticking(nn.Module):
    def __init__(self):
        super().__init__()
        self.ticks = itertools.count()

    def forward(self, x):
        return x if next(self.ticks) < 100_000 else 0 * x


def _timed(function):
    return lambda *args: function(*args)


class Indirect(nn.Module):
    def __init__(self):
        super().__init__()
        self.decorated = self.__private = self.loaded = 0.0
        for name in ("got", "named", "applied"):
            self.register_buffer(name, torch.zeros(()))

    @property
    def current(self):
        return self.got

    @_timed
    def change(self, x):
        self.decorated = self.__private = x
        self.current.add_(x)
        self.get_buffer("named").copy_(x)
        self.apply(lambda module: module.applied.fill_(x))

    def set_extra_state(self, saved):
        self.loaded = saved

    def forward(self, x):
        return self.decorated * self.__private * self.loaded * self.got * self.named * self.applied


class SharedEntries(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = nn.Parameter(torch.ones(1)), nn.Parameter(torch.ones(1))
        self.b.data = self.a.data

    def forward(self, x):
        return x * (self.a - self.b)


class Pair(nn.Module):
    def __init__(self, first=None, dtype=None):
        super().__init__()
        self.first, self.second = first or nn.Linear(2, 1, dtype=dtype), nn.Linear(2, 1)

    def forward(self, x):
        return (self.first(x) + self.second(x).detach()).sum()


def pair(**options) -> Pair:
    return Pair(**options)
