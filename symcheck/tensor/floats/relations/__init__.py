"""What ranges alone forget: how one entry compares with another."""
