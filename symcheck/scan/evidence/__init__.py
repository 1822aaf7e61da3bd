"""Turns a counterexample into lines to paste, which have been seen to show it."""
