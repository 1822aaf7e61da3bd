"""Every derived operation, written once in terms of the core language.

These functions take a `Builder` and typed `Value`s, and know nothing of Python's syntax.
"""
