"""Monotone functions, derivatives and tangents."""
