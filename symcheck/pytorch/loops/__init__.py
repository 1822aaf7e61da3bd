"""Python loops over a size, traced by one general step. docs/architecture.md has the method."""
