"""Runs PyTorch code on tensors of symbolic size, below autograd, for one case at a time."""

from .aten import gradients, strided  # noqa: F401 (they register their handlers)
from .notes import Notes
from .run import run_case

__all__ = ["Notes", "run_case"]
