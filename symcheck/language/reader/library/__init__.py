"""The functions and methods that a spec can call. They take values, and know no syntax."""
