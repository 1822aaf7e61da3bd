"""Tensors of real sizes, held and computed a block at a time."""
