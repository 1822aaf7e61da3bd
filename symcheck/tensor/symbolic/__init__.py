"""Tensors of symbolic size, as one term for a general entry. Nothing here imports torch."""
