"""Every operation of a spec, in terms of the core language and of `composites`.

These functions take a `Builder` and `Typed` expressions, and know nothing of Python's syntax.
"""
