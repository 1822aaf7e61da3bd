"""Finds the code that a target names, by reading it. Nothing here imports that code."""
