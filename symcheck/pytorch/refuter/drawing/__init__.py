"""The inputs that are tried."""
