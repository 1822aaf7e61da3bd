"""Sets of numbers, roundings and errors, with no tensor in sight."""
