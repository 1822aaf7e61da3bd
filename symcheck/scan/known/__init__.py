"""Calls that need no guessing: those that a spec declares, or that a command makes."""
