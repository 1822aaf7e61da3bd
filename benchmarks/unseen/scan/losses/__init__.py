"""Losses and metrics shared between our experiments."""
