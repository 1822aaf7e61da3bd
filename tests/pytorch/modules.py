"""Random modules with weights, state and draws, whose models are compared with eager runs.

Each template keeps the shape n by d of `x`.
"""

import tempfile
from pathlib import Path
from random import Random
from unittest import mock

from symcheck import language, pytorch
from symcheck.language import walk
from symcheck.pytorch.comparing import agreement
from symcheck.pytorch.models import resolution
from symcheck.tensor.outcomes import Uncovered

LAYERS = """
nn.Linear(d, d) | nn.Linear(d, d, bias=False) | nn.LayerNorm(d) | nn.BatchNorm1d(d) | nn.PReLU()
nn.Dropout(0.25) | nn.Dropout(0.5, inplace=True)
nn.RMSNorm(d, 0.5)
nn.AlphaDropout(0.25) | nn.Dropout1d(0.5)
nn.Sequential(nn.Linear(d, 2), nn.Tanh(), nn.Linear(2, d))
"""
STATEMENTS = """
x = x * self.gain | x = x - self.centre | x = x @ self.fixed.diag() | x = x * self.calls
self.calls += 1 | self.centre = 0.5 * self.centre + x.sum(0).detach() | self.centre.add_(1)
self.gain.data.mul_(2) | self.gain.data = self.gain.data + 1 | x = x + self.tied
x = x + torch.rand_like(x) | x = x * torch.randn(x.shape[1]) | x = x[torch.randperm(len(x))]
x = x + torch.randint(2, 5, x.shape) | x = x + torch.empty_like(x.T.contiguous().T).uniform_(-1, 3)
x = x * torch.bernoulli(x.detach().sigmoid()) | x = torch.normal(x, x.abs() + 1) + x
x = x + torch.empty_like(x).exponential_(2) | x = x + torch.empty_like(x).random_(1, 4)
x = x + torch.poisson(x.detach().abs()) | x = x + torch.empty_like(x).log_normal_(0, 0.5)
x = x.gather(1, torch.multinomial(x.detach().exp(), x.shape[1], True))
x = x.gather(1, torch.multinomial(x.detach().exp(), x.shape[1]))
x = x * torch.distributions.Beta(2.0, 3.0).sample() | x = F.gumbel_softmax(x)
x = x + torch.empty_like(x).geometric_(0.5) | x = -x if torch.rand(()) < 0.5 else x
x = x + torch.binomial(torch.full_like(x, 3), x.detach().sigmoid())
x = x + torch.normal(1, 2, x.shape)
"""
TEMPLATES = [t for line in (LAYERS + STATEMENTS).splitlines() for t in line.split(" | ") if t]
CALLEES = (
    *("f", "seeded(f)", "initial(f)", "evaluating(f)", 'after(f, "centre")', 'after(f, "gain")'),
    *('grad(f, "x")', 'grad(f, "gain")'),
)
_CODE = """import torch
import torch.nn.functional as F
from torch import nn

class Net(nn.Module):
    def __init__(self, d):
        super().__init__()
        self.layers, self.calls = nn.ModuleList([{layers}]), 1
        self.tied = self.gain = nn.Parameter(torch.rand(d))
        self.register_buffer("centre", torch.zeros(d))
        self.register_buffer("fixed", torch.randn(d))

    def forward(self, x):
        {body}
        return x
"""
_SPEC = """from symcheck import *
n, d = sizes("n d")
Rows = Tensor[Real, n, d]
@traced("net:Net", d=d)
def f(x: Rows, centre: Tensor[Real, d] = state(), gain: Tensor[Real, d] = state()) -> Rows: ...
@theorem
def claim(x: Tensor[Real, n + 2, d + 2]):
    assert finite({callee}(x))
"""


def compare(seed, only=None):
    """How many eager runs the model has matched. A difference is raised."""
    random, layers, lines = Random(seed), [], []
    for template in [only] if only else random.choices(TEMPLATES, k=random.randint(1, 4)):
        is_layer = template.startswith("nn.")
        lines.append(f"x = self.layers[{len(layers)}](x)" if is_layer else template)
        layers += [template] * is_layer
    code = _CODE.format(layers=", ".join(layers), body="\n        ".join(lines))
    callee = "f" if only else random.choice(CALLEES)
    matches = []

    def close(*args, is_close=agreement._close):
        matches.append(is_close(*args))
        return matches[-1]

    with tempfile.TemporaryDirectory() as folder, mock.patch.object(agreement, "_close", close):
        Path(folder, "net.py").write_text(code)
        Path(folder, "spec.py").write_text(_SPEC.format(callee=callee))
        (claim,) = language.Loader().load(Path(folder, "spec.py")).claims
        pytorch.load()
        tree = resolution.model_of(walk.traced(claim)).tree
    reason = tree.origin.reason if isinstance(tree, Uncovered) else ""
    assert "disagrees" not in reason, f"seed {seed}: {reason}\n{callee} of\n{code}"
    return sum(matches)
