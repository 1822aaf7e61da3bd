"""How PyTorch computes each primitive. Importing a file registers its rules."""

from . import elementwise, gradients, layers, losses, moving, ranges, reductions
from .registry import RULES

__all__ = [
    "RULES",
    "elementwise",
    "gradients",
    "layers",
    "losses",
    "moving",
    "ranges",
    "reductions",
]
