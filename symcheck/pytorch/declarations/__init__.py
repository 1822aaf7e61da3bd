"""Fits a declaration to the code that it names."""
