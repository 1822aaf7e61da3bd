"""The graph as PyTorch really computes it: ranges, NaN and infinities, and bounds on errors."""
