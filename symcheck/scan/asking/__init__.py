"""Hands generated specs, and other work on the user's code, to the runner."""
