"""Inputs for the checks of the labels in scan/ and diff/."""

import random

import torch

SIZES = [1, 1, 2, 2, 3, 4, 5, 8, 9]


class Draw:
    """The sizes and tensors of one trial. Every entry is 0 or between 0.001 and `largest` in size."""

    def __init__(self, seed, largest=20.0):
        self.largest = largest
        self.rng = random.Random(seed)
        torch.manual_seed(seed)
        self.sizes = {}
        self.earlier = {}

    def size(self, name):
        return int(name) if name.isdigit() else self.sizes.setdefault(name, self.rng.choice(SIZES))

    def shape(self, axes):
        return [self.size(name) for name in axes.split()]

    def real(self, axes):
        shape, largest = self.shape(axes), self.largest
        signs = torch.randint(2, shape) * 2.0 - 1
        normal = torch.randn(shape)
        earlier = self.earlier.get(axes, normal)
        x = self.rng.choice(
            [
                normal,
                normal,
                signs * torch.rand(shape) * largest,
                signs * 10 ** (torch.rand(shape) * 4.3 - 3),
                signs * largest,
                signs * 0.001,
                torch.tensor([0, 0.001, -0.001, 1, largest, -largest])[torch.randint(6, shape)],
                torch.randint(-1, 2, shape).float(),
                torch.full(shape, self.rng.choice([0.0, 0.0, 0.001, 0.1, largest, -largest])),
                earlier,
                -earlier,
            ]
        ).clone()
        twist = self.rng.randrange(10)
        if twist == 0:
            x[0] = 0
        elif twist == 1:
            x[-1] = x[0].clone()
        elif twist == 2:
            x[:] = x[0].clone()
        self.earlier[axes] = x = (x * (x.abs() >= 0.001)).clamp(-largest, largest)
        return x.clone()

    def mask(self, axes):
        return torch.rand(self.shape(axes)) < self.rng.choice([0.0, 0.3, 0.7, 1.0])

    def labels(self, axes, classes):
        return torch.randint(self.rng.choice([1, *[self.size(classes)] * 3]), self.shape(axes))

    def unit(self, axes):
        return self.real(axes).abs().clamp(max=1)

    def simplex(self, axes):
        """Rows of probabilities, in multiples of 1/512 so that they sum to exactly 1."""
        *rows, classes = self.shape(axes)
        cuts = (self.unit(axes)[..., 1:] * 512).round().sort().values
        edges = torch.cat([torch.zeros(*rows, 1), cuts, torch.full((*rows, 1), 512.0)], dim=-1)
        return edges.diff()[..., torch.randperm(classes)] / 512
