"""What the code reaches beyond its arguments, and whether that is the same each time."""
