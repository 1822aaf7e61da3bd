"""Python loops over a size, traced by one general step."""
