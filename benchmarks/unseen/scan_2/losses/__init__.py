"""Training objectives and metrics."""
