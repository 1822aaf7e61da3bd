"""Rewriting a large goal in place, with nothing multiplied out."""
