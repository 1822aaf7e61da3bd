"""Recorded tensor programs, and their interpretations. Nothing here imports torch."""
