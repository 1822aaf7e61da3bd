"""Measures symcheck, beside its peers. `python -m benchmarks --help` says how."""
