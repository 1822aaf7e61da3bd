"""Turns the cases and forms of a call into definitions in the core language."""
