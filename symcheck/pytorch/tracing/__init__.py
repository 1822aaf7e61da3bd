"""Runs PyTorch code on tensors of symbolic size, below autograd, for one case at a time."""

from .run import run_case

__all__ = ["run_case"]
