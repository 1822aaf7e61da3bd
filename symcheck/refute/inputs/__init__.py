"""Inputs of a claim: which sizes to try, and how to draw, change and order values."""
