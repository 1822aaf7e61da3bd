"""Eager runs of the user's code, from which `scan` learns how it is called and where it fails.

No verdict comes from here."""
