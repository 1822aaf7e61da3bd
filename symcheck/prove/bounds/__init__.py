"""Chains of bounds, whose steps apply hypotheses and the library's lemmas."""
