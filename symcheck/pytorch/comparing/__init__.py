"""Runs claims and models in float64, beside the real code."""
