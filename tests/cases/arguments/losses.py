"""More ways for a declaration to meet the code."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.distributed as dist
from torch import nn


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@logged
def difference(second, first):
    return first - second


def total(*parts, **weights):
    return weights.get("scale", 1) * sum(parts)


def along(x, dim: int = 0, keep: bool = False):
    return x.sum(dim).sum() if keep is True else x.sum(dim)[0]


def halves(views):
    return [view / 2 for view in views]


@dataclass
class Output:
    loss: torch.Tensor
    parts: dict
    note: str


def output(batch):
    loss = (batch.x * batch.weight).sum()
    return Output(loss, {"twice": 2 * loss, "other": None}, "train")


class Pair(NamedTuple):
    high: torch.Tensor
    low: torch.Tensor


def pair(x):
    return Pair(x + 1, x - 1)


def rescaled(batch):
    batch["x"] = batch["x"] / 2
    batch["y"].add_(1)


def first_value(batch):
    return next(iter(batch.values()))


def needs_labels(batch):
    return batch["labels"].sum()


def nothing_if_empty(x):
    return x.abs().sum() if len(x) else None


def reduced(x):
    dist.all_reduce(x)
    return x


def unpatchify(tokens):
    side = int(tokens.shape[0] ** 0.5)
    return tokens.reshape(side, side)


def cube(x):
    return x**3


class Tools:
    scale = 3

    @staticmethod
    def double(x):
        return 2 * x

    @classmethod
    def scaled(cls, x):
        return cls.scale * x


class Base(nn.Module):
    def __init__(self, margin=0.0):
        super().__init__()
        self.margin = margin


class Derived(Base):
    def __init__(self, **options):
        super().__init__(**options)

    def forward(self, x, scale=1.0):
        return scale * x + self.margin


class Configured(nn.Sequential):
    def __init__(self, config):
        act = {"relu": nn.ReLU, "tanh": nn.Tanh}[config.act]
        super().__init__(nn.Linear(config.width, config.width), act())


def dropped(x, training):
    return torch.dropout(x, 0.5, training) if training or x.sum() > 0 else x
