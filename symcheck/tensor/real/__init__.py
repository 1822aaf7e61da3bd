"""The meaning of each ATen operation, on symbolic arrays. Nothing here imports torch."""

from . import (  # noqa: F401 (each registers its rules)
    alignment,
    attention,
    convolutions,
    creation,
    elementwise,
    indexing,
    integers,
    interpolation,
    layers,
    losses,
    reductions,
    resampling,
    sorting,
    views,
    windows,
)
from .registry import RULES

__all__ = ["RULES"]
