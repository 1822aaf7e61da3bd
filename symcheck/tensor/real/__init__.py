"""The meaning of each ATen operation, on symbolic arrays. Nothing here imports torch."""

from . import creation, elementwise, indexing, layers, losses, reductions, views, windows
from .registry import RULES

__all__ = [
    "RULES",
    "creation",
    "elementwise",
    "indexing",
    "layers",
    "losses",
    "reductions",
    "views",
    "windows",
]
