"""Quicker ways to run on tensors of real sizes, with the meaning that `compiler` gives."""
