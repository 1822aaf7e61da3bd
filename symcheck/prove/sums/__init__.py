"""Comparing sums term by term, and adding inequalities between them."""
