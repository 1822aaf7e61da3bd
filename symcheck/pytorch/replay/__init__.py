"""Confirms a counterexample on the real code, and writes it as lines to paste or as a test."""
