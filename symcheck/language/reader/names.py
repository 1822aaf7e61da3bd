"""The names that a spec can use without defining them."""

from __future__ import annotations

import symcheck
from symcheck.language.ops.curves import PI
from symcheck.language.reader.things import Builtin, Thing


def _builtins(names: str, prefix: str = "") -> dict[str, Thing]:
    return {name: Builtin(prefix + name) for name in names.split()}


PYTHON = _builtins(
    "abs all any bool divmod enumerate float int len list max min object pow property range "
    "reversed round staticmethod sum tuple zip"
)

SYMCHECK = _builtins(" ".join(symcheck.SPEC_NAMES)) | {"pi": PI}

MODULES: dict[str, dict[str, Thing]] = {
    "__future__": _builtins("annotations"),
    "collections": {},
    "collections.abc": _builtins("Callable") | {"Sequence": Builtin("list")},
    "dataclasses": _builtins("dataclass field replace"),
    "math": _builtins("acos asin atan cos erf exp log sin sqrt tan tanh")
    | _builtins("ceil floor pow prod trunc", "math.")
    | {"pi": PI},
    "symcheck": SYMCHECK,
    "typing": _builtins("Callable Final Generic TYPE_CHECKING TypeAlias TypedDict TypeVar")
    | {"List": Builtin("list"), "Sequence": Builtin("list"), "Tuple": Builtin("tuple")},
}


def home_of(name: str) -> str | None:
    """The module to import `name` from."""
    order = ("symcheck", "collections.abc", "typing", "dataclasses")
    return next((module for module in order if name in MODULES[module]), None)
