"""Runs PyTorch code on tensors of symbolic size, below autograd, for one case at a time."""

from .aten import strided  # noqa: F401 (it registers its handlers)
from .notes import Notes
from .run import run_case

__all__ = ["Notes", "run_case"]
