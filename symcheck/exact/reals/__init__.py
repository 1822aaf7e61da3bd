"""Exact real numbers: their arithmetic, their signs and their text."""
