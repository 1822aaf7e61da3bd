"""Looks for a counterexample by running the real code in eager PyTorch."""
