"""From Python's syntax tree to the core language.

Expressions, calls, statements and declarations contain one another, so these modules import one
another as modules.
"""
