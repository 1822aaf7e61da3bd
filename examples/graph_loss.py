"""The graph objective in plain PyTorch. `in_floats.py` states how near it is to its definition."""

import torch.nn.functional as F


def graph_objective(rep, first, second, floor):
    """The alignment of the views `first[e]` and `second[e]`, plus the guard of the spreads."""
    alignment = (rep[first] - rep[second]).square().sum(dim=1).sum()
    spread = (rep[:, None] - rep[None]).square().sum(dim=1).sum(dim=0)
    return alignment + F.relu(floor - spread).sum()
