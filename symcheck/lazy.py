"""Lets a package offer names without importing their files until one is used."""

from collections.abc import Callable, Mapping
from importlib import import_module


def on_first_use(package: str, files: Mapping[str, str]) -> Callable[[str], object]:
    """The package's `__getattr__`. `files` gives the names in each, with spaces between."""
    homes = {name: file for file, names in files.items() for name in names.split()}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find
