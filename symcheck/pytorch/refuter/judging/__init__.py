"""Runs a claim itself on tensors of bounds, fast enough for the real code's sizes."""
