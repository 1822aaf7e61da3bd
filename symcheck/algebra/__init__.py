"""The only importer of SymPy, which is slow to import: each module loads it on first need."""


def load() -> None:
    """Imports SymPy now, which takes half a second, and not when a proof first needs it."""
    import sympy  # noqa: F401
