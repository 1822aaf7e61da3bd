"""Runs claims and traces in float64, beside the real code."""
