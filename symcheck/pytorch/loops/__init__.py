"""Python loops over a size."""
